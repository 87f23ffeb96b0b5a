// The textbook's steps on a design matrix A with m rows and its parameters θ: the prediction Aθ,
// the loss J = ‖Aθ − y‖² / 2m and its gradient Aᵀ(Aθ − y) / m. Each reads A once, in place.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <cmath>

#include "linreg/core/instruction_set.hpp"
#include "linreg/core/types.hpp"
#include "linreg/detail/kernels/textbook.hpp"

namespace linreg {

/// Σ uᵢvᵢ. Floats are summed in doubles.
template <DenseData U, DenseData V>
ScalarOf<U, V> dot(const U& u, const V& v) {
  using Scalar = ScalarOf<U, V>;
  const auto left = detail::read_vector<Scalar>(u, "u");
  const auto right = detail::read_vector<Scalar>(v, "v");
  detail::check_same_rows(left.rows, "u", right.rows, "v");
  detail::check_not_empty(left.rows, 1, "u");
  const detail::Work<Scalar> sum = detail::dot_of<Scalar>(left, right);
  if (!detail::is_finite(static_cast<Scalar>(sum))) detail::fail_in_dot<Scalar>(left, right);
  return static_cast<Scalar>(sum);
}

/// Aθ.
template <DenseData AData, DenseData Theta>
Vector<ScalarOf<AData>> predict(const AData& A, const Theta& theta) {
  using Scalar = ScalarOf<AData>;
  const auto design = detail::read_rows(A);
  const auto parameters = detail::read_vector<detail::Work<Scalar>>(theta, "theta");
  detail::check_parameters(design.rows, design.cols, parameters.rows, "theta");
  const detail::Run<detail::Work<Scalar>> slopes(parameters);
  auto result = detail::allocate<Vector<Scalar>>(design.rows, 1);
  const auto totals = detail::sweep<false>(
      detail::default_execution(), design,
      detail::Sweep<detail::Work<Scalar>, Scalar>{.slopes = slopes.data(), .out = result.data()});
  if (!detail::fits_in<Scalar>(std::sqrt(totals.squares))) {
    detail::check_finite(parameters, "theta");
    detail::check_result(design, "A", detail::view_of(result), "the prediction");
  }
  return result;
}

/// J(θ) = ‖Aθ − y‖² / 2m.
template <DenseData AData, DenseData YData, DenseData Theta>
ScalarOf<AData, YData> loss(const AData& A, const YData& y, const Theta& theta) {
  using Scalar = ScalarOf<AData, YData>;
  const auto design = detail::read_columns<Scalar>(A);
  const auto totals = detail::residual_totals<false, Scalar>(
      design, detail::read_vector<Scalar>(y, "y"),
      detail::read_vector<detail::Work<Scalar>>(theta, "theta"));
  const auto value = static_cast<Scalar>(totals.squares / static_cast<double>(2 * design.rows));
  if (!detail::is_finite(value)) detail::fail("the loss overflows; rescale A and y");
  return value;
}

/// ∇J(θ) = Aᵀ(Aθ − y) / m.
template <DenseData AData, DenseData YData, DenseData Theta>
Vector<ScalarOf<AData, YData>> gradient(const AData& A, const YData& y, const Theta& theta) {
  using Scalar = ScalarOf<AData, YData>;
  const auto design = detail::read_columns<Scalar>(A);
  const auto totals = detail::residual_totals<true, Scalar>(
      design, detail::read_vector<Scalar>(y, "y"),
      detail::read_vector<detail::Work<Scalar>>(theta, "theta"));
  Vector<Scalar> result(design.cols);
  for (Index j = 0; j < design.cols; ++j) {
    result(j) = static_cast<Scalar>(totals.gradient[static_cast<std::size_t>(j)] /
                                    static_cast<double>(design.rows));
    if (!detail::is_finite(result(j))) detail::fail("the gradient overflows; rescale A and y");
  }
  return result;
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
