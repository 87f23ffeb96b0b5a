// Sorting finite numbers by distribution, which on a long column is several times as fast as by
// comparison.
#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "linreg/detail/base/deferred.hpp"
#include "linreg/detail/base/floating_point.hpp"

namespace linreg::detail {

template <Deferred Double>
void insertion_sort(std::span<Double> values) {
  for (std::size_t next = 1; next < values.size(); ++next) {
    const Double value = values[next];
    std::size_t place = next;
    for (; place > 0 && value < values[place - 1]; --place) values[place] = values[place - 1];
    values[place] = value;
  }
}

/// Deals `values` into buckets of equal width in `sorted`, and sorts those likewise, `depth` times
/// at most. `values` is left in any order.
template <Deferred Double>
void sort_into(std::span<Double> values, std::span<Double> sorted, int depth) {
  constexpr std::size_t most_buckets = 2048;  // whose ends stay in the level 2 cache
  constexpr std::size_t few = 24;             // which insertion sorts best
  Double lowest = values[0];
  Double highest = values[0];
  for (const Double value : values) {
    lowest = std::min(lowest, value);
    highest = std::max(highest, value);
  }
  const std::size_t buckets = std::min(values.size(), most_buckets);
  const Double density =
      lowest < highest ? static_cast<Double>(buckets - 1) / (highest - lowest) : 0;
  if (depth == 0 || density == 0 || !is_finite(density)) {
    std::ranges::copy(values, sorted.begin());
    if (lowest < highest) std::sort(sorted.begin(), sorted.end());
    return;
  }

  const auto bucket_of = [=](Double value) {
    return static_cast<unsigned>(static_cast<int>(rounded(value - lowest) * density));
  };
  std::vector<std::size_t> next(buckets + 1);
  for (const Double value : values) ++next[bucket_of(value) + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  for (const Double value : values) sorted[next[bucket_of(value)]++] = value;

  std::size_t unsorted = 0;  // where the run of small buckets began
  for (std::size_t k = 0, first = 0; k < buckets; first = next[k++]) {
    const std::size_t size = next[k] - first;
    if (size <= few) continue;
    insertion_sort(sorted.subspan(unsorted, first - unsorted));
    std::ranges::copy(sorted.subspan(first, size), values.begin());
    sort_into(values.first(size), sorted.subspan(first, size), depth - 1);
    unsorted = next[k];
  }
  insertion_sort(sorted.subspan(unsorted));
}

template <Deferred Double>
void sort_numbers(std::vector<Double>& values) {
  constexpr int most_depth = 6;  // enough for all but tails that span many powers of ten
  if (std::is_sorted(values.begin(), values.end())) return;
  std::vector<Double> sorted(values.size());
  sort_into<Double>(values, sorted, most_depth);
  values = std::move(sorted);
}

}  // namespace linreg::detail
