// Suggestions for a misspelt name.
#pragma once

#include <algorithm>

#include <string>
#include <string_view>

#include <vector>

#include "linreg/detail/base/text.hpp"

namespace linreg::detail {

constexpr char lower_case(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

/// How many letters must be added, removed, changed or swapped, whatever their case.
inline std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto same = [&](std::size_t i, std::size_t j) {
    return lower_case(a[i - 1]) == lower_case(b[j - 1]);
  };
  const std::size_t width = b.size() + 1;
  std::vector<std::size_t> table((a.size() + 1) * width);
  const auto cost = [&](std::size_t i, std::size_t j) -> std::size_t& {
    return table[i * width + j];
  };
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      cost(i, j) = i + j;
      if (i == 0 || j == 0) continue;
      cost(i, j) = std::min(
          {cost(i - 1, j) + 1, cost(i, j - 1) + 1, cost(i - 1, j - 1) + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j))
        cost(i, j) = std::min(cost(i, j), cost(i - 2, j - 2) + 1);
    }
  }
  return table.back();
}

/// "; did you mean …?", with the nearest of `names`; or nothing, if none is near.
std::string suggestion(std::string_view given, const auto& names) {
  constexpr std::size_t compared = 64;  // bytes, which bounds the time
  given = given.substr(0, compared);
  std::size_t least = given.size() / 2 + 2;
  std::string text;
  for (const std::string_view name : names) {
    const std::size_t distance = edit_distance(given, name.substr(0, compared));
    if (distance >= least || distance >= std::max(given.size(), name.size())) continue;
    least = distance;
    text = concat("; did you mean ", quoted_cell(name), "?");
  }
  return text;
}

}  // namespace linreg::detail
