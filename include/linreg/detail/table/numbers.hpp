// What one cell says: a number in any common spelling, a missing value, or text.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "linreg/detail/base/floating_point.hpp"
#include "linreg/detail/table/scanner.hpp"

namespace linreg::detail {

inline bool is_missing(std::string_view cell) {
  cell = trimmed(cell);
  const auto is = [&](std::string_view mark) { return same_letters(cell, mark); };
  const auto only = [&](char mark) { return cell.find_first_not_of(mark) == cell.npos; };
  return only('*') || only('?') || only('-') || only('.') ||
         std::ranges::any_of(
             std::initializer_list<std::string_view>{"NA", "N/A", "N.A.", "#N/A", "<NA>", "NaN",
                                                     "-NaN", "NULL", "\\N", "\xE2\x80\x93",
                                                     "\xE2\x80\x94"},
             is);
}

/// The value of digits with an optional minus sign, `decimal` mark and exponent.
inline std::optional<double> plain_number(std::string_view text, char decimal) {
  std::array<char, 1100> copy;  // which holds the longest exact expansion of a double
  if (decimal == ',') {
    if (text.size() > copy.size() || text.ends_with(',')) return std::nullopt;
    const auto swap_marks = [](char c) {
      return c == ',' || c == '.' ? static_cast<char>(',' + '.' - c) : c;
    };
    text = {copy.data(), std::transform(text.begin(), text.end(), copy.data(), swap_marks)};
  }
  double value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || stop != text.data() + text.size() || !is_finite(value))
    return std::nullopt;
  return value;
}

/// The value of `cell` if `decimal` is its decimal mark, and anything else groups thousands.
inline std::optional<double> number_with(std::string_view cell, char decimal) {
  constexpr std::string_view minus_sign = "\xE2\x88\x92";
  std::string plain;
  cell = trimmed(cell);
  if (cell.starts_with('-') || cell.starts_with(minus_sign)) plain = "-";
  if (!plain.empty() || cell.starts_with('+'))
    cell.remove_prefix(cell.starts_with(minus_sign) ? minus_sign.size() : 1);
  if (cell.empty() || (!is_digit(cell[0]) && cell[0] != decimal)) return std::nullopt;

  const auto take_digits = [&] {
    const auto count =
        static_cast<std::size_t>(std::ranges::find_if_not(cell, is_digit) - cell.begin());
    plain += cell.substr(0, count);
    cell.remove_prefix(count);
    return count;
  };
  const bool leading_zero = cell[0] == '0';
  const std::size_t leading = take_digits();
  for (const std::string_view group :
       {decimal == '.' ? "," : ".", " ", "'", "\xC2\xA0", "\xE2\x80\xAF"}) {
    if (!cell.starts_with(group)) continue;
    while (cell.starts_with(group)) {
      cell.remove_prefix(group.size());
      if (leading_zero || leading > 3 || take_digits() != 3) return std::nullopt;
    }
    break;
  }
  return plain_number(plain.append(cell), decimal);
}

/// A cell read both ways. Only forms such as 1,234 and 1.234 have two different values.
struct Readings {
  std::optional<double> with_point;
  std::optional<double> with_comma;

  explicit Readings(std::string_view cell)
      : with_point(number_with(cell, '.')), with_comma(number_with(cell, ',')) {}
  bool any() const { return with_point || with_comma; }
  bool differ() const { return with_point && with_comma && with_point != with_comma; }
};

struct DecimalMark {
  char mark = '.';
  bool declared = false;  ///< by the caller, rather than inferred from the file's other numbers
  bool doubtful = false;  ///< if nothing speaks for this mark, and the other is as likely

  /// Unless the mark was declared, a cell that could hold either is never read as thousands.
  std::optional<double> read(std::string_view cell) const {
    const std::optional<double> plain = plain_number(cell, mark);
    if (plain && doubtful && cell.find(mark) != cell.npos && Readings(cell).differ())
      return std::nullopt;
    if (plain) return plain;
    const char other = mark == '.' ? ',' : '.';
    const std::optional<double> usual = number_with(cell, mark);
    if (declared || cell.find(other) == cell.npos) return usual;
    const std::optional<double> unusual = number_with(cell, other);
    if (usual && unusual) return std::nullopt;
    return usual ? usual : unusual;
  }
};

}  // namespace linreg::detail
