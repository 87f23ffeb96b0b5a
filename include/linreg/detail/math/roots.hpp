// Roots of a continuous function of one variable.
#pragma once

#include <cmath>
#include <concepts>

namespace linreg::detail {

struct FunctionPoint {
  double x;
  double value;
};

/// An x between two points of opposite sign with |f(x)| ≤ tolerance, or as near to that as rounding
/// allows. False position with the Illinois rule, which is exact on a straight piece.
double find_root(const std::invocable<double> auto& f, FunctionPoint a, FunctionPoint b,
                 double tolerance) {
  constexpr int most_steps = 100;
  constexpr double finest_interval = 1e-15;
  for (int step = 0; step < most_steps && std::abs(b.value) > tolerance; ++step) {
    if (std::abs(b.x - a.x) <= finest_interval * std::abs(b.x)) break;
    const double x = b.x - (b.x - a.x) * (b.value / (b.value - a.value));
    const double value = f(x);
    if ((value > 0) == (b.value > 0)) {
      a.value /= 2;
    } else {
      a = b;
    }
    b = {x, value};
  }
  return b.x;
}

/// How much of a Newton step to take on a convex function, given its `derivative` at each length:
/// all of it, unless the function has clearly turned by then.
double step_length(const std::invocable<double> auto& derivative) {
  constexpr double flat_share = 0.01;  // of the first derivative
  const double at_start = derivative(0);
  const double at_end = derivative(1);
  if (at_start >= 0 || at_end <= -flat_share * at_start) return 1;
  return find_root(derivative, {0, at_start}, {1, at_end}, -flat_share * at_start);
}

}  // namespace linreg::detail
