// Products of matrices and vectors in doubles. Eigen's own would start threads whatever the caller
// said, and its bits would depend on their number.
#pragma once

#include <algorithm>

#include "linreg/detail/data/input.hpp"
#include "linreg/detail/kernels/cross_products.hpp"
#include "linreg/detail/kernels/subtract_rows.hpp"
#include "linreg/detail/kernels/sweep.hpp"

namespace linreg::detail {

/// x · v.
template <Deferred Double>
Vector<Double> times(const View<Double>& x, const Double* v, Execution execution) {
  Vector<Double> result(x.rows);
  sweep<false>(execution, x, Sweep<Double>{.slopes = v, .out = result.data()});
  return result;
}

template <Deferred Double>
Matrix<Double> matrix_product(const View<Double>& a, const View<Double>& b, Execution execution) {
  constexpr Index strip = 64;  // rows of a: as many as the kernel holds in registers
  Matrix<Double> product(a.rows, b.cols);
  const Partition strips{a.rows, strip};
  const auto work = static_cast<double>(product.size()) * static_cast<double>(a.cols);
  parallel_for(execution.team(strips.parts(), work), strips.parts(), [&](Index part) {
    const Index top = strips.first(part);
    const Index rows = strips.size(part);
    WordMatrix packed(a.cols + 1, rows, false);
    for (Index k = 0; k < a.cols; ++k) {
      for (Index i = 0; i < rows; ++i) packed.set(k, i, a(top + i, k));
    }
    double* const sums = packed.row(a.cols).high;
    for (Index j = 0; j < b.cols; ++j) {
      const Run<Double> factors(b.middle_cols(j, 1));
      combine_rows(execution.isa, sums, {{factors.data()}, packed.row(0), packed.stride(), a.cols},
                   rows);
      std::copy_n(sums, rows, product.data() + j * a.rows + top);
    }
  });
  return product;
}

/// xᵀx.
template <Deferred Double>
Matrix<Double> gram_of(const View<Double>& x, Execution execution) {
  const WordMatrix sums = cross_products({StoredColumns<Double>(x, "X"), no_columns()},
                                         Frame(1 + x.cols), false, execution);
  return Matrix<Double>::NullaryExpr(x.cols, x.cols, [&](Index i, Index j) {
    return sums.at(1 + std::min(i, j), 1 + std::max(i, j));
  });
}

}  // namespace linreg::detail
