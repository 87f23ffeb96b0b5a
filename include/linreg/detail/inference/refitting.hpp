// The loop of `cross_validate` over its folds.
#pragma once

#include <cmath>
#include <concepts>
#include <vector>

#include "linreg/detail/data/with_dataset.hpp"

namespace linreg {
struct CrossValidation;
struct Split;
}  // namespace linreg

namespace linreg::detail {

void check_split(const std::same_as<Split> auto& split, Index rows) {
  if (split.train.empty() || split.test.empty())
    fail("a fold has no training rows or no test rows");
  for (const std::vector<Index>* part : {&split.train, &split.test}) {
    for (const Index row : *part) {
      if (row < 0 || row >= rows) fail("a fold asks for row ", row, ", but X has ", rows, " rows");
    }
  }
}

template <std::floating_point Scalar, std::same_as<Split> Fold>
Always<CrossValidation, Fold> score_folds(const View<Scalar>& x, const View<Scalar>& y,
                                          const View<Scalar>& weights,
                                          const std::vector<Fold>& folds, const auto& fit_rows) {
  const StoredColumns<Scalar> x_columns(x, "X");
  const StoredColumns<Scalar> y_columns(y, "y");
  const StoredColumns<Scalar> w_columns(weights, "weights");
  const Dataset data{x_columns, y_columns, weights.data == nullptr ? nullptr : &w_columns};
  check_shapes(data);
  check_values(data);  // here, where rows still have the caller's numbers
  if (folds.empty()) fail("there are no folds");
  const Vector<double> w = relative_weights(data.weights, x.rows);

  Always<CrossValidation, Fold> result{Vector<double>(folds.size()), 0,
                                       Vector<double>::Constant(x.rows, not_a_number)};
  double total_weight = 0;
  Index fold = 0;
  for (const Fold& split : folds) {
    check_split(split, x.rows);
    const Vector<double> predicted =
        fit_rows(split.train)
            .predict(take_rows<Matrix<Scalar>>(x, split.test, default_execution()))
            .template cast<double>();
    check_same_rows(predicted.size(), "the prediction", std::ssize(split.test), "the fold");
    Vector<double> errors(predicted.size());
    double weight = 0;
    Index i = 0;
    for (const Index row : split.test) {
      result.predictions(row) = predicted(i);
      errors(i++) = std::sqrt(w(row)) * (result.predictions(row) - static_cast<double>(y(row)));
      weight += w(row);
    }
    const double norm = errors.stableNorm();
    result.fold_rmse(fold++) = weight > 0 ? norm / std::sqrt(weight) : not_a_number;
    result.rmse = std::hypot(result.rmse, norm);
    total_weight += weight;
  }
  result.rmse /= std::sqrt(total_weight);
  return result;
}

}  // namespace linreg::detail
