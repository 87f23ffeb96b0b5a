// The polynomial degree with the least leave-one-out error.
//
// The orthonormal basis of the highest degree holds that of each lower one, so one fit and one more
// pass give every degree's residuals r and leverages h, and the held-out error is r / (1 − h).
#pragma once

#include "linreg/detail/kernels/projection.hpp"
#include "linreg/solvers/polynomial.hpp"

namespace linreg {

struct DegreeSelection {
  Index degree = 0;
  /// For degrees 0 to the highest: the weighted mean squared leave-one-out error. Infinite where
  /// some leverage is within 1e-8 of 1, or the distinct x do not support the degree.
  Vector<double> errors;
};

namespace detail {

template <class Real = double>
DegreeSelection select_degree(const Dataset& raw, Index highest, const PolynomialOptions& options) {
  PolynomialSolution found = solve_polynomial<Real>(raw, highest, options);
  const LinearModel<Real> model = model_of<Real, 1>(std::move(found.solution));
  const Matrix<Real>& root = model.factor().root;
  const Index size = root.cols();
  // The fit in the orthonormal basis, from slopes = T · effects. The first effect is never needed.
  Vector<Real> effects = Vector<Real>::Zero(size);
  for (Index k = size - 1; k > 0; --k) {
    const Real rest = model.coefficients()(k - 1) - root.row(k).dot(effects);
    effects(k) = root(k, k) == 0 ? 0 : rest / root(k, k);
  }
  const double spread = std::hypot(model.variation().residual, model.variation().explained);
  const double unit = normalizer(spread);

  const NewtonColumns design(raw.x, found.basis, raw.weights);
  const Dataset data{design, raw.y, raw.weights};
  const Vector<Real> sums = sum_projected(
      Projection(data, model.affine(), root, execution_with(options.threads)),
      [&](auto& rows, Index start, Index count) {
        Vector<Real> part =
            Vector<Real>::Zero(2 * size + 1);  // errors, rows of leverage 1, the weight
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

  DegreeSelection result{options.intercept ? 0 : 1,
                         Vector<double>::Constant(highest + 1, infinity)};
  // An error within rounding of a lower degree's is no better.
  const double noise = 1e-28 * (spread * unit) * (spread * unit);
  for (Index k = result.degree; k < size && sums(size + k) == 0; ++k) {
    result.errors(k) = sums(k) / sums(2 * size) / unit / unit;
    if (sums(k) < sums(result.degree) * (1 - 1e-12) - noise) result.degree = k;
  }
  return result;
}

}  // namespace detail

template <DenseData XData, DenseData YData, detail::OptionalWeights WData>
DegreeSelection select_degree(const XData& x, const YData& y, const WData& weights,
                              Integer max_degree, const PolynomialOptions& options = {}) {
  return detail::with_dataset(
      x, y, weights,
      [&](const detail::Dataset& data) { return detail::select_degree(data, max_degree, options); },
      "x");
}

template <DenseData XData, DenseData YData>
DegreeSelection select_degree(const XData& x, const YData& y, Integer max_degree,
                              const PolynomialOptions& options = {}) {
  return select_degree(x, y, detail::Unweighted{}, max_degree, options);
}

}  // namespace linreg
