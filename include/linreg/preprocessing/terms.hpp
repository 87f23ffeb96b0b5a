// The terms that `Features` is built from. Each says what to make of some columns of X; what has to
// be learned for it (centres, knots, levels) is filled in from the training rows. Values that
// differ only by rounding count as one value in all of them.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "linreg/detail/features/basis.hpp"

namespace linreg {

/// Some columns to make of X. The functions below give them.
class Term {
 private:
  friend struct detail::Access;

  explicit Term(detail::Bases factors) : state_(std::move(factors)) {}

  detail::Bases state_;
};

/// The column as it is.
inline Term column(Integer j) { return detail::term_of(detail::Identity{j}); }

/// All products, up to `degree`, of the z-scores of these columns.
inline Term polynomial(std::vector<Index> columns, Integer degree) {
  return detail::term_of(detail::Monomials{std::move(columns), degree});
}
inline Term polynomial(std::initializer_list<Index> columns, Integer degree) {
  return polynomial(std::vector<Index>(columns), degree);
}
inline Term polynomial(Integer j, Integer degree) { return polynomial({Index{j}}, degree); }

/// A natural cubic spline of `count` columns, with count + 1 knots at even quantiles, and straight
/// beyond them. Each coefficient is the curve's rise from the first knot to one of the others.
inline Term spline(Integer j, Integer count) {
  return detail::term_of(detail::NaturalSpline{j, count});
}

enum class Side { above, below };

/// How far x is above the knot (cooling degrees), or below it (heating degrees); else 0.
inline Term hinge(Integer j, double knot, Side side = Side::above) {
  return detail::term_of(detail::Hinge{j, knot, side == Side::above});
}

/// The sine and the cosine of 2π·k·x / period, for k = 1 … harmonics. A harmonic that the rows are
/// too sparse to show is exactly zero or redundant, so a fit drops it.
inline Term fourier(Integer j, double period, Integer harmonics) {
  return detail::term_of(detail::Fourier{j, period, harmonics});
}

/// An indicator for each distinct value but the lowest, which the intercept stands for. `labels`
/// name the codes 0, 1, 2, …; or, if the values are not all such codes, the values in rising order.
inline Term one_hot(Integer j, std::vector<std::string> labels = {}) {
  return detail::term_of(detail::OneHot{j, std::move(labels)});
}

/// Each column of `a` times each column of `b`.
inline Term interaction(Term a, const Term& b) {
  for (const detail::Basis& factor : detail::Access::state(b))
    detail::Access::state(a).push_back(factor);
  return a;
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
