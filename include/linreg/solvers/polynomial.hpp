// Least-squares polynomials of any degree, in one pass of rows · degree² / 2 double-word products.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <optional>

#include "linreg/detail/curves/polynomial_fit.hpp"
#include "linreg/detail/data/with_dataset.hpp"
#include "linreg/solvers/polynomial_model.hpp"

namespace linreg {

struct PolynomialOptions {
  detail::OptionsTag tag = {};
  /// If false, the curve goes through the origin.
  bool intercept = true;
  std::optional<int> threads = std::nullopt;
};

/// The weighted least-squares polynomial. Past what the distinct x support, it interpolates.
template <DenseData XData, DenseData YData, detail::OptionalWeights WData>
PolynomialModel<ScalarOf<XData, YData>> fit_polynomial(const XData& x, const YData& y,
                                                       const WData& weights, Integer degree,
                                                       const PolynomialOptions& options = {}) {
  return detail::with_dataset(
      x, y, weights,
      [&](const detail::Dataset& data) {
        return detail::curve_of<ScalarOf<XData, YData>>(detail::solve_polynomial(
            data, degree, options.intercept, detail::execution_with(options.threads)));
      },
      "x");
}

template <DenseData XData, DenseData YData>
PolynomialModel<ScalarOf<XData, YData>> fit_polynomial(const XData& x, const YData& y,
                                                       Integer degree,
                                                       const PolynomialOptions& options = {}) {
  return fit_polynomial(x, y, detail::Unweighted{}, degree, options);
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
