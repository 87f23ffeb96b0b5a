// How each training row bears on a least-squares fit. One pass of rows · columns² / 2.
#pragma once

#include <cmath>
#include <vector>

#include "linreg/detail/inference/models.hpp"
#include "linreg/detail/kernels/projection.hpp"

namespace linreg {

/// A statistic that does not exist, as at a row of leverage 1, is NaN. A row of weight 0 has its
/// residual, and 0 for the rest.
struct Diagnostics {
  Vector<double> residuals;  ///< y − fitted
  Vector<double> leverage;
  Vector<double> studentized;  ///< by the residual SD without that row: R's `rstudent`
  Vector<double> cooks_distance;
  Vector<double> vif;  ///< for each column; NaN for one that was dropped or is the intercept
  double durbin_watson = detail::not_a_number;
  double leave_one_out_error = detail::not_a_number;  ///< the weighted mean of the squared errors
};

namespace detail {

/// With each slope's row of the inverse root scaled to unit length, the inverse's columns have the
/// factors as their squared lengths.
template <class Real>
Vector<Real> inflation_factors(const Matrix<Real>& root) {
  std::vector<Index> kept;
  for (Index j = 1; j < root.cols(); ++j) {
    if (root(j, j) != 0) kept.push_back(j);
  }
  Matrix<Real> unit = root(kept, kept);
  for (Index k = 0; k < unit.rows(); ++k) unit.row(k) /= unit.row(k).stableNorm();
  Vector<Real> factors = Vector<Real>::Constant(root.cols(), not_a_number);
  Vector<Real> column(unit.rows());
  for (Index k = 0; k < unit.rows(); ++k) {
    column.head(k + 1) = Vector<Real>::Unit(k + 1, k);
    for (Index i = k; i >= 0; --i)
      column.head(i) -= (column(i) /= unit(i, i)) * unit.col(i).head(i);
    factors(kept[static_cast<std::size_t>(k)]) = column.head(k + 1).squaredNorm();
  }
  return factors.tail(root.cols() - 1);
}

template <class Scalar>
Diagnostics diagnose(const LinearModel<Scalar>& model, const Dataset& data) {
  const FitScale scale(model);
  const double norm = model.variation().residual;
  const double unit = norm > 0 ? 1 / norm : not_a_number;
  const double df_without = scale.residual_df > 1 ? scale.residual_df - 1 : not_a_number;
  const auto per_row = [&] { return allocate<Vector<double>>(data.rows, 1); };
  Diagnostics result{per_row(), per_row(), per_row(), per_row(),
                     inflation_factors(model.factor().root)};

  struct Totals {
    double held_out = 0;  ///< the sum of the squared errors
    ResidualTally residuals;

    void operator+=(const Totals& other) {
      held_out += other.held_out;
      residuals += other.residuals;
    }
  };
  const Totals totals = sum_projected(
      Projection(data, model.affine(), model.factor().root, default_execution()),
      [&](auto& rows, Index start, Index count) {
        Totals sums;
        rows.for_blocks(start, count, [&](Index first) {
          auto leverage = result.leverage.segment(first, rows.rows()).array();
          auto rest = rows.leverage();
          leverage = rest.min(1.0);
          rest = 1 - rest;
          if (rest.minCoeff() <= full_leverage_margin)
            rest = (rest > full_leverage_margin).select(rest, not_a_number);
          auto held_out = rows.y();  // whose own values are done with
          held_out = rows.residual() / rest;
          const auto share = rows.residual() * unit;
          result.residuals.segment(first, rows.rows()) = rows.residual();
          result.cooks_distance.segment(first, rows.rows()) =
              (held_out * unit).square() * leverage * (scale.residual_df / scale.parameters);
          result.studentized.segment(first, rows.rows()) =
              share * std::sqrt(df_without) / (rest - share.square()).abs().sqrt();
          sums.held_out += held_out.square().sum();
          sums.residuals.add(rows, ResidualTally::unit_of(model));
        });
        return sums;
      });
  totals.residuals.check_against(model);
  result.leave_one_out_error = totals.held_out / totals.residuals.weight;

  const Vector<double> weights =
      data.weights == nullptr ? Vector<double>() : values_of<double>(*data.weights);
  double steps = 0;
  for (Index i = 0, previous = -1; i < data.rows; ++i) {
    if (weights.size() > 0 && weights(i) == 0) continue;
    const double step =
        previous < 0 ? 0 : (result.residuals(i) - result.residuals(previous)) * unit;
    steps += step * step;
    previous = i;
  }
  result.durbin_watson = norm > 0 ? steps : not_a_number;
  return result;
}

}  // namespace detail

/// X, y and the weights are those of the fit.
template <LeastSquaresModel Model, DenseData XData, DenseData YData,
          detail::OptionalWeights WData = detail::Unweighted>
Diagnostics diagnose(const Model& model, const XData& X, const YData& y,
                     const WData& weights = {}) {
  Diagnostics result =
      detail::with_training_data(model, X, y, weights, [&](const detail::Dataset& data) {
        return detail::diagnose(detail::least_squares_of(model), data);
      });
  if constexpr (DenseData<WData>) {  // the pass saw only √w times each residual
    const auto x = detail::read_columns(X);
    const auto targets = detail::read_vector<double>(y, "y");
    result.residuals =
        detail::map_of(targets) - model.predict(detail::map_of(x)).template cast<double>();
  }
  return result;
}

}  // namespace linreg
