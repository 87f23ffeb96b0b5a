// The readings on an even grid of time, so that a day earlier is always as many rows earlier.
#pragma once

#include "readings.hpp"

namespace demand {

struct Series {
  /// It runs to the end of the day after the last load. `forecast` has that day's temperatures, if
  /// they are known; else they are those of the day before.
  Series(const Readings& past, const Readings& forecast, Days days_off)
      : holidays(std::move(days_off)) {
    const double start = past.begin()->first;
    const auto& [now, latest] = *past.rbegin();
    std::vector<double> instants;
    for (const auto& [instant, reading] : past) instants.push_back(instant);
    step = SeriesFile::usual_step(VectorXd::Map(instants.data(), std::ssize(instants)));
    constexpr double least_step = 300;
    constexpr double most_rows = 4e6;
    if (step < least_step || std::fmod(day, step) != 0)
      throw linreg::InvalidInput(
          joined("the rows are ", step / hour,
                 " hours apart, but the steps must divide a day and be 5 minutes or more"));
    if ((now - start) / step > most_rows)
      throw linreg::InvalidInput(joined("from ", date_text(start), " to ", date_text(now),
                                        " is over the limit of 4 million steps"));
    per_day = static_cast<Index>(day / step);
    tomorrow = day_of(now + latest.offset) + 1;

    if (!forecast.empty()) check_covers_tomorrow(forecast);
    Readings all = past;
    all.insert(forecast.upper_bound(now), forecast.end());
    const auto rows = static_cast<Index>((now - start) / step) + 3 * per_day;
    clock = offset = temperature = load = VectorXd::Constant(rows, none);
    for (const auto& [instant, reading] : past) {
      if (std::fmod(instant - start, step) != 0)
        throw linreg::InvalidInput(
            joined(date_text(instant + reading.offset), " at ", time_text(instant + reading.offset),
                   " is not a whole number of steps of ", step / 60, " minutes from the first"));
      load(static_cast<Index>((instant - start) / step)) = reading.load;
    }

    // Between readings the temperature goes straight, and the clock stays as it was.
    Index i = 0;
    for (;; ++i) {
      const double instant = start + step * static_cast<double>(i);
      const auto next = all.upper_bound(instant);
      const auto& [then, last] = *std::prev(next);
      offset(i) = last.offset;
      clock(i) = instant + last.offset;
      if (day_of(clock(i)) > tomorrow || i + 1 == rows) break;
      temperature(i) = next != all.end() ? std::lerp(last.temperature, next->second.temperature,
                                                     (instant - then) / (next->first - then))
                       : instant == then || !forecast.empty() || i < per_day
                           ? last.temperature
                           : temperature(i - per_day);
    }
    for (VectorXd* const column : {&clock, &offset, &temperature, &load})
      column->conservativeResize(i);
  }

  Days holidays;
  double step = day;  ///< in seconds
  Index per_day = 1;
  double tomorrow = 0;
  VectorXd clock;  ///< local, in seconds since 1970
  VectorXd offset;
  VectorXd temperature;
  VectorXd load;  ///< NaN in gaps, and tomorrow

  /// The step of the local day that a row is in.
  Index slot(Index i) const {
    return static_cast<Index>((clock(i) - day * day_of(clock(i))) / step);
  }

  std::vector<Index> rows_where(const auto& holds) const {
    std::vector<Index> rows;
    for (Index i = 0; i < load.size(); ++i) {
      if (holds(i)) rows.push_back(i);
    }
    return rows;
  }
  /// Those from one day up to another that have a load, and had one a day earlier.
  std::vector<Index> known_rows(double first, double last) const {
    return rows_where([&](Index i) {
      return i >= per_day && day_of(clock(i)) >= first && day_of(clock(i)) < last &&
             !std::isnan(load(i) + load(i - per_day));
    });
  }

  /// Each row's value some days earlier. The first days have their own.
  VectorXd earlier(const VectorXd& values, Index days = 1) const {
    return VectorXd::NullaryExpr(values.size(), [&](Index i) {
      return values(i < days * per_day ? i : i - days * per_day);
    });
  }
  /// The mean so far, with weights that fall by a factor of e over this many days.
  VectorXd recent(VectorXd values, double days) const {
    const double keep = std::exp(-step / day / days);
    double mean = 0;
    double weight = 0;
    for (double& value : values) {
      weight = keep * weight + 1;
      value = mean += (value - mean) / weight;
    }
    return values;
  }
  /// The logarithm of the load. In a gap it is that of a week earlier, moved to join on for a
  /// while.
  VectorXd log_load_without_gaps() const {
    VectorXd values = load.array().log();
    const double keep = std::exp(-step / day / 2);
    for (Index i = 1, week = 7 * per_day; i < values.size(); ++i) {
      if (!std::isnan(values(i))) continue;
      values(i) = i > week ? values(i - week) + keep * (values(i - 1) - values(i - 1 - week))
                           : values(i - 1);
    }
    return values;
  }

 private:
  /// A weather service may give a value only every few hours.
  void check_covers_tomorrow(const Readings& forecast) const {
    const double most_gap = per_day == 1 ? day : 6 * hour;
    double covered = day * tomorrow - (per_day == 1 ? day : most_gap / 2);
    for (const auto& [instant, reading] : forecast) {
      if (instant + reading.offset - covered <= most_gap)
        covered = std::max(covered, instant + reading.offset);
    }
    if (covered < day * (tomorrow + 1) - most_gap)
      throw linreg::InvalidInput("the forecast temperatures must cover " +
                                 date_text(day * tomorrow) + ", the day after the last load");
  }
};

}  // namespace demand
