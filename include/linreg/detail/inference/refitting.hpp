// The loop of `cross_validate` over its folds.
#pragma once

#include <cmath>
#include <concepts>
#include <vector>

#include "linreg/detail/data/fold_lists.hpp"
#include "linreg/detail/data/with_dataset.hpp"

namespace linreg {
struct CrossValidation;
}  // namespace linreg

namespace linreg::detail {

/// Scores `predict(split)`, which gives a number for each of its test rows. Rows of no weight do
/// not count; nor, if `skip_gaps`, do those whose prediction is NaN.
template <std::same_as<Split> Fold>
Always<CrossValidation, Fold> score_folds(const Vector<double>& y, const Vector<double>& weights,
                                          const std::vector<Fold>& folds, bool skip_gaps,
                                          const auto& predict) {
  check_splits(folds, y.size());
  Always<CrossValidation, Fold> result{Vector<double>(folds.size()), 0,
                                       Vector<double>::Constant(y.size(), not_a_number)};
  double total_weight = 0;
  Index fold = 0;
  for (const Fold& split : folds) {
    const Vector<double> predicted = predict(split);
    check_same_rows(predicted.size(), "the prediction", std::ssize(split.test), "the fold");
    Vector<double> errors = Vector<double>::Zero(predicted.size());
    double weight = 0;
    for (Index i = 0; i < predicted.size(); ++i) {
      const Index row = at(split.test, i);
      result.predictions(row) = predicted(i);
      if (weights(row) == 0 || (skip_gaps && is_nan(predicted(i)))) continue;
      errors(i) = std::sqrt(weights(row)) * (predicted(i) - y(row));
      weight += weights(row);
    }
    const double norm = errors.stableNorm();
    result.fold_rmse(fold++) = weight > 0 ? norm / std::sqrt(weight) : not_a_number;
    result.rmse = std::hypot(result.rmse, norm);
    total_weight += weight;
  }
  result.rmse /= std::sqrt(total_weight);
  return result;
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
