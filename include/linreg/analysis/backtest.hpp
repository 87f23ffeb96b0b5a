// How least squares would have forecast, had it been fitted anew at each origin.
//
// The result is that of `cross_validate` on `rolling_origin_folds`. But since the moments only
// grow, it reads the rows once in all, and each origin adds only an elimination of columns³ / 3.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include "linreg/analysis/cross_validation.hpp"

namespace linreg {

/// The weights count both in the fits and in the scores.
template <DenseData XData, DenseData YData, detail::OptionalWeights WData>
CrossValidation backtest(const XData& X, const YData& y, const WData& weights,
                         const RollingOrigin& origin, const FitOptions& options = {}) {
  return detail::with_held_out(X, y, weights, options, [&](const auto& rows) {
    return rows.backtest({rows.count(), origin});
  });
}

/// As in `backtest(X, y, {.first_window = 365, .horizon = 7})`.
template <DenseData XData, DenseData YData>
CrossValidation backtest(const XData& X, const YData& y, const RollingOrigin& origin,
                         const FitOptions& options = {}) {
  return backtest(X, y, detail::Unweighted{}, origin, options);
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
