// Values that differ only by rounding, such as 0.3 and 0.1 + 0.2, made equal.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "linreg/core/types.hpp"
#include "linreg/detail/base/fail.hpp"
#include "linreg/detail/data/rounding.hpp"
#include "linreg/detail/math/sort.hpp"

namespace linreg::detail {

/// Gives each run of sorted items that rounding cannot tell apart one `value(item)`: that with the
/// fewest digits, which is likely the one that was meant. Returns whether any changed.
template <class Item>
bool merge_ties(std::vector<Item>& sorted, Resolution resolution, const auto& value) {
  bool changed = false;
  for (auto first = sorted.begin(), last = first; first != sorted.end(); first = last) {
    double plainest = value(*first);
    for (++last; last != sorted.end() && resolution.same(value(*first), value(*last)); ++last) {
      if (value(*last) == value(last[-1])) continue;
      if (!resolution.same(plainest, value(*last))) break;  // two exact integers
      changed = true;
      if (number_text(value(*last)).size() < number_text(plainest).size()) plainest = value(*last);
    }
    for (auto item = first; item != last; ++item) value(*item) = plainest;
  }
  return changed;
}

template <Deferred Double>
bool merge_ties(std::vector<Double>& sorted, Resolution resolution) {
  return merge_ties(sorted, resolution, [](Double& x) -> Double& { return x; });
}

/// The values less most of their repeats, so that a column with few is quick to sort.
template <Deferred Double>
std::vector<Double> thinned(std::vector<Double> values) {
  constexpr int slot_bits = 15;
  constexpr std::uint64_t golden_ratio = 0x9E37'79B9'7F4A'7C15;  // Knuth's multiplicative hash
  if (values.size() < std::size_t{1} << (slot_bits - 3)) return values;
  std::vector<Double> last_seen(std::size_t{1} << slot_bits, values[0]);
  std::size_t kept = 1;
  for (const Double value : values) {
    const auto bits = std::bit_cast<std::uint64_t>(value);
    Double& slot =
        last_seen[static_cast<std::size_t>((bits ^ bits >> 32) * golden_ratio >> (64 - slot_bits))];
    if (std::exchange(slot, value) != value) values[kept++] = value;
  }
  values.resize(kept);
  return values;
}

template <Deferred Double>
std::vector<Double> distinct(std::vector<Double> all) {
  std::vector<Double> values = thinned(std::move(all));
  sort_numbers(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

/// Some values, each of which stands for all that are within rounding of it.
struct Levels {
  std::vector<double> values;  ///< rising
  Resolution resolution;

  /// The position of the level that x is, or −1.
  Index find(double x) const {
    if (values.empty()) return -1;
    std::size_t level = 0;  // a search without branches, since categories come in no order
    for (std::size_t span = values.size(); span > 1; span -= span / 2)
      level += values[level + span / 2] <= x ? span / 2 : 0;
    if (values[level] == x) return static_cast<Index>(level);
    if (level + 1 < values.size() && values[level + 1] - x < x - values[level]) ++level;
    return resolution.same(x, values[level]) ? static_cast<Index>(level) : -1;
  }
  /// The level that x is, or else x.
  double snap(double x) const {
    const Index level = find(x);
    return level < 0 ? x : values[static_cast<std::size_t>(level)];
  }
};

/// The levels of some finite values, which must not be none.
template <Deferred Double>
Levels levels_of(std::vector<Double> all, double epsilon) {
  std::vector<Double> values = distinct(std::move(all));
  const Resolution resolution = resolution_of(
      std::ssize(values), [&](Index i) { return values[static_cast<std::size_t>(i)]; }, epsilon);
  if (merge_ties(values, resolution)) values = distinct(values);
  return {std::move(values), resolution};
}

/// The levels of a column that has few, and spells some in several ways; otherwise none. A curve
/// with as many columns as there are levels would fit the differences between those spellings.
template <Deferred Double>
Levels tied_levels_of(const std::vector<Double>& values, double epsilon) {
  constexpr std::size_t most_spellings = 1024;
  const auto head = static_cast<Index>(std::min(values.size(), 2 * most_spellings));
  if (distinct<Double>({values.begin(), values.begin() + head}).size() > most_spellings) return {};
  const std::vector<Double> spellings = distinct(values);
  if (spellings.size() > most_spellings) return {};
  Levels levels = levels_of(spellings, epsilon);
  return levels.values.size() < spellings.size() ? levels : Levels{};
}

}  // namespace linreg::detail
