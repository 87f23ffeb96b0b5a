// The design matrix of the textbook, [1 X]. `fit` needs none: it has its own intercept.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <algorithm>

#include "linreg/detail/data/checks.hpp"
#include "linreg/detail/data/input.hpp"
#include "linreg/detail/kernels/elementwise.hpp"
#include "linreg/detail/simd/threads.hpp"

namespace linreg {

/// X with a column of ones in front, in X's storage order.
template <DenseData Data>
MatrixLike<Data> add_bias(const Data& X) {
  using Scalar = ScalarOf<Data>;
  const auto x = detail::read_rows(X);
  detail::check_not_empty(x.rows, x.cols, "X");
  auto A = detail::allocate<MatrixLike<Data>>(x.rows, x.cols + 1);
  const detail::Strided<Scalar> out = detail::view_of(A);
  const detail::Execution execution = detail::default_execution();
  const auto norm = detail::for_rows(execution, x.rows, 2 * x.cols, [&](Index first, Index count) {
    // By rows, the ones go in while their cache lines are still at hand.
    const Index block =
        out.lies_by_rows() ? std::max<Index>(detail::level_1_elements / out.cols, 1) : count;
    detail::Work<Scalar> sum = 0;
    for (Index top = first; top < first + count; top += block) {
      const Index rows = std::min(block, first + count - top);
      sum +=
          detail::map_columns<detail::Map::copy>(execution.isa, x.middle_rows(top, rows),
                                                 out.middle_rows(top, rows).middle_cols(1, x.cols));
      A.col(0).segment(top, rows).setOnes();
    }
    return sum;
  });
  if (!detail::is_finite(norm)) detail::check_finite(x, "X");
  return A;
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
