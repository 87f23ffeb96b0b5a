// The pass behind `diagnose`, and the variance inflation factors.
#pragma once

#include <cmath>
#include <concepts>
#include <vector>

#include "linreg/detail/inference/models.hpp"
#include "linreg/detail/kernels/projection.hpp"
#include "linreg/detail/kernels/triangular.hpp"
#include "linreg/detail/math/norm.hpp"

namespace linreg {
struct Diagnostics;
}

namespace linreg::detail {

/// VIFⱼ = Gⱼⱼ·(G⁻¹)ⱼⱼ. With G⁻¹ = T·Tᵀ and T's rows of unit length, that is ‖column j of T⁻¹‖².
template <Deferred Double>
Vector<Double> inflation_factors(const Matrix<Double>& root) {
  std::vector<Index> kept;
  for (Index j = 1; j < root.cols(); ++j) {
    if (root(j, j) != 0) kept.push_back(j);
  }
  Matrix<Double> unit = root(kept, kept);
  for (Index k = 0; k < unit.rows(); ++k) unit.row(k) /= safe_norm(unit.row(k));
  Vector<Double> factors = Vector<Double>::Constant(root.cols(), not_a_number);
  Vector<Double> column(unit.rows());
  for (Index k = 0; k < unit.rows(); ++k) {
    column.head(k + 1) = Vector<Double>::Unit(k + 1, k);
    solve_upper(best_instruction_set(), const_view_of(unit).middle_cols(0, k + 1), column.data());
    factors(kept[static_cast<std::size_t>(k)]) = column.head(k + 1).squaredNorm();
  }
  return factors.tail(root.cols() - 1);
}

template <std::floating_point Scalar>
Always<Diagnostics, Scalar> influence_of(const LinearModel<Scalar>& model, const Dataset& data) {
  const FitScale scale(model);
  const double norm = variation_of(model).residual;
  const double unit = norm > 0 ? 1 / norm : not_a_number;
  const double df_without = scale.residual_df > 1 ? scale.residual_df - 1 : not_a_number;
  const auto per_row = [&] { return allocate<Vector<double>>(data.rows, 1); };
  Always<Diagnostics, Scalar> result{per_row(), per_row(), per_row(), per_row(),
                                     inflation_factors(design_of(model).root)};

  struct Totals {
    double held_out = 0;  ///< the sum of the squared errors
    ResidualTally residuals;

    void operator+=(const Totals& other) {
      held_out += other.held_out;
      residuals += other.residuals;
    }
  };
  const Totals totals = for_projected(
      Projection(data, affine_of(model), design_of(model).root, default_execution()),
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

}  // namespace linreg::detail
