// y = intercept + x · coefficients: what every linear model is, however it was fitted.
//
// It is evaluated as level + (x − centre) · coefficients, about a centre among the training rows,
// so that a large offset in x (a timestamp, a year) costs no digits.
#pragma once

#include <cmath>
#include <initializer_list>
#include <utility>

#include "linreg/detail/data/checks.hpp"
#include "linreg/detail/data/input.hpp"
#include "linreg/detail/kernels/sweep.hpp"

namespace linreg {
namespace detail {

/// A linear function as the solvers hand it over.
template <class Real>
struct Affine {
  Real intercept = 0;
  Real level = 0;                                                 ///< the value at the centre
  Eigen::Matrix<Real, Eigen::Dynamic, 2, Eigen::ColMajor> terms;  ///< the slopes, and the centre

  auto slopes() { return terms.col(0); }
  auto slopes() const { return terms.col(0); }
  auto centre() { return terms.col(1); }
  auto centre() const { return terms.col(1); }

  template <class Other>
  Affine<Other> cast() const {
    return {static_cast<Other>(intercept), static_cast<Other>(level), terms.template cast<Other>()};
  }
};

}  // namespace detail

template <std::floating_point Scalar>
class LinearFunction {
 public:
  using Real = detail::Work<Scalar>;

  explicit LinearFunction(detail::Affine<Real> affine)
      : affine_(std::move(affine)), coefficients_(affine_.slopes().template cast<Scalar>()) {
    for (Index j = 0; j < columns(); ++j) {
      if (!detail::is_finite(coefficients_(j))) {
        detail::fail("the coefficient of column ", j, " overflows; rescale that column or y");
      }
    }
    if (!detail::is_finite(intercept())) detail::fail("the intercept overflows; rescale X or y");
  }

  /// The value where every column is 0; itself 0 for a fit without one.
  Scalar intercept() const { return static_cast<Scalar>(affine_.intercept); }
  /// One slope for each column of X, in the caller's units.
  const Vector<Scalar>& coefficients() const { return coefficients_; }
  /// How many columns a row must have.
  Index columns() const { return coefficients_.size(); }

  /// A prediction for each row of X. A vector is one column.
  template <DenseData Data>
  Vector<Scalar> predict(const Data& X) const {
    constexpr bool in_place = std::same_as<detail::Work<ScalarOf<Data>>, Real>;
    return predict_rows(detail::read_rows<std::conditional_t<in_place, ScalarOf<Data>, Real>>(X));
  }
  /// The prediction for one row, such as `X.row(i)`. Allocates nothing.
  template <DenseData Data>
    requires RowData<Data>
  Scalar predict(const Data& row) const {
    if constexpr (detail::MisreportsStrides<Data>) {
      return predict(RowVector<Real>(row.matrix().template cast<Real>()));
    } else {
      return predict_row(row.size(), [&](Index j) { return row(j); });
    }
  }
  /// The prediction for one row, as in `predict({40, 3.3})`. Allocates nothing.
  Scalar predict(std::initializer_list<Real> row) const {
    return predict_row(std::ssize(row), [&](Index j) { return row.begin()[j]; });
  }
  /// The prediction of a model with one column.
  Scalar predict(Number auto x) const { return predict({static_cast<Real>(x)}); }

  const detail::Affine<Real>& affine() const { return affine_; }

 private:
  template <class Element>
  Vector<Scalar> predict_rows(const detail::View<Element>& x) const {
    detail::check_columns(x.cols, "X", columns());
    auto result = detail::allocate<Vector<Scalar>>(x.rows, 1);
    const auto totals =
        detail::sweep<true>(detail::default_execution(), x,
                            detail::Sweep<Real, Scalar>{.slopes = affine_.slopes().data(),
                                                        .centre = affine_.centre().data(),
                                                        .level = affine_.level,
                                                        .out = result.data()});
    if (!detail::fits_in<Scalar>(std::sqrt(totals.squares)))
      detail::check_result(x, "X", detail::view_of(result), "the prediction");
    return result;
  }

  Scalar predict_row(Index size, const auto& element) const {
    detail::check_columns(size, "X", columns());
    Real sum = 0;
    for (Index j = 0; j < size; ++j) {
      sum += (static_cast<Real>(element(j)) - affine_.terms(j, 1)) * affine_.terms(j, 0);
    }
    const auto value = static_cast<Scalar>(affine_.level + sum);
    if (detail::is_finite(value)) return value;
    for (Index j = 0; j < size; ++j) {
      const auto x = static_cast<double>(element(j));
      if (!detail::is_finite(x)) detail::fail_on_value(x, "X", 0, j);
    }
    detail::fail("the prediction overflows");
  }

  detail::Affine<Real> affine_;
  Vector<Scalar> coefficients_;
};

namespace detail {

template <class Scalar>
LinearFunction<Scalar> function_from(const Affine<double>& affine) {
  return LinearFunction<Scalar>(affine.cast<Work<Scalar>>());
}

}  // namespace detail
}  // namespace linreg
