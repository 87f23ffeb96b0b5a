// The operator's job: tomorrow's peak demand from the forecast temperature, the calendar and
// yesterday, scored on a year that the model has not seen.
//
// The model is of the logarithm of the load, since errors grow with the load. Percentiles and
// interval limits carry over through the exponential unchanged.
#include <chrono>
#include <iomanip>
#include <linreg/linreg.hpp>
#include <map>
#include <optional>
#include <sstream>

#include "support/program.hpp"
#include "support/table_options.hpp"

namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;
using example::show;
using example::text;
using linreg::Index;
namespace calendar = std::chrono;

struct Arguments {
  std::filesystem::path file = LINREG_DATA_DIR "/daily_demand.csv";
  std::string date;
  std::string temperature;
  std::string load;
  std::optional<double> forecast_temperature;
  bool drop_missing = false;
  linreg::TableOptions format;
};

struct Day {
  double temperature;
  double load;
  Index row;
};
using Series = std::map<int, Day>;  // by days since 1970

calendar::year_month_day date_of(int day) { return calendar::sys_days(calendar::days(day)); }
int new_year(int year) {
  return static_cast<int>(
      calendar::sys_days(calendar::year(year) / 1 / 1).time_since_epoch().count());
}

std::string iso_date(int day) {
  const calendar::year_month_day date = date_of(day);
  std::ostringstream out;
  out << std::setfill('0') << int{date.year()} << "-" << std::setw(2) << unsigned{date.month()}
      << "-" << std::setw(2) << unsigned{date.day()};
  return out.str();
}

using Words = std::vector<std::string>;

/// Whether a word of `name`, as in "max_temp" or "MaxTemp", starts with one of `stems`.
bool mentions(std::string_view name, const Words& stems) {
  const auto is_lower = [](char c) { return c >= 'a' && c <= 'z'; };
  const auto is_upper = [](char c) { return c >= 'A' && c <= 'Z'; };
  std::string lowered(name);
  for (char& c : lowered) c = is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c;
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (at > 0 && (is_upper(name[at - 1]) || (is_lower(name[at - 1]) && !is_upper(name[at]))))
      continue;
    for (const std::string& stem : stems) {
      if (lowered.compare(at, stem.size(), stem) == 0) return true;
    }
  }
  return false;
}

/// The column that was asked for, or the only one that mentions the likeliest of the `choices`.
Index find_column(const linreg::Table& table, const std::string& asked,
                  const std::vector<Words>& choices, Index usual, const std::string& role) {
  if (!asked.empty()) return example::find_column(table, asked);
  if (!table.has_header() && table.columns() == 3) return usual;
  for (const Words& stems : choices) {
    const auto matches = [&](const std::string& name) { return mentions(name, stems); };
    const auto count = std::ranges::count_if(table.names(), matches);
    if (count == 1) return std::ranges::find_if(table.names(), matches) - table.names().begin();
    if (count > 1) break;
  }
  throw linreg::InvalidInput("cannot tell which column is the " + role + "; name it with --" +
                             role + "-column");
}

