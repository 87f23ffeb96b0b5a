// The terms that `Features` is built from. Each says what to make of some columns of X; what has to
// be learned for it (centres, knots, levels) is filled in from the training rows.
#pragma once

#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "linreg/core/types.hpp"

namespace linreg {
namespace detail {

struct Factor {
  enum class Kind { column, polynomial, spline, hinge, fourier, one_hot };
  Kind kind;
  std::vector<Index> columns;
  /// The degree, the columns of a spline, the harmonics, or a hinge's sign.
  Index order = 1;
  /// The means and then the SDs, the knots, the period, or the levels.
  std::vector<double> numbers = {};
  std::vector<std::string> labels = {};
};

}  // namespace detail

/// All products of one column from each factor.
struct Term {
  std::vector<detail::Factor> factors;
};

/// The column as it is.
inline Term column(Integer j) { return {{{detail::Factor::Kind::column, {j}}}}; }

/// All products, up to `degree`, of the z-scores of these columns.
inline Term polynomial(std::vector<Index> columns, Integer degree) {
  return {{{detail::Factor::Kind::polynomial, std::move(columns), degree}}};
}
inline Term polynomial(std::initializer_list<Index> columns, Integer degree) {
  return polynomial(std::vector<Index>(columns), degree);
}
inline Term polynomial(Integer j, Integer degree) { return polynomial({Index{j}}, degree); }

/// A natural cubic spline of `count` columns, with count + 1 knots at even quantiles, and straight
/// beyond them. Each coefficient is the curve's rise from the first knot to one of the others.
inline Term spline(Integer j, Integer count) {
  return {{{detail::Factor::Kind::spline, {j}, count}}};
}

enum class Side { above, below };

/// How far x is above the knot (cooling degrees), or below it (heating degrees); else 0.
inline Term hinge(Integer j, double knot, Side side = Side::above) {
  return {{{detail::Factor::Kind::hinge, {j}, side == Side::above ? 1 : -1, {knot}}}};
}

/// The sine and the cosine of 2π·k·x / period, for k = 1 … harmonics.
inline Term fourier(Integer j, double period, Integer harmonics) {
  return {{{detail::Factor::Kind::fourier, {j}, harmonics, {period}}}};
}

/// An indicator for each distinct value but the lowest, which the intercept stands for. If the
/// values are codes 0, 1, 2, …, then `labels` can name them.
inline Term one_hot(Integer j, std::vector<std::string> labels = {}) {
  return {{{detail::Factor::Kind::one_hot, {j}, 1, {}, std::move(labels)}}};
}

/// Each column of `a` times each column of `b`.
inline Term interaction(Term a, const Term& b) {
  for (const detail::Factor& factor : b.factors) a.factors.push_back(factor);
  return a;
}

}  // namespace linreg
