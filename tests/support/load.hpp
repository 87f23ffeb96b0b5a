// Seeded half-hourly demand, and Hong's model of it.
#pragma once

#include <cmath>
#include <numbers>
#include <sstream>
#include <string>

#include "data.hpp"
#include "linreg/formula.hpp"

namespace linreg::test {

inline constexpr const char* hong =
    "load ~ trend(time) + weekday(time) * hour(time) + poly(temperature, 3) * (month(time) + "
    "hour(time))";

/// From 2020 on, with times as days.
inline Table seeded_load(Index rows) {
  Random random(7);
  const Eigen::ArrayXd days = 18262 + ramp(rows).array() / 48;
  const Eigen::ArrayXd daily = (2 * std::numbers::pi * days).sin();
  const Eigen::ArrayXd temperature =
      15 + 8 * (days / 58.1).sin() + 3 * daily + 3 * random.normal(rows).array();
  return Table()
      .with("time", days)
      .with("temperature", temperature)
      .with("load", 4000 + 500 * daily + 4 * (temperature - 18).square() +
                        100 * random.normal(rows).array());
}

inline Table table_of(const std::string& text, const TableOptions& options = {}) {
  std::istringstream in(text);
  return read_table(in, options);
}

}  // namespace linreg::test
