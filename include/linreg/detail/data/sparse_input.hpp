// The edge for sparse data: any sparse expression becomes compressed arrays, in place where it has
// them.
#pragma once

#include <algorithm>
#include <concepts>
#include <limits>
#include <type_traits>
#include <vector>

#include "linreg/core/types.hpp"
#include "linreg/detail/base/view.hpp"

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

/// Where the entries of a row or column of compressed arrays begin and end.
Index line_begin(const SparseData auto& x, Index line) { return x.outerIndexPtr()[line]; }
Index line_end(const SparseData auto& x, Index line) {
  return x.isCompressed() ? line_begin(x, line + 1)
                          : line_begin(x, line) + x.innerNonZeroPtr()[line];
}

/// Calls `visit(row, column, value)` on each stored entry of compressed arrays.
template <std::floating_point Value = double, SparseData Sparse>
void for_each_entry(const Sparse& x, const auto& visit, Index first_line = 0,
                    Index lines = std::numeric_limits<Index>::max()) {
  const auto* const index = x.innerIndexPtr();
  const auto* const values = x.valuePtr();
  const Index last_line = first_line + std::min<Index>(lines, x.outerSize() - first_line);
  for (Index line = first_line; line < last_line; ++line) {
    const Index end = line_end(x, line);
    for (Index k = line_begin(x, line); k < end; ++k)
      visit(Sparse::IsRowMajor ? line : index[k], Sparse::IsRowMajor ? index[k] : line,
            static_cast<Value>(values[k]));
  }
}

/// Likewise, but a band of rows at a time, so that what is kept for each row stays in cache.
template <std::floating_point Value, SparseData Sparse>
void for_each_entry_in_bands(const Sparse& x, const auto& visit) {
  if constexpr (Sparse::IsRowMajor) {
    for_each_entry<Value>(x, visit);
  } else {
    constexpr Index least_band = 4096;  // entries
    constexpr Index least_run = 32;     // entries of a column within a band, on average
    const Index bands = 1 + x.nonZeros() / std::max(least_band, least_run * x.cols());
    const Index band_rows = 1 + x.rows() / bands;
    const auto* const index = x.innerIndexPtr();
    const auto* const values = x.valuePtr();
    std::vector<Index> next(x.outerIndexPtr(), x.outerIndexPtr() + x.cols());
    for (Index top = 0; top < x.rows(); top += band_rows) {
      for (Index j = 0; j < x.cols(); ++j) {
        const Index end = line_end(x, j);
        Index k = at(next, j);
        for (; k < end && index[k] < top + band_rows; ++k)
          visit(index[k], j, static_cast<Value>(values[k]));
        at(next, j) = k;
      }
    }
  }
}

}  // namespace linreg::detail
