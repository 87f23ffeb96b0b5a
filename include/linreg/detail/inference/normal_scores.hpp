// The two axes of a normal Q-Q plot.
#pragma once

#include <algorithm>
#include <vector>

#include "linreg/core/types.hpp"
#include "linreg/detail/math/distributions.hpp"

namespace linreg::detail {

/// All that are not NaN.
template <Deferred Double>
Vector<Double> sorted_numbers(const View<Double>& values) {
  std::vector<Double> numbers;
  for (Index i = 0; i < values.rows; ++i) {
    if (!is_nan(values(i))) numbers.push_back(values(i));
  }
  std::sort(numbers.begin(), numbers.end());
  return Vector<Double>::Map(numbers.data(), std::ssize(numbers));
}

/// At the probabilities (i − a) / (count + 1 − 2a), with Blom's a = 3/8 for up to 10 values.
template <Deferred Double = double>
Vector<Double> normal_scores(Index count) {
  const Double a = count <= 10 ? 0.375 : 0.5;
  const auto n = static_cast<Double>(count);
  Vector<Double> scores = Vector<Double>::Zero(count);
  for (Index i = 0; i < count / 2; ++i) {
    const Double between = (n - 1 - 2 * static_cast<Double>(i)) / (n + 1 - 2 * a);
    scores(count - 1 - i) = t_critical<Double>(between, unlimited_df);
    scores(i) = -scores(count - 1 - i);
  }
  return scores;
}

}  // namespace linreg::detail
