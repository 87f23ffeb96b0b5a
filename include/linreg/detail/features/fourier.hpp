// Sines and cosines of a column's phase within a period.
//
// On rows at a few evenly spaced phases, such as months, high harmonics vanish or repeat lower
// ones. A fit can drop those only if they do so exactly, so the rounding of x must not reach them:
// rows are put back on their grid of phases, and what should be zero is made zero.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "linreg/detail/features/inputs.hpp"

namespace linreg::detail {

/// `turns` less the nearest whole number, exactly.
inline DoubleWord fraction_of(DoubleWord turns) {
  const DoubleWord rest = two_sum(turns.high - std::floor(turns.high + 0.5), turns.low);
  return std::abs(rest.high) <= 0.5 ? rest : rest - std::floor(rest.high + 0.5);
}

/// The denominator of the first convergent of x that is within `tolerance` of it, or one above
/// `most`.
inline Index denominator_of(double x, double tolerance, Index most) {
  double previous = 0;
  double denominator = 1;
  double rest = x - std::floor(x);
  const auto misses = [&] {
    return std::abs(x * denominator - std::floor(x * denominator + 0.5)) > tolerance * denominator;
  };
  while (misses()) {
    if (rest * static_cast<double>(most) < 1) return most + 1;
    const double quotient = std::floor(1 / rest);
    rest = 1 / rest - quotient;
    previous = std::exchange(denominator, quotient * denominator + previous);
    if (denominator > static_cast<double>(most)) return most + 1;
  }
  return static_cast<Index>(denominator);
}

/// The phases offset + m / steps, in turns.
struct PhaseGrid {
  double offset;
  Index steps;
  double tolerance;  ///< how far rounding moves a row from its place

  DoubleWord snap(DoubleWord phase) const {
    const auto count = static_cast<double>(steps);
    const double place = (phase.high - offset) * count;
    const double nearest = std::floor(place + 0.5);
    if (std::abs(place - nearest) > tolerance * count) return phase;
    const double step = nearest - count * std::floor(nearest / count);
    return fraction_of(DoubleWord(step) / count + offset);
  }
};

/// The coarsest grid through `offset` that holds the phases of all the values, if there is one.
std::optional<PhaseGrid> grid_of(const std::vector<double>& values, const auto& phase_of,
                                 double offset, double tolerance) {
  // Steps must be well apart, or any phases would seem to be on a grid.
  constexpr double least_step = 8;       // in tolerances
  constexpr double most_steps = 0x1p15;  // so that their common multiple fits any Index
  const auto most = static_cast<Index>(std::min(most_steps, 1 / (least_step * tolerance)));
  Index steps = 1;
  for (const double x : values) {
    const double phase = phase_of(x);
    const auto count = static_cast<double>(steps);
    const double place = (phase - offset) * count;
    if (std::abs(place - std::floor(place + 0.5)) <= tolerance * count) continue;
    steps = std::lcm(steps, denominator_of(phase - offset, tolerance, most));
    if (steps > most) break;
  }
  return steps <= most ? std::optional(PhaseGrid{offset, steps, tolerance}) : std::nullopt;
}

struct Fourier {
  Index column;
  double period;
  Index harmonics;
  std::optional<PhaseGrid> grid = std::nullopt;  ///< that of the training rows

  void check(const InputNames& names) const {
    check_input(column, names);
    check_order(harmonics, most_features, "the number of harmonics");
    check_positive(period, "the period");
  }

  void learn(const InputRows& rows) {
    const std::vector<double> values = rows.values(column);
    double tolerance = 0;
    for (const double x : values) tolerance = std::max(tolerance, phase_error(x, rows.epsilon()));
    grid.reset();
    if (tolerance == 0) return;
    const auto phase = [this](double x) { return phase_of(x).high; };
    grid = grid_of(values, phase, 0, tolerance);
    if (!grid) grid = grid_of(values, phase, phase(values[0]), 2 * tolerance);
  }

  bool has_learned() const { return true; }
  Index width() const { return 2 * harmonics; }

  std::string name(Index k, const InputNames& names) const {
    return concat(k % 2 == 0 ? "sin" : "cos", k / 2 + 1, "(", name_at(names, column), "/", period,
                  ")");
  }

  void evaluate(const InputRows& rows, Strided<double> out) const {
    // The addition formulas lose about an ε at each step, so every few harmonics start afresh.
    constexpr Index run = 4;
    constexpr double rounding_of_run = 4 * run * double_epsilon;
    Index i = 0;
    for (const double x : rows.values(column)) {
      const DoubleWord phase = grid ? grid->snap(phase_of(x)) : phase_of(x);
      const double angle_error = 2 * std::numbers::pi * phase_error(x, double_epsilon);
      const Point first = point_at(phase);
      Point point = first;
      for (Index k = 1; k <= harmonics; ++k) {
        const auto order = static_cast<double>(k);
        if (k > 1) point = k % run == 1 ? point_at(fraction_of(phase * order)) : point * first;
        const double zero = rounding_of_run + order * angle_error;
        out(i, 2 * k - 2) = std::abs(point.sin) <= zero ? 0 : point.sin;
        out(i, 2 * k - 1) = std::abs(point.cos) <= zero ? 0 : point.cos;
      }
      ++i;
    }
  }

  /// On the unit circle. A product adds the angles.
  struct Point {
    double sin;
    double cos;

    Point operator*(const Point& other) const {
      return {sin * other.cos + cos * other.sin, cos * other.cos - sin * other.sin};
    }
  };

  static Point point_at(DoubleWord phase) {
    const double angle = 2 * std::numbers::pi * phase.high;
    return {std::sin(angle), std::cos(angle)};
  }
  /// In double words, so that a timestamp keeps its phase.
  DoubleWord phase_of(double x) const { return fraction_of(DoubleWord(x) / period); }
  /// How far the rounding of x and of the period may have moved the phase, in turns.
  double phase_error(double x, double epsilon) const {
    const bool exact_x = is_exact_integer(x, epsilon);
    if (exact_x && is_exact_integer(period, double_epsilon)) return 0;
    return roundings * (exact_x ? double_epsilon : epsilon) * (std::abs(x) / period + 1);
  }
};

}  // namespace linreg::detail
