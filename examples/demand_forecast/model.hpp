// The logarithm of the load, since errors grow with the load: by smooths of the weather and the
// season, the calendar, and loads that are at least a day old. Each time of day has its own fit.
#pragma once

#include <linreg/formula.hpp>

#include "series.hpp"

namespace demand {

/// All that the formula may read. Each column also has a `last_` one, of a day earlier.
inline linreg::Table predictors(const Series& s) {
  const auto is_weekday = [](double date) {
    return std::chrono::weekday(date_of(day * date)).iso_encoding() <= 5;
  };
  const auto is_holiday = [&](double date) { return s.holidays.contains(date); };
  const auto is_working = [&](double date) { return is_weekday(date) && !is_holiday(date); };
  const auto is_year_end = [&](double date) {
    const std::chrono::year_month_day later =
        date_of(day * (date + 8));  // from 24 December to 2 January
    return is_working(date) && later.month() == std::chrono::January && unsigned{later.day()} <= 10;
  };
  const VectorXd dates = s.clock.unaryExpr(&day_of);
  const auto days = [&](const auto& holds) -> VectorXd {
    return dates.unaryExpr([&](double date) { return holds(date) ? 1.0 : 0.0; });
  };
  const VectorXd day_off = days([&](double date) { return is_weekday(date) && is_holiday(date); });
  const VectorXd y = s.log_load_without_gaps();

  linreg::Table table = linreg::Table().with("date", dates).with("load", s.load);
  for (const auto& [name, values] : std::map<std::string, VectorXd>{
           {"temperature", s.temperature},
           {"air_of_hours", s.per_day > 1 ? s.recent(s.temperature, 1.0 / 8) : s.temperature},
           {"air_of_day", s.recent(s.temperature, 0.5)},
           {"air_of_days", s.recent(s.temperature, 3)},
           {"working", days(is_working)},
           {"holiday", days(is_holiday)},
           {"day_off", day_off},
           {"day_off_before", s.earlier(day_off)},
           {"eve", days([&](double date) { return is_holiday(date + 1); })},
           {"bridge", days([&](double date) {
              return is_working(date) && !is_working(date - 1) && !is_working(date + 1);
            })},
           {"year_end", days(is_year_end)},
           {"y", y},
           {"y_before", s.earlier(y)},
           {"y_of_hours", s.recent(y, 1.0 / 8)},
           {"excess", y - s.recent(y, 14)}})
    table = table.with(name, values).with("last_" + name, s.earlier(values));
  return table;
}

/// A short history cannot tell a trend, or fine turns of the season, from its weather.
inline std::string formula_for(const Series& series, double years) {
  const std::string season = joined("smooth(day_of_year(date), period = 365.25, knots = ",
                                    std::clamp(std::round(5 * years), 4.0, 24.0));
  return joined(
      "log(load) ~ smooth(temperature) + smooth(last_temperature) + smooth(air_of_hours, "
      "air_of_days, 5)",
      " + ", season, ") + ", season,
      ", by = working) + weekday(date) + holiday + last_holiday + eve",
      " + day_off + last_day_off * last_excess + last_day_off_before + bridge + last_bridge + "
      "year_end + last_year_end",
      " + last_y + I(working - last_working):last_y + last_y_before",
      series.per_day > 1 ? " + last_y_of_hours + smooth(air_of_day)"
                         : " + weekday(date):fourier(day_of_year(date), 365.25, 1)",
      years > 1.9 ? " + trend(date)" : "");
}

/// For some rows of a series, on the scale of the logarithm.
struct Forecast {
  std::vector<Index> rows;
  VectorXd mean;
  VectorXd sd;  ///< of a new load, as the fits have it

  Forecast(const Series& series, const linreg::Table& table, const std::vector<Index>& training,
           std::vector<Index> wanted)
      : rows(std::move(wanted)) {
    const double years = static_cast<double>(training.size()) * series.step / day / 365.25;
    const linreg::Formula formula(formula_for(series, years), {.new_levels_as_base = true});
    VectorXd means(table.rows());
    VectorXd sds(table.rows());
    for (Index slot = 0; slot < series.per_day; ++slot) {
      const auto own = [&](std::vector<Index> all) {
        std::erase_if(all, [&](Index i) { return series.slot(i) != slot; });
        return all;
      };
      if (own(rows).empty()) continue;
      const auto model = linreg::fit(table.take(own(training)), formula);
      const auto interval = linreg::prediction_interval(model, table.take(own(rows)), 0.6827);
      means(own(rows)) = interval.fitted;
      // On a kind of day that the history lacks, the fit's own interval is infinite.
      sds(own(rows)) =
          (interval.upper - interval.fitted).cwiseMin(3 * linreg::summarize(model).residual_sd);
    }
    mean = means(rows);
    sd = sds(rows);
  }

  /// The load at these many SDs above the mean.
  VectorXd load(const VectorXd& sds) const { return (mean + sds.cwiseProduct(sd)).array().exp(); }
  VectorXd load(double sds = 0) const { return load(VectorXd::Constant(mean.size(), sds)); }
};

/// For each row, a limit that `share` of the `errors` stay under. Real errors are not normal, and
/// drift, so it starts at `limit` and then follows how often it was passed, two days and more
/// before.
inline VectorXd tracked_limits(const VectorXd& errors, const VectorXd& clock, Index per_day,
                               double share, double limit) {
  constexpr double gain = 0.1;  // for a whole day past the limit
  VectorXd limits(errors.size());
  for (Index i = 0, seen = 0; i < errors.size(); ++i) {
    for (; day_of(clock(seen)) <= day_of(clock(i)) - 2; ++seen)
      limit *= std::exp(gain * (share - (errors(seen) <= limits(seen) ? 1 : 0)) /
                        static_cast<double>(per_day));
    limits(i) = limit;
  }
  return limits;
}

}  // namespace demand
