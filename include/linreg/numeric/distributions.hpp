// Upper tails, computed directly so that tiny probabilities keep their digits (internal).
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <numbers>

#include <utility>

#include "linreg/base/floating_point.hpp"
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

/// The t with P(|T| ≤ t) = level, by false position (Illinois) on the logarithms.
template <std::floating_point Real>
Real t_critical(Real level, Real df) {
  const auto excess = [&](Real log_t) {
    return std::log(std::max<Real>(t_two_sided(std::exp(log_t), df), 1e-300) / (1 - level));
  };
  Real a = std::log(level);  // t is above the level, since its density stays below 1/2
  Real b = a;
  Real at_a = excess(a);
  Real at_b = at_a;
  while (at_b > 0) {
    a = std::exchange(b, b + std::numbers::ln2);
    at_a = std::exchange(at_b, excess(b));
  }
  for (int iteration = 0; iteration < 100 && std::abs(b - a) > 1e-14 && std::abs(at_b) > 1e-15;
       ++iteration) {
    const Real next = b - at_b * (b - a) / (at_b - at_a);
    const Real at_next = excess(next);
    if ((at_next > 0) == (at_b > 0)) {
      at_a /= 2;
    } else {
      a = b;
      at_a = at_b;
    }
    b = next;
    at_b = at_next;
  }
  return std::exp(b);
}

}  // namespace linreg::detail
