// The normal, t, F and χ² distributions. A tail is P(X > x), computed directly, so that a tiny one
// keeps its digits. A quantile is the x with P(X ≤ x) = probability.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "linreg/detail/data/checks.hpp"
#include "linreg/detail/math/distributions.hpp"

namespace linreg {

inline double normal_tail(double z) { return std::erfc(z / std::numbers::sqrt2) / 2; }

template <detail::Deferred Double = double>
double t_tail(double t, double df) {
  detail::check_positive(df, "df");
  const double half = detail::t_two_sided<Double>(t, df) / 2;
  return t < 0 ? 1 - half : half;
}

template <detail::Deferred Double = double>
double f_tail(double f, double numerator_df, double denominator_df) {
  detail::check_positive(numerator_df, "numerator_df");
  detail::check_positive(denominator_df, "denominator_df");
  return !detail::is_nan(f) && f < 0 ? 1 : detail::f_tail<Double>(f, numerator_df, denominator_df);
}

template <detail::Deferred Double = double>
double chi_squared_tail(double x, double df) {
  detail::check_positive(df, "df");
  return f_tail<Double>(x / df, df, detail::unlimited_df);
}

template <detail::Deferred Double = double>
double f_quantile(double probability, double numerator_df, double denominator_df) {
  detail::check_probability(probability);
  detail::check_positive(numerator_df, "numerator_df");
  detail::check_positive(denominator_df, "denominator_df");
  return detail::f_quantile<Double>(probability, 1 - probability, numerator_df, denominator_df);
}

template <detail::Deferred Double = double>
double chi_squared_quantile(double probability, double df) {
  detail::check_positive(df, "df");
  return df * f_quantile<Double>(probability, df, detail::unlimited_df);
}

template <detail::Deferred Double = double>
double t_quantile(double probability, double df) {
  detail::check_probability(probability);
  detail::check_positive(df, "df");
  const double outside = 2 * std::min(probability, 1 - probability);
  const double size = std::sqrt(detail::f_quantile<Double>(1 - outside, outside, 1, df));
  return probability < 0.5 ? -size : size;
}

template <detail::Deferred Double = double>
double normal_quantile(double probability) {
  return t_quantile<Double>(probability, detail::unlimited_df);
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
