// The columns of a smooth term: the B-splines of one column, or all products of those of two. The
// first is left out, for the intercept, and the others are less their means over the training rows,
// so that the term's values there sum to zero. detail/smooth/ has their penalty.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "linreg/detail/features/b_splines.hpp"
#include "linreg/detail/features/knots.hpp"

namespace linreg::detail {

struct SmoothAxis {
  static constexpr Index usual_knots = 20;
  static constexpr Index usual_surface_knots = 8;
  static constexpr Index least_knots = 4;
  /// Finding the penalty's eigenvectors costs their cube.
  static constexpr Index most_knots = 320;

  Index column;
  Index knots;  ///< as many as were asked for
  std::optional<double> period = std::nullopt;
  BSplines splines = {};
  Levels ties = {};

  /// One at each distinct value, if those are few enough. A constant gets a line, which is dropped.
  template <Deferred Double>
  static std::vector<double> natural_knots(std::vector<Double> x, Index count, double epsilon) {
    std::vector<double> values = levels_of(std::move(x), epsilon).values;
    if (std::ssize(values) > count) return spread_knots(values, count);
    if (values.size() == 1) values.push_back(values[0] + std::max(std::abs(values[0]), 1.0));
    return values;
  }
  /// Evenly over one period.
  std::vector<double> periodic_knots(double first) const {
    return even_quantiles({first, first + period.value_or(0)}, knots + 1);
  }

  template <Deferred Double = double>
  void learn(const InputRows& rows) {
    std::vector<Double> x = rows.values(column);
    ties = tied_levels_of(x, rows.epsilon());
    std::vector<double> places = period ? periodic_knots(ties.snap(std::ranges::min(x)))
                                        : natural_knots(std::move(x), knots, rows.epsilon());
    if (!are_usable_knots(places))
      fail("the values of ", name_at(rows.names, column),
           " are too large for a smooth's knots; shift or rescale them");
    splines = BSplines(std::move(places), period.has_value());
  }

  LINREG_INLINE BSplines::Values values_at(double x) const {
    return splines.values_at(ties.values.empty() ? x : ties.snap(x));
  }
};

struct Smooth {
  static constexpr Index cost_of_row = 32;  ///< in numbers read

  std::vector<SmoothAxis> axes;    ///< one or two
  std::vector<double> means = {};  ///< of the columns

  void check(const InputNames& names) const {
    for (const SmoothAxis& axis : axes) {
      check_input(axis.column, names);
      check_at_least(axis.knots, SmoothAxis::least_knots, "the number of a smooth's knots");
      check_order(axis.knots, SmoothAxis::most_knots, "the number of a smooth's knots");
      if (axis.period && (!is_finite(*axis.period) || *axis.period <= 0))
        fail("a smooth's period must be positive and finite, but is ", *axis.period);
    }
  }

  template <Deferred Double = double>
  void learn(const InputRows& rows) {
    for (SmoothAxis& axis : axes) axis.learn<Double>(rows);

    const Vector<Double> sums =
        for_rows(rows.execution, rows.count, cost_of_row, [&](Index first, Index count) {
          Vector<Double> part = Vector<Double>::Zero(1 + width());
          for_each_in({rows.x, rows.names, rows.first + first, count},
                      [&](Index, Index j, double value) { part(j) += value; });
          return part;
        });
    means.resize(static_cast<std::size_t>(width()));
    for (Index j = 0; j < width(); ++j)
      at(means, j) = sums(1 + j) / static_cast<double>(rows.count);
  }

  bool has_learned() const { return !means.empty(); }
  Index width() const {
    Index products = 1;
    for (const SmoothAxis& axis : axes)
      products *= axis.splines.knots().empty() ? axis.knots : axis.splines.size();
    return products - 1;
  }

  /// As in smooth(x) or smooth(hour, temperature, period = 24).
  std::string label(const InputNames& names) const {
    std::string text = concat("smooth(", name_at(names, axes[0].column));
    if (axes.size() > 1) text += concat(", ", name_at(names, axes[1].column));
    for (const SmoothAxis& axis : axes) {
      if (axis.period)
        text += concat(&axis == axes.data() ? ", period = " : ", period2 = ", *axis.period);
    }
    return text + ")";
  }
  std::string name(Index k, const InputNames& names) const {
    return concat(label(names), ".", k + 1);
  }

  void evaluate(const InputRows& rows, Strided<double> out) const {
    for (Index j = 0; j < out.cols; ++j) std::fill_n(&out(0, j), out.rows, -at(means, j));
    for_each_in(rows, [=](Index i, Index j, double value) {
      if (j > 0) out(i, j - 1) += value;
    });
  }

 private:
  /// Calls `visit(i, j, value)` on all that may be other than zero of the B-splines or of their
  /// products, among which the second axis runs fastest.
  void for_each_in(const InputRows& rows, const auto& visit) const {
    const std::vector<double> x = rows.values(axes[0].column);
    const std::vector<double> z =
        axes.size() > 1 ? rows.values(axes[1].column) : std::vector<double>();
    const Index stride = axes.back().splines.size();
    for (Index i = 0; i < rows.count; ++i) {
      const BSplines::Values a = axes[0].values_at(at(x, i));
      if (z.empty()) {
        LINREG_UNROLL
        for (std::size_t k = 0; k < BSplines::order; ++k) visit(i, a.splines[k], a.values[k]);
        continue;
      }
      const BSplines::Values b = axes[1].values_at(at(z, i));
      for (std::size_t k = 0; k < BSplines::order; ++k) {
        LINREG_UNROLL
        for (std::size_t l = 0; l < BSplines::order; ++l)
          visit(i, a.splines[k] * stride + b.splines[l], a.values[k] * b.values[l]);
      }
    }
  }
};

}  // namespace linreg::detail
