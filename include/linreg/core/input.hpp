// The edge of the library: any dense data becomes a View, in place where it has direct access.
#pragma once

#include <ranges>
#include <type_traits>
#include <variant>

#include "linreg/base/errors.hpp"
#include "linreg/core/types.hpp"
#include "linreg/kernels/view.hpp"

namespace linreg::detail {

template <class Data, class Scalar>
concept ReadableInPlace = std::same_as<typename Element<Data>::Type, Scalar> &&
                          (NumberRange<Data> || (Data::Flags & Eigen::DirectAccessBit) != 0);

/// A view of `data` that keeps an evaluated copy alive if it needed one.
template <class Scalar, class Data>
class Input : public View<Scalar> {
 public:
  enum class Shape { as_given, vector_as_column };

  Input(const Data& source, Shape shape) {
    if constexpr (ReadableInPlace<Data, Scalar>) {
      point_at(as_eigen(source));
    } else {
      copy_ = as_eigen(source).matrix().template cast<Scalar>();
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

  [[no_unique_address]] std::conditional_t<ReadableInPlace<Data, Scalar>, std::monostate,
                                           Matrix<Scalar>> copy_;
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
