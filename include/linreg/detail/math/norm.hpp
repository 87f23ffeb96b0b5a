// The length of a vector whose squares may overflow or vanish. Eigen's `stableNorm` takes 32 KB of
// stack.
#pragma once

#include <cmath>

#include "linreg/detail/math/tolerances.hpp"

namespace linreg::detail {

/// Of an Eigen vector of doubles, which may be empty.
double safe_norm(const auto& vector) {
  const double square = vector.squaredNorm();
  if (in_square_range(square) || is_nan(square) || vector.size() == 0) return std::sqrt(square);
  const double unit = normalizer(vector.cwiseAbs().maxCoeff());
  return rounded(std::sqrt(
             vector.unaryExpr([=](double x) { return rounded(x * unit); }).squaredNorm())) /
         unit;
}

}  // namespace linreg::detail
