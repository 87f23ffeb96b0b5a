// The held-out errors of least squares, from moments. From one origin of a backtest to the next,
// they gain only the rows between them; and each of k folds trains on the sum of the others'
// moments.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <utility>
#include <vector>

#include "linreg/detail/inference/refitting.hpp"
#include "linreg/detail/least_squares/fold_sums.hpp"

namespace linreg::detail {

/// `add_rows(sums, first, last)` adds those rows to an `Accumulator`, and `predict(k, sums)` gives
/// the predictions of fold k.
template <std::same_as<CrossValidation> Result>
Result score_origins(const Origins& origins, Index columns, FoldScores<Result> scores,
                     const auto& add_rows, const auto& predict) {
  check_dense_width(columns);
  Accumulator sums(MomentSums(columns, 1));
  for (Index k = 0, added = 0; k < origins.count(); ++k) {
    const Origins::Fold fold = origins[k];
    add_rows(sums, std::exchange(added, fold.origin), fold.origin);
    scores.add(predict(k, sums.sums()), [&](Index i) { return fold.first + i; });
  }
  return std::move(scores).finish();
}

template <std::same_as<CrossValidation> Result, std::floating_point Scalar>
class HeldOutSquares {
 public:
  /// `x` is that of the data.
  HeldOutSquares(const View<Scalar>& x, const Dataset& data, Goal goal, Execution execution)
      : x_(x),
        data_(data),
        goal_(goal),
        execution_(execution),
        y_(values_of<Double>(data.y)),
        weights_(relative_weights<Double>(data.weights, data.rows)) {}

  Index count() const { return data_.rows; }

  Result backtest(const Origins& origins) const {
    const auto predict = [&](Index k, const MomentSums& sums) {
      const Origins::Fold fold = origins[k];
      return values_at(x_.middle_rows(fold.first, fold.last - fold.first), fit_to(sums));
    };
    return checked([&] {
      return score_origins<Result>(
          origins, data_.predictors, {y_, weights_, origins.count(), false},
          [this](Accumulator& sums, Index first, Index last) { add_rows(sums, first, last); },
          predict);
    });
  }

  template <std::same_as<Split> Fold>
  Result cross_validate(const std::vector<Fold>& folds) const {
    check_splits(folds, data_.rows);
    return checked([&] {
      // Moments that are larger than the rows would save nothing.
      constexpr double few_sums = 1e7;
      const double size = static_cast<double>(folds.size()) * std::pow(data_.width(), 2);
      const bool are_small =
          !prefers_dual(std::ssize(folds[0].train), data_.predictors) && !data_.has_low_words() &&
          size <= std::max(few_sums,
                           static_cast<double>(data_.rows) * static_cast<double>(data_.width()));
      const std::vector<Index> fold_of =
          are_small ? partition_of(folds, data_.rows) : std::vector<Index>();
      if (!fold_of.empty()) return score_partition(folds, fold_of);
      check_values(data_);  // since some rows may be in no fold
      const bool grows = are_small && train_on_prefixes(folds);
      Accumulator sums({grows ? data_.predictors : 0, 1});
      Index added = 0;
      return score_folds(y_, weights_, folds, false, [&](const Fold& split) {
        if (grows)
          add_rows(sums, std::exchange(added, std::ssize(split.train)), std::ssize(split.train));
        const Matrix<Scalar> tested = take_rows<Matrix<Scalar>>(x_, split.test, execution_);
        return values_at(const_view_of(tested),
                         grows ? fit_to(sums.sums()) : fit_to_copy(split.train));
      });
    });
  }

 private:
  using Double = Always<double, Result>;
  using Function = Affine<Work<Scalar>>;

  /// An error names a row by its number among all.
  Result checked(const auto& work) const {
    try {
      Result result = work();
      if (!is_finite(result.mae)) check_values(data_);
      return result;
    } catch (const RowError&) {
      check_values(data_);
      throw;
    }
  }

