// The operator's job: tomorrow's load from the forecast temperature, the calendar and the days
// before, scored on a year that the model has not seen.
#include <fstream>

#include "../support/program.hpp"
#include "model.hpp"

namespace demand {

using example::readable;
using example::show;

struct Arguments {
  std::filesystem::path file = LINREG_DATA_DIR "/daily_demand.csv";
  std::filesystem::path holidays;
  std::filesystem::path temperatures;
  std::filesystem::path output;
  std::optional<double> high;
  ColumnNames columns;
  bool drop_missing = false;
  linreg::TableOptions format;
};

/// Forecasts in the load's own unit.
struct Outlook {
  std::vector<Index> rows;
  VectorXd load;
  VectorXd lower;
  VectorXd upper;
  VectorXd ninetieth;
};

Series read_series(const Arguments& arguments) {
  const SeriesFile file(linreg::read_table(arguments.file, arguments.format), arguments.columns,
                        true, arguments.drop_missing);
  std::cout << "Columns: " << file.roles << "\n";
  if (file.dropped_rows() > 0)
    std::cout << "Dropped " << file.dropped_rows() << " rows with missing values.\n";
  const Readings past = file.readings();
  Days holidays = file.holidays();
  // The other files spell their values as the series does, but have their own layouts.
  const linreg::TableOptions& own = arguments.format;
  const linreg::TableOptions spelling{
      .decimal = own.decimal, .date_order = own.date_order, .first_year = own.first_year};
  if (!arguments.holidays.empty()) {
    for (const double clock : linreg::read_table(arguments.holidays, spelling).clock_seconds(0))
      holidays.insert(day_of(clock));
  }
  Readings forecast;
  if (!arguments.temperatures.empty()) {
    const linreg::Table table = linreg::read_table(arguments.temperatures, spelling);
    const SeriesFile next(table, arguments.columns.among(table), false, arguments.drop_missing);
    forecast = next.readings(past.rbegin()->second.offset);
    holidays.merge(next.holidays());
  }
  return {past, forecast, holidays};
}

double new_year(int year) {
  return static_cast<double>(
      std::chrono::sys_days(std::chrono::year(year) / 1 / 1).time_since_epoch().count());
}

/// A year counts as full if the series spans it, and few of its days are missing.
int last_full_year(const Series& series) {
  const auto days_between = [&](double first, double last) {
    return std::ssize(series.known_rows(first, last)) / series.per_day;
  };
  for (int year = int{date_of(day * (series.tomorrow + 6)).year()} - 1;
       days_between(ever, new_year(year)) >= 300; --year) {
    if (days_between(new_year(year), new_year(year + 1)) >= 250) return year;
  }
  throw linreg::InvalidInput(
      "the file needs a full calendar year to score, and about a year of days before it to train "
      "on");
}

/// The greatest of each day.
VectorXd daily_peaks(const VectorXd& values, const VectorXd& clock) {
  std::vector<double> peaks;
  for (Index i = 0; i < values.size(); ++i) {
    if (i == 0 || day_of(clock(i)) != day_of(clock(i - 1))) peaks.push_back(values(i));
    peaks.back() = std::max(peaks.back(), values(i));
  }
  return VectorXd::Map(peaks.data(), std::ssize(peaks));
}

void report_year(const Series& series, const Outlook& found, int year, example::Gallery& gallery) {
  const VectorXd actual = series.load(found.rows);
  const VectorXd clock = series.clock(found.rows);
  const auto peaks = [&](const VectorXd& values) { return daily_peaks(values, clock); };
  const auto percent = [](double share) { return readable(100 * share, 3) + "%"; };
  const std::string steps = series.per_day == 1 ? "days" : "loads";
  example::heading(joined("Trained on ",
                          std::ssize(series.known_rows(ever, new_year(year))) / series.per_day,
                          " earlier days, scored on ", peaks(actual).size(), " days of ", year));
  show("RMSE of the model", readable(linreg::rmse(actual, found.load), 3));
  show("RMSE of \"same as yesterday\"",
       readable(linreg::rmse(actual, series.earlier(series.load)(found.rows)), 3));
  show("MAPE of the model", percent(linreg::mape(actual, found.load)));
  if (series.per_day > 1)
    show("MAPE of the daily peak", percent(linreg::mape(peaks(actual), peaks(found.load))));
  show(steps + " inside the 95% interval",
       percent((actual.array() >= found.lower.array() && actual.array() <= found.upper.array())
                   .cast<double>()
                   .mean()));
  show(steps + " under the 90th percentile",
       percent((actual.array() <= found.ninetieth.array()).cast<double>().mean()));

  const VectorXd days = peaks(clock).unaryExpr(&day_of).array() - new_year(year) + 1;
  gallery.draw(
      "forecast_year",
      example::Plot(joined("Day-ahead forecasts for ", year), "Day of the year", "Peak load")
          .set("xrange [1:366]")
          .set("key below")
          .band(days, peaks(found.lower), peaks(found.upper), "95% interval")
          .points(days, peaks(actual), "Actual"));
}

/// From a fit of its own, since the model spreads the weather over several terms and earlier loads.
void draw_response(const Series& series, const linreg::Table& table, example::Gallery& gallery) {
  const VectorXd working = table.column("working");
  std::vector<Index> rows = series.known_rows(ever, series.tomorrow);
  std::erase_if(rows, [&](Index i) { return working(i) == 0; });
  if (rows.empty()) return;
  const VectorXd highs = daily_peaks(series.temperature(rows), series.clock(rows));
  const VectorXd peaks = daily_peaks(series.load(rows), series.clock(rows));
  const VectorXd grid = VectorXd::LinSpaced(100, highs.minCoeff(), highs.maxCoeff());
  const auto band = linreg::confidence_interval(linreg::fit_smooth(highs, peaks), grid);
  gallery.draw(
      "forecast_temperature",
      example::Plot("The response to temperature on working days", "High temperature", "Peak load")
          .points(highs, peaks, "Days")
          .band(grid, band.lower, band.upper, "95% band of the mean")
          .line(grid, band.fitted, "Smooth"));
}

void report_tomorrow(const Series& series, const Outlook& found, bool is_forecast,
                     example::Gallery& gallery) {
  const VectorXd temperatures = series.temperature(found.rows);
  const VectorXd clock = series.clock(found.rows);
  example::heading(
      joined("Forecast for ", date_text(clock(0)),
             series.holidays.empty()                     ? ""
             : series.holidays.contains(series.tomorrow) ? ", a holiday,"
                                                         : ", taken as no holiday,",
             " at a high of ", example::text(temperatures.maxCoeff()),
             is_forecast ? "" : " (as the day before; set --temperature or --temperatures)"));
  const auto range = [&](Index i) {
    return readable(found.lower(i), 4) + " to " + readable(found.upper(i), 4);
  };
  Index peak = 0;
  found.load.maxCoeff(&peak);
  show("peak",
       readable(found.load(peak), 4) + (series.per_day > 1 ? " at " + time_text(clock(peak)) : ""));
  show("95% interval", range(peak));
  show("90th percentile", readable(found.ninetieth(peak), 4));
  const VectorXd known = series.temperature.head(found.rows[0]);
  if (temperatures.minCoeff() < known.minCoeff() || temperatures.maxCoeff() > known.maxCoeff())
    std::cout << "  That extrapolates: the file's temperatures run from " << known.minCoeff()
              << " to " << known.maxCoeff() << ".\n";
  if (series.per_day == 1) return;

  example::heading("The whole day, with 95% intervals");
  for (Index i = 0; i < clock.size(); ++i)
    show(time_text(clock(i)), readable(found.load(i), 4) + "  (" + range(i) + ")");
  const VectorXd hours = (clock.array() - day * series.tomorrow) / hour;
  gallery.draw("forecast_day", example::Plot("Forecast for " + date_text(clock(0)), "Hour", "Load")
                                   .set("xrange [0:24]")
                                   .band(hours, found.lower, found.upper, "95% interval")
                                   .line(hours, found.load, "Forecast"));
}

void write_csv(const std::filesystem::path& path, const Series& series,
               const std::vector<Outlook>& outlooks) {
  std::ofstream out(path);
  out << (series.per_day == 1 ? "date" : "time") << ",forecast,lower,upper,ninetieth,actual\n";
  for (const Outlook& found : outlooks) {
    for (Index k = 0; const Index i : found.rows) {
      out << date_text(series.clock(i))
          << (series.per_day == 1 ? "" : "T" + time_text(series.clock(i)));
      if (!series.offset.isZero())
        out << (series.offset(i) < 0 ? "-" : "+") << time_text(std::abs(series.offset(i)));
      for (const double value :
           {found.load(k), found.lower(k), found.upper(k), found.ninetieth(k), series.load(i)})
        out << "," << (std::isnan(value) ? "" : example::text(value, 9));
      out << "\n";
      ++k;
    }
  }
  if (!out.flush()) throw linreg::Error("cannot write " + path.string());
}

void run(const Arguments& arguments, example::Gallery gallery) {
  for (const auto& input : {arguments.file, arguments.holidays, arguments.temperatures}) {
    if (std::error_code absent; std::filesystem::equivalent(input, arguments.output, absent))
      throw linreg::InvalidInput("--output would overwrite the input " + input.string());
  }
  Series series = read_series(arguments);
  const std::vector<Index> tomorrow =
      series.rows_where([&](Index i) { return day_of(series.clock(i)) == series.tomorrow; });
  if (arguments.high && !std::isfinite(*arguments.high))
    throw linreg::InvalidInput("--temperature must be a finite number");
  if (arguments.high)
    series.temperature(tomorrow).array() +=
        *arguments.high - series.temperature(tomorrow).maxCoeff();
  const linreg::Table table = predictors(series);

  const int year = last_full_year(series);
  const Forecast past(series, table, series.known_rows(ever, new_year(year)),
                      series.known_rows(new_year(year), new_year(year + 1)));
  const VectorXd errors =
      (series.load(past.rows).array().log() - past.mean.array()) / past.sd.array();
  const VectorXd reach =
      tracked_limits(errors.cwiseAbs(), series.clock(past.rows), series.per_day, 0.95, 1.96);
  const VectorXd top = tracked_limits(errors, series.clock(past.rows), series.per_day, 0.9, 1.28);
  const Outlook scored{past.rows, past.load(), past.load(-reach), past.load(reach), past.load(top)};
  report_year(series, scored, year, gallery);
  draw_response(series, table, gallery);

  const Forecast next(series, table, series.known_rows(ever, series.tomorrow), tomorrow);
  const Outlook outlook{tomorrow, next.load(), next.load(-reach.mean()), next.load(reach.mean()),
                        next.load(top.mean())};
  report_tomorrow(series, outlook, arguments.high || !arguments.temperatures.empty(), gallery);
  if (!arguments.output.empty()) write_csv(arguments.output, series, {scored, outlook});
}

}  // namespace demand

