// Writes the synthetic files of this folder: generate FOLDER
#include <Eigen/Cholesky>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iostream>

#include "../examples/support/random.hpp"

namespace {

using Eigen::MatrixXd;

/// Plausible days, then one linear map that gives them the sums of the tutorial's 80.
void write_peak_demand(std::ofstream out) {
  constexpr int days = 80;
  const Eigen::RowVector3d sums(2049.36, 90.48, 228.95);
  const Eigen::Matrix3d products{{58785.291, 2365.6263, 6369.9154},
                                 {2365.6263, 112.7396, 263.9208},
                                 {6369.9154, 263.9208, 709.6515}};
  example::Random random(1);
  MatrixXd z(days, 3);
  z.col(0) = random.uniforms(days, -1, 1);
  z.col(1) = random.uniforms(days, -1, 1);
  z.col(2) = random.normal(days);
  z.rowwise() -= z.colwise().mean().eval();
  const Eigen::Matrix3d own = (z.transpose() * z).llt().matrixU();
  const Eigen::Matrix3d wanted = (products - sums.transpose() * sums / days).llt().matrixU();
  const MatrixXd rows =
      (z * own.triangularView<Eigen::Upper>().solve(wanted)).rowwise() + sums / days;
  out << "# Synthetic; see README.md\ntemperature\tpopulation\tdemand\n"
      << rows.format({17, Eigen::DontAlignCols, "\t"}) << "\n";
}

void write_curved_demand(std::ofstream out) {
  example::Random random(2);
  out << "# Synthetic; see README.md\ntemperature\tdemand\n" << std::fixed << std::setprecision(2);
  for (int day = 0; day < 80; ++day) {
    const double t =
        10 + 0.375 * (day + random.uniform(0.05, 0.95));  // one in each step, so all differ
    out << t << "\t"
        << -2.382613083846 + t * (0.396394371642 - 0.005618075417 * t) + 0.45 * random.normal()
        << "\n";
  }
}

/// Five years of weather that persists for days, and a load that heats, cools and rests at
/// weekends.
void write_daily_demand(std::ofstream out) {
  using namespace std::chrono;
  example::Random random(3);
  out << "# Synthetic; see README.md\nDate,Temperature,Load\n" << std::fixed << std::setfill('0');
  const sys_days first = 2021y / 1 / 1;
  double weather = 0;
  double mood = 0;
  for (sys_days day = first; day < sys_days(2026y / 1 / 1); day += days(1)) {
    const double years = static_cast<double>((day - first).count()) / 365.25;
    weather = 0.7 * weather + 3 * random.normal();
    mood = 0.6 * mood + 0.025 * random.normal();
    const double high = 17 - 12 * std::cos(2 * std::numbers::pi * (years - 0.05)) + weather;
    const double climate =
        0.1 * std::log1p(std::exp((high - 22) / 2)) + 0.045 * std::log1p(std::exp((13 - high) / 3));
    const double load = (1.6 + climate) * (weekday(day).iso_encoding() > 5 ? 0.92 : 1) *
                        std::exp(0.01 * years + mood);
    const year_month_day date = day;
    out << int{date.year()} << "-" << std::setw(2) << unsigned{date.month()} << "-" << std::setw(2)
        << unsigned{date.day()} << "," << std::setprecision(1) << high << ","
        << std::setprecision(3) << load << "\n";
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2 || !std::filesystem::is_directory(argv[1])) {
    std::cerr << "usage: generate FOLDER\n";
    return 1;
  }
  const std::filesystem::path folder = argv[1];
  write_peak_demand(std::ofstream(folder / "data.txt"));
  write_curved_demand(std::ofstream(folder / "data1.txt"));
  write_daily_demand(std::ofstream(folder / "daily_demand.csv"));
}
