// Least squares over a moving or a growing window. Up to 128 columns, each costs columns³ / 3,
// whatever its length.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <concepts>
#include <optional>
#include <vector>

#include "linreg/core/batch_fit.hpp"
#include "linreg/detail/data/with_dataset.hpp"
#include "linreg/detail/rolling/window.hpp"

namespace linreg {

struct RollingOptions {
  detail::OptionsTag tag = {};
  bool intercept = true;
  /// If true, every window starts at row 0, and `window` is the length of the first.
  bool expanding = false;
  /// Whether a row with NaN is left out of its windows, which do not grow for it. Otherwise it is
  /// an error.
  bool skip_missing = false;
  bool standard_errors = false;
  std::optional<int> threads = std::nullopt;
};

/// Row i is the fit of the window that ends at data row i + window − 1. A window with
/// `too_few_rows` has the slopes of least norm, as in `fit`.
template <std::floating_point Scalar>
using RollingFit = BatchFit<Scalar>;

/// Windows by time, for rows at irregular times. There is one for each row: it ends there, and
/// holds the rows that are less than `span` earlier. The times must not fall.
class TimeSpan {
 public:
  template <DenseData Times>
  TimeSpan(const Times& times, double span)
      : state_(detail::span_starts(detail::read_vector<double>(times, "times"), span)) {}

 private:
  friend struct detail::Access;

  std::vector<Index> state_;
};

/// Each window's result is that of `fit` on its rows, redundant columns and all.
template <DenseData XData, DenseData YData, detail::OptionalWeights WData>
RollingFit<ScalarOf<XData, YData>> fit_rolling(const XData& X, const YData& y, const WData& weights,
                                               Integer window, const RollingOptions& options = {}) {
  return detail::with_dataset(X, y, weights, [&](const detail::Dataset& data) {
    return detail::roll_over<ScalarOf<XData, YData>>(
        data, detail::windows_of_length(window, data.rows, options.expanding),
        detail::goal_of(options), detail::execution_with(options.threads));
  });
}

template <DenseData XData, DenseData YData>
RollingFit<ScalarOf<XData, YData>> fit_rolling(const XData& X, const YData& y, Integer window,
                                               const RollingOptions& options = {}) {
  return fit_rolling(X, y, detail::Unweighted{}, window, options);
}

/// Row i of the result is the window that ends at data row i.
template <DenseData XData, DenseData YData, detail::OptionalWeights WData>
RollingFit<ScalarOf<XData, YData>> fit_rolling(const XData& X, const YData& y, const WData& weights,
                                               const TimeSpan& span,
                                               const RollingOptions& options = {}) {
  if (options.expanding) detail::fail("a window of a span of time cannot be expanding");
  return detail::with_dataset(X, y, weights, [&](const detail::Dataset& data) {
    const std::vector<Index>& firsts = detail::Access::state(span);
    detail::check_same_rows(data.rows, "X", std::ssize(firsts), "times");
    return detail::roll_over<ScalarOf<XData, YData>>(data, {data.rows, 0, false, firsts},
                                                     detail::goal_of(options),
                                                     detail::execution_with(options.threads));
  });
}

template <DenseData XData, DenseData YData>
RollingFit<ScalarOf<XData, YData>> fit_rolling(const XData& X, const YData& y, const TimeSpan& span,
                                               const RollingOptions& options = {}) {
  return fit_rolling(X, y, detail::Unweighted{}, span, options);
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
