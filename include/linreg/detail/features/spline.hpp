// The cardinal natural cubic splines on some knots: each is 1 at its own knot and 0 at the others,
// which makes a well-conditioned basis. The first is left out, for the intercept.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "linreg/detail/features/knots.hpp"

namespace linreg::detail {

class CardinalSplines {
 public:
  CardinalSplines() = default;
  explicit CardinalSplines(const std::vector<double>& knots)
      : knots_(knots), unit_(1 / (knots.back() - knots.front())) {
    for (std::size_t own = 1; own < knots.size(); ++own) add_cardinal(own);
  }

  const std::vector<double>& knots() const { return knots_; }

  /// Writes the splines' values at x[0 … out.rows) to the columns of `out`.
  void evaluate(const double* x, Strided<double> out) const {
    for (Index i = 0; i < out.rows; ++i) {
      std::size_t piece = 0;
      for (const double knot : knots_) piece += x[i] >= knot ? 1 : 0;
      const double t = (x[i] - knots_[std::max<std::size_t>(piece, 1) - 1]) * unit_;
      for (Index j = 0; j < out.cols; ++j) {
        const Cubic& c = pieces_[static_cast<std::size_t>(j) * (knots_.size() + 1) + piece];
        out(i, j) = c[0] + t * (c[1] + t * (c[2] + t * c[3]));
      }
    }
  }

 private:
  using Cubic = std::array<double, 4>;  ///< in the distance from the piece's left knot

  void add_cardinal(std::size_t own) {
    const std::size_t last = knots_.size() - 1;
    const auto width = [&](std::size_t k) { return (knots_[k + 1] - knots_[k]) * unit_; };
    const auto value = [&](std::size_t k) { return k == own ? 1.0 : 0.0; };
    const auto chord = [&](std::size_t k) { return (value(k + 1) - value(k)) / width(k); };

    // Half the second derivatives solve a tridiagonal system, and are zero at both ends.
    std::vector<double> bend(last + 1, 0.0);
    std::vector<double> ratio(last + 1, 0.0);
    for (std::size_t k = 1; k < last; ++k) {
      const double pivot = 2 * (width(k - 1) + width(k)) - width(k - 1) * ratio[k - 1];
      ratio[k] = width(k) / pivot;
      bend[k] = (3 * (chord(k) - chord(k - 1)) - width(k - 1) * bend[k - 1]) / pivot;
    }
    for (std::size_t k = last; k-- > 1;) bend[k] -= ratio[k] * bend[k + 1];

    const auto slope = [&](std::size_t k) {
      return chord(k) - width(k) * (2 * bend[k] + bend[k + 1]) / 3;
    };
    pieces_.push_back({value(0), slope(0), 0, 0});
    for (std::size_t k = 0; k < last; ++k)
      pieces_.push_back({value(k), slope(k), bend[k], (bend[k + 1] - bend[k]) / (3 * width(k))});
    pieces_.push_back({value(last), chord(last - 1) + width(last - 1) * bend[last - 1] / 3, 0, 0});
  }

  std::vector<double> knots_;
  double unit_ = 1;
  std::vector<Cubic> pieces_;  ///< for each spline: before the first knot, and after each
};

struct NaturalSpline {
  static constexpr Index most_columns = 1000;

  Index column;
  Index count;
  CardinalSplines splines = {};
  Levels ties = {};

  void check(const InputNames& names) const {
    check_input(column, names);
    check_order(count, most_columns, "the number of a spline's columns");
  }

  template <Deferred Double = double>
  void learn(const InputRows& rows) {
    std::vector<Double> x = rows.values(column);
    ties = tied_levels_of(x, rows.epsilon());
    for (double& value : x) value = ties.snap(value);
    splines = CardinalSplines(
        quantile_knots(std::move(x), count + 1, rows.epsilon(), name_at(rows.names, column)));
  }

  bool has_learned() const { return !splines.knots().empty(); }
  Index width() const { return count; }

  std::string name(Index k, const InputNames& names) const {
    const double knot = splines.knots()[static_cast<std::size_t>(k + 1)];
    return concat("spline(", name_at(names, column), " at ", number_text(knot, 6), ")");
  }

  void evaluate(const InputRows& rows, Strided<double> out) const {
    std::vector<double> x = rows.values(column);
    for (double& value : x) value = ties.snap(value);
    splines.evaluate(x.data(), out);
  }
};

}  // namespace linreg::detail
