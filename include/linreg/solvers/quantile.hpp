// Quantile regression: the exact minimum of the weighted pinball loss.
//
// A simplex method runs on the rows near a first approximation. Memory is one copy of X in doubles.
#pragma once

#include <optional>

#include "linreg/detail/robust/quantile.hpp"

namespace linreg {

struct QuantileOptions {
  detail::OptionsTag tag = {};
  bool intercept = true;
  std::optional<int> threads = std::nullopt;
};

/// The plane that has `quantile` of the weight below it: 0.5 is the median, 0.9 the 90th
/// percentile.
template <DenseData XData, DenseData YData, detail::OptionalWeights WData>
LinearFunction<ScalarOf<XData, YData>> fit_quantile(const XData& X, const YData& y,
                                                    const WData& weights, double quantile,
                                                    const QuantileOptions& options = {}) {
  return detail::with_one_target(X, y, weights, [&](const detail::Dataset& data) {
    return detail::quantile_of_rows<ScalarOf<XData, YData>>(
        data, quantile, options.intercept, detail::execution_with(options.threads));
  });
}

template <DenseData XData, DenseData YData>
LinearFunction<ScalarOf<XData, YData>> fit_quantile(const XData& X, const YData& y, double quantile,
                                                    const QuantileOptions& options = {}) {
  return fit_quantile(X, y, detail::Unweighted{}, quantile, options);
}

}  // namespace linreg
