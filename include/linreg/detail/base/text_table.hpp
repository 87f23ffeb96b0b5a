// Rows of text in aligned columns: the first to the left, and the others to the right.
#pragma once

#include <algorithm>
#include <concepts>
#include <string>
#include <vector>

#include "linreg/detail/base/deferred.hpp"
#include "linreg/detail/base/floating_point.hpp"
#include "linreg/detail/base/text.hpp"

namespace linreg::detail {

inline std::string statistic_text(double value, int digits = 6) {
  return is_nan(value) ? "NaN" : number_text(value, digits);
}

template <std::same_as<std::vector<std::string>> Row>
std::string text_table(const std::vector<Row>& rows) {
  const auto characters = [](const std::string& utf8) {
    const auto starts_one = [](char c) { return (c & 0xC0) != 0x80; };
    return static_cast<std::size_t>(std::count_if(utf8.begin(), utf8.end(), starts_one));
  };
  std::vector<std::size_t> widths(rows[0].size());
  for (const Row& row : rows) {
    for (std::size_t k = 0; k < row.size(); ++k)
      widths[k] = std::max(widths[k], characters(row[k]));
  }
  std::string text;
  for (const Row& row : rows) {
    text.append(printable(row[0])).append(widths[0] - characters(row[0]), ' ');
    for (std::size_t k = 1; k < row.size(); ++k)
      text.append(2 + widths[k] - characters(row[k]), ' ').append(printable(row[k]));
    text += '\n';
  }
  return text;
}

}  // namespace linreg::detail
