// The calendar functions of formulas. All but `trend` follow the clock as it is written.
#pragma once

#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <span>
#include <string_view>

#include "linreg/detail/formula/expression.hpp"
#include "linreg/detail/table/date_columns.hpp"

namespace linreg::detail {

/// The day that a clock shows, counted from 1970.
inline std::chrono::sys_days day_at(double clock) {
  // From a day before year 0, so that truncation rounds down.
  constexpr std::int64_t earlier_days = 720'000;
  constexpr auto day = static_cast<std::int64_t>(seconds_per_day);
  auto second = static_cast<std::int64_t>(clock);
  if (static_cast<double>(second) > clock) --second;
  return std::chrono::sys_days(
      std::chrono::days((second + earlier_days * day) / day - earlier_days));
}
inline std::chrono::year_month_day date_at(double clock) { return day_at(clock); }
inline double seconds_into_day(double clock) {
  return clock - seconds_per_day * static_cast<double>(day_at(clock).time_since_epoch().count());
}

/// Calls `use(value)`, where `value(times, i)` is the function of that name at a row.
void with_calendar_function(std::string_view name, const auto& use) {
  namespace chrono = std::chrono;
  const auto of_clock = [&](auto value) {
    use([value](const Times& times, Index i) {
      return static_cast<double>(value(times.clock(i)));
    });
  };
  if (name == "trend") use([](const Times& times, Index i) { return days_in(times.instant(i)); });
  if (name == "year") of_clock([](double t) { return static_cast<int>(date_at(t).year()); });
  if (name == "month") of_clock([](double t) { return static_cast<unsigned>(date_at(t).month()); });
  if (name == "weekday")
    of_clock([](double t) { return chrono::weekday(day_at(t)).iso_encoding(); });
  if (name == "hour")
    of_clock([](double t) { return static_cast<int>(seconds_into_day(t)) / 3600; });
  if (name == "time_of_day")
    of_clock([](double t) { return seconds_into_day(t) / rounded(seconds_per_hour); });
  if (name == "day_of_year") {
    of_clock([](double t) {
      return (day_at(t) - chrono::sys_days(date_at(t).year() / 1 / 1)).count() + 1;
    });
  }
}

/// Whether it stands, as a term, for a category.
inline bool is_calendar_category(const Expression& expression) {
  return expression.calls("month") || expression.calls("weekday") || expression.calls("hour");
}

/// The labels of the values 1, 2, …; none for most expressions.
inline std::span<const std::string_view> calendar_labels(const Expression& expression) {
  static constexpr std::array<std::string_view, 12> months{
      "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
  static constexpr std::array<std::string_view, 7> weekdays{"Mon", "Tue", "Wed", "Thu",
                                                            "Fri", "Sat", "Sun"};
  if (expression.calls("month")) return months;
  if (expression.calls("weekday")) return weekdays;
  return {};
}

}  // namespace linreg::detail