int main(int argc, char** argv) {
  CLI::App app(
      "Forecasts tomorrow's load from a daily, hourly or half-hourly series of temperature and "
      "load");
  demand::Arguments arguments;
  demand::ColumnNames& columns = arguments.columns;
  example::Folders folders;
  const CLI::Option* file =
      app.add_option("file", arguments.file, "The series; by default, the bundled synthetic one");
  app.add_option("--temperatures", arguments.temperatures,
                 "A table of times and forecast temperatures that covers tomorrow")
      ->excludes(
          app.add_option("--temperature", arguments.high, "Tomorrow's high, in the file's unit"));
  app.add_option("--holidays", arguments.holidays,
                 "A table whose first column has the dates of holidays");
  app.add_option("--output", arguments.output,
                 "A CSV file for the forecasts of the scored year and of tomorrow");
  app.add_option("--date-column", columns.date, "The date column, by name or position");
  app.add_option("--time-column", columns.time,
                 "The column of times or hours, if the dates lack them");
  app.add_option("--temperature-column", columns.temperature, "The temperature column, likewise");
  app.add_option("--load-column", columns.load, "The load column, likewise");
  app.add_option("--holiday-column", columns.holiday, "The column that marks holidays, likewise");
  app.add_flag("--drop-missing,--drop_missing", arguments.drop_missing,
               "Leave out rows that lack a value");
  folders.add_pictures_option(app);
  example::add_table_options(app, arguments.format);
  return example::run(app, argc, argv, [&] {
    std::cout << "Data: "
              << (*file ? arguments.file.string() : "the bundled synthetic series, in C and GW")
              << "\n";
    demand::run(arguments, example::Gallery(folders.pictures));
  });
}