  void add_rows(Accumulator& sums, Index first, Index last) const {
    if (last > first) sums.merge(measure(data_.middle_rows(first, last - first), execution_));
  }
  Function fit_to(MomentSums sums) const {
    return affine_of<Work<Scalar>>(solve_precisely(std::move(sums), goal_, execution_), 0);
  }
  Function fit_to_copy(const std::vector<Index>& rows) const {
    const Matrix<Scalar> x = take_rows<Matrix<Scalar>>(x_, rows, execution_);
    const Vector<Double> y = take_rows<Vector<Double>>(const_view_of(y_), rows, execution_);
    const Vector<Double> w = take_rows<Vector<Double>>(const_view_of(weights_), rows, execution_);
    const StoredColumns<Double> weights(const_view_of(w), "weights");
    const Solution solution = solve(
        {StoredColumns<Scalar>(const_view_of(x), "X"), StoredColumns<Double>(const_view_of(y), "y"),
         data_.weights == nullptr ? nullptr : &weights},
        goal_, execution_);
    return affine_of<Work<Scalar>>(solution, 0);
  }
  Vector<Double> values_at(const View<Scalar>& x, const Function& function) const {
    Vector<Work<Scalar>> values(x.rows);
    sweep<true>(execution_, x,
                Sweep<Work<Scalar>>{.slopes = function.slopes().data(),
                                    .centre = function.centre().data(),
                                    .at_centre = function.at_centre,
                                    .out = values.data()});
    return values.template cast<Double>();
  }

  /// Each fold's, from the sums before it and those after it, so that nothing is subtracted.
  std::vector<Function> fit_partition(const std::vector<Index>& fold_of, Index folds) const {
    check_dense_width(data_.predictors);
    FoldSums<Double> parts(data_.predictors, folds);
    parts.add(data_, fold_of, false, execution_);
    std::vector<Accumulator> others = parts.of_fold;
    Accumulator total({data_.predictors, 1});
    for (Index k = 0; k < folds; ++k) {
      at(others, k) = total;
      total.merge(at(parts.of_fold, k).sums());
    }
    const Buffer<> epsilons = column_epsilons(data_);
    std::vector<Function> functions(others.size());
    total = Accumulator({data_.predictors, 1});
    for (Index k = folds - 1; k >= 0; --k) {
      at(others, k).merge(total.sums());
      total.merge(at(parts.of_fold, k).sums());
      MomentSums training = at(others, k).sums();
      training.set_epsilons(Buffer<>(epsilons));
      at(functions, k) = fit_to(std::move(training));
    }
    return functions;
  }

  template <std::same_as<Split> Fold>
  Result score_partition(const std::vector<Fold>& folds, const std::vector<Index>& fold_of) const {
    const std::vector<Function> functions = fit_partition(fold_of, std::ssize(folds));
    auto predictions = allocate<Vector<Double>>(data_.rows, 1);
    for_rows(execution_, data_.rows, data_.width(), [&](Index first, Index count) {
      for (Index i = first; i < first + count; ++i)
        predictions(i) = static_cast<Double>(
            at(functions, at(fold_of, i)).value_at([&](Index j) { return x_(i, j); }));
    });
    FoldScores<Result> scores(y_, weights_, std::ssize(folds), false);
    for (const Fold& split : folds)
      scores.add(take_rows<Vector<Double>>(const_view_of(predictions), split.test, execution_),
                 [&](Index i) { return at(split.test, i); });
    return std::move(scores).finish();
  }

  View<Scalar> x_;
  const Dataset& data_;
  Goal goal_;
  Execution execution_;
  Vector<Double> y_;
  Vector<Double> weights_;
};

/// Calls `use` with the `HeldOutSquares` of this data.
template <class XData>
auto with_held_out(const XData& X, const auto& y, const auto& weights, const auto& options,
                   const auto& use) {
  const auto x = read_columns(X);
  return with_one_target(map_of(x), y, weights, [&](const Dataset& data) {
    return use(HeldOutSquares<Always<CrossValidation, XData>, ScalarOf<XData>>(
        x, data, {options.intercept, options.minimum_norm}, execution_with(options.threads)));
  });
}

}  // namespace linreg::detail
