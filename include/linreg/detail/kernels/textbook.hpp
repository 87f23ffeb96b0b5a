// The passes behind `dot`, `loss` and `gradient`, with their checks.
#pragma once

#include <concepts>
#include <type_traits>

#include "linreg/detail/data/checks.hpp"
#include "linreg/detail/data/input.hpp"
#include "linreg/detail/kernels/elementwise.hpp"
#include "linreg/detail/kernels/sweep.hpp"

namespace linreg::detail {

template <std::floating_point Scalar>
LINREG_NOINLINE Work<Scalar> long_dot(const Scalar* u, const Scalar* v, Index length) {
  const Execution execution = default_execution();
  return for_rows(execution, length, 2, [&](Index first, Index count) {
    return dispatch<Scalar>(execution.isa, [=]<class Isa>() LINREG_INLINE_LAMBDA {
      return dot_run<Isa>(u + first, v + first, count);
    });
  });
}

template <std::floating_point Scalar>
LINREG_INLINE Work<Scalar> dot_of(const View<Scalar>& left, const View<Scalar>& right) {
  // Below this length, the call that reaches wider registers costs more than they save.
  constexpr Index shortest_dispatched = 48;
  Work<Scalar> sum = 0;
  if (left.row_stride != 1 || right.row_stride != 1) {
    for (Index i = 0; i < left.rows; ++i) sum += Work<Scalar>{left(i)} * right(i);
  } else if (left.rows < shortest_dispatched) {
    using Isa = std::conditional_t<std::same_as<Scalar, long double>, OneLane<Scalar>, Baseline>;
    sum = dot_run<Isa>(left.data, right.data, left.rows);
  } else {
    sum = long_dot(left.data, right.data, left.rows);
  }
  return sum;
}

template <std::floating_point Scalar>
[[noreturn]] LINREG_NOINLINE void fail_in_dot(View<Scalar> u, View<Scalar> v) {
  check_finite(u, "u");
  check_finite(v, "v");
  fail("the dot product overflows");
}

/// The residuals' sum of squares and, with Gradient, their products with A.
template <bool Gradient, std::floating_point Scalar>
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

}  // namespace linreg::detail
