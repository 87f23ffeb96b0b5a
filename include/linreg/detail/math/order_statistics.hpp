// Weighted order statistics in linear time.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "linreg/detail/simd/threads.hpp"

namespace linreg::detail {

struct Weighted {
  double value;
  double weight;
  Index row = 0;
};

/// The position of the item at which the weights, in order of value, first add up to `target`, or
/// the size if they never do. Smaller items are moved before it, and larger ones after.
template <class Item>
std::size_t weighted_select(std::span<Item> items, double target) {
  const auto by_value = [](const Item& a, const Item& b) { return a.value < b.value; };
  auto first = items.begin();
  auto last = items.end();
  while (first != last) {
    const auto middle = first + (last - first) / 2;
    std::nth_element(first, middle, last, by_value);
    double below = 0;
    for (auto item = first; item != middle; ++item) below += item->weight;
    if (below >= target && middle != first) {
      last = middle;
    } else if (below + middle->weight >= target || (middle + 1 == last && last != items.end())) {
      return static_cast<std::size_t>(middle - items.begin());
    } else {
      target -= below + middle->weight;
      first = middle + 1;
    }
  }
  return items.size();
}

/// The items between two values, with the weight of those below and of all.
template <class Item>
struct Bracketed {
  std::vector<Item> items;
  double below = 0;
  double total = 0;

  void operator+=(const Bracketed& other) {
    items.insert(items.end(), other.items.begin(), other.items.end());
    below += other.below;
    total += other.total;
  }
};

template <class Item>
Bracketed<Item> bracket(Index first, Index last, const auto& value, const auto& weight,
                        double lower, double upper) {
  std::vector<Item> items;
  double below = 0;
  double total = 0;
  std::array<Item, 256> inside;  // filled without a branch
  for (Index top = first; top < last; top += std::ssize(inside)) {
    std::size_t found = 0;
    for (Index i = top; i < std::min(last, top + std::ssize(inside)); ++i) {
      const double x = value(i);
      const double w = weight(i);
      total += w;
      below += static_cast<double>(x < lower) * w;
      inside[found] = {x, w};
      found += static_cast<std::size_t>(x >= lower) & static_cast<std::size_t>(x <= upper) &
               static_cast<std::size_t>(w > 0);
    }
    items.insert(items.end(), inside.data(), inside.data() + found);
  }
  return {std::move(items), below, total};
}

/// The weighted `share`-quantile of `value(i)`; where the weights tie, the mean of the two values.
/// A sample brackets it first, so that one pass leaves few candidates.
template <class Item = Weighted>
double weighted_quantile(Index count, const auto& value, const auto& weight, double share,
                         Execution execution = one_thread()) {
  constexpr double largest = std::numeric_limits<double>::max();
  double lower = -largest;
  double upper = largest;
  constexpr Index least_to_sample = 4096;
  if (count > least_to_sample) {
    const auto step = static_cast<Index>(std::cbrt(static_cast<double>(count))) | 1;
    std::vector<Item> sample;
    double total = 0;
    for (Index i = 0; i < count; i += step)
      total += sample.emplace_back(Item{value(i), weight(i)}).weight;
    const double margin = 2 / std::sqrt(static_cast<double>(sample.size()));
    const auto at = [&](double place) {
      return sample[std::min(weighted_select<Item>(sample, place * total), sample.size() - 1)]
          .value;
    };
    if (share > margin) lower = at(share - margin);
    if (share < 1 - margin) upper = at(share + margin);
  }
  for (;; lower = -largest, upper = largest) {
    auto [items, below, total] = for_rows(execution, count, 4, [&](Index first, Index length) {
      return bracket<Item>(first, first + length, value, weight, lower, upper);
    });
    const double target = share * total - below;
    constexpr double sum_rounding = 1e-13;
    const double tie = sum_rounding * total;
    const std::size_t low = weighted_select<Item>(items, target - tie);
    const double first = low < items.size() ? items[low].value : 0;
    const std::size_t high = weighted_select<Item>(items, target + tie);
    if (high < items.size() && (target > tie || below == 0))
      return first / 2 + items[high].value / 2;
    if (lower == -largest && upper == largest) return first;
  }
}

}  // namespace linreg::detail