Series read_series(const Arguments& arguments) {
  linreg::Table table = linreg::read_table(arguments.file, arguments.format);
  const Index date =
      find_column(table, arguments.date, {Words{"date"}, Words{"day", "time"}}, 0, "date");
  const Index temperature =
      find_column(table, arguments.temperature, {Words{"temp"}}, 1, "temperature");
  const Index load =
      find_column(table, arguments.load, {Words{"load", "demand"}, Words{"peak"}}, 2, "load");
  const auto name_of = [&](Index j) {
    return example::in_quotes(table.names()[static_cast<std::size_t>(j)]);
  };
  std::cout << "Columns: date " << name_of(date) << ", temperature " << name_of(temperature)
            << ", load " << name_of(load) << "\n";
  if (arguments.drop_missing) table = table.drop_missing({date, temperature, load});
  if (table.dropped_rows() > 0)
    std::cout << "Dropped " << table.dropped_rows() << " rows with missing values.\n";

  const VectorXd days = table.dates(date);
  const MatrixXd values = table.matrix({temperature, load});
  Series series;
  for (Index i = 0; i < table.rows(); ++i) {
    const auto line = [&](Index row) { return std::to_string(table.line(row)); };
    // No day's high is beyond these, in Celsius, Fahrenheit or kelvin.
    const bool possible = values(i, 0) > -95 && values(i, 0) < 340;
    if (!possible || values(i, 1) <= 0) {
      throw linreg::InvalidInput(
          "line " + line(i) +
          (possible ? ": the load must be positive" : ": this is no temperature") +
          "; if it is a code for none, declare it with --missing");
    }
    const auto [place, is_new] =
        series.insert({static_cast<int>(std::floor(days(i))), {values(i, 0), values(i, 1), i}});
    if (!is_new)
      throw linreg::InvalidInput("the date " + iso_date(place->first) + " is on both line " +
                                 line(place->second.row) + " and line " + line(i));
  }
  return series;
}

enum Input : Index { day_number, weekday, temperature, last_temperature, last_load, input_count };

Eigen::RowVectorXd inputs_for(int day, double high, const Day& yesterday) {
  const unsigned day_of_week =
      calendar::weekday(calendar::sys_days(calendar::days(day))).iso_encoding() - 1;
  Eigen::RowVectorXd row(input_count);
  row << day, day_of_week, high, yesterday.temperature, std::log(yesterday.load);
  return row;
}

/// The days from `first` to `last` whose day before is known too.
struct Sample {
  MatrixXd inputs;
  VectorXd load;

  Sample(const Series& series, int first, int last)
      : inputs(series.size(), input_count), load(series.size()) {
    Index count = 0;
    for (auto day = series.lower_bound(first); day != series.upper_bound(last); ++day) {
      if (!series.contains(day->first - 1)) continue;
      inputs.row(count) =
          inputs_for(day->first, day->second.temperature, series.at(day->first - 1));
      load(count++) = day->second.load;
    }
    inputs.conservativeResize(count, Eigen::NoChange);
    load.conservativeResize(count);
  }
};

struct Forecast {
  VectorXd peak;
  VectorXd lower;
  VectorXd upper;
  VectorXd ninetieth;
};

Forecast forecast(const Sample& training, const MatrixXd& inputs) {
  using namespace linreg;
  const Features features(
      training.inputs,
      {spline(temperature, 6), one_hot(weekday, {"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"}),
       fourier(day_number, 365.25, 3), polynomial(day_number, 1), column(last_load),
       spline(last_temperature, 4)},
      {"day", "weekday", "temperature", "last temperature", "last log load"});
  const MatrixXd X = features.transform(training.inputs);
  const VectorXd y = training.load.array().log();
  const auto interval = prediction_interval(Pipeline(features, fit(X, y)), inputs, 0.95);
  return {interval.fitted.array().exp(), interval.lower.array().exp(), interval.upper.array().exp(),
          Pipeline(features, fit_quantile(X, y, 0.9)).predict(inputs).array().exp()};
}

/// A year counts as full if the series spans it, and few of its days are missing.
int last_full_year(const Series& series) {
  constexpr Index least_days = 300;
  for (int year = series.empty() ? 0 : int{date_of(series.rbegin()->first + 7).year()} - 1;
       !series.empty(); --year) {
    if (Sample(series, std::min(series.begin()->first, new_year(year) - 1), new_year(year) - 1)
            .load.size() < least_days)
      break;
    if (Sample(series, new_year(year), new_year(year + 1) - 1).load.size() >= least_days * 5 / 6)
      return year;
  }
  throw linreg::InvalidInput(
      "the file needs a full calendar year to score, and about a year of days before it to train "
      "on");
}

