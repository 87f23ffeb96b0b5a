// Upper tails, computed directly so that tiny probabilities keep their digits.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <numbers>

#include <utility>

#include "linreg/detail/base/floating_point.hpp"
#include "linreg/detail/math/roots.hpp"
#include "linreg/detail/math/special_functions.hpp"

namespace linreg::detail {

/// Stands for the degrees of freedom of a known variance, with which t is normal.
inline constexpr double unlimited_df = 1e300;

/// P(F > f).
template <std::floating_point Real>
Real f_tail(Real f, Real numerator_df, Real denominator_df) {
  if (!is_finite(f)) return is_nan(f) ? not_a_number : 0;
  if (f <= 0) return 1;
  // The incomplete beta function loses about as many digits as the degrees of freedom have. By
  // here, Bartlett's correction to the limiting χ² is the more accurate.
  if (denominator_df > 1e6 * numerator_df || denominator_df > 1e10) {
    const Real chi_squared =
        (denominator_df + numerator_df / 2 - 1) * std::log1p(numerator_df * f / denominator_df);
    if (numerator_df == 1) return std::erfc(std::sqrt(chi_squared / 2));
    return upper_gamma(numerator_df / 2, chi_squared / 2);
  }
  const Real ratio = numerator_df * f / denominator_df;
  if (!is_finite(ratio)) return 0;
  return incomplete_beta(denominator_df / 2, numerator_df / 2, 1 / (1 + ratio),
                         ratio / (1 + ratio));
}

/// P(|T| > |t|).
template <std::floating_point Real>
Real t_two_sided(Real t, Real df) {
  return f_tail<Real>(t * t, 1, df);
}

/// The t with P(|T| ≤ t) = level, found on the logarithms.
template <std::floating_point Real>
Real t_critical(Real level, Real df) {
  const auto excess = [&](Real log_t) {
    return std::log(std::max<Real>(t_two_sided(std::exp(log_t), df), 1e-300) / (1 - level));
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
