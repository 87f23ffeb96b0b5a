// A polynomial in the Newton basis that it was fitted in: its values by Horner's rule, whether it
// is monotonic, and its inverse.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>
#include <utility>
#include <vector>

#include "linreg/core/linear_model.hpp"
#include "linreg/detail/curves/newton_basis.hpp"

namespace linreg::detail {

/// A closed interval of x.
struct XRange {
  double lower;
  double upper;

  /// Widens it to hold the other.
  void operator+=(const XRange& other) {
    *this = {std::min(lower, other.lower), std::max(upper, other.upper)};
  }
};

template <std::floating_point Scalar>
struct NewtonForm {
  using Real = Work<Scalar>;

  NewtonBasis basis;
  Levels
      support;  ///< if not empty, the only x at which the degree that was asked for is determined
  LinearModel<Real> in_basis;
  Vector<Scalar> powers;  ///< the coefficients of 1, x, x², …, which may have overflowed
  XRange range;

  Index degree() const { return std::ssize(basis); }

  struct Point {
    Real value;
    Real slope;
  };

  Real coefficient(Index k) const {
    return k == 0 ? in_basis.intercept() : in_basis.coefficients()(k - 1);
  }

  Point evaluate(Real x) const {
    Point point{coefficient(degree()), 0};
    for (Index k = degree(); k-- > 0;) {
      const NewtonNode& factor = basis[static_cast<std::size_t>(k)];
      const Real step = (x - factor.node) * factor.scale;
      point = {point.value * step + coefficient(k),
               point.slope * step + point.value * factor.scale};
    }
    return point;
  }

  bool is_monotonic() const {
    const Real half = Real{range.upper} / 2 - Real{range.lower} / 2;
    const Real rise = evaluate(range.upper).value - evaluate(range.lower).value;
    if (rise == 0 || !is_finite(rise)) return false;
    std::vector<Real> taylor(basis.size() + 1);
    return keeps_direction(range.lower + half, half, rise, taylor);
  }

  /// Whether the slope has the sign of `rise` within `radius` of `middle`. Its Taylor series there
  /// either proves that, or refutes it at the middle, or else each half is tried.
  bool keeps_direction(Real middle, Real radius, Real rise, std::vector<Real>& taylor) const {
    std::fill(taylor.begin(), taylor.end(), 0);
    taylor[0] = coefficient(degree());
    for (std::size_t k = basis.size(); k-- > 0;) {
      const Real step = (middle - basis[k].node) * basis[k].scale;
      for (std::size_t j = basis.size() - k; j > 0; --j)
        taylor[j] = taylor[j] * step + taylor[j - 1] * (radius * basis[k].scale);
      taylor[0] = taylor[0] * step + coefficient(static_cast<Index>(k));
    }
    Real variation = 0;
    for (std::size_t j = 2; j < taylor.size(); ++j)
      variation += static_cast<Real>(j) * std::abs(taylor[j] / rise);
    constexpr Real flat =
        1e-10;  // of the mean slope: such a dip is rounding, as in the middle of x³
    constexpr Real narrowest = 1e-25;  // the slack of an interval of 1e-15 of the range
    const Real slack = flat * radius / (Real{range.upper} - Real{range.lower});
    const Real slope = taylor[1] / rise;
    if (!is_finite(slope) || slope < -slack) return false;
    if ((is_finite(variation) && slope - variation >= -2 * slack) || slack < narrowest) return true;
    return keeps_direction(middle - radius / 2, radius / 2, rise, taylor) &&
           keeps_direction(middle + radius / 2, radius / 2, rise, taylor);
  }

  static Scalar checked(Real value, double x) {
    if (!is_finite(x)) fail("x must be finite, but is ", x);
    if (!is_finite(static_cast<Scalar>(value))) fail("the polynomial overflows at x = ", x);
    return static_cast<Scalar>(value);
  }

  template <class Element>
  Vector<Scalar> predict_all(const View<Element>& x) const {
    const Run<Element> points(x);
    auto result = allocate<Vector<Scalar>>(x.rows, 1);
    const Execution execution = default_execution();
    const Real norm = for_rows(execution, x.rows, 2 + degree() / 2, [&](Index first, Index count) {
      return dispatch<Real>(
          execution.isa, [this, count, from = points.data() + first,
                          to = result.data() + first]<class Isa>() LINREG_INLINE_LAMBDA {
            using P = Pack<Isa>;
            P sum = P::zero();
            for_packs<Isa>(count, [&]<bool Full>(Index i, Index left) LINREG_INLINE_LAMBDA {
              const P at = load_run<Isa, Full>(from + i, left);
              P value = P::all(coefficient(degree()));
              for (Index k = degree(); k-- > 0;) {
                const NewtonNode& factor = basis[static_cast<std::size_t>(k)];
                value = multiply_add(value, (at - P::all(factor.node)) * P::all(factor.scale),
                                     P::all(coefficient(k)));
              }
              store_run<Full>(value, to + i, left);
              sum = sum + absolute(Full ? value : value.first(left)) + absolute(at);
            });
            return sum_lanes(sum);
          });
    });
    if (!fits_in<Scalar>(norm)) check_result(x, "x", view_of(result), "the polynomial");
    return result;
  }

  /// Newton's method inside a shrinking bracket, which falls back to bisection.
  Scalar solve_for(Real y) const {
    Real below = range.lower;
    Real above = range.upper;
    Real least = evaluate(below).value;
    Real most = evaluate(above).value;
    if (least > most) {
      std::swap(below, above);
      std::swap(least, most);
    }
    const Real slack =
        8 * std::numeric_limits<Scalar>::epsilon() * std::max(std::abs(least), std::abs(most));
    if (!is_finite(y) || y < least - slack || y > most + slack) {
      fail("y = ", y, " is outside the curve's values over its training range, ", least, " to ",
           most);
    }
    if (y <= least || y >= most) return static_cast<Scalar>(y <= least ? below : above);
    const Real resolution =
        std::numeric_limits<Real>::epsilon() * std::max(std::abs(below), std::abs(above));
    Real x = below + (above - below) * ((y - least) / (most - least));
    constexpr int most_iterations = 200;  // bisection alone would take 64
    for (int iteration = 0; iteration < most_iterations; ++iteration) {
      const Point point = evaluate(x);
      if (point.value == y) break;
      (point.value < y ? below : above) = x;
      const Real newton = point.slope == 0 ? x : x - (point.value - y) / point.slope;
      if (point.slope != 0 && std::abs(newton - x) <= resolution)
        return static_cast<Scalar>(newton);
      x = newton > std::min(below, above) && newton < std::max(below, above)
              ? newton
              : below / 2 + above / 2;
      if (std::abs(above - below) <= resolution) break;
    }
    return static_cast<Scalar>(x);
  }
};

}  // namespace linreg::detail
