// The types of results, and the concepts that say what may be passed as data.
#pragma once

#include <Eigen/Core>
#include <concepts>
#include <iterator>
#include <type_traits>
#include <utility>

#include "linreg/detail/base/view.hpp"

namespace Eigen {
struct Sparse;
template <class Scalar, int Options, class StorageIndex>
class SparseMatrix;
}  // namespace Eigen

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
concept Number =
    std::is_arithmetic_v<T> && !std::same_as<T, char> && !std::same_as<T, wchar_t> &&
    !std::same_as<T, char8_t> && !std::same_as<T, char16_t> && !std::same_as<T, char32_t>;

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

namespace detail {

/// A template on this is for doubles alone. It is a template only so that a program which does not
/// call it does not compile it: compilers instantiate all that a plain inline function uses.
template <class T>
concept Deferred = std::same_as<T, double>;

/// `T`, for such a template to name a type without instantiating it.
template <class T, class Parameter>
using Always = std::enable_if_t<sizeof(Parameter) != 0, T>;

/// Only its type is used: the Eigen expression that an argument is, or derives from.
template <class Derived>
Derived expression_of(const Eigen::DenseBase<Derived>&);

template <class T>
concept EigenDense =
    requires(const T& x) { expression_of(x); } && std::is_arithmetic_v<typename T::Scalar>;

template <class T>
concept EigenSparse = std::same_as<typename T::StorageKind, Eigen::Sparse>;

/// Spelled out, since <ranges> would add 3% to the time that a user's file takes to compile.
template <class Range>
using ValueOf = std::iter_value_t<decltype(std::ranges::begin(std::declval<const Range&>()))>;

template <class T>
concept NumberRange = !EigenDense<T> && Number<ValueOf<T>> && requires(const T& x) {
  std::ranges::data(x);
  std::ranges::ssize(x);
};

template <class T>
struct Element {
  using Type = ValueOf<T>;
};
template <class T>
  requires EigenDense<T> || EigenSparse<T>
struct Element<T> {
  using Type = std::remove_const_t<typename T::Scalar>;
};

template <class T>
using Promoted = std::conditional_t<std::floating_point<T>, T, double>;

template <class T>
inline constexpr bool lies_by_rows = false;
template <EigenDense T>
inline constexpr bool lies_by_rows<T> = T::IsRowMajor && !T::IsVectorAtCompileTime;

/// The first member of every options struct, so that a braced list of numbers is never options.
struct OptionsTag {
  constexpr OptionsTag() {}  // must not be an aggregate
};

}  // namespace detail

/// Any dense Eigen expression, or a contiguous range of numbers such as `std::vector`.
template <class T>
concept DenseData = detail::EigenDense<T> || detail::NumberRange<T>;

/// An Eigen sparse matrix or expression.
template <class T>
concept SparseData = detail::EigenSparse<T>;

/// Dense data whose type says that it is a vector.
template <class T>
concept VectorData =
    detail::NumberRange<T> || (detail::EigenDense<T> && T::IsVectorAtCompileTime != 0);

/// Dense data whose type says that it is one row, such as `X.row(i)` or `Eigen::RowVector2d`.
template <class T>
concept RowData = detail::EigenDense<T> && T::RowsAtCompileTime == 1;

/// The scalar of results from these inputs: the widest of theirs, with integers as double.
template <DenseData... Inputs>
using ScalarOf = std::common_type_t<detail::Promoted<typename detail::Element<Inputs>::Type>...>;

/// A matrix in the storage order of `Data`, which is the quickest to fill from it.
template <DenseData Data, class Scalar = ScalarOf<Data>>
using MatrixLike = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic,
                                 detail::lies_by_rows<Data> ? Eigen::RowMajor : Eigen::ColMajor>;

}  // namespace linreg
