// Keeps code out of the compile time of programs that do not call it.
//
// A compiler instantiates every template that a plain inline function uses, whether or not anything
// calls that function, and Eigen's are slow to instantiate. So internal code that uses Eigen is a
// template even where it is for doubles alone, and says so: `template <Deferred Double = double>`.
#pragma once

#include <concepts>
#include <type_traits>

namespace linreg::detail {

template <class T>
concept Deferred = std::same_as<T, double>;

/// `T`, for such a template to name a type without instantiating it.
template <class T, class Parameter>
using Always = std::enable_if_t<sizeof(Parameter) != 0, T>;

}  // namespace linreg::detail
