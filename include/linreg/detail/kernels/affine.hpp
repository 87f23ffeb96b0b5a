// A linear function as the solvers hand it over, and its values at any rows.
//
// It is evaluated as at_centre + (x − centre) · slopes, about a centre among the training rows, so
// that a large offset in x (a timestamp, a year) costs no digits.
#pragma once

#include <cmath>
#include <concepts>
#include <utility>

#include "linreg/detail/data/checks.hpp"
#include "linreg/detail/data/sparse_input.hpp"
#include "linreg/detail/data/with_dataset.hpp"
#include "linreg/detail/kernels/sweep.hpp"

namespace linreg {
template <std::floating_point Scalar>
class LinearFunction;
}

namespace linreg::detail {

template <std::floating_point Real>
struct Affine {
  Real intercept = 0;
  Real at_centre = 0;
  Eigen::Matrix<Real, Eigen::Dynamic, 2, Eigen::ColMajor> terms;  ///< the slopes, and the centre

  auto slopes() { return terms.col(0); }
  auto slopes() const { return terms.col(0); }
  auto centre() { return terms.col(1); }
  auto centre() const { return terms.col(1); }

  /// At the row whose column j is `element(j)`.
  Real value_at(const std::invocable<Index> auto& element) const {
    Real sum = 0;
    for (Index j = 0; j < terms.rows(); ++j)
      sum += (static_cast<Real>(element(j)) - terms(j, 1)) * terms(j, 0);
    return at_centre + sum;
  }

  template <std::floating_point Other>
  Affine<Other> cast() const {
    return {static_cast<Other>(intercept), static_cast<Other>(at_centre),
            terms.template cast<Other>()};
  }
};

template <std::floating_point Scalar>
const Affine<Work<Scalar>>& affine_of(const LinearFunction<Scalar>& function) {
  return Access::state(function);
}

/// Throws if a coefficient overflows.
template <std::floating_point Scalar, std::floating_point Real>
LinearFunction<Scalar> function_from(Affine<Real> affine) {
  if constexpr (std::same_as<Real, Work<Scalar>>) {
    return Access::make<LinearFunction<Scalar>>(std::move(affine));
  } else {
    return function_from<Scalar>(affine.template cast<Work<Scalar>>());
  }
}

template <std::floating_point Real>
Affine<Real> known_affine(Real intercept, const View<Real>& slopes) {
  check_not_empty(slopes.rows, 1, "coefficients");
  check_finite(slopes, "coefficients");
  if (!is_finite(intercept)) fail("the intercept must be finite, but is ", intercept);
  Affine<Real> affine{intercept, intercept, Matrix<Real>::Zero(slopes.rows, 2)};
  affine.slopes() = map_of(slopes);
  return affine;
}

template <std::floating_point Scalar>
void check_coefficients(Scalar intercept, const Vector<Scalar>& slopes) {
  for (Index j = 0; j < slopes.size(); ++j) {
    if (!is_finite(slopes(j)))
      fail("the coefficient of column ", j, " overflows; rescale that column or y");
  }
  if (!is_finite(intercept)) fail("the intercept overflows; rescale X or y");
}

template <std::floating_point Scalar, std::floating_point Element>
Vector<Scalar> predict_rows(const Affine<Work<Scalar>>& function, const View<Element>& x) {
  check_columns(x.cols, "X", function.terms.rows());
  auto result = allocate<Vector<Scalar>>(x.rows, 1);
  const auto totals = sweep<true>(default_execution(), x,
                                  Sweep<Work<Scalar>, Scalar>{.slopes = function.slopes().data(),
                                                              .centre = function.centre().data(),
                                                              .at_centre = function.at_centre,
                                                              .out = result.data()});
  if (!fits_in<Scalar>(std::sqrt(totals.squares)))
    check_result(x, "X", view_of(result), "the prediction");
  return result;
}

/// y − fitted, for each row.
template <Deferred Double>
Vector<Double> residuals_of(const Affine<Double>& function, const Dataset& data,
                            Execution execution) {
  Vector<Double> fitted(data.rows);
  sweep_columns<false>(execution, data.x,
                       Sweep<Double>{.slopes = function.slopes().data(),
                                     .centre = function.centre().data(),
                                     .at_centre = function.at_centre,
                                     .out = fitted.data()});
  return values_of<Double>(data.y) - fitted;
}

/// Allocates nothing.
template <std::floating_point Scalar>
Scalar predict_row(const Affine<Work<Scalar>>& function, Index size,
                   const std::invocable<Index> auto& element) {
  check_columns(size, "X", function.terms.rows());
  const auto value = static_cast<Scalar>(function.value_at(element));
  if (is_finite(value)) return value;
  for (Index j = 0; j < size; ++j) {
    const auto x = static_cast<double>(element(j));
    if (!is_finite(x)) fail_on_value(x, "X", 0, j);
  }
  fail("the prediction overflows");
}

/// The entries that are not stored are zeros, so this starts from the intercept.
template <std::floating_point Scalar, SparseData Sparse>
Vector<Scalar> predict_sparse(const Affine<Work<Scalar>>& function, const Sparse& x) {
  check_columns(x.cols(), "X", function.terms.rows());
  Vector<Work<Scalar>> sums = Vector<Work<Scalar>>::Constant(x.rows(), function.intercept);
  for_each_entry(x,
                 [&](Index i, Index j, double value) { sums(i) += value * function.terms(j, 0); });
  Vector<Scalar> result = sums.template cast<Scalar>();
  for (Index i = 0; i < result.size(); ++i) {
    if (!is_finite(result(i)))
      fail("row ", i, " of X holds NaN or infinity, or its prediction overflows");
  }
  return result;
}

}  // namespace linreg::detail
