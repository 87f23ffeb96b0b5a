// Floating-point primitives that mean the same under -ffast-math and -ffp-contract=fast.
#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstdint>

#include "linreg/detail/platform/compiler.hpp"

namespace linreg::detail {

inline constexpr double not_a_number = std::bit_cast<double>(0x7FF8'0000'0000'0000);
inline constexpr double infinity = std::bit_cast<double>(0x7FF0'0000'0000'0000);

/// The bits of |x|. They order as magnitudes do, with infinity and then NaN last.
LINREG_INLINE std::uint64_t magnitude_bits(double x) {
  return bits_of(x) & ~(std::uint64_t{1} << 63);
}

/// Whether `x` is a number within the range of double. `std::isfinite` folds to true under
/// -ffast-math.
LINREG_INLINE bool is_finite(std::floating_point auto x) {
  return magnitude_bits(static_cast<double>(x)) < std::bit_cast<std::uint64_t>(infinity);
}

LINREG_INLINE bool is_nan(std::floating_point auto x) {
  return magnitude_bits(static_cast<double>(x)) > std::bit_cast<std::uint64_t>(infinity);
}

/// ⌊log₂|x|⌋ for normal x; −1023 for 0.
LINREG_INLINE int exponent_of(double x) { return static_cast<int>(magnitude_bits(x) >> 52) - 1023; }

/// 2^exponent, clamped so that both it and its reciprocal are normal numbers.
LINREG_INLINE double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<std::uint64_t>(std::clamp(exponent, -1022, 1022) + 1023)
                               << 52);
}

/// The power of two that brings |x| into [1, 2); 1 for 0. Multiplying by it is exact.
LINREG_INLINE double normalizer(double x) { return x == 0 ? 1 : power_of_two(-exponent_of(x)); }

}  // namespace linreg::detail
