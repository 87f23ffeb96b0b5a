// Dates in cells: ISO, YYYYMMDD, day or month first, or with the month's English name.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <optional>
#include <string_view>

#include "linreg/detail/base/floating_point.hpp"
#include "linreg/detail/table/scanner.hpp"

namespace linreg::detail {

/// Takes the digits at the front of `text`, if there are from `least` to `most`.
inline std::optional<int> take_integer(std::string_view& text, Index least, Index most) {
  const Index count = std::ranges::find_if_not(text, is_digit) - text.begin();
  if (count < least || count > most) return std::nullopt;
  int value = 0;
  std::from_chars(text.data(), text.data() + count, value);
  text.remove_prefix(static_cast<std::size_t>(count));
  return value;
}

inline std::optional<int> take_month_name(std::string_view& text) {
  static constexpr std::array<std::string_view, 12> names{
      "january", "february", "march",     "april",   "may",      "june",
      "july",    "august",   "september", "october", "november", "december"};
  if (text.empty() || is_digit(text[0])) return std::nullopt;
  const std::string_view word = text.substr(0, text.find_first_of(" -/.,0123456789"));
  for (std::size_t month = 0; month < names.size() && word.size() >= 3; ++month) {
    if (!same_letters(word, names[month].substr(0, word.size()))) continue;
    text.remove_prefix(word.size());
    return static_cast<int>(month) + 1;
  }
  return std::nullopt;
}

/// The share of a day in what follows a date: nothing, or " 13:30", "T13:30:05.25Z", " 1:30 PM".
inline std::optional<double> time_of_day(std::string_view text) {
  if (text.empty()) return 0;
  if (text[0] != 'T' && text[0] != ' ') return std::nullopt;
  text = trimmed(text.substr(1));
  const auto skip = [&](char mark) {
    const bool found = text.starts_with(mark);
    text.remove_prefix(found ? 1 : 0);
    return found;
  };
  constexpr int invalid = 99;
  int hour = take_integer(text, 1, 2).value_or(invalid);
  const int minute = skip(':') ? take_integer(text, 2, 2).value_or(invalid) : invalid;
  double second = 0;
  if (skip(':')) {
    text = {
        std::from_chars(text.data(), text.data() + text.size(), second, std::chars_format::fixed)
            .ptr,
        text.data() + text.size()};
  }
  if (hour > 23 || minute > 59 || !is_finite(second) || second < 0 || second >= 61)
    return std::nullopt;
  text = trimmed(text);
  if (same_letters(text, "AM") || same_letters(text, "PM")) {
    hour = hour % 12 + (same_letters(text, "PM") ? 12 : 0);
  } else if (!text.empty() && text != "Z" && text != "UTC" && text != "GMT" && text != "+00:00" &&
             text != "+0000" && text != "+00") {
    return std::nullopt;
  }
  return (hour * 3600 + minute * 60 + second) / 86400;
}

/// Days since 1970-01-01 under each order. The two are the same if the cell leaves no doubt.
struct DateReadings {
  std::optional<double> day_first;
  std::optional<double> month_first;

  bool any() const { return day_first || month_first; }
};

inline DateReadings read_date(std::string_view text) {
  text = trimmed(text);
  const auto skip_marks = [&] {
    const auto is_mark = [](char c) {
      return c == '-' || c == '/' || c == '.' || c == ',' || c == ' ';
    };
    while (!text.empty() && is_mark(text[0])) text.remove_prefix(1);
  };
  const auto days = [&](std::optional<int> year, std::optional<int> month,
                        std::optional<int> day) -> std::optional<double> {
    namespace calendar = std::chrono;
    const std::optional<double> time = time_of_day(text);
    if (!year || !month || !day || !time) return std::nullopt;
    const calendar::year_month_day date = calendar::year(*year) / *month / *day;
    if (!date.ok()) return std::nullopt;
    return static_cast<double>(calendar::sys_days(date).time_since_epoch().count()) + *time;
  };
  const auto certain = [](std::optional<double> date) { return DateReadings{date, date}; };
  if (const auto packed = take_integer(text, 8, 8)) {
    if (text == ".0") text = "";  // as a column of floats is written
    return certain(days(*packed / 10000, *packed / 100 % 100, *packed % 100));
  }

  struct Part {
    std::optional<int> value;
    bool named;
  };
  const auto take_part = [&] {
    const std::optional<int> month = take_month_name(text);
    return Part{month ? month : take_integer(text, 1, 2), month.has_value()};
  };
  const std::optional<int> leading_year = take_integer(text, 4, 4);
  if (leading_year) skip_marks();
  const Part first = take_part();
  skip_marks();
  const Part second = take_part();
  if (leading_year)
    return certain(second.named ? std::nullopt : days(leading_year, first.value, second.value));
  skip_marks();
  const std::optional<int> year = take_integer(text, 4, 4);
  const std::optional<double> day_first =
      first.named ? std::nullopt : days(year, second.value, first.value);
  const std::optional<double> month_first =
      second.named ? std::nullopt : days(year, first.value, second.value);
  if (first.named || second.named) return certain(first.named ? month_first : day_first);
  return {day_first, month_first};
}

}  // namespace linreg::detail
