// What the public concepts and types are made of.
#pragma once

#include <Eigen/Core>
#include <concepts>
#include <iterator>
#include <type_traits>
#include <utility>

namespace Eigen {
struct Sparse;
template <class Scalar, int Options, class StorageIndex>
class SparseMatrix;
}  // namespace Eigen

namespace linreg::detail {

template <class T>
inline constexpr bool is_number =
    std::is_arithmetic_v<T> && !std::same_as<T, char> && !std::same_as<T, wchar_t> &&
    !std::same_as<T, char8_t> && !std::same_as<T, char16_t> && !std::same_as<T, char32_t>;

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
concept NumberRange = !EigenDense<T> && is_number<ValueOf<T>> && requires(const T& x) {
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

}  // namespace linreg::detail
