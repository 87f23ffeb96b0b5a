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
#include "linreg/detail/platform/numbers.hpp"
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

/// For a number out of the range of double: whether a negative exponent put it there.
inline bool is_too_small(std::string_view text) {
  const std::size_t exponent = std::min(text.find("e-"), text.find("E-"));
  double digits = 0;
  return exponent != text.npos &&
         read_double(text.data(), text.data() + exponent, digits).ec == std::errc{};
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
  const auto [stop, error] = read_double(text.data(), text.data() + text.size(), value);
  if (stop != text.data() + text.size()) return std::nullopt;
  if (error == std::errc::result_out_of_range && is_too_small(text)) return 0.0;
  return error == std::errc{} && is_finite(value) ? std::optional(value) : std::nullopt;
}

/// 1 for TRUE and 0 for FALSE, in any letter case.
inline std::optional<double> truth_value(std::string_view cell) {
  if (same_letters(cell, "true")) return 1.0;
  return same_letters(cell, "false") ? std::optional(0.0) : std::nullopt;
}

/// Takes a currency's sign from either end of `cell`, and says whether there was one.
inline bool take_currency(std::string_view& cell) {
  // Dollar, euro, pound and yen.
  for (const std::string_view sign : {"$", "\xE2\x82\xAC", "\xC2\xA3", "\xC2\xA5"}) {
    if (cell.starts_with(sign)) {
      cell = trimmed(cell.substr(sign.size()));
      return true;
    }
    if (cell.ends_with(sign)) {
      cell = trimmed(cell.substr(0, cell.size() - sign.size()));
      return true;
    }
  }
  return false;
}

inline bool is_money(std::string_view cell) {
  cell = trimmed(cell);
  if (cell.starts_with('-')) cell.remove_prefix(1);
  return take_currency(cell);
}

/// The value of `cell` if `decimal` is its decimal mark, and anything else groups thousands.
inline std::optional<double> number_with(std::string_view cell, char decimal) {
  constexpr std::string_view minus_sign = "\xE2\x88\x92";
  std::string plain;
  cell = trimmed(cell);
  if (const std::optional<double> truth = truth_value(cell)) return truth;
  const bool has_currency = take_currency(cell);
  if (cell.starts_with('-') || cell.starts_with(minus_sign)) plain = "-";
  if (!plain.empty() || cell.starts_with('+'))
    cell.remove_prefix(cell.starts_with(minus_sign) ? minus_sign.size() : 1);
  if (!has_currency) take_currency(cell);
  const bool is_percentage = cell.ends_with('%');
  if (is_percentage) cell = trimmed(cell.substr(0, cell.size() - 1));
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
  return plain_number(plain.append(cell).append(is_percentage ? "e-2" : ""), decimal);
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

  /// Unless the mark was declared, a cell that could hold either is read as thousands only if it
  /// is money.
  std::optional<double> read(std::string_view cell) const {
    const std::optional<double> plain = plain_number(cell, mark);
    const std::optional<double> usual = plain ? plain : number_with(cell, mark);
    if (usual && doubtful && cell.find_first_of(".,") != cell.npos && Readings(cell).differ())
      return std::nullopt;
    const char other = mark == '.' ? ',' : '.';
    if (plain || declared || cell.find(other) == cell.npos) return usual;
    const std::optional<double> unusual = number_with(cell, other);
    if (usual && unusual && !is_money(cell)) return std::nullopt;
    return usual ? usual : unusual;
  }
};

}  // namespace linreg::detail
