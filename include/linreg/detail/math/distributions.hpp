// Upper tails, computed directly so that tiny probabilities keep their digits.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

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
    return upper_gamma(numerator_df / 2, chi_squared / 2);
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

/// The t with P(|T| ≤ t) = level, found on the logarithms.
template <Deferred Double>
Double t_critical(Double level, Double df) {
  const auto excess = [&](Double log_t) {
    return std::log(
        std::max<Double>(t_two_sided(std::exp(log_t), df), std::numeric_limits<double>::min()) /
        (1 - level));
  };
  // t is above the level, since its density stays below 1/2.
  FunctionPoint above{std::log(level), excess(std::log(level))};
  FunctionPoint below = above;
  while (above.value > 0) {
    below = above;
    above = {below.x + std::numbers::ln2, excess(below.x + std::numbers::ln2)};
  }
  constexpr double tolerance = 2e-15;  // the rounding of the tail's logarithm
  return std::exp(find_root(excess, below, above, tolerance));
}

}  // namespace linreg::detail
