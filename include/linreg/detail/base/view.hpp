// A borrowed matrix in any storage order: all that a kernel knows of the caller's data.
#pragma once

#include <cstddef>
#include <type_traits>

namespace linreg {

/// The signed type of sizes and positions; the same as `Eigen::Index`.
using Index = std::ptrdiff_t;

namespace detail {

constexpr Index ceil_div(Index count, Index unit) { return (count + unit - 1) / unit; }
constexpr Index round_up(Index count, Index unit) { return ceil_div(count, unit) * unit; }

/// An element of a standard container, by a signed position.
template <class Container>
decltype(auto) at(Container& items, Index position) {
  return items[static_cast<std::size_t>(position)];
}

template <class Element>
struct Strided {
  Element* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index row_stride = 1;  ///< elements from one row to the next
  Index col_stride = 1;

  Element& operator()(Index row, Index col = 0) const {
    return data[row * row_stride + col * col_stride];
  }
  bool lies_by_rows() const { return row_stride != 1 && col_stride == 1 && cols > 1; }
  /// Whether its columns or its rows are unbroken runs, which packs can be loaded from.
  bool is_contiguous() const { return row_stride == 1 || lies_by_rows(); }
  Strided transposed() const { return {data, cols, rows, col_stride, row_stride}; }
  Strided middle_rows(Index first, Index count) const {
    return {advanced(first * row_stride), count, cols, row_stride, col_stride};
  }
  Strided middle_cols(Index first, Index count) const {
    return {advanced(first * col_stride), rows, count, row_stride, col_stride};
  }
  /// An empty matrix may have no address to advance from.
  Element* advanced(Index elements) const { return data == nullptr ? data : data + elements; }
};

template <class Scalar>
using View = Strided<const Scalar>;

/// The type that sums of `Scalar` are taken in, called `Real` wherever it is a parameter.
template <class Scalar>
using Work = std::common_type_t<Scalar, double>;

}  // namespace detail
}  // namespace linreg
