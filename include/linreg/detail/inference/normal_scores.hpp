// The two axes of a normal Q-Q plot.
#pragma once

#include <cmath>
#include <numbers>
#include <vector>

#include "linreg/core/types.hpp"
#include "linreg/detail/math/sort.hpp"

namespace linreg::detail {

/// All that are not NaN.
template <Deferred Double>
Vector<Double> sorted_numbers(const View<Double>& values) {
  std::vector<Double> numbers;
  for (Index i = 0; i < values.rows; ++i) {
    if (!is_nan(values(i))) numbers.push_back(values(i));
  }
  sort_numbers(numbers);
  return Vector<Double>::Map(numbers.data(), std::ssize(numbers));
}

/// At the probabilities (i − a) / (count + 1 − 2a), with Blom's a = 3/8 for up to 10 values.
template <Deferred Double = double>
Vector<Double> normal_scores(Index count) {
  const Double a = count <= 10 ? 0.375 : 0.5;
  const auto n = static_cast<Double>(count);
  Vector<Double> scores = Vector<Double>::Zero(count);
  // From the middle outwards, each score starts Newton's method for the next. Since P(|Z| < z) is
  // concave, the steps only rise.
  constexpr double last_step = 1e-9;  // relative; it leaves an error of about its square
  Double z = 0;
  for (Index i = count / 2 - 1; i >= 0; --i) {
    const Double between = (n - 1 - 2 * static_cast<Double>(i)) / (n + 1 - 2 * a);
    const Double beyond = 2 * (static_cast<Double>(i) + 1 - a) / (n + 1 - 2 * a);
    for (Double step = 1; step > last_step * z; z += step) {
      const Double x = z / std::numbers::sqrt2;
      const Double missing = between < beyond ? between - std::erf(x) : std::erfc(x) - beyond;
      step = missing * std::exp(x * x) * std::sqrt(std::numbers::pi / 2);
    }
    scores(count - 1 - i) = z;
    scores(i) = -z;
  }
  return scores;
}

}  // namespace linreg::detail
