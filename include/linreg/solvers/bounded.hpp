// Least squares with a lower and an upper bound on each slope; the intercept is free.
//
// An active-set method on the moments finds which bounds hold. The other slopes then come from
// `fit`'s own elimination, so they have its accuracy.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <cmath>
#include <concepts>
#include <limits>
#include <optional>
#include <vector>

#include "linreg/core/moments.hpp"
#include "linreg/detail/penalized/bounded.hpp"

namespace linreg {

/// A bound that is none: `fit_bounded(X, y, 0, unbounded)` is non-negative least squares.
inline constexpr double unbounded = detail::infinity;

/// One bound for each slope, or one number for all.
class Bound {
 public:
  Bound(Number auto all) : values_{static_cast<double>(all)}, shared_(true) {}
  /// A braced list. Unlike an initializer list it cannot be empty, so `{}` always means options.
  Bound(Number auto first, Number auto second, Number auto... rest)
      : values_{static_cast<double>(first), static_cast<double>(second),
                static_cast<double>(rest)...} {}
  template <DenseData Data>
  Bound(const Data& each) {
    const auto given = detail::read_vector<double>(each, "a bound");
    for (Index j = 0; j < given.rows; ++j) values_.push_back(given(j));
  }

  /// With infinities as the largest double, which is safe under -ffast-math too.
  std::vector<double> for_columns(Index columns, const char* name) const {
    if (!shared_ && std::ssize(values_) != columns)
      detail::fail(name, " has ", values_.size(), " elements, but X has ", columns, " columns");
    std::vector<double> result =
        shared_ ? std::vector<double>(static_cast<std::size_t>(columns), values_[0]) : values_;
    for (std::size_t j = 0; j < result.size(); ++j) {
      if (detail::is_nan(result[j])) detail::fail(name, " is NaN for column ", j);
      if (!detail::is_finite(result[j]))
        result[j] = std::copysign(std::numeric_limits<double>::max(), result[j]);
    }
    return result;
  }

 private:
  std::vector<double> values_;
  bool shared_ = false;
};

struct BoundedOptions {
  detail::OptionsTag tag = {};
  bool intercept = true;
  std::optional<int> threads = std::nullopt;
};

template <DenseData XData, DenseData YData, detail::OptionalWeights WData>
LinearFunction<ScalarOf<XData, YData>> fit_bounded(const XData& X, const YData& y,
                                                   const WData& weights, const Bound& lower,
                                                   const Bound& upper,
                                                   const BoundedOptions& options = {}) {
  return detail::with_dataset(X, y, weights, [&](const detail::Dataset& data) {
    return detail::bounded_of_rows<ScalarOf<XData, YData>>(
        data,
        detail::bounded_slopes(lower.for_columns(data.predictors, "lower"),
                               upper.for_columns(data.predictors, "upper")),
        options.intercept, detail::execution_with(options.threads));
  });
}

template <DenseData XData, DenseData YData>
LinearFunction<ScalarOf<XData, YData>> fit_bounded(const XData& X, const YData& y,
                                                   const Bound& lower, const Bound& upper,
                                                   const BoundedOptions& options = {}) {
  return fit_bounded(X, y, detail::Unweighted{}, lower, upper, options);
}

template <std::floating_point Scalar>
LinearFunction<Scalar> fit_bounded(const Moments<Scalar>& moments, const Bound& lower,
                                   const Bound& upper, const BoundedOptions& options = {}) {
  return detail::bounded_of_moments<Scalar>(
      detail::sums_of(moments),
      detail::bounded_slopes(lower.for_columns(moments.columns(), "lower"),
                             upper.for_columns(moments.columns(), "upper")),
      options.intercept, detail::execution_with(options.threads));
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
