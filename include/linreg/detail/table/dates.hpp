// Dates in cells: ISO, YYYYMMDD, day or month first, or with the month's English name. They are
// counted in seconds, so that any whole second is exact.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <optional>
#include <string_view>

#include "linreg/detail/base/floating_point.hpp"
#include "linreg/detail/platform/numbers.hpp"
#include "linreg/detail/table/scanner.hpp"

namespace linreg::detail {

/// Takes the digits at the front of `text`, if there are from `least` to `most`.
LINREG_INLINE std::optional<int> take_integer(std::string_view& text, std::size_t least,
                                              std::size_t most) {
  std::size_t count = 0;
  int value = 0;
  for (; count < text.size() && count <= most && is_digit(text[count]); ++count)
    value = 10 * value + (text[count] - '0');
  if (count < least || count > most) return std::nullopt;
  text.remove_prefix(count);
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

inline constexpr double seconds_per_hour = 3600;
inline constexpr double seconds_per_day = 24 * seconds_per_hour;

/// Divides by a number that the compiler cannot see, and so cannot turn into a rounded reciprocal.
inline double days_in(double seconds) { return seconds / rounded(seconds_per_day); }

struct Moment {
  double clock;       ///< as it is written, in seconds since 1970-01-01 00:00
  double offset = 0;  ///< how many seconds that clock is ahead of UTC

  bool operator==(const Moment&) const = default;
};

inline bool take_mark(std::string_view& text, char mark) {
  const bool found = text.starts_with(mark);
  text.remove_prefix(found ? 1 : 0);
  return found;
}

/// Negative if there are none.
inline double take_seconds(std::string_view& text) {
  const bool has_fraction = text.size() > 2 && (text[1] == '.' || text[2] == '.');
  if (!has_fraction) return take_integer(text, 1, 2).value_or(-1);
  const char* const end = text.data() + text.size();
  double seconds = -1;
  text = {read_double(text.data(), end, seconds, std::chars_format::fixed).ptr, end};
  return seconds;
}

/// The seconds in nothing, "Z", "UTC", "GMT", "+11:00", "-0530" or "+01".
inline std::optional<double> zone_offset(std::string_view text) {
  if (text.empty() || text == "Z" || text == "UTC" || text == "GMT") return 0;
  const bool behind = take_mark(text, '-');
  if (!behind && !take_mark(text, '+')) return std::nullopt;
  const std::optional<int> packed = take_integer(text, 4, 4);
  const std::optional<int> hours = packed ? *packed / 100 : take_integer(text, 2, 2);
  std::optional<int> minutes = packed ? *packed % 100 : 0;
  if (!packed && take_mark(text, ':')) minutes = take_integer(text, 2, 2);
  if (!hours || !minutes || *hours > 23 || *minutes > 59 || !text.empty()) return std::nullopt;
  return (behind ? -1 : 1) * (*hours * seconds_per_hour + *minutes * 60);
}

/// What follows a date: nothing, or " 13:30", "T13:30:05.25+11:00", " 1:30 PM", " 24:00".
inline std::optional<Moment> time_of_day(std::string_view text) {
  if (text.empty()) return Moment{0};
  if (text[0] != 'T' && text[0] != ' ') return std::nullopt;
  text = trimmed(text.substr(1));
  constexpr int invalid = 99;
  int hour = take_integer(text, 1, 2).value_or(invalid);
  const int minute = take_mark(text, ':') ? take_integer(text, 2, 2).value_or(invalid) : invalid;
  double second = 0;
  if (take_mark(text, ':')) second = take_seconds(text);
  if (minute > 59 || !is_finite(second) || second < 0 || second >= 61) return std::nullopt;
  text = trimmed(text);
  const bool after_noon = same_letters(text.substr(0, 2), "PM");
  if (hour < 24 && (after_noon || same_letters(text.substr(0, 2), "AM"))) {
    hour = hour % 12 + (after_noon ? 12 : 0);
    text = trimmed(text.substr(2));
  }
  const double clock = hour * seconds_per_hour + minute * 60 + second;
  const std::optional<double> offset = zone_offset(text);
  if (!offset || (hour >= 24 && clock > seconds_per_day)) return std::nullopt;
  return Moment{clock, *offset};
}

inline std::optional<Moment> moment_of(std::optional<int> year, std::optional<int> month,
                                       std::optional<int> day, std::optional<Moment> time) {
  if (!year || !month || !day || !time) return std::nullopt;
  const std::chrono::year_month_day date = std::chrono::year(*year) / *month / *day;
  if (!date.ok()) return std::nullopt;
  const auto days = static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
  return Moment{days * seconds_per_day + time->clock, time->offset};
}

inline void skip_date_marks(std::string_view& text) {
  const auto is_mark = [](char c) {
    return c == '-' || c == '/' || c == '.' || c == ',' || c == ' ';
  };
  while (!text.empty() && is_mark(text[0])) text.remove_prefix(1);
}

/// A month's name, or one or two digits.
struct DatePart {
  explicit DatePart(std::string_view& text) : month(take_month_name(text)) {
    if (!month) month = number = take_integer(text, 1, 2);
  }
  bool is_name() const { return month && !number; }

  std::optional<int> month;
  std::optional<int> number;
};

/// A cell under each order. The two are the same if it leaves no doubt.
struct DateReadings {
  std::optional<Moment> day_first;
  std::optional<Moment> month_first;

  bool any() const { return day_first || month_first; }
};

/// A date with four digits in its year.
inline DateReadings read_date(std::string_view text) {
  text = trimmed(text);
  const auto certain = [](std::optional<Moment> date) { return DateReadings{date, date}; };
  if (const auto packed = take_integer(text, 8, 8)) {
    if (text == ".0") text = "";  // as a column of floats is written
    return certain(
        moment_of(*packed / 10000, *packed / 100 % 100, *packed % 100, time_of_day(text)));
  }

  const std::optional<int> leading_year = take_integer(text, 4, 4);
  if (leading_year) skip_date_marks(text);
  const DatePart first(text);
  skip_date_marks(text);
  const DatePart second(text);
  if (leading_year)
    return certain(moment_of(leading_year, first.month, second.number, time_of_day(text)));
  skip_date_marks(text);
  const std::optional<int> year = take_integer(text, 4, 4);
  const std::optional<Moment> time = time_of_day(text);
  const std::optional<Moment> day_first = moment_of(year, second.month, first.number, time);
  const std::optional<Moment> month_first = moment_of(year, first.month, second.number, time);
  if (first.is_name() || second.is_name()) return certain(day_first ? day_first : month_first);
  return {day_first, month_first};
}

/// A date with two digits in its year, which is among the hundred from `first_year` on.
inline std::optional<Moment> read_short_date(std::string_view text, DateOrder order,
                                             int first_year) {
  text = trimmed(text);
  const DatePart first(text);
  skip_date_marks(text);
  const DatePart second(text);
  skip_date_marks(text);
  const DatePart third(text);
  const std::optional<int> digits = (order == DateOrder::year_first ? first : third).number;
  if (!digits) return std::nullopt;
  const int year = first_year + (*digits - first_year % 100 + 100) % 100;
  const DatePart& month = order == DateOrder::month_first ? first : second;
  const DatePart& day = order == DateOrder::day_first     ? first
                        : order == DateOrder::month_first ? second
                                                          : third;
  return moment_of(year, month.month, day.number, time_of_day(text));
}

}  // namespace linreg::detail
