// How demand answers to heat: for each of a city's meters, and for the city through the years.
#include <chrono>
#include <linreg/io/table.hpp>
#include <linreg/linreg.hpp>

#include "support/program.hpp"
#include "support/random.hpp"

namespace {

using example::show;
using example::text;
using linreg::Index;

/// Degrees above and below the temperature of least demand.
Eigen::MatrixX2d cooling_and_heating(const Eigen::VectorXd& temperature) {
  constexpr double comfortable = 18;
  Eigen::MatrixX2d X(temperature.size(), 2);
  X << (temperature.array() - comfortable).max(0), (comfortable - temperature.array()).max(0);
  return X;
}

/// Simulates a reading every tenth day. Two in five homes have cooling, and a fifth of the readings
/// are lost.
void fit_meters(const Eigen::VectorXd& temperature, Index meters) {
  const Eigen::MatrixX2d X = cooling_and_heating(temperature(Eigen::seqN(0, 36, 10)));
  example::Random random(1);
  const Eigen::RowVectorXd cooling =
      0.8 * (random.uniforms(meters, 0, 1).array() < 0.4).cast<double>();
  const Eigen::MatrixXd use = (X.col(0) * cooling + random.normal(36, meters)).array() + 12;
  const Eigen::MatrixXd readings =
      (random.uniforms(use.size(), 0, 1).reshaped(36, meters).array() < 0.2)
          .select(std::nan(""), use);

  const auto start = std::chrono::steady_clock::now();
  const auto fits = linreg::fit_each(X, readings, {.skip_missing = true, .standard_errors = true});
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;

  const Index cooled =
      (fits.coefficients.col(0).array() > 4 * fits.standard_errors.col(0).array()).count();
  example::heading(example::joined(meters, " simulated meters"));
  show("milliseconds to fit them all", text(time.count(), 3));
  show("share that clearly cools",
       text(static_cast<double>(cooled) / static_cast<double>(meters), 2));
}

void fit_city(const linreg::Table& city, const std::filesystem::path& pictures) {
  const Eigen::VectorXd days = city.dates("Date");
  const Eigen::MatrixX2d X = cooling_and_heating(city.column("Temperature"));
  const Eigen::VectorXd load = city.column("Load");
  const auto windows =
      linreg::fit_rolling(X, load, linreg::TimeSpan(days, 365), {.standard_errors = true});

  const Index whole = (days.array() >= days(0) + 364).count();  // windows that span a year
  const Eigen::VectorXd years = 1970 + days.tail(whole).array() / 365.25;
  const Eigen::VectorXd slope = windows.coefficients.col(0).tail(whole);
  const Eigen::VectorXd margin = 2 * windows.standard_errors.col(0).tail(whole);
  example::heading("The city, in GW for each degree of heat");
  show("over all the years", text(linreg::fit_small(X, load).coefficients(0), 3));
  show("in the first year", text(slope(0), 3));
  show("in the last year", text(slope(whole - 1), 3));
  example::Gallery(pictures).draw(
      "rolling_response",
      example::Plot("The response to heat over the past 365 days", "Year", "GW for each degree")
          .band(years, slope - margin, slope + margin, "Two standard errors")
          .line(years, slope, "Estimate"));
}

}  // namespace

int main(int argc, char** argv) {
  CLI::App app(
      "Fits a temperature response for each of many meters, and a rolling one for the city");
  example::Folders folders;
  folders.add_pictures_option(app);
  Index meters = 100'000;
  app.add_option("--meters", meters, "How many to simulate")
      ->check(CLI::Range(1, 10'000'000))
      ->capture_default_str();
  return example::run(app, argc, argv, [&] {
    const linreg::Table city = linreg::read_table(folders.announce("daily_demand.csv"));
    fit_meters(city.column("Temperature"), meters);
    fit_city(city, folders.pictures);
  });
}
