// Random numbers that are the same on every platform: SplitMix64, and a shuffle of our own.
#pragma once

#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "linreg/detail/base/view.hpp"

namespace linreg::detail {

/// Element `index` of SplitMix64's sequence from `seed`.
constexpr std::uint64_t random_bits(std::uint64_t seed, Index index) {
  std::uint64_t z = seed + 0x9E37'79B9'7F4A'7C15 * (static_cast<std::uint64_t>(index) + 1);
  z = (z ^ (z >> 30)) * 0xBF58'476D'1CE4'E5B9;
  z = (z ^ (z >> 27)) * 0x94D0'49BB'1331'11EB;
  return z ^ (z >> 31);
}

/// Likewise, uniform on [0, 1).
constexpr double random_fraction(std::uint64_t seed, Index index) {
  return static_cast<double>(random_bits(seed, index) >> 11) * 0x1p-53;
}

/// Where each row stands after the shuffle.
inline std::vector<Index> shuffled_places(Index rows, std::uint64_t seed) {
  std::vector<Index> places(static_cast<std::size_t>(rows));
  std::iota(places.begin(), places.end(), 0);
  for (std::size_t left = places.size(); left > 1; --left) {
    const auto other = static_cast<std::size_t>(random_bits(seed, static_cast<Index>(left)) % left);
    std::swap(places[left - 1], places[other]);
  }
  return places;
}

}  // namespace linreg::detail
