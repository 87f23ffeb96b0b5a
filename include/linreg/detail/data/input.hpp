// The edge of the library: any dense data becomes a View, in place where that is safe.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <initializer_list>
#include <type_traits>
#include <utility>
#include <vector>

#include "linreg/core/types.hpp"
#include "linreg/detail/base/fail.hpp"
#include "linreg/detail/base/strides.hpp"
#include "linreg/detail/base/view.hpp"
#include "linreg/detail/simd/buffer.hpp"
#include "linreg/detail/simd/threads.hpp"

namespace linreg::detail {

struct NoCopy {};

/// A view of `data` that keeps an evaluated copy alive if it needed one.
template <class Scalar, class Data>
class Input : public View<Scalar> {
 public:
  enum class Shape { as_given, vector_as_column };

  Input(const Data& source, Shape shape) {
    if constexpr (ReadableInPlace<Data, Scalar>) {
      point_at(as_eigen(source));
    } else {
      copy_.noalias() = as_eigen(source).matrix().template cast<Scalar>();
      point_at(copy_);
    }
    if (shape == Shape::vector_as_column && this->rows == 1) {
      static_cast<View<Scalar>&>(*this) = this->transposed();
    }
  }
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;

 private:
  static decltype(auto) as_eigen(const Data& source) {
    if constexpr (EigenDense<Data>) {
      return (source);
    } else {
      return Eigen::Map<const Vector<typename Element<Data>::Type>>(std::ranges::data(source),
                                                                    std::ranges::ssize(source));
    }
  }
  void point_at(const auto& source) {
    static_cast<View<Scalar>&>(*this) = {source.data(), source.rows(), source.cols(),
                                         source.rowStride(), source.colStride()};
  }

  [[no_unique_address]] std::conditional_t<ReadableInPlace<Data, Scalar>, NoCopy, Matrix<Scalar>>
      copy_;
};

template <class Scalar, class Data>
using InputOf = Input<std::conditional_t<std::is_void_v<Scalar>, ScalarOf<Data>, Scalar>, Data>;

/// `data` in its own shape, as `Scalar` (by default its own).
template <class Scalar = void, DenseData Data>
InputOf<Scalar, Data> read_rows(const Data& data) {
  return {data, InputOf<Scalar, Data>::Shape::as_given};
}

/// `data` as columns: a vector type of either orientation is one column.
template <class Scalar = void, DenseData Data>
InputOf<Scalar, Data> read_columns(const Data& data) {
  using Shape = typename InputOf<Scalar, Data>::Shape;
  return {data, VectorData<Data> ? Shape::vector_as_column : Shape::as_given};
}

/// How many columns `read_columns` finds.
template <DenseData Data>
Index column_count([[maybe_unused]] const Data& data) {
  if constexpr (VectorData<Data>) {
    return 1;
  } else {
    return data.cols();
  }
}

/// An uninitialised result, on huge pages if it is large.
template <class Result>
Result allocate(Index rows, Index cols) {
  Result result(rows, cols);
  advise_huge_pages(result.data(),
                    static_cast<std::size_t>(result.size()) * sizeof(*result.data()));
  return result;
}

template <class Plain>
auto view_of(Plain& matrix) {
  return Strided<std::remove_pointer_t<decltype(matrix.data())>>{
      matrix.data(), matrix.rows(), matrix.cols(), matrix.rowStride(), matrix.colStride()};
}

/// A read-only view of a matrix or a vector.
template <class Plain>
View<typename Plain::Scalar> const_view_of(const Plain& matrix) {
  return view_of(matrix);
}

template <class Scalar>
auto map_of(const View<Scalar>& x) {
  using Stride = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
  return Eigen::Map<const Matrix<Scalar>, 0, Stride>(x.data, x.rows, x.cols,
                                                     Stride(x.col_stride, x.row_stride));
}

template <class Scalar>
auto row_of(std::initializer_list<Scalar> values) {
  return Eigen::Map<const RowVector<Scalar>>(values.begin(), std::ssize(values));
}

template <class Result, class Scalar>
Result take_rows(const View<Scalar>& x, const std::vector<Index>& rows, Execution execution) {
  auto result = allocate<Result>(std::ssize(rows), x.cols);
  for_rows(execution, result.rows(), 2 * x.cols, [&](Index first, Index count) {
    constexpr Index block = 256;  // so that rows stay in cache from one column to the next
    for (Index top = first; top < first + count; top += block) {
      for (Index j = 0; j < x.cols; ++j) {
        for (Index i = top; i < std::min(top + block, first + count); ++i)
          result(i, j) = x(rows[static_cast<std::size_t>(i)], j);
      }
    }
  });
  return result;
}

/// The elements of a one-column view as one unbroken run of `Real`, copied only if they are not.
template <std::floating_point Real>
class Run {
 public:
  template <class Scalar>
  explicit Run(View<Scalar> vector) {
    if constexpr (std::same_as<Scalar, Real>) {
      data_ = vector.data;
      if (vector.row_stride == 1) return;
    }
    if (vector.rows > std::ssize(local_)) heap_.resize(vector.rows);
    Real* const copy = heap_.size() > 0 ? heap_.data() : local_.data();
    for (Index i = 0; i < vector.rows; ++i) copy[i] = static_cast<Real>(vector(i));
    data_ = copy;
  }
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  const Real* data() const { return data_; }

 private:
  const Real* data_ = nullptr;
  Vector<Real> heap_;
  std::array<Real, 32> local_;
};

/// `data` as one column; throws if it is a matrix of several rows and columns.
template <class Scalar = void, DenseData Data>
InputOf<Scalar, Data> read_vector(const Data& data, const char* name) {
  if constexpr (!VectorData<Data>) {
    if (data.rows() != 1 && data.cols() != 1) {
      fail(name, " must be a vector, but is ", data.rows(), " x ", data.cols());
    }
  }
  return {data, InputOf<Scalar, Data>::Shape::vector_as_column};
}

}  // namespace linreg::detail
