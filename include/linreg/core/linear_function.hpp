// y = intercept + x · coefficients: what every linear model is, however it was fitted.
//
// A fitted function is evaluated about a centre among its training rows, so that a large offset in
// x (a timestamp, a year) costs no digits.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <concepts>
#include <initializer_list>
#include <ostream>
#include <string>
#include <type_traits>
#include <utility>

#include "linreg/core/names.hpp"
#include "linreg/detail/kernels/affine.hpp"

namespace linreg {

template <std::floating_point Scalar>
class LinearFunction {
 public:
  /// The type that it computes in: double, or long double for that.
  using Real = detail::Work<Scalar>;

  /// From known numbers.
  template <DenseData Data>
  LinearFunction(Number auto intercept, const Data& coefficients)
      : LinearFunction(
            detail::known_affine<Real>(static_cast<Real>(intercept),
                                       detail::read_vector<Real>(coefficients, "coefficients"))) {}
  LinearFunction(Number auto intercept, std::initializer_list<Real> coefficients)
      : LinearFunction(intercept, detail::row_of(coefficients)) {}

  /// The value where every column is 0; itself 0 for a fit without one.
  Scalar intercept() const { return static_cast<Scalar>(state_.intercept); }
  /// One slope for each column of X, in the caller's units.
  const Vector<Scalar>& coefficients() const { return coefficients_; }
  /// How many columns a row must have.
  Index columns() const { return coefficients_.size(); }

  /// False only if the caller's limit on `iterations` cut the fit short. Otherwise a fit throws.
  bool converged() const { return converged_; }
  /// 0 for a method that has no such option.
  Index iterations() const { return iterations_; }

  /// A prediction for each row of X. A vector is one column.
  template <DenseData Data>
  Vector<Scalar> predict(const Data& X) const {
    using Element =
        std::conditional_t<std::same_as<detail::Work<ScalarOf<Data>>, Real>, ScalarOf<Data>, Real>;
    return detail::predict_rows<Scalar, Element>(state_, detail::read_rows<Element>(X));
  }
  /// A prediction for each row of a sparse X.
  template <SparseData Sparse>
  Vector<Scalar> predict(const Sparse& X) const {
    return detail::with_sparse_rows(
        X, [this](const auto& x) { return detail::predict_sparse<Scalar>(state_, x); });
  }
  /// The prediction for one row, such as `X.row(i)`. Allocates nothing.
  template <DenseData Data>
    requires RowData<Data>
  Scalar predict(const Data& row) const {
    if constexpr (detail::MisreportsStrides<Data>) {
      return predict(RowVector<Real>(row.matrix().template cast<Real>()));
    } else {
      return detail::predict_row<Scalar>(state_, row.size(), [&](Index j) { return row(j); });
    }
  }
  /// The prediction for one row, as in `predict({40, 3.3})`. Allocates nothing.
  Scalar predict(std::initializer_list<Real> row) const { return predict(detail::row_of(row)); }
  /// The prediction of a model with one column.
  Scalar predict(Number auto x) const { return predict({static_cast<Real>(x)}); }

 protected:
  /// For the models of iterative methods.
  LinearFunction(LinearFunction function, Index iterations, bool converged)
      : LinearFunction(std::move(function)) {
    iterations_ = iterations;
    converged_ = converged;
  }

 private:
  friend struct detail::Access;

  explicit LinearFunction(detail::Affine<Real> affine)
      : state_(std::move(affine)), coefficients_(state_.slopes().template cast<Scalar>()) {
    detail::check_coefficients(intercept(), coefficients_);
  }

  detail::Affine<Real> state_;
  Vector<Scalar> coefficients_;
  Index iterations_ = 0;
  bool converged_ = true;
};

template <Number Intercept, DenseData Data>
LinearFunction(Intercept, const Data&) -> LinearFunction<ScalarOf<Data>>;
template <Number Intercept>
LinearFunction(Intercept, std::initializer_list<double>) -> LinearFunction<double>;

/// A table of the intercept and the coefficients, with the `names` of the columns.
template <std::floating_point Scalar>
std::string to_string(const LinearFunction<Scalar>& function, const Names& names = {}) {
  const auto value = [&](Index j, Index) {
    return j < 0 ? function.intercept() : function.coefficients()(j);
  };
  std::string text =
      detail::coefficient_table(detail::names_for(function.columns(), names), {"Estimate"}, value);
  if (!function.converged())
    text += detail::concat("Not converged after ", function.iterations(), " iterations.\n");
  return text;
}

template <std::floating_point Scalar>
std::ostream& operator<<(std::ostream& out, const LinearFunction<Scalar>& function) {
  return out << to_string(function);
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
