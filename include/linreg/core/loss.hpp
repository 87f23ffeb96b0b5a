// The textbook's steps on a design matrix A with m rows and its parameters θ: the prediction Aθ,
// the loss J = ‖Aθ − y‖² / 2m and its gradient Aᵀ(Aθ − y) / m. Each reads A once, in place.
#pragma once

#include <cmath>

#include "linreg/detail/data/checks.hpp"
#include "linreg/detail/data/input.hpp"
#include "linreg/detail/kernels/elementwise.hpp"
#include "linreg/detail/kernels/sweep.hpp"

namespace linreg {
namespace detail {

template <class Scalar>
[[gnu::noinline]] Work<Scalar> long_dot(const Scalar* u, const Scalar* v, Index length) {
  const Execution execution = default_execution();
  return sum_over_rows(execution, length, 2, [&](Index first, Index count) {
    return dispatch<Scalar>(execution.isa, [=]<class Isa>() LINREG_INLINE_LAMBDA {
      return dot_run<Isa>(u + first, v + first, count);
    });
  });
}

template <class Scalar>
[[noreturn, gnu::noinline]] void fail_in_dot(View<Scalar> u, View<Scalar> v) {
  check_finite(u, "u");
  check_finite(v, "v");
  fail("the dot product overflows");
}

/// The residuals' sum of squares and, with Gradient, their products with A.
template <bool Gradient, class Scalar>
SweepTotals<Work<Scalar>> residual_totals(const View<Scalar>& A, const View<Scalar>& y,
                                          const View<Work<Scalar>>& theta) {
  check_parameters(A.rows, A.cols, theta.rows, "theta");
  check_same_rows(A.rows, "A", y.rows, "y");
  const Run<Work<Scalar>> slopes(theta);
  const Run<Scalar> targets(y);
  auto totals = sweep<false, Gradient>(
      default_execution(), A,
      Sweep<Work<Scalar>, Scalar>{.slopes = slopes.data(), .y = targets.data()});
  if (!is_finite(totals.squares)) {
    check_finite(A, "A");
    check_finite(y, "y");
    check_finite(theta, "theta");
  }
  return totals;
}

}  // namespace detail

/// Σ uᵢvᵢ. Floats are summed in doubles.
template <DenseData U, DenseData V>
ScalarOf<U, V> dot(const U& u, const V& v) {
  using Scalar = ScalarOf<U, V>;
  const auto left = detail::read_vector<Scalar>(u, "u");
  const auto right = detail::read_vector<Scalar>(v, "v");
  detail::check_same_rows(left.rows, "u", right.rows, "v");
  detail::check_not_empty(left.rows, 1, "u");
  // Below this length, the call that reaches wider registers costs more than they save.
  constexpr Index shortest_dispatched = 48;
  detail::Work<Scalar> sum = 0;
  if (left.row_stride != 1 || right.row_stride != 1) {
    for (Index i = 0; i < left.rows; ++i) sum += detail::Work<Scalar>{left(i)} * right(i);
  } else if (left.rows < shortest_dispatched) {
    using Isa = std::conditional_t<std::same_as<Scalar, long double>, detail::OneLane<Scalar>,
                                   detail::Baseline>;
    sum = detail::dot_run<Isa>(left.data, right.data, left.rows);
  } else {
    sum = detail::long_dot(left.data, right.data, left.rows);
  }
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
