// The groups that labels of any type put rows in.
#pragma once

#include <algorithm>
#include <concepts>
#include <limits>
#include <vector>

#include "linreg/detail/data/input.hpp"
#include "linreg/detail/data/ties.hpp"

namespace linreg::detail {

/// Each label's place among the distinct ones.
template <class Labels>
std::vector<Index> group_numbers(const Labels& labels) {
  using Label = ValueOf<Labels>;
  std::vector<Index> groups;
  if constexpr (MisreportsStrides<Labels>) {
    groups = group_numbers(Vector<Label>(labels));
  } else if constexpr (std::floating_point<Label>) {
    const std::vector<double> values(std::ranges::begin(labels), std::ranges::end(labels));
    check_finite(read_columns(values), "groups");
    if (values.empty()) return groups;
    const Levels levels =
        levels_of(values, static_cast<double>(std::numeric_limits<Label>::epsilon()));
    for (const double value : values) groups.push_back(levels.find(value));
  } else {
    std::vector<Label> sorted(std::ranges::begin(labels), std::ranges::end(labels));
    std::sort(sorted.begin(), sorted.end());
    sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
    for (const auto& label : labels)
      groups.push_back(std::lower_bound(sorted.begin(), sorted.end(), label) - sorted.begin());
  }
  return groups;
}

}  // namespace linreg::detail
