// The lists of rows that make up a fold.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "linreg/detail/data/checks.hpp"
#include "linreg/detail/math/random.hpp"

namespace linreg {
struct Split;
}

namespace linreg::detail {

inline std::vector<Index> places_of(Index rows, bool shuffle, std::uint64_t seed) {
  if (shuffle) return shuffled_places(rows, seed);
  std::vector<Index> places(static_cast<std::size_t>(rows));
  std::iota(places.begin(), places.end(), 0);
  return places;
}

/// The rows whose places are from `first` to `last` are the test rows.
template <std::same_as<Split> Lists = Split>
Lists split_at(const std::vector<Index>& places, Index first, Index last) {
  Lists split;
  const auto held = static_cast<std::size_t>(std::min(last, std::ssize(places)) - first);
  split.test.reserve(held);
  split.train.reserve(places.size() - held);
  Index row = 0;
  for (const Index place : places)
    (place >= first && place < last ? split.test : split.train).push_back(row++);
  return split;
}

template <std::same_as<Split> Fold>
void check_splits(const std::vector<Fold>& splits, Index rows) {
  if (splits.empty()) fail("there are no folds");
  for (const Fold& split : splits) {
    if (split.train.empty() || split.test.empty())
      fail("a fold has no training rows or no test rows");
    for (const std::vector<Index>* part : {&split.train, &split.test}) {
      for (const Index row : *part) {
        if (row < 0 || row >= rows)
          fail("a fold asks for row ", row, ", but there are ", rows, " rows");
      }
    }
  }
}

/// Each row's fold, if each is tested once, by a fit to all the other folds; else nothing. The
/// splits must have passed `check_splits`.
template <std::same_as<Split> Fold>
std::vector<Index> partition_of(const std::vector<Fold>& splits, Index rows) {
  std::vector<Index> fold_of(static_cast<std::size_t>(rows), -1);
  Index tested = 0;
  for (Index k = 0; k < std::ssize(splits); ++k) {
    for (const Index row : at(splits, k).test) at(fold_of, row) = k;
    tested += std::ssize(at(splits, k).test);
  }
  bool holds = tested == rows && std::ranges::count(fold_of, -1) == 0;
  for (Index k = 0; k < std::ssize(splits) && holds; ++k) {
    const Fold& split = at(splits, k);
    holds = std::ssize(split.train) + std::ssize(split.test) == rows;
    Index last = -1;
    for (const Index row : split.train)
      holds &= std::exchange(last, row) < row && at(fold_of, row) != k;
  }
  if (!holds) fold_of.clear();
  return fold_of;
}

/// Whether each fold trains on the first so many rows, and on no fewer than the fold before it.
template <std::same_as<Split> Fold>
bool train_on_prefixes(const std::vector<Fold>& splits) {
  std::size_t before = 0;
  return std::ranges::all_of(splits, [&](const Fold& split) {
    Index next = 0;
    return std::exchange(before, split.train.size()) <= split.train.size() &&
           std::ranges::all_of(split.train, [&](Index row) { return row == next++; });
  });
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

/// The folds of a rolling origin, as ranges of rows.
class Origins {
 public:
  /// It trains on the rows before `origin`, and tests those from `first` to `last`.
  struct Fold {
    Index origin;
    Index first;
    Index last;
  };

  Origins(Index rows, const auto& options)
      : rows_(rows),
        window_(options.first_window),
        gap_(options.gap),
        horizon_(options.horizon),
        step_(options.step.value_or(horizon_)) {
    check_at_least(window_, 1, "first_window");
    check_at_least(gap_, 0, "gap");
    check_at_least(horizon_, 1, "horizon");
    check_at_least(step_, 1, "step");
    if (window_ >= rows || gap_ >= rows - window_)
      fail("a first window of ", window_, " and a gap of ", gap_, " leave none of the ", rows,
           " rows to test");
  }

  Index count() const { return (rows_ - window_ - gap_ - 1) / step_ + 1; }
  Fold operator[](Index k) const {
    const Index origin = window_ + k * step_;
    return {origin, origin + gap_, origin + gap_ + std::min(horizon_, rows_ - origin - gap_)};
  }
  template <std::same_as<Split> Lists = Split>
  Lists split(Index k) const {
    const Fold fold = (*this)[k];
    Lists lists{places_of(fold.origin, false, 0), places_of(fold.last - fold.first, false, 0)};
    for (Index& row : lists.test) row += fold.first;
    return lists;
  }

 private:
  Index rows_;
  Index window_;
  Index gap_;
  Index horizon_;
  Index step_;
};

}  // namespace linreg::detail
