// The results of tests. A statistic that does not exist is NaN.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include "linreg/detail/base/floating_point.hpp"

namespace linreg {

struct FTest {
  double f_statistic = detail::not_a_number;
  double numerator_df = 0;
  double denominator_df = 0;
  double p_value = detail::not_a_number;
};

struct ChiSquaredTest {
  double statistic = detail::not_a_number;
  double df = 0;
  double p_value = detail::not_a_number;
};

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
