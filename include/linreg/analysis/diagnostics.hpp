// How each training row bears on a least-squares fit. One pass of rows · columns² / 2.
#pragma once

#include <cmath>

#include "linreg/analysis/inference.hpp"
#include "linreg/core/projection.hpp"

namespace linreg {

/// A statistic that does not exist, as at a row of leverage 1, is NaN. A row of weight 0 has its
/// residual, and 0 for the rest.
struct Diagnostics {
  Vector<double> residuals;    ///< y − fitted
  Vector<double> leverage;
  Vector<double> studentized;  ///< by the residual SD without that row: R's `rstudent`
  Vector<double> cooks_distance;
  Vector<double> vif;          ///< for each column; NaN for one that was dropped or is the intercept
  double durbin_watson = detail::not_a_number;
  double leave_one_out_error = detail::not_a_number;  ///< the weighted mean of the squared errors
};

namespace detail {

/// Sums over the rows, in the fit's own units.
template <class Real>
struct RowTotals {
  Real weight = 0;
  Real held_out = 0;
  Vector<Real> moments;  ///< Σ w·z and Σ w·z² for each column z, times the norm of its row of the root

  void operator+=(const RowTotals& other) {
    weight += other.weight;
    held_out += other.held_out;
    moments += other.moments;
  }
};

template <class Scalar>
Diagnostics diagnose(const LinearModel<Scalar>& model, const Dataset& data) {
  const FitScale scale(model);
  const Matrix<double>& root = model.factor().root;
  const Index p = data.predictors;
  const Vector<double> reach = root.middleRows(1, p).rowwise().stableNorm();
  const double norm = model.variation().residual;
  const double unit = norm > 0 ? 1 / norm : not_a_number;
  const auto per_row = [&] { return allocate<Vector<double>>(data.rows, 1); };
  Diagnostics result{per_row(), per_row(), per_row(), per_row(), Vector<double>(p)};

  const auto totals = sum_projected(Projection(data, model.affine(), root), [&](auto& rows, Index start, Index count) {
    RowTotals<double> sums{0, 0, Vector<double>::Zero(2 * p)};
    rows.for_blocks(start, count, [&](Index first) {
      const Index n = rows.rows();
      const auto leverage = rows.leverage();
      result.leverage.segment(first, n) = leverage.min(1.0);
      result.residuals.segment(first, n) = rows.residual();
      sums.weight += rows.root_weight().square().sum();
      for (Index j = 0; j < p; ++j) {
        sums.moments(j) += (rows.x(j) * reach(j) * rows.root_weight()).sum();
        sums.moments(p + j) += (rows.x(j) * reach(j)).square().sum();
      }
      for (Index i = 0; i < n; ++i) {
        const double inflation = 1 - leverage(i) > full_leverage_margin ? 1 / (1 - leverage(i)) : not_a_number;
        const double residual = rows.residual()(i) * unit;
        const double share = residual * residual * inflation;  // of the residual sum, that goes with this row
        sums.held_out += (rows.residual()(i) * inflation) * (rows.residual()(i) * inflation);
        result.cooks_distance(first + i) = share * inflation * leverage(i) * scale.residual_df / scale.parameters;
        result.studentized(first + i) = scale.residual_df > 1 ? residual * std::sqrt(inflation * (scale.residual_df - 1) / std::max(1 - share, 0.0)) : not_a_number;
      }
    });
    return sums;
  });
  result.leave_one_out_error = totals.held_out / totals.weight;
  for (Index j = 0; j < p; ++j) {
    const double vif = totals.moments(p + j) - (model.factor().centred ? totals.moments(j) * totals.moments(j) / totals.weight : 0);
    result.vif(j) = vif > 0.5 ? vif : not_a_number;
  }

  const Vector<double> weights = data.weights == nullptr ? Vector<double>() : copy_of<Vector<double>>(*data.weights);
  double steps = 0;
  for (Index i = 0, previous = -1; i < data.rows; ++i) {
    if (weights.size() > 0 && weights(i) == 0) continue;
    const double step = previous < 0 ? 0 : (result.residuals(i) - result.residuals(previous)) * unit;
    steps += step * step;
    previous = i;
  }
  result.durbin_watson = norm > 0 ? steps : not_a_number;
  return result;
}

}  // namespace detail

/// X, y and the weights are those of the fit.
template <LeastSquaresModel Model, DenseData XData, DenseData YData, detail::OptionalWeights WData = detail::Unweighted>
Diagnostics diagnose(const Model& model, const XData& X, const YData& y, const WData& weights = {}) {
  Diagnostics result = detail::with_training_data(model, X, y, weights, [&](const detail::Dataset& data) {
    return detail::diagnose(detail::least_squares_of(model), data);
  });
  if constexpr (DenseData<WData>) {  // the pass saw only √w times each residual
    const auto x = detail::read_columns(X);
    const auto targets = detail::read_vector<double>(y, "y");
    result.residuals = detail::map_of(targets) - model.predict(detail::map_of(x)).template cast<double>();
  }
  return result;
}

}  // namespace linreg
