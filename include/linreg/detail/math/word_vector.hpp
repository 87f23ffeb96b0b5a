// Eigen vectors of double words.
#pragma once

#include <Eigen/Core>

#include "linreg/core/types.hpp"
#include "linreg/detail/math/double_word.hpp"

template <>
struct Eigen::NumTraits<linreg::detail::DoubleWord> : Eigen::NumTraits<double> {
  using Real = linreg::detail::DoubleWord;
  using NonInteger = Real;
  using Literal = Real;
  using Nested = Real;
  enum { RequireInitialization = 1 };
};

namespace linreg::detail {

template <class Parameter>
using WordVector = Vector<Always<DoubleWord, Parameter>>;

}  // namespace linreg::detail
