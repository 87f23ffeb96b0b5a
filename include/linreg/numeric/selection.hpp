// Weighted order statistics in linear time (internal).
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include "linreg/kernels/view.hpp"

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

/// The weighted `share`-quantile of `value(i)`; where the weights tie, the mean of the two values.
/// A sample brackets it first, so that one branch-free pass leaves few candidates.
template <class Item = Weighted>
double weighted_quantile(Index count, const auto& value, const auto& weight, double share) {
  constexpr double largest = std::numeric_limits<double>::max();
  double lower = -largest;
  double upper = largest;
  std::vector<Item> items;
  if (count > 4096) {
    const auto step = static_cast<Index>(std::cbrt(static_cast<double>(count))) | 1;
    double total = 0;
    for (Index i = 0; i < count; i += step)
      total += items.emplace_back(Item{value(i), weight(i)}).weight;
    const double margin = 2 / std::sqrt(static_cast<double>(items.size()));
    const auto at = [&](double place) {
      return items[std::min(weighted_select<Item>(items, place * total), items.size() - 1)].value;
    };
    if (share > margin) lower = at(share - margin);
    if (share < 1 - margin) upper = at(share + margin);
  }
  std::array<Item, 256> inside;
  for (;; lower = -largest, upper = largest) {
    items.clear();
    double total = 0;
    double below = 0;
    for (Index first = 0; first < count; first += std::ssize(inside)) {
      std::size_t found = 0;
      for (Index i = first; i < std::min(count, first + std::ssize(inside)); ++i) {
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
    const double target = share * total - below;
    const double tie = 1e-13 * total;
    const std::size_t low = weighted_select<Item>(items, target - tie);
    const double first = low < items.size() ? items[low].value : 0;
    const std::size_t high = weighted_select<Item>(items, target + tie);
    if (high < items.size() && (target > tie || below == 0))
      return first / 2 + items[high].value / 2;
    if (lower == -largest && upper == largest) return first;
  }
}

}  // namespace linreg::detail
