// The mean and the population SD of one column. However its sums were taken, they end here.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>

#include "linreg/detail/moments/moment_sums.hpp"

namespace linreg::detail {

template <std::floating_point Real>
struct Spread {
  Real origin;
  Real offset;  ///< the mean less the origin
  Real sd;      ///< exactly 0 for a column that is constant to within rounding

  /// `epsilon` is that of the column's numbers.
  static Spread of(Real origin, Real offset, Real sd, double epsilon) {
    const bool constant =
        is_constant(static_cast<double>(sd), static_cast<double>(origin + offset), epsilon);
    return {origin, offset, constant ? 0 : sd};
  }
  Real mean() const { return origin + offset; }
};

/// Of column j of [1 X y]. Unless `centred`, the SD is about the origin, and the offset 0.
template <std::floating_point Real>
Spread<Real> spread_of(const MomentSums& sums, Index j, bool centred) {
  const double unit = 1 / sums.frame().scale[j];
  const DoubleWord square = centred ? sums.centred<DoubleWord>(j, j) : sums.at<DoubleWord>(j, j);
  const auto variance = static_cast<Real>(square / sums.at<DoubleWord>(0, 0));
  const DoubleWord offset = centred ? scaled(sums.offset<DoubleWord>(j), unit) : 0;
  return Spread<Real>::of(sums.frame().origin[j], static_cast<Real>(offset),
                          std::sqrt(std::max<Real>(variance, 0)) * unit, sums.epsilon(j));
}

}  // namespace linreg::detail
