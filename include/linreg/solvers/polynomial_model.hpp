// A fitted polynomial. It is evaluated in the Newton basis that it was fitted in, by Horner's rule,
// and never through its coefficients in powers of x, which may have no digits left.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "linreg/core/linear_model.hpp"
#include "linreg/solvers/newton_basis.hpp"

namespace linreg {

/// A closed interval.
template <std::floating_point Scalar>
struct Range {
  Scalar lower = 0;
  Scalar upper = 0;
};

namespace detail {

/// Whether `slope(x)`, a polynomial of the given degree, keeps one sign on the range and is not 0.
///
/// In the angle t of x = middle + half·cos t, Bernstein's inequality bounds its second derivative by
/// degree² times its maximum, so between two points it cannot dip further than a known parabola.
bool keeps_its_sign(const auto& slope, Index degree, Range<double> range) {
  const double half = range.upper / 2 - range.lower / 2;
  const auto at = [&](double t) { return static_cast<double>(slope(range.lower + half + half * std::cos(t))); };
  const Index pieces = 2 * degree + 1;
  const double width = std::numbers::pi / static_cast<double>(pieces);
  Buffer<> values(pieces + 1);
  double peak = 0;
  for (Index i = 0; i <= pieces; ++i) {
    values[i] = at(width * static_cast<double>(i));
    if (!is_finite(values[i])) return false;
    if (std::abs(values[i]) > std::abs(peak)) peak = values[i];
  }
  if (peak == 0) return false;
  constexpr double level_enough = -1e-10;  // of the peak: a dip that rounding could have made
  const double sag = 1.5 * static_cast<double>(degree * degree) / 8;
  const auto holds = [&](const auto& self, double t, double span, double left, double right) -> bool {
    if (std::min(left, right) < level_enough) return false;
    if (std::min(left, right) - sag * span * span >= 2 * level_enough) return true;
    const double middle = at(t + span / 2) / peak;
    return self(self, t, span / 2, left, middle) && self(self, t + span / 2, span / 2, middle, right);
  };
  for (Index i = 0; i < pieces; ++i) {
    if (!holds(holds, width * static_cast<double>(i), width, values[i] / peak, values[i + 1] / peak)) return false;
  }
  return true;
}

}  // namespace detail

template <std::floating_point Scalar>
class PolynomialModel {
 public:
  using Real = detail::Work<Scalar>;

  PolynomialModel(detail::NewtonBasis basis, LinearModel<Real> in_basis, Vector<Scalar> powers, Range<Scalar> range)
      : basis_(std::move(basis)), in_basis_(std::move(in_basis)), powers_(std::move(powers)), range_(range),
        monotonic_(degree() > 0 && detail::keeps_its_sign([this](double x) { return evaluate(x).slope; }, degree() - 1,
                                                          {static_cast<double>(range.lower), static_cast<double>(range.upper)})) {}

  /// The degree used: less than was asked for if the distinct x values do not support that.
  Index degree() const { return std::ssize(basis_); }
  /// The least and the greatest x among the training rows.
  Range<Scalar> range() const { return range_; }
  /// Whether the curve only rises or only falls over `range()`, and so has an inverse.
  bool monotonic() const { return monotonic_; }
  const FitReport& report() const { return in_basis_.report(); }

  /// The coefficients of 1, x, x², …, each rounded from about 30 digits. At a high degree, or far
  /// from x = 0, their terms cancel: use `predict`.
  const Vector<Scalar>& coefficients() const {
    for (Index k = 0; k <= degree(); ++k) {
      if (!detail::is_finite(powers_(k))) detail::fail("the coefficient of x^", k, " overflows, though predict works; rescale x");
    }
    return powers_;
  }

  /// The value at one x. Allocates nothing.
  Scalar predict(Number auto x) const { return checked(evaluate(static_cast<Real>(x)).value, static_cast<double>(x)); }
  /// The slope at one x. Allocates nothing.
  Scalar derivative(Number auto x) const { return checked(evaluate(static_cast<Real>(x)).slope, static_cast<double>(x)); }

  /// The value at each x.
  template <DenseData Data>
  Vector<Scalar> predict(const Data& x) const {
    constexpr bool in_place = std::same_as<ScalarOf<Data>, Scalar>;
    using Element = std::conditional_t<in_place, Scalar, Real>;
    return predict_all<Element>(detail::read_vector<Element>(x, "x"));
  }

  /// The x within `range()` at which the curve takes the value y. Allocates nothing.
  Scalar inverse(Number auto y) const { return solve_for(static_cast<Real>(y)); }

