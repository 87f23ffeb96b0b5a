// What rounding can explain, and what the accuracy promise allows. Large fits and small ones share
// these.
#pragma once

#include <cmath>
#include <limits>

#include "linreg/detail/base/floating_point.hpp"

namespace linreg::detail {

inline constexpr double double_epsilon = std::numeric_limits<double>::epsilon();

/// A number is taken to be off by up to this many ε of itself: half an ε from being stored, and the
/// rest from the few operations that made it.
inline constexpr double roundings = 2;

/// The one rule for a constant column.
inline bool is_constant(double sd, double mean, double epsilon) {
  return sd <= roundings * epsilon * std::abs(mean);
}

/// Whether x is a whole number in the range where its type also holds halves, so that being whole
/// is no accident of rounding.
inline bool is_exact_integer(double x, double epsilon) {
  return std::abs(x) * epsilon < 1 && std::abs(x) < 0x1p62 &&
         static_cast<double>(static_cast<long long>(x)) == x;
}

/// Squares are kept within this factor of 1, which leaves room for their products and low words.
inline constexpr double square_range = 1e100;

inline bool in_square_range(double square) {
  return is_finite(square) && square < square_range && square > 1 / square_range;
}

/// The least norm, relative to a centred column's, that double-word sums can tell from zero:
/// the square root of their error, with a margin of 40 in the square.
inline constexpr double resolvable_norm = 4e-15;

/// η for plain sums. Random data leaves 2e-16; this covers values that repeat, whose rounding
/// errors all have one sign.
inline constexpr double plain_sum_error = 4e-15;

struct Promise {
  double coefficients;  ///< the error of each, as docs/accuracy.md measures it
  double residual_sum;  ///< the relative error of that, which is twice that of its root
};
inline constexpr Promise fit_promise{1e-12, 1e-9};

/// A residual sum of squares below this share of its exposure is the error of the sums alone.
inline constexpr double exact_fit = 1e-30;

}  // namespace linreg::detail
