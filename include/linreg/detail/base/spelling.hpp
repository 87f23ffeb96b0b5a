// Suggestions for a misspelt name.
#pragma once

#include <algorithm>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "linreg/detail/base/text.hpp"

namespace linreg::detail {

constexpr char lower_case(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

/// Levenshtein's distance, whatever the case of ASCII letters.
inline std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (lower_case(letter) == lower_case(b[j - 1]) ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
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
