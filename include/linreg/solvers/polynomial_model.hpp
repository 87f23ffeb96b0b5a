// A fitted polynomial. It is evaluated in the Newton basis that it was fitted in, by Horner's rule,
// and never through its coefficients in powers of x, which may have no digits left.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "linreg/core/linear_model.hpp"
#include "linreg/detail/curves/newton_basis.hpp"

namespace linreg {

/// A closed interval.
template <std::floating_point Scalar>
struct Range {
  Scalar lower = 0;
  Scalar upper = 0;
};

template <std::floating_point Scalar>
class PolynomialModel {
 public:
  using Real = detail::Work<Scalar>;

  PolynomialModel(detail::NewtonBasis basis, detail::Levels support, LinearModel<Real> in_basis,
                  Vector<Scalar> powers, Range<Scalar> range)
      : basis_(std::move(basis)),
        support_(std::move(support)),
        in_basis_(std::move(in_basis)),
        powers_(std::move(powers)),
        range_(range),
        monotonic_(is_monotonic()) {}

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
      if (!detail::is_finite(powers_(k)))
        detail::fail("the coefficient of x^", k, " overflows, though predict works; rescale x");
    }
    return powers_;
  }

  /// The value at one x. Allocates nothing.
  Scalar predict(Number auto x) const {
    return checked(evaluate(static_cast<Real>(x)).value, static_cast<double>(x));
  }
  /// The slope at one x. Allocates nothing.
  Scalar derivative(Number auto x) const {
    return checked(evaluate(static_cast<Real>(x)).slope, static_cast<double>(x));
  }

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
  const detail::Levels& support() const { return support_; }
  const LinearModel<Real>& in_basis() const { return in_basis_; }
  const Vector<Scalar>& unchecked_coefficients() const { return powers_; }

 private:
  struct Point {
    Real value;
    Real slope;
  };

  Real coefficient(Index k) const {
    return k == 0 ? in_basis_.intercept() : in_basis_.coefficients()(k - 1);
  }

  Point evaluate(Real x) const {
    Point point{coefficient(degree()), 0};
    for (Index k = degree(); k-- > 0;) {
      const detail::NewtonFactor& factor = basis_[static_cast<std::size_t>(k)];
      const Real step = (x - factor.node) * factor.scale;
      point = {point.value * step + coefficient(k),
               point.slope * step + point.value * factor.scale};
    }
    return point;
  }

  bool is_monotonic() const {
    const Real half = Real{range_.upper} / 2 - Real{range_.lower} / 2;
    const Real rise = evaluate(range_.upper).value - evaluate(range_.lower).value;
    if (rise == 0 || !detail::is_finite(rise)) return false;
    std::vector<Real> taylor(basis_.size() + 1);
    return keeps_direction(range_.lower + half, half, rise, taylor);
  }

  /// Whether the slope has the sign of `rise` within `radius` of `middle`. Its Taylor series there
  /// either proves that, or refutes it at the middle, or else each half is tried. A dip below 1e-10
  /// of the mean slope is rounding, as in the flat point of x³.
  bool keeps_direction(Real middle, Real radius, Real rise, std::vector<Real>& taylor) const {
    std::fill(taylor.begin(), taylor.end(), 0);
    taylor[0] = coefficient(degree());
    for (std::size_t k = basis_.size(); k-- > 0;) {
      const Real step = (middle - basis_[k].node) * basis_[k].scale;
      for (std::size_t j = basis_.size() - k; j > 0; --j)
        taylor[j] = taylor[j] * step + taylor[j - 1] * (radius * basis_[k].scale);
      taylor[0] = taylor[0] * step + coefficient(static_cast<Index>(k));
    }
    Real sway = 0;
    for (std::size_t j = 2; j < taylor.size(); ++j)
      sway += static_cast<Real>(j) * std::abs(taylor[j] / rise);
    const Real slack = 1e-10 * radius / (Real{range_.upper} - Real{range_.lower});
    const Real slope = taylor[1] / rise;
    if (!detail::is_finite(slope) || slope < -slack) return false;
    if ((detail::is_finite(sway) && slope - sway >= -2 * slack) || slack < 1e-25) return true;
    return keeps_direction(middle - radius / 2, radius / 2, rise, taylor) &&
           keeps_direction(middle + radius / 2, radius / 2, rise, taylor);
  }

  static Scalar checked(Real value, double x) {
    if (!detail::is_finite(x)) detail::fail("x must be finite, but is ", x);
    if (!detail::is_finite(static_cast<Scalar>(value)))
      detail::fail("the polynomial overflows at x = ", x);
    return static_cast<Scalar>(value);
  }

  template <class Element>
  Vector<Scalar> predict_all(const detail::View<Element>& x) const {
    const detail::Run<Element> points(x);
    auto result = detail::allocate<Vector<Scalar>>(x.rows, 1);
    const detail::Execution execution = detail::default_execution();
    const Real norm =
        detail::sum_over_rows(execution, x.rows, 2 + degree() / 2, [&](Index first, Index count) {
          return detail::dispatch<Real>(
              execution.isa, [this, count, from = points.data() + first,
                              to = result.data() + first]<class Isa>() LINREG_INLINE_LAMBDA {
                using P = detail::Pack<Isa>;
                P sum = P::zero();
                detail::for_packs<Isa>(count, [&]<bool Full>(Index i,
                                                             Index left) LINREG_INLINE_LAMBDA {
                  const P at = detail::load_run<Isa, Full>(from + i, left);
                  P value = P::all(coefficient(degree()));
                  for (Index k = degree(); k-- > 0;) {
                    const detail::NewtonFactor& factor = basis_[static_cast<std::size_t>(k)];
                    value = multiply_add(value, (at - P::all(factor.node)) * P::all(factor.scale),
                                         P::all(coefficient(k)));
                  }
                  detail::store_run<Full>(value, to + i, left);
                  sum = sum + absolute(Full ? value : value.first(left)) + absolute(at);
                });
                return sum_lanes(sum);
              });
        });
    if (!detail::fits_in<Scalar>(norm))
      detail::check_result(x, "x", detail::view_of(result), "the polynomial");
    return result;
  }

  /// Newton's method inside a shrinking bracket, which falls back to bisection.
  Scalar solve_for(Real y) const {
    if (!monotonic_) {
      detail::fail("the curve has no inverse: it is not monotonic between x = ", range_.lower,
                   " and ", range_.upper);
    }
    Real below = range_.lower;
    Real above = range_.upper;
    Real least = evaluate(below).value;
    Real most = evaluate(above).value;
    if (least > most) {
      std::swap(below, above);
      std::swap(least, most);
    }
    const Real slack =
        8 * std::numeric_limits<Scalar>::epsilon() * std::max(std::abs(least), std::abs(most));
    if (!detail::is_finite(y) || y < least - slack || y > most + slack) {
      detail::fail("y = ", y, " is outside the curve's values over its training range, ", least,
                   " to ", most);
    }
    if (y <= least || y >= most) return static_cast<Scalar>(y <= least ? below : above);
    const Real resolution =
        std::numeric_limits<Real>::epsilon() * std::max(std::abs(below), std::abs(above));
    Real x = below + (above - below) * ((y - least) / (most - least));
    for (int iteration = 0; iteration < 200; ++iteration) {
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

  detail::NewtonBasis basis_;
  detail::Levels
      support_;  ///< if not empty, the only x at which the asked-for degree is determined
  LinearModel<Real> in_basis_;
  Vector<Scalar> powers_;
  Range<Scalar> range_;
  bool monotonic_;
};

}  // namespace linreg
