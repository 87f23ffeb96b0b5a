// An operator's file as readings in order of time, whatever its columns are called.
#pragma once

#include <limits>
#include <sstream>
#include <utility>

#include <algorithm>
#include <cctype>
#include <chrono>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "../support/table_options.hpp"

namespace demand {

using Eigen::VectorXd;
using example::joined;
using linreg::Index;
using Words = std::vector<std::string>;

inline constexpr double hour = 3600;
inline constexpr double day = 24 * hour;
inline constexpr double ever = -1e9;  ///< a day before all others
inline constexpr double none = std::numeric_limits<double>::quiet_NaN();

/// By name or position. One that is empty is looked for.
struct ColumnNames {
  std::string date;
  std::string time;
  std::string temperature;
  std::string load;
  std::string holiday;

  /// Those that another table has by name.
  ColumnNames among(const linreg::Table& table) const {
    ColumnNames kept = *this;
    for (std::string* const name : {&kept.date, &kept.time, &kept.temperature, &kept.holiday}) {
      if (!table.has_header() || std::ranges::count(table.names(), *name) == 0) name->clear();
    }
    return kept;
  }
};

struct Reading {
  double offset;  ///< of the local clock, in seconds
  double temperature;
  double load;
  Index row;
};
using Readings = std::map<double, Reading>;  ///< by seconds since 1970
using Days = std::set<double>;               ///< since 1970

inline double day_of(double clock) { return std::floor(clock / day); }
inline std::chrono::year_month_day date_of(double clock) {
  return std::chrono::sys_days(std::chrono::days(static_cast<int>(day_of(clock))));
}
inline std::string two_digits(double number) {
  return joined(number < 10 ? "0" : "", std::floor(number));
}
inline std::string date_text(double clock) {
  const std::chrono::year_month_day date = date_of(clock);
  return joined(int{date.year()}, "-", two_digits(unsigned{date.month()}), "-",
                two_digits(unsigned{date.day()}));
}
inline std::string time_text(double clock) {
  const double seconds = clock - day * day_of(clock);
  return two_digits(seconds / hour) + ":" + two_digits(std::fmod(seconds, hour) / 60);
}

inline std::string lowered(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

/// Whether a word of `name`, as in "max_temp" or "MaxTemp", starts with `stem`.
inline bool mentions(const std::string& name, const std::string& stem) {
  const std::string text = lowered(name);
  for (std::size_t at = text.find(stem); at != std::string::npos; at = text.find(stem, at + 1)) {
    if (at == 0 || std::isalpha(static_cast<unsigned char>(name[at - 1])) == 0 ||
        (name[at] != text[at] && name[at - 1] == text[at - 1]))
      return true;
  }
  return false;
}

/// The column that was asked for, or the only one that mentions the likeliest of the `choices`.
inline std::optional<Index> guess_column(const linreg::Table& table, const std::string& asked,
                                         const std::vector<Words>& choices) {
  if (!asked.empty()) return example::find_column(table, asked);
  for (const Words& stems : choices) {
    const auto matches = [&](const std::string& name) {
      return std::ranges::any_of(stems,
                                 [&](const std::string& stem) { return mentions(name, stem); });
    };
    const auto count = std::ranges::count_if(table.names(), matches);
    if (count == 1) return std::ranges::find_if(table.names(), matches) - table.names().begin();
    if (count > 1) break;
  }
  return std::nullopt;
}

/// A file's rows, with the roles of its columns.
class SeriesFile {
 public:
  /// A file of forecast temperatures has no loads.
  SeriesFile(linreg::Table table, const ColumnNames& asked, bool has_loads, bool drop_missing)
      : table_(std::move(table)) {
    const auto find = [&](const std::string& name, const std::vector<Words>& choices,
                          const std::string& role) {
      const bool goes_by_place = !table_.has_header() && table_.columns() == (has_loads ? 3 : 2);
      const std::optional<Index> found =
          name.empty() && goes_by_place ? std::ssize(used_) : guess_column(table_, name, choices);
      if (!found)
        throw linreg::InvalidInput("cannot tell which column is the " + role + "; name it with --" +
                                   role + "-column");
      roles += joined(roles.empty() ? "" : ", ", role, " ", name_of(*found));
      return used_.emplace_back(*found);
    };
    date_ = find(asked.date, {Words{"date"}, Words{"day", "time"}}, "date");
    temperature_ = find(asked.temperature, {Words{"temp"}}, "temperature");
    if (has_loads) load_ = find(asked.load, {Words{"load", "demand"}, Words{"peak"}}, "load");
    const VectorXd dates = table_.drop_missing({date_}).seconds(date_);
    const bool dates_repeat = 2 * std::ssize(Days(dates.begin(), dates.end())) < dates.size();
    time_ = dates_repeat || !asked.time.empty()
                ? find(asked.time, {Words{"time"}, Words{"hour"}}, "time")
                : date_;
    if (!dates_repeat && !asked.date.empty())
      date_ = guess_column(table_, "", {Words{"date"}}).value_or(date_);
    holiday_ = guess_column(table_, asked.holiday, {Words{"holiday"}});
    if (holiday_) roles += ", holiday " + name_of(*holiday_);
    if (drop_missing)
      table_ = table_.drop_missing({date_, time_, temperature_, load_.value_or(temperature_)});
  }

  std::string roles;
  Index dropped_rows() const { return table_.dropped_rows(); }

  /// A holiday is any cell but those that say no, so it may be the holiday's name.
  Days holidays() const {
    const std::set<std::string> no{"",     "0",  "0.0", "f",   "false", "n", "no",
                                   "none", "na", "n/a", "nan", "null",  "-", "no holiday"};
    Days days;
    if (!holiday_) return days;

    const linreg::Table marked = table_.drop_missing({*holiday_});
    const VectorXd marked_dates = marked.clock_seconds(date_);
    for (Index i = 0; const std::string& cell : marked.text(*holiday_)) {
      if (!no.contains(lowered(cell))) days.insert(day_of(marked_dates(i)));
      ++i;
    }
    return days;
  }

  /// Those of a daily series are at midnight. If the file does not tell its clock's offset,
  /// that is `usual_offset`.
  Readings readings(double usual_offset = 0) const {
    if (table_.rows() == 0) throw linreg::InvalidInput("the file has no rows");
    const auto [instants, offsets] = times(usual_offset);
    const bool is_daily = usual_step(instants) > day / 2;
    const VectorXd temperatures = table_.column(temperature_);
    const VectorXd loads = load_ ? table_.column(*load_) : VectorXd::Constant(table_.rows(), none);
    Readings all;
    for (Index i = 0; i < table_.rows(); ++i) {
      const auto refuse = [&](const char* cause) {
        throw linreg::InvalidInput(joined("line ", table_.line(i), ": ", cause,
                                          "; if it is a code for none, declare it with --missing"));
      };
      // No air is beyond these, in Celsius, Fahrenheit or kelvin.
      if (temperatures(i) <= -95 || temperatures(i) >= 340) refuse("this is no temperature");
      if (loads(i) <= 0) refuse("the load must be positive");
      const double clock = instants(i) + offsets(i);
      const Reading reading{is_daily ? 0 : offsets(i), temperatures(i), loads(i), i};
      const auto [place, is_new] =
          all.emplace(is_daily ? day * day_of(clock) : instants(i), reading);
      // A clock that goes back at night shows an hour twice, of which the first is kept.
      const bool may_repeat =
          !is_daily && std::fmod(clock - day * day_of(clock) + hour, day) <= 5 * hour;
      if (is_new || may_repeat) continue;
      throw linreg::InvalidInput(joined(
          "the date ", date_text(clock), is_daily ? "" : " at " + time_text(clock),
          " is on both line ", table_.line(place->second.row), " and line ", table_.line(i)));
    }
    return all;
  }

  /// The median distance between distinct times.
  static double usual_step(const VectorXd& instants) {
    std::vector<double> steps;
    for (double last = none; const double instant : Days(instants.begin(), instants.end())) {
      if (!std::isnan(last)) steps.push_back(instant - last);
      last = instant;
    }
    std::ranges::sort(steps);
    return steps.empty() ? day : steps[steps.size() / 2];
  }

 private:
  std::string name_of(Index j) const {
    return example::in_quotes(table_.names()[static_cast<std::size_t>(j)]);
  }

  /// Each row's instant, and its clock's offset.
  std::pair<VectorXd, VectorXd> times(double usual_offset) const {
    const VectorXd dates = table_.clock_seconds(date_);
    const VectorXd usual = VectorXd::Constant(dates.size(), usual_offset);
    const std::string first = table_.text(time_)[0];
    if (time_ != date_ && first.size() <= std::string("17:30:00").size())
      return {dates + times_of_day() - usual, usual};
    const VectorXd instants = table_.seconds(time_);
    VectorXd offsets = table_.clock_seconds(time_) - instants;
    if (offsets.isZero() && time_ != date_) offsets = offsets_within(dates, instants, usual_offset);
    if (!offsets.isZero()) return {instants, offsets};
    const bool says_utc =
        first.ends_with('Z') || first.ends_with("UTC") || first.find('+') != first.npos;
    return {says_utc ? instants : instants - usual, usual};
  }

  /// From "17:30" or 17.5. Times that run up to 24 name the ends of their steps.
  VectorXd times_of_day() const {
    VectorXd seconds(table_.rows());
    for (Index i = 0; const std::string& cell : table_.text(time_)) {
      std::istringstream words(cell);
      double hours = -1;
      double minutes = 0;
      words >> hours;
      if (words.get() == ':')
        words >> minutes;
      else if (!words.eof())
        hours = -1;
      if (hours < 0 || hours > 25)
        throw linreg::InvalidInput(
            joined("line ", table_.line(i), ": ", example::in_quotes(cell), " is no time of day"));
      seconds(i++) = hour * hours + 60 * minutes;
    }
    return seconds.array() - (seconds.maxCoeff() >= day ? seconds.minCoeff() : 0);
  }

  /// For times in UTC beside local dates. Each date gets the offset that puts its rows within it;
  /// where gaps leave a choice, the one nearest to a neighbour's.
  static VectorXd offsets_within(const VectorXd& dates, const VectorXd& instants, double offset) {
    struct Range {
      double least = -day;
      double most = day;
    };
    const double step = usual_step(instants);
    std::map<double, Range> ranges;
    for (Index i = 0; i < dates.size(); ++i) {
      Range& range = ranges[dates(i)];
      range = {std::max(range.least, dates(i) - instants(i)),
               std::min(range.most, dates(i) + day - step - instants(i))};
    }
    const auto settle = [&](const Range& range) {
      return offset = std::min(std::max(offset, range.least), range.most);
    };
    for (const auto& [date, range] : ranges) settle(range);
    // Backwards at the last, so that the day of a change gets the offset that it ends with.
    for (auto entry = ranges.end(); entry != ranges.begin();) {
      Range& range = (--entry)->second;
      range.least = settle(range);
    }
    return VectorXd::NullaryExpr(dates.size(), [&](Index i) {
      const auto own = ranges.find(dates(i));
      const double before = (own == ranges.begin() ? own : std::prev(own))->second.least;
      const bool is_early = instants(i) + std::min(before, own->second.least) <
                            dates(i) + 2 * hour;  // when clocks change
      return is_early ? before : own->second.least;
    });
  }

  linreg::Table table_;
  std::vector<Index> used_;
  Index date_ = 0;
  Index time_ = 0;
  Index temperature_ = 0;
  std::optional<Index> load_;
  std::optional<Index> holiday_;
};

}  // namespace demand
