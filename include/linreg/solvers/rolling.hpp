// Least squares over a moving or a growing window, at columns³ / 3 for each, whatever its length.
#pragma once

#include <concepts>
#include <optional>

#include "linreg/core/types.hpp"
#include "linreg/detail/rolling/window.hpp"

namespace linreg {

struct RollingOptions {
  detail::OptionsTag tag = {};
  bool intercept = true;
  /// If true, every window starts at row 0, and `window` is the length of the first.
  bool expanding = false;
  std::optional<int> threads = std::nullopt;
};

/// Row i is the fit of the window that ends at data row i + window − 1.
template <std::floating_point Scalar>
struct RollingFit {
  Vector<Scalar> intercepts;
  Matrix<Scalar> coefficients;
  Vector<Scalar> residual_sd;  ///< NaN where a window has no residual degrees of freedom
};

/// Each window's result is that of `fit` on its rows, redundant columns and all.
template <DenseData XData, DenseData YData, detail::OptionalWeights WData>
RollingFit<ScalarOf<XData, YData>> fit_rolling(const XData& X, const YData& y, const WData& weights,
                                               Integer window, const RollingOptions& options = {}) {
  return detail::with_dataset(X, y, weights, [&](const detail::Dataset& data) {
    return detail::roll_over<ScalarOf<XData, YData>>(data, window, options);
  });
}

template <DenseData XData, DenseData YData>
RollingFit<ScalarOf<XData, YData>> fit_rolling(const XData& X, const YData& y, Integer window,
                                               const RollingOptions& options = {}) {
  return fit_rolling(X, y, detail::Unweighted{}, window, options);
}

}  // namespace linreg
