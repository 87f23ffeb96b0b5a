// What the rounding of the caller's numbers can explain. A difference no larger than that is noise,
// and nothing may be fitted to it.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>
#include <vector>

#include "linreg/detail/kernels/packer.hpp"
#include "linreg/detail/math/tolerances.hpp"

namespace linreg::detail {

/// The ε of one number. A float that is an exact integer was never rounded, and counts as a double.
template <std::floating_point Scalar>
double epsilon_of(Scalar x) {
  constexpr auto own = static_cast<double>(std::numeric_limits<Scalar>::epsilon());
  return own > double_epsilon && is_exact_integer(static_cast<double>(x), own) ? double_epsilon
                                                                               : own;
}

/// The greatest such ε in each column of X, numbered as in [1 X y]. Only columns of whole floats
/// are read to their end.
inline Buffer<> column_epsilons(const Dataset& data) {
  Buffer<> epsilons(data.width(), 0.0);
  std::fill_n(epsilons.data() + 1, data.predictors, std::min(data.x.epsilon, double_epsilon));
  if (data.x.epsilon <= double_epsilon) return epsilons;
  if (const SparsePass* const sparse = data.sparse_pass()) {
    sparse->raise_epsilons(data, epsilons.data() + 1);
    return epsilons;
  }

  constexpr Index block = most_panel_rows;
  Buffer<> values(block);
  Buffer<> weights(block, 1.0);
  Index exact_columns = data.predictors;
  for (Index first = 0; first < data.rows && exact_columns > 0; first += block) {
    Block rows = data.block(first, std::min(block, data.rows - first), 1);
    if (data.weights != nullptr) data.weights->read(rows, weights.data(), 1);
    for (Index j = 0; j < data.predictors; ++j) {
      if (epsilons[1 + j] == data.x.epsilon) continue;
      rows.first_col = j;
      data.x.read(rows, values.data(), 1);
      Index i = 0;
      while (i < rows.rows && (is_exact_integer(values[i], data.x.epsilon) || weights[i] == 0)) ++i;
      if (i == rows.rows) continue;
      epsilons[1 + j] = data.x.epsilon;
      --exact_columns;
    }
  }
  return epsilons;
}

/// How finely the values of one column can be told apart. The default takes them as exact.
struct Resolution {
  double epsilon = 0;
  /// The size of an ordinary value. One near zero may be a difference of such, with their rounding.
  double typical = 0;

  double tolerance_at(double x) const {
    return 2 * roundings * epsilon * std::max(std::abs(x), typical);
  }
  bool same(double a, double b) const {
    if (std::abs(a - b) > tolerance_at(std::max(std::abs(a), std::abs(b)))) return false;
    return a == b || !is_exact_integer(a, epsilon) || !is_exact_integer(b, epsilon);
  }
};

/// For `count` > 0 finite values. The typical size is the median of the distinct sizes in a sample,
/// which neither a mass of ties nor an outlier can move.
Resolution resolution_of(Index count, const std::invocable<Index> auto& value, double epsilon) {
  constexpr Index sampled = 32;
  std::vector<double> sizes{0, 0};
  for (Index i = 0; i < count; ++i) sizes[1] = std::max<double>(sizes[1], std::abs(value(i)));
  for (Index i = 0; i < count; i += count / sampled + 1) sizes.push_back(std::abs(value(i)));
  std::sort(sizes.begin(), sizes.end());
  sizes.erase(std::unique(sizes.begin(), sizes.end()), sizes.end());
  return {epsilon, sizes[std::min((sizes.size() + 1) / 2, sizes.size() - 1)]};
}

}  // namespace linreg::detail
