// The polynomial degree with the least leave-one-out error, from one fit and one more pass.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include "linreg/detail/curves/degree_errors.hpp"
#include "linreg/solvers/polynomial.hpp"

namespace linreg {

struct DegreeSelection {
  Index degree = 0;
  /// For degrees 0 to the highest: the weighted mean squared leave-one-out error. Infinite where
  /// some leverage is within 1e-8 of 1, or the distinct x do not support the degree.
  Vector<double> errors;
};

template <DenseData XData, DenseData YData, detail::OptionalWeights WData>
DegreeSelection select_degree(const XData& x, const YData& y, const WData& weights,
                              Integer max_degree, const PolynomialOptions& options = {}) {
  return detail::with_dataset(
      x, y, weights,
      [&](const detail::Dataset& data) {
        return detail::score_degrees(data, max_degree, options.intercept,
                                     detail::execution_with(options.threads));
      },
      "x");
}

template <DenseData XData, DenseData YData>
DegreeSelection select_degree(const XData& x, const YData& y, Integer max_degree,
                              const PolynomialOptions& options = {}) {
  return select_degree(x, y, detail::Unweighted{}, max_degree, options);
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