void score(const Series& series, example::Gallery& gallery) {
  const int year = last_full_year(series);
  const Sample training(series, series.begin()->first, new_year(year) - 1);
  const Sample test(series, new_year(year), new_year(year + 1) - 1);
  const Forecast found = forecast(training, test.inputs);
  const auto share = [](const auto& holds) {
    return text(100 * holds.template cast<double>().mean(), 3) + "%";
  };

  example::heading("Trained on " + std::to_string(training.load.size()) +
                   " earlier days, scored on " + std::to_string(test.load.size()) + " days of " +
                   std::to_string(year));
  show("RMSE of the model", text(linreg::rmse(test.load, found.peak), 3));
  show("RMSE of \"same as yesterday\"",
       text(linreg::rmse(test.load, test.inputs.col(last_load).array().exp()), 3));
  show("days inside the 95% interval",
       share(test.load.array() >= found.lower.array() && test.load.array() <= found.upper.array()));
  show("days under the 90th percentile", share(test.load.array() <= found.ninetieth.array()));

  const VectorXd days = test.inputs.col(day_number).array() - new_year(year) + 1;
  gallery.draw("forecast_year", example::Plot("Day-ahead forecasts for " + std::to_string(year),
                                              "Day of the year", "Peak load")
                                    .set("xrange [1:366]")
                                    .band(days, found.lower, found.upper, "95% interval")
                                    .points(days, test.load, "Actual"));
  gallery.draw("forecast_temperature",
               example::Plot("Load and temperature in " + std::to_string(year), "High temperature",
                             "Peak load")
                   .points(test.inputs.col(temperature), test.load, "Actual")
                   .points(test.inputs.col(temperature), found.peak, "Forecast"));
}

void forecast_tomorrow(const Series& series, std::optional<double> given) {
  const auto& [today, last] = *series.rbegin();
  const Sample all(series, series.begin()->first, today);
  const double high = given.value_or(last.temperature);
  if (!std::isfinite(high)) throw linreg::InvalidInput("--temperature must be a finite number");
  const Forecast found = forecast(all, inputs_for(today + 1, high, last));
  example::heading("Forecast for " + iso_date(today + 1) + " at a high of " + text(high) +
                   (given ? "" : " (as the day before; set --temperature)"));
  show("peak", text(found.peak(0), 4));
  show("95% interval", text(found.lower(0), 4) + " to " + text(found.upper(0), 4));
  show("90th percentile", text(found.ninetieth(0), 4));
  const double coldest = all.inputs.col(temperature).minCoeff();
  const double hottest = all.inputs.col(temperature).maxCoeff();
  if (high < coldest || high > hottest)
    std::cout << "  That extrapolates: the file's highs run from " << text(coldest) << " to "
              << text(hottest) << ".\n";
}

}  // namespace

int main(int argc, char** argv) {
  CLI::App app(
      "Forecasts tomorrow's peak load from a daily series of date, high temperature and peak load");
  Arguments arguments;
  example::Folders folders;
  const CLI::Option* file =
      app.add_option("file", arguments.file, "The series; by default, the bundled synthetic one");
  app.add_option("--temperature", arguments.forecast_temperature,
                 "Tomorrow's high, in the file's unit");
  app.add_option("--date-column", arguments.date, "The date column, by name or position");
  app.add_option("--temperature-column", arguments.temperature, "The temperature column, likewise");
  app.add_option("--load-column", arguments.load, "The load column, likewise");
  app.add_flag("--drop-missing,--drop_missing", arguments.drop_missing,
               "Leave out days that lack a value");
  folders.add_pictures_option(app);
  example::add_table_options(app, arguments.format);
  return example::run(app, argc, argv, [&] {
    std::cout << "Data: "
              << (*file ? arguments.file.string() : "the bundled synthetic series, in C and GW")
              << "\n";
    const Series series = read_series(arguments);
    example::Gallery gallery(folders.pictures);
    score(series, gallery);
    forecast_tomorrow(series, arguments.forecast_temperature);
  });
}
