// Tests that regress something of the residuals on the columns, and take rows · R² for a χ².
#pragma once

#include <cmath>
#include <concepts>
#include <vector>

#include "linreg/detail/inference/models.hpp"
#include "linreg/detail/least_squares/solve.hpp"
#include "linreg/detail/math/distributions.hpp"

namespace linreg::detail {

/// √w times the residuals, in units of their norm; and 0 in rows of no weight.
template <std::floating_point Scalar, Deferred Double = double>
Vector<Double> unit_residuals(const LinearModel<Scalar>& model, const Dataset& data,
                              const Vector<Double>& roots) {
  const Vector<Double> raw =
      residuals_of(affine_of(model).template cast<Double>(), data, default_execution());
  if (!is_finite(raw.sum())) check_values(data);
  const Vector<Double> residuals = (roots.array() > 0).select(raw.cwiseProduct(roots), 0);
  const double unit = ResidualTally::unit_of(model);
  ResidualTally{(residuals * unit).squaredNorm(), roots.squaredNorm()}.check_against(model);
  return residuals * (variation_of(model).residual > 0 ? 1 / variation_of(model).residual : 0);
}

template <Deferred Double = double>
Vector<Double> root_weights(const Dataset& data) {
  return data.weights == nullptr ? Vector<Double>::Ones(data.rows).eval()
                                 : values_of<Double>(*data.weights).cwiseSqrt();
}

inline ChiSquaredTest lagrange_multiplier(const Solution& auxiliary, Index df) {
  const double explained = auxiliary.targets.at(0, Solution::explained_norm);
  const double total = std::hypot(explained, auxiliary.targets.at(0, Solution::residual_norm));
  ChiSquaredTest test{.df = static_cast<double>(df)};
  if (df <= 0 || total == 0) return test;
  test.statistic = auxiliary.design.weights.rows * (explained / total) * (explained / total);
  test.p_value = f_tail(test.statistic / test.df, test.df, unlimited_df);
  return test;
}

template <std::floating_point Scalar, Deferred Double = double>
ChiSquaredTest test_variance(const LinearModel<Scalar>& model, const Dataset& data) {
  const Vector<Double> roots = root_weights<Double>(data);
  const Vector<Double> squares = unit_residuals(model, data, roots).cwiseAbs2();
  const Vector<Double> counted = roots.cwiseSign();
  const StoredColumns<Double> y(view_of(squares), "the squared residuals");
  const StoredColumns<Double> weights(view_of(counted), "weights");
  const Solution auxiliary = solve({data.x, y, data.weights == nullptr ? nullptr : &weights},
                                   {.intercept = true}, default_execution());
  return lagrange_multiplier(auxiliary, auxiliary.report.rank);
}

template <std::floating_point Scalar, Deferred Double = double>
ChiSquaredTest test_autocorrelation(const LinearModel<Scalar>& model, const Dataset& data,
                                    Index lags) {
  const FitScale scale(model);
  if (lags < 1 || static_cast<double>(lags) >= scale.residual_df)
    fail("lags must be from 1 to ", scale.residual_df - 1, ", but is ", lags);
  check_dense_width(data.predictors + lags);
  check_result_size(static_cast<double>(data.rows), static_cast<double>(lags),
                    "the lagged residuals");
  const Vector<Double> roots = root_weights<Double>(data);
  const Vector<Double> residuals = unit_residuals(model, data, roots);
  // Column k holds the residual k counted rows back, over this row's √w; before the first, 0.
  Matrix<Double> lagged = Matrix<Double>::Zero(data.rows, 1 + lags);
  std::vector<Double> seen;
  for (Index i = 0; i < data.rows; ++i) {
    if (roots(i) == 0) continue;
    seen.push_back(residuals(i));
    for (Index k = 0; k <= lags && k < std::ssize(seen); ++k)
      lagged(i, k) = seen.rbegin()[k] / roots(i);
  }
  const StoredColumns<Double> y(const_view_of(lagged).middle_cols(0, 1), "the residuals");
  const StoredColumns<Double> earlier(const_view_of(lagged).middle_cols(1, lags),
                                      "the lagged residuals");
  const Solution auxiliary = solve_precisely(
      measure({JoinedColumns(data.x, earlier), y, data.weights}, default_execution()),
      {design_of(model).intercept}, default_execution());
  return lagrange_multiplier(auxiliary, auxiliary.report.rank - model.report().rank);
}

}  // namespace linreg::detail
