// Upper tails, computed directly so that tiny probabilities keep their digits.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include "linreg/detail/base/deferred.hpp"
#include "linreg/detail/base/floating_point.hpp"
#include "linreg/detail/math/roots.hpp"
#include "linreg/detail/math/special_functions.hpp"

namespace linreg::detail {

/// Stands for the degrees of freedom of a known variance, with which t is normal.
inline constexpr double unlimited_df = 1e300;

/// P(F > f).
template <Deferred Double>
Double f_tail(Double f, Double numerator_df, Double denominator_df) {
  if (!is_finite(f)) return is_nan(f) ? not_a_number : 0;
  if (f <= 0) return 1;
  // The incomplete beta function loses about as many digits as the degrees of freedom have. By
  // here, Bartlett's correction to the limiting χ² is the more accurate.
  constexpr double limiting_ratio = 1e6;
  constexpr double limiting_df = 1e10;
  if (denominator_df > limiting_ratio * numerator_df || denominator_df > limiting_df) {
    const Double chi_squared =
        (denominator_df + numerator_df / 2 - 1) * std::log1p(numerator_df * f / denominator_df);
    if (numerator_df == 1) return std::erfc(std::sqrt(chi_squared / 2));
    return incomplete_gamma(numerator_df / 2, chi_squared / 2);
  }
  const Double ratio = numerator_df * f / denominator_df;
  if (!is_finite(ratio)) return 0;
  return incomplete_beta(denominator_df / 2, numerator_df / 2, 1 / (1 + ratio),
                         ratio / (1 + ratio));
}

/// P(|T| > |t|).
template <Deferred Double>
Double t_two_sided(Double t, Double df) {
  return f_tail<Double>(t * t, 1, df);
}

/// P(F ≤ f).
template <Deferred Double>
Double f_head(Double f, Double numerator_df, Double denominator_df) {
  if (f <= 0) return 0;
  if (denominator_df >= unlimited_df)
    return incomplete_gamma(numerator_df / 2, numerator_df * f / 2, true);
  const Double ratio = numerator_df * f / denominator_df;
  if (!is_finite(ratio)) return 1;
  return ratio == 0 ? 0
                    : incomplete_beta(numerator_df / 2, denominator_df / 2, ratio / (1 + ratio),
                                      1 / (1 + ratio));
}

/// The x > 0 at which a probability that falls from 1 to 0 is `wanted`, found on the logarithms.
template <Deferred Double>
Double where_falls_to(Double wanted, const auto& probability) {
  constexpr double furthest = 700;  // from 0, in log x
  const auto point = [&](Double log_x) {
    const Double found =
        std::max<Double>(probability(std::exp(log_x)), std::numeric_limits<double>::min());
    return FunctionPoint{log_x, std::log(found / wanted)};
  };
  FunctionPoint near = point(0);
  FunctionPoint beyond = near;
  const double direction = near.value > 0 ? 1 : -1;
  while (beyond.value * direction > 0) {
    if (std::abs(beyond.x) >= furthest) return direction > 0 ? infinity : 0;
    near = beyond;
    beyond = point(direction * std::min(1.25 * std::abs(near.x) + 0.5, furthest));
  }
  if (beyond.value == 0) return std::exp(beyond.x);
  if (direction < 0) std::swap(near, beyond);
  constexpr double tolerance = 2e-15;  // the rounding of the probability's logarithm
  const auto excess = [&](Double log_x) { return point(log_x).value; };
  return std::exp(find_root(excess, near, beyond, tolerance * std::max(1.0, std::abs(near.x))));
}

/// The f with P(F ≤ f) = `head`. The caller knows `tail`, which is 1 − head; the smaller counts.
template <Deferred Double>
Double f_quantile(Double head, Double tail, Double numerator_df, Double denominator_df) {
  if (head == 0 || tail == 0) return head == 0 ? 0 : infinity;
  if (tail <= head)
    return where_falls_to(tail, [=](Double f) { return f_tail(f, numerator_df, denominator_df); });
  const Double inverse = where_falls_to(
      head, [=](Double g) { return f_head<Double>(1 / g, numerator_df, denominator_df); });
  return inverse == 0 ? infinity : 1 / inverse;
}

/// The t with P(|T| ≤ t) = level.
template <Deferred Double>
Double t_critical(Double level, Double df) {
  return std::sqrt(f_quantile<Double>(level, 1 - level, 1, df));
}

}  // namespace linreg::detail