  const detail::NewtonBasis& basis() const { return basis_; }
  const LinearModel<Real>& in_basis() const { return in_basis_; }
  const Vector<Scalar>& unchecked_coefficients() const { return powers_; }

 private:
  struct Point {
    Real value;
    Real slope;
  };

  Real coefficient(Index k) const { return k == 0 ? in_basis_.intercept() : in_basis_.coefficients()(k - 1); }

  Point evaluate(Real x) const {
    Point point{coefficient(degree()), 0};
    for (Index k = degree(); k-- > 0;) {
      const detail::NewtonFactor& factor = basis_[static_cast<std::size_t>(k)];
      const Real step = (x - factor.node) * factor.scale;
      point = {point.value * step + coefficient(k), point.slope * step + point.value * factor.scale};
    }
    return point;
  }

  static Scalar checked(Real value, double x) {
    if (!detail::is_finite(x)) detail::fail("x must be finite, but is ", x);
    if (!detail::is_finite(static_cast<Scalar>(value))) detail::fail("the polynomial overflows at x = ", x);
    return static_cast<Scalar>(value);
  }

  template <class Element>
  Vector<Scalar> predict_all(const detail::View<Element>& x) const {
    const detail::Run<Element> points(x);
    auto result = detail::allocate<Vector<Scalar>>(x.rows, 1);
    const detail::Execution execution;
    const Real norm = detail::sum_over_rows(execution, x.rows, 2 + degree() / 2, [&](Index first, Index count) {
      return detail::dispatch<Real>(execution.isa, [this, count, from = points.data() + first, to = result.data() + first]<class Isa>() LINREG_INLINE_LAMBDA {
        using P = detail::Pack<Isa>;
        P sum = P::zero();
        detail::for_packs<Isa>(count, [&]<bool Full>(Index i, Index left) LINREG_INLINE_LAMBDA {
          const P at = detail::load_run<Isa, Full>(from + i, left);
          P value = P::all(coefficient(degree()));
          for (Index k = degree(); k-- > 0;) {
            const detail::NewtonFactor& factor = basis_[static_cast<std::size_t>(k)];
            value = multiply_add(value, (at - P::all(factor.node)) * P::all(factor.scale), P::all(coefficient(k)));
          }
          detail::store_run<Full>(value, to + i, left);
          sum = sum + absolute(Full ? value : value.first(left)) + absolute(at);
        });
        return sum_lanes(sum);
      });
    });
    if (!detail::fits_in<Scalar>(norm)) detail::check_result(x, "x", detail::view_of(result), "the polynomial");
    return result;
  }

  /// Newton's method inside a shrinking bracket, which falls back to bisection.
  Scalar solve_for(Real y) const {
    if (!monotonic_) {
      detail::fail("the curve has no inverse: it is not monotonic between x = ", range_.lower, " and ", range_.upper);
    }
    Real below = range_.lower;
    Real above = range_.upper;
    Real least = evaluate(below).value;
    Real most = evaluate(above).value;
    if (least > most) {
      std::swap(below, above);
      std::swap(least, most);
    }
    const Real slack = 8 * std::numeric_limits<Scalar>::epsilon() * std::max(std::abs(least), std::abs(most));
    if (!detail::is_finite(y) || y < least - slack || y > most + slack) {
      detail::fail("y = ", y, " is outside the curve's values over its training range, ", least, " to ", most);
    }
    if (y <= least || y >= most) return static_cast<Scalar>(y <= least ? below : above);
    const Real resolution = std::numeric_limits<Real>::epsilon() * std::max(std::abs(below), std::abs(above));
    Real x = below + (above - below) * ((y - least) / (most - least));
    for (int iteration = 0; iteration < 200; ++iteration) {
      const Point point = evaluate(x);
      if (point.value == y) break;
      (point.value < y ? below : above) = x;
      const Real newton = point.slope == 0 ? x : x - (point.value - y) / point.slope;
      if (point.slope != 0 && std::abs(newton - x) <= resolution) return static_cast<Scalar>(newton);
      x = newton > std::min(below, above) && newton < std::max(below, above) ? newton : below / 2 + above / 2;
      if (std::abs(above - below) <= resolution) break;
    }
    return static_cast<Scalar>(x);
  }

  detail::NewtonBasis basis_;
  LinearModel<Real> in_basis_;
  Vector<Scalar> powers_;
  Range<Scalar> range_;
  bool monotonic_;
};

}  // namespace linreg
