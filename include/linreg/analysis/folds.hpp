// Ways to split rows for validation. A seed gives the same split on every platform, since the
// generator (SplitMix64) and the shuffle are spelled out here rather than left to a library.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "linreg/core/types.hpp"
#include "linreg/detail/data/checks.hpp"

namespace linreg {

/// Row numbers in rising order, ready for `X(split.train, Eigen::placeholders::all)`.
struct Split {
  std::vector<Index> train;
  std::vector<Index> test;
};

struct SplitOptions {
  detail::OptionsTag tag = {};
  std::uint64_t seed = 0;
  /// If false, test rows are consecutive: the last ones, or each fold's in turn.
  bool shuffle = true;
};

namespace detail {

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
inline std::vector<Index> shuffled_places(Index rows, const SplitOptions& options) {
  std::vector<Index> places(static_cast<std::size_t>(rows));
  std::iota(places.begin(), places.end(), 0);
  for (std::size_t left = places.size(); options.shuffle && left > 1; --left) {
    std::swap(places[left - 1], places[random_bits(options.seed, static_cast<Index>(left)) % left]);
  }
  return places;
}

/// The rows whose places are from `first` to `last` are the test rows.
inline Split split_at(const std::vector<Index>& places, Index first, Index last) {
  Split split;
  const auto held = static_cast<std::size_t>(std::min(last, std::ssize(places)) - first);
  split.test.reserve(held);
  split.train.reserve(places.size() - held);
  Index row = 0;
  for (const Index place : places)
    (place >= first && place < last ? split.test : split.train).push_back(row++);
  return split;
}

inline void check_folds(Index rows, Index folds, Index least_rows) {
  if (rows < least_rows)
    fail(folds, " folds need at least ", least_rows, " rows, but there are ", rows);
}

/// Every fold lists all the rows. A few folds cost what a narrow X does, but with many the lists
/// grow as the square of the data, so they are held to 2 GiB.
inline void check_fold_lists(Index rows, Index folds) {
  constexpr Index few_folds = 32;
  constexpr double most_listed = 0x1p28;
  check_result_size(static_cast<double>(rows), static_cast<double>(folds), "the folds");
  if (folds > few_folds && static_cast<double>(rows) * static_cast<double>(folds) > most_listed) {
    fail(folds, " folds of ", rows, " rows are over the limit of 2^28 listed rows; use fewer, or ",
         "diagnose for the leave-one-out error");
  }
}

}  // namespace detail

/// Holds out `test_share` of the rows, rounded, and at least one on each side.
inline Split train_test_split(Integer rows, double test_share, const SplitOptions& options = {}) {
  detail::check_at_least(rows, 2, "rows");
  detail::check_fraction(test_share, "test_share");
  detail::check_result_size(static_cast<double>(rows), 1, "the split");
  const Index held =
      std::clamp<Index>(std::llround(test_share * static_cast<double>(rows)), 1, rows - 1);
  return detail::split_at(detail::shuffled_places(rows, options), rows - held, rows);
}

/// Each row is a test row in exactly one fold. Their sizes differ by at most one.
inline std::vector<Split> k_fold(Integer rows, Integer folds, const SplitOptions& options = {}) {
  detail::check_at_least(folds, 2, "folds");
  detail::check_folds(rows, folds, folds);
  detail::check_fold_lists(rows, folds);
  const std::vector<Index> places = detail::shuffled_places(rows, options);
  std::vector<Split> splits;
  for (Index k = 0; k < folds; ++k)
    splits.push_back(detail::split_at(places, rows * k / folds, rows * (k + 1) / folds));
  return splits;
}

/// Forward chaining: each fold tests the next rows / (folds + 1) rows, and trains on all those
/// that come more than `gap` rows before them.
inline std::vector<Split> time_series_folds(Integer rows, Integer folds, Integer gap = 0) {
  detail::check_at_least(folds, 1, "folds");
  detail::check_at_least(gap, 0, "gap");
  detail::check_folds(rows, folds, std::min<Index>(folds, rows) + 1);
  detail::check_fold_lists(rows, folds);
  const Index length = rows / (folds + 1);
  if (gap >= rows - folds * length)
    detail::fail("a gap of ", Index{gap}, " leaves the first fold no rows to train on");
  std::vector<Split> splits;
  for (Index first = rows - folds * length; first < rows; first += length) {
    Split& split = splits.emplace_back(
        detail::split_at(detail::shuffled_places(first + length, {.shuffle = false}), first, rows));
    split.train.resize(static_cast<std::size_t>(first - gap));
  }
  return splits;
}

}  // namespace linreg
