// Which data can be read in place.
#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include "linreg/detail/base/traits.hpp"

namespace linreg::detail {

/// The expressions whose pointer and strides can be trusted. Others, such as indexed and reshaped
/// views, claim direct access too, but report wrong strides in some versions of Eigen.
template <class Expression>
inline constexpr bool has_true_strides =
    std::is_base_of_v<Eigen::PlainObjectBase<Expression>, Expression>;
template <class Plain, int Options, class Stride>
inline constexpr bool has_true_strides<Eigen::Map<Plain, Options, Stride>> = true;
template <class Plain, int Options, class Stride>
inline constexpr bool has_true_strides<Eigen::Ref<Plain, Options, Stride>> = true;
template <class Whole, int Rows, int Cols, bool Panel>
inline constexpr bool has_true_strides<Eigen::Block<Whole, Rows, Cols, Panel>> =
    has_true_strides<std::remove_const_t<Whole>>;
template <class Inner>
inline constexpr bool has_true_strides<Eigen::Transpose<Inner>> =
    has_true_strides<std::remove_const_t<Inner>>;
template <class Inner>
inline constexpr bool has_true_strides<Eigen::ArrayWrapper<Inner>> =
    has_true_strides<std::remove_const_t<Inner>>;
template <class Inner>
inline constexpr bool has_true_strides<Eigen::MatrixWrapper<Inner>> =
    has_true_strides<std::remove_const_t<Inner>>;

/// Even the elements and iterators of such an expression may be wrong. Only its copy is right.
template <class Data>
concept MisreportsStrides = EigenDense<Data> && (Data::Flags & Eigen::DirectAccessBit) != 0 &&
                            !has_true_strides<decltype(expression_of(std::declval<Data>()))>;

template <class Data, class Scalar>
concept ReadableInPlace =
    std::same_as<typename Element<Data>::Type, Scalar> &&
    (NumberRange<Data> || has_true_strides<decltype(expression_of(std::declval<Data>()))>);

}  // namespace linreg::detail
