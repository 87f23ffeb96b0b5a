// The loop of `cross_validate` over its folds.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <utility>
#include <vector>

#include "linreg/detail/data/fold_lists.hpp"
#include "linreg/detail/data/with_dataset.hpp"
#include "linreg/detail/math/norm.hpp"

namespace linreg {
struct CrossValidation;
}  // namespace linreg

namespace linreg::detail {

/// The errors of one fold after another. Rows of no weight do not count; nor, if `skip_gaps`, do
/// those whose prediction is NaN.
template <std::same_as<CrossValidation> Result>
class FoldScores {
 public:
  FoldScores(const Vector<double>& y, const Vector<double>& weights, Index folds, bool skip_gaps)
      : y_(y),
        weights_(weights),
        skip_gaps_(skip_gaps),
        is_tested_(static_cast<std::size_t>(y.size())),
        result_{Vector<double>(folds), 0, Vector<double>::Constant(y.size(), not_a_number)} {}

  /// Prediction i is that of the row `row_of(i)`.
  void add(const Vector<double>& predicted, const std::invocable<Index> auto& row_of) {
    Vector<Always<double, Result>> errors = Vector<double>::Zero(predicted.size());
    double weight = 0;
    for (Index i = 0; i < predicted.size(); ++i) {
      const Index row = row_of(i);
      result_.predictions(row) = predicted(i);
      if (weights_(row) == 0 || (skip_gaps_ && is_nan(predicted(i)))) continue;
      const double error = std::abs(predicted(i) - y_(row));
      errors(i) = std::sqrt(weights_(row)) * error;
      result_.mae += weights_(row) * error;
      result_.mape += y_(row) == 0 ? not_a_number : weights_(row) * error / std::abs(y_(row));
      weight += weights_(row);
      at(is_tested_, row) = 1;
    }
    const double norm = safe_norm(errors);
    result_.fold_rmse(folds_++) = weight > 0 ? norm / std::sqrt(weight) : not_a_number;
    result_.rmse = std::hypot(result_.rmse, norm);
    total_weight_ += weight;
  }

  Result finish() && {
    result_.rmse /= std::sqrt(total_weight_);
    result_.mae /= total_weight_;
    result_.mape /= total_weight_;
    result_.tested.reserve(static_cast<std::size_t>(std::ranges::count(is_tested_, 1)));
    for (Index row = 0; row < y_.size(); ++row) {
      if (at(is_tested_, row) == 1) result_.tested.push_back(row);
    }
    return std::move(result_);
  }

 private:
  const Vector<double>& y_;
  const Vector<double>& weights_;
  bool skip_gaps_;
  std::vector<char> is_tested_;
  Result result_;
  Index folds_ = 0;
  double total_weight_ = 0;
};

/// Scores `predict(split)`, which gives a number for each of its test rows.
template <std::same_as<Split> Fold>
Always<CrossValidation, Fold> score_folds(const Vector<double>& y, const Vector<double>& weights,
                                          const std::vector<Fold>& folds, bool skip_gaps,
                                          const auto& predict) {
  check_splits(folds, y.size());
  FoldScores<Always<CrossValidation, Fold>> scores(y, weights, std::ssize(folds), skip_gaps);
  for (const Fold& split : folds) {
    const Vector<double> predicted = predict(split);
    check_same_rows(predicted.size(), "the prediction", std::ssize(split.test), "the fold");
    scores.add(predicted, [&](Index i) { return at(split.test, i); });
  }
  return std::move(scores).finish();
}

/// `work()` on a copy of these rows. An error that names one gives its number among all rows.
auto on_rows(const std::vector<Index>& rows, const auto& work) {
  try {
    return work();
  } catch (const RowError& error) {
    if (error.row() >= std::ssize(rows)) throw;
    throw error.at_row(at(rows, error.row()));
  }
}

template <std::floating_point Scalar, std::same_as<Split> Fold>
Always<CrossValidation, Fold> refit_folds(const View<Scalar>& x, const View<Scalar>& y,
                                          const View<Scalar>& weights,
                                          const std::vector<Fold>& folds, const auto& fit_rows) {
  const StoredColumns<Scalar> x_columns(x, "X");
  const StoredColumns<Scalar> y_columns(y, "y");
  const StoredColumns<Scalar> w_columns(weights, "weights");
  const Dataset data{x_columns, y_columns, weights.data == nullptr ? nullptr : &w_columns};
  check_shapes(data);
  check_values(data);
  const auto predict = [&](const Fold& split) {
    const auto model = on_rows(split.train, [&] { return fit_rows(split.train); });
    return on_rows(split.test, [&]() -> Vector<double> {
      return model.predict(take_rows<Matrix<Scalar>>(x, split.test, default_execution()))
          .template cast<double>();
    });
  };
  return score_folds(values_of(y_columns), relative_weights(data.weights, x.rows), folds, false,
                     predict);
}

}  // namespace linreg::detail
