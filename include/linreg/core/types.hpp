// The types of results, and the concepts that say what may be passed as data.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <Eigen/Core>
#include <concepts>
#include <type_traits>

#include "linreg/core/errors.hpp"
#include "linreg/detail/base/access.hpp"
#include "linreg/detail/base/deferred.hpp"
#include "linreg/detail/base/traits.hpp"
#include "linreg/detail/base/view.hpp"

// namespace Eigen

namespace linreg {

/// By columns, even in a program that makes rows Eigen's default.
template <class Scalar>
using Matrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::ColMajor>;
template <class Scalar>
using Vector = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;
template <class Scalar>
using RowVector = Eigen::Matrix<Scalar, 1, Eigen::Dynamic>;

/// An integer or a floating-point number. Characters are text, so a string is not data.
template <class T>
concept Number = detail::is_number<T>;

/// A degree, a count or a position, as an argument. It takes any integer, and no fraction, which
/// C++ would truncate in silence.
class Integer {
 public:
  template <std::convertible_to<Index> Whole>
    requires(!std::floating_point<Whole>)
  constexpr Integer(Whole value) : value_(static_cast<Index>(value)) {}
  Integer(std::floating_point auto) = delete;  // this argument must be an integer

  constexpr operator Index() const { return value_; }

 private:
  Index value_;
};

/// Any dense Eigen expression, or a contiguous range of numbers such as `std::vector`.
template <class T>
concept DenseData = detail::EigenDense<T> || detail::NumberRange<T>;

/// An Eigen sparse matrix or expression.
template <class T>
concept SparseData = detail::EigenSparse<T>;

/// An X for the solvers that take either.
template <class T>
concept DenseOrSparse = DenseData<T> || SparseData<T>;

/// Dense data whose type says that it is a vector.
template <class T>
concept VectorData =
    detail::NumberRange<T> || (detail::EigenDense<T> && T::IsVectorAtCompileTime != 0);

/// Dense data whose type says that it is one row, such as `X.row(i)` or `Eigen::RowVector2d`.
template <class T>
concept RowData = detail::EigenDense<T> && T::RowsAtCompileTime == 1;

/// The scalar of results from these inputs: the widest of theirs, with integers as double.
template <DenseOrSparse... Inputs>
using ScalarOf = std::common_type_t<detail::Promoted<typename detail::Element<Inputs>::Type>...>;

/// A matrix in the storage order of `Data`, which is the quickest to fill from it.
template <DenseData Data, class Scalar = ScalarOf<Data>>
using MatrixLike = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic,
                                 detail::lies_by_rows<Data> ? Eigen::RowMajor : Eigen::ColMajor>;

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
