// The leave-one-out error of every degree up to the highest.
//
// The orthonormal basis of the highest degree holds that of each lower one, so one fit and one more
// pass give every degree's residuals r and leverages h, and the held-out error is r / (1 − h).
#pragma once

#include <cmath>
#include <utility>

#include "linreg/detail/curves/polynomial_fit.hpp"
#include "linreg/detail/kernels/projection.hpp"
#include "linreg/detail/kernels/triangular.hpp"

namespace linreg {
struct DegreeSelection;
}

namespace linreg::detail {

template <Deferred Double = double>
Always<DegreeSelection, Double> score_degrees(const Dataset& raw, Index highest, bool intercept,
                                              Execution execution) {
  PolynomialSolution found = solve_polynomial<Double>(raw, highest, intercept, execution);
  const LinearModel<Double> model = model_of<Double, 1>(std::move(found.solution));
  const Matrix<Double>& root = design_of(model).root;
  const Index size = root.cols();
  // The fit in the orthonormal basis, from slopes = T · effects. The first effect is never needed.
  Matrix<Double> slope_root = root.block(1, 1, size - 1, size - 1);
  slope_root.diagonal() =
      (slope_root.diagonal().array() == 0).select(1, slope_root.diagonal());  // if dropped
  Vector<Double> effects(size);
  effects << 0, model.coefficients();
  solve_upper(execution.isa, const_view_of(slope_root), effects.data() + 1);
  const double total = std::hypot(variation_of(model).residual, variation_of(model).explained);
  const double unit = normalizer(total);

  const NewtonColumns design(raw.x, found.basis, raw.weights);
  const Dataset data{design, raw.y, raw.weights};
  const Vector<Double> sums = for_projected(
      Projection(data, affine_of(model), root, execution),
      [&](auto& rows, Index start, Index count) {
        Vector<Double> part =
            Vector<Double>::Zero(2 * size + 1);  // errors, rows of leverage 1, the weight
        rows.for_blocks(start, count, [&](Index) {
          auto rest = rows.leverage();
          auto residual = rows.residual();
          rest = 1 - rest;
          part(2 * size) += rows.root_weight().square().sum();
          for (Index k = size - 1; k >= 0; --k) {
            part(k) += (unit * residual / rest.max(full_leverage_margin)).square().sum();
            part(size + k) += rest.minCoeff() <= full_leverage_margin ? 1 : 0;
            residual += effects(k) * rows.q(k);
            rest += rows.q(k).square();
          }
        });
        return part;
      });

  Always<DegreeSelection, Double> result{intercept ? 0 : 1,
                                         Vector<double>::Constant(highest + 1, infinity)};
  // An error within rounding of a lower degree's is no better.
  constexpr double tie = 1e-12;
  constexpr double negligible_error = 1e-28;  // the square of a residual's rounding
  const double noise = negligible_error * (total * unit) * (total * unit);
  for (Index k = result.degree; k < size && sums(size + k) == 0; ++k) {
    result.errors(k) = sums(k) / sums(2 * size) / unit / unit;
    if (sums(k) < sums(result.degree) * (1 - tie) - noise) result.degree = k;
  }
  return result;
}

}  // namespace linreg::detail
