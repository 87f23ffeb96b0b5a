// The edge for sparse data: any sparse expression becomes compressed arrays, in place where it has
// them.
#pragma once

#include <algorithm>
#include <concepts>
#include <limits>
#include <type_traits>

#include "linreg/core/types.hpp"

namespace linreg::detail {

/// The sparse types whose arrays can be read in place. Vectors, blocks and expressions are copied.
template <class Sparse>
inline constexpr bool has_compressed_arrays = false;
template <class Scalar, int Options, class Position>
inline constexpr bool has_compressed_arrays<Eigen::SparseMatrix<Scalar, Options, Position>> = true;
template <class Plain, int Options, class Stride>
inline constexpr bool has_compressed_arrays<Eigen::Map<Plain, Options, Stride>> = true;
template <class Plain, int Options, class Stride>
inline constexpr bool has_compressed_arrays<Eigen::Ref<Plain, Options, Stride>> =
    has_compressed_arrays<std::remove_const_t<Plain>>;

/// Calls `use(matrix)` with X in its own shape.
template <SparseData Sparse>
auto with_sparse_rows(const Sparse& X, const auto& use) {
  if constexpr (has_compressed_arrays<Sparse>) {
    return use(X);
  } else {
    constexpr int order = Sparse::IsRowMajor ? Eigen::RowMajor : Eigen::ColMajor;
    return use(Eigen::SparseMatrix<std::remove_const_t<typename Sparse::Scalar>, order,
                                   typename Sparse::StorageIndex>(X));
  }
}

/// Likewise, but a vector of either orientation is one column.
template <SparseData Sparse>
auto with_sparse_columns(const Sparse& X, const auto& use) {
  if constexpr (Sparse::RowsAtCompileTime == 1 && Sparse::ColsAtCompileTime != 1) {
    return with_sparse_rows(X.transpose(), use);
  } else {
    return with_sparse_rows(X, use);
  }
}

/// Calls `visit(row, column, value)` on each stored entry of compressed arrays.
template <std::floating_point Value = double, SparseData Sparse>
void for_each_entry(const Sparse& x, const auto& visit, Index first_line = 0,
                    Index lines = std::numeric_limits<Index>::max()) {
  const auto* const index = x.innerIndexPtr();
  const auto* const values = x.valuePtr();
  const Index last_line = first_line + std::min<Index>(lines, x.outerSize() - first_line);
  for (Index line = first_line; line < last_line; ++line) {
    const Index begin = x.outerIndexPtr()[line];
    const Index end =
        x.isCompressed() ? x.outerIndexPtr()[line + 1] : begin + x.innerNonZeroPtr()[line];
    for (Index k = begin; k < end; ++k)
      visit(Sparse::IsRowMajor ? line : index[k], Sparse::IsRowMajor ? index[k] : line,
            static_cast<Value>(values[k]));
  }
}

}  // namespace linreg::detail
