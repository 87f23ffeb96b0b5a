// A number held as the unevaluated sum of two doubles, high + low with |low| ≤ ulp(high) / 2:
// about 32 digits, with the range of a double.
//
// The algorithms are templates over the word, so the kernels run the same ones on SIMD packs. A
// word supplies + − ×, `rounded` and `product_error`. Every step whose rounding matters passes
// through `rounded`, so no compiler flag can simplify the error terms to zero. Local words are not
// const, since GCC 12 would then keep them in memory.
#pragma once

#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>

#include "linreg/detail/base/floating_point.hpp"

namespace linreg::detail {

template <class Word>
struct Words {
  Word high;
  Word low;
};

/// a + b exactly (Knuth).
template <class Word>
LINREG_INLINE Words<Word> two_sum(const Word& a_in, const Word& b_in) {
  Word a = rounded(a_in);
  Word b = rounded(b_in);
  Word sum = rounded(a + b);
  Word b_part = rounded(sum - a);
  Word a_part = rounded(sum - b_part);
  return {sum, rounded(rounded(a - a_part) + rounded(b - b_part))};
}

/// a + b exactly, given |a| ≥ |b| (Dekker).
template <class Word>
LINREG_INLINE Words<Word> fast_two_sum(const Word& a, const Word& b_in) {
  Word b = rounded(b_in);
  Word sum = rounded(a + b);
  return {sum, rounded(b - rounded(sum - a))};
}

inline constexpr std::uint64_t half_bit = std::uint64_t{1} << 26;

/// The leading 26 bits of x. Rounding the bit pattern cannot overflow, as Veltkamp's product can.
LINREG_INLINE double upper_half(double x) {
  return std::bit_cast<double>((std::bit_cast<std::uint64_t>(x) + half_bit) & ~(2 * half_bit - 1));
}

/// a·b − product exactly, without a fused multiply-add (Dekker).
template <class Word>
LINREG_INLINE Word dekker_product_error(const Word& a, const Word& b, const Word& product) {
  Word a_high = upper_half(a);
  Word b_high = upper_half(b);
  Word a_low = rounded(a - a_high);
  Word b_low = rounded(b - b_high);
  Word leading = rounded(a_high * b_high - product);
  return rounded(rounded(rounded(leading + a_high * b_low) + a_low * b_high) + a_low * b_low);
}

LINREG_INLINE double product_error(double a, double b, double product) {
  if constexpr (always_fused) return rounded(std::fma(a, b, -product));
  return dekker_product_error(a, b, product);
}

/// a·b exactly.
template <class Word>
LINREG_INLINE Words<Word> two_product(const Word& a_in, const Word& b_in) {
  Word a = rounded(a_in);
  Word b = rounded(b_in);
  Word product = rounded(a * b);
  return {product, product_error(a, b, product)};
}

/// a + b with an error of about 1e-32 · (|a| + |b|), which is all that a backward error needs.
template <class Word>
LINREG_INLINE Words<Word> add(const Words<Word>& a, const Words<Word>& b) {
  Words<Word> sum = two_sum(a.high, b.high);
  return fast_two_sum(sum.high, sum.low + (a.low + b.low));
}

/// a·b, with a low word that may be a few ulps too large: enough for a sum that follows.
template <class Word>
LINREG_INLINE Words<Word> loose_product(const Words<Word>& a, const Words<Word>& b) {
  Words<Word> product = two_product(a.high, b.high);
  return {product.high, product.low + (a.high * b.low + a.low * b.high)};
}

template <class Word>
LINREG_INLINE Words<Word> multiply(const Words<Word>& a, const Words<Word>& b) {
  Words<Word> product = loose_product(a, b);
  return fast_two_sum(product.high, product.low);
}

/// The scalar form, with operators, so that one algorithm can run in `double` or in `DoubleWord`.
struct DoubleWord : Words<double> {
  constexpr DoubleWord(double high_word = 0, double low_word = 0) : Words{high_word, low_word} {}
  constexpr DoubleWord(const Words<double>& words) : Words(words) {}

  template <std::floating_point Scalar>
  explicit operator Scalar() const {
    if constexpr (sizeof(Scalar) > sizeof(double)) {
      return static_cast<Scalar>(high) + static_cast<Scalar>(low);
    } else {
      return static_cast<Scalar>(high);
    }
  }

  friend DoubleWord operator-(DoubleWord a) { return {-a.high, -a.low}; }
  // Out of line, since inlining them all would take longer to compile than it ever saves.
  LINREG_NOINLINE friend DoubleWord operator+(DoubleWord a, DoubleWord b) { return add(a, b); }
  friend DoubleWord operator-(DoubleWord a, DoubleWord b) { return a + -b; }
  LINREG_NOINLINE friend DoubleWord operator*(DoubleWord a, DoubleWord b) { return multiply(a, b); }
  LINREG_NOINLINE friend DoubleWord operator/(DoubleWord a, DoubleWord b) {
    const double first = rounded(a.high / b.high);
    return fast_two_sum(first, (a - b * first).high / b.high);
  }
  DoubleWord& operator+=(DoubleWord other) { return *this = *this + other; }
  DoubleWord& operator-=(DoubleWord other) { return *this = *this - other; }
  DoubleWord& operator*=(DoubleWord other) { return *this = *this * other; }
};

inline constexpr double double_word_epsilon = 0x1p-104;

/// The two precisions that the solvers work in.
template <class T>
concept Precision = std::same_as<T, double> || std::same_as<T, DoubleWord>;

/// The nearest double.
LINREG_INLINE double leading(double x) { return x; }
LINREG_INLINE double leading(DoubleWord x) { return x.high; }

/// x times a power of two, which is exact.
LINREG_INLINE double scaled(double x, double power) { return rounded(x * power); }
LINREG_INLINE DoubleWord scaled(DoubleWord x, double power) {
  return {scaled(x.high, power), scaled(x.low, power)};
}

/// `x` with all its bits, even if it is a long double.
template <std::floating_point Scalar>
DoubleWord to_double_word(Scalar x) {
  const double high = rounded(static_cast<double>(x));
  return {high, static_cast<double>(x - static_cast<Scalar>(high))};
}

}  // namespace linreg::detail
