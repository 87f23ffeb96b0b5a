// A fitted polynomial. It is evaluated in the Newton basis that it was fitted in, by Horner's rule,
// and never through its coefficients in powers of x, which may have no digits left.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <concepts>
#include <ostream>
#include <string>
#include <type_traits>
#include <utility>

#include "linreg/core/linear_model.hpp"
#include "linreg/detail/curves/newton_form.hpp"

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

  /// The degree used: less than was asked for if the distinct x values do not support that.
  Index degree() const { return state_.degree(); }
  /// The least and the greatest x among the training rows.
  Range<Scalar> range() const {
    return {static_cast<Scalar>(state_.range.lower), static_cast<Scalar>(state_.range.upper)};
  }
  /// Whether the curve only rises or only falls over `range()`, and so has an inverse.
  bool monotonic() const { return monotonic_; }
  const FitReport& report() const { return state_.in_basis.report(); }
  bool weighted() const { return state_.in_basis.weighted(); }
  bool converged() const { return true; }
  Index iterations() const { return 0; }

  /// The coefficients of 1, x, x², …, each rounded from about 30 digits. At a high degree, or far
  /// from x = 0, their terms cancel: use `predict`.
  const Vector<Scalar>& coefficients() const {
    for (Index k = 0; k <= degree(); ++k) {
      if (!detail::is_finite(state_.powers(k)))
        detail::fail("the coefficient of x^", k, " overflows, though predict works; rescale x");
    }
    return state_.powers;
  }

  /// The value at one x. Allocates nothing.
  Scalar predict(Number auto x) const {
    return state_.checked(state_.evaluate(static_cast<Real>(x)).value, static_cast<double>(x));
  }
  /// The slope at one x. Allocates nothing.
  Scalar derivative(Number auto x) const {
    return state_.checked(state_.evaluate(static_cast<Real>(x)).slope, static_cast<double>(x));
  }

  /// The value at each x.
  template <DenseData Data>
  Vector<Scalar> predict(const Data& x) const {
    constexpr bool in_place = std::same_as<ScalarOf<Data>, Scalar>;
    using Element = std::conditional_t<in_place, Scalar, Real>;
    return state_.template predict_all<Element>(detail::read_vector<Element>(x, "x"));
  }

  /// The x within `range()` at which the curve takes the value y. Allocates nothing.
  Scalar inverse(Number auto y) const {
    if (!monotonic_)
      detail::fail("the curve has no inverse: it is not monotonic between x = ", range().lower,
                   " and ", range().upper);
    return state_.solve_for(static_cast<Real>(y));
  }

 private:
  friend struct detail::Access;

  explicit PolynomialModel(detail::NewtonForm<Scalar> form)
      : state_(std::move(form)), monotonic_(state_.is_monotonic()) {}

  detail::NewtonForm<Scalar> state_;
  bool monotonic_;
};

/// A table of the coefficients of the powers. `names` is empty, or holds that of x.
template <std::floating_point Scalar>
std::string to_string(const PolynomialModel<Scalar>& curve, const Names& names = {}) {
  const Vector<Scalar>& powers = curve.coefficients();
  return detail::coefficient_table(detail::power_names(curve.degree(), names), {"Estimate"},
                                   [&](Index j, Index) { return powers(j + 1); });
}

template <std::floating_point Scalar>
std::ostream& operator<<(std::ostream& out, const PolynomialModel<Scalar>& curve) {
  return out << to_string(curve);
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
