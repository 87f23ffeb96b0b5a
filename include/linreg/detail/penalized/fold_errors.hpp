// The held-out error of a path of penalties, relative to the variance of y, with its standard
// error.
//
// Tall data is read once: each fold's moments score the fit that the others' moments give. The
// caller's `trace(problem, execution, score)` fits the path to a fold's training rows, and calls
// `score(l, function)` for each penalty l.
#pragma once

#include <algorithm>

#include <utility>
#include <vector>

#include "linreg/detail/least_squares/fold_sums.hpp"
#include "linreg/detail/penalized/folds.hpp"
#include "linreg/detail/penalized/standard_rows.hpp"

namespace linreg::detail {

/// The moments of the same rows under other weights.
template <Deferred Double>
MomentSums measure_under(const Vector<Double>& weights, const Dataset& data, Execution execution) {
  const StoredColumns<Double> column(view_of(weights), "weights");
  return measure({data.x, data.y, &column}, execution);
}

/// The weighted mean square, in units of `y_sd`, of what functions leave of some rows' y.
template <Deferred Double>
class ResidualSquares {
 public:
  ResidualSquares(const MomentSums& sums, Double y_sd)
      : frame_(sums.frame()),
        y_sd_(y_sd),
        products_(Matrix<Double>::NullaryExpr(sums.width(), sums.width(), [&](Index i, Index j) {
          return sums.at(i, j) / sums.at(0, 0);
        })) {}

  Double operator()(const Affine<Double>& function) const {
    const Index y = products_.rows() - 1;
    Vector<Double> residual(y + 1);  // as a combination of the frame's columns
    residual(0) = function.at_centre - frame_.origin[y];
    for (Index j = 1; j < y; ++j) {
      residual(0) += function.slopes()(j - 1) * (frame_.origin[j] - function.centre()(j - 1));
      residual(j) = function.slopes()(j - 1) / frame_.scale[j];
    }
    residual(y) = -1 / frame_.scale[y];
    residual /= y_sd_;
    const Vector<Double> image = products_ * residual;
    return std::max<Double>(residual.dot(image), 0);
  }

 private:
  const Frame& frame_;
  Double y_sd_;
  Matrix<Double> products_;
};

/// The moments of all the rows, and of each fold's.
template <Deferred Double>
class FoldMoments {
 public:
  FoldMoments(const Dataset& data, const Folds<Double>& folds, bool rough, Execution execution)
      : folds_(folds), all_(data.predictors, 1) {
    check_dense_width(data.predictors);
    check_result_size(static_cast<double>(folds.count() * data.width()),
                      static_cast<double>(2 * data.width()), "the folds' moments");
    if (!folds.partition().empty()) {
      measure_partition(data, rough, execution);
      return;
    }
    all_ = measure(data, execution);
    for (Index k = 0; k < folds.count(); ++k) {
      tests_.push_back(measure_under(folds.test(k), data, execution));
      trainings_.push_back(measure_under(folds.training(k), data, execution));
    }
  }

  const MomentSums& all() const { return all_; }

  /// The problem for `trace` is the `Correlations`.
  Matrix<Double> errors(Index penalties, bool intercept, Double y_sd, Execution execution,
                        const auto& trace) const {
    Matrix<Double> errors = Matrix<Double>::Zero(penalties, folds_.count());
    constexpr double work_per_product = 100;  // solving, as well as scoring
    const auto products = static_cast<double>(errors.size() * all_.width() * all_.width());
    const int team = execution.team(folds_.count(), work_per_product * products);
    parallel_for(team, y_sd > 0 ? folds_.count() : 0, [&](Index k) {
      const ResidualSquares<Double> squares(at(tests_, k), y_sd);
      const MomentSums training =
          trainings_.empty() ? all_.without(at(tests_, k)) : at(trainings_, k);
      trace(Correlations<Double>(training, intercept), one_thread(),
            [&](Index l, const Affine<Double>& function) { errors(l, k) = squares(function); });
    });
    return folds_.summarize(errors);
  }

 private:
  void measure_partition(const Dataset& data, bool rough, Execution execution) {
    FoldSums<Double> parts(data.predictors, folds_.count());
    if (data.sparse_pass() == nullptr) {
      parts.add(data, folds_.partition(), rough, execution);
    } else {  // which skips the rows without weight
      for (Index k = 0; k < folds_.count(); ++k)
        at(parts.of_fold, k).merge(measure_under(folds_.test(k), data, execution));
    }
    Accumulator total(all_);
    for (const Accumulator& part : parts.of_fold) total.merge(part.sums());
    all_ = total.sums();
    all_.set_epsilons(column_epsilons(data));
    for (const Accumulator& part : parts.of_fold)
      tests_.emplace_back(part.sums()).adopt_frame(all_.frame());
  }

  const Folds<Double>& folds_;
  MomentSums all_;
  std::vector<MomentSums> tests_;
  std::vector<MomentSums> trainings_;  ///< empty if each is all less the test rows
};

/// For wide data: refits with each fold's weights. The problem for `trace` is the `StandardRows`.
template <Deferred Double>
Matrix<Double> errors_by_refitting(const Dataset& data, const Folds<Double>& folds, Index penalties,
                                   bool intercept, Double y_sd, Execution execution,
                                   const auto& trace) {
  // Each fold at work holds a copy of X, so they share the threads only while that is small.
  constexpr Index most_copied = Index{1} << 23;
  const Index size = data.rows * data.predictors;
  const int team = size <= most_copied
                       ? execution.team(folds.count(), static_cast<double>(penalties * size))
                       : 1;
  if (team > 1) execution.threads = 1;
  Matrix<Double> errors = Matrix<Double>::Zero(penalties, folds.count());
  parallel_for(team, y_sd > 0 ? folds.count() : 0, [&](Index fold) {
    const Vector<Double> test = folds.test(fold);
    Matrix<Double> held(data.width(), (test.array() > 0).count());  // a column for each row
    for (Index i = 0, k = 0; i < data.rows; ++i) {
      if (test(i) == 0) continue;
      data.read(i, 1, &held(0, k));
      held(0, k++) = test(i);
    }
    held.row(0) /= test.sum();
    StandardRows<Double> rows(data, folds.training(fold), intercept, execution);
    const Double y_centre = rows.units().centre(data.predictors);
    held.bottomRows(data.width() - 1).colwise() -= rows.units().centre;
    const Matrix<Double> held_x = held.middleRows(1, data.predictors).transpose();
    trace(std::move(rows), execution, [&](Index l, const Affine<Double>& function) {
      RowVector<Double> residual =
          held.row(data.width() - 1).array() - (function.at_centre - y_centre);
      subtract_sparse_product(execution.isa, view_of(held_x), function.slopes().data(),
                              residual.data());
      errors(l, fold) = (residual / y_sd).cwiseAbs2().dot(held.row(0));
    });
  });
  return folds.summarize(errors);
}

}  // namespace linreg::detail
