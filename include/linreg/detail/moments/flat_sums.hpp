// MomentSums as a flat list of doubles, to send or to store. In order: the count of
// rows, the sum of their log weights, ε, the weighted and decayed flags, the scale of √w, each
// column's origin and scale, and the upper triangle by rows, each entry as its high and low words.
#pragma once

#include <span>
#include <vector>

#include "linreg/detail/moments/moment_sums.hpp"

namespace linreg::detail {

constexpr Index flat_size(Index width) { return 6 + 2 * width + width * (width + 1); }

struct FlatSums {
  static std::vector<double> flatten(const MomentSums& sums) {
    std::vector<double> flat{sums.weights_.rows,        sums.weights_.log_sum,
                             sums.coarsest_epsilon(),   sums.weighted_ ? 1.0 : 0.0,
                             sums.decayed_ ? 1.0 : 0.0, sums.frame_.root_scale};
    for (Index j = 0; j < sums.width(); ++j)
      flat.insert(flat.end(), {sums.frame_.origin[j], sums.frame_.scale[j]});
    for (Index i = 0; i < sums.width(); ++i) {
      for (Index j = i; j < sums.width(); ++j)
        flat.insert(flat.end(), {sums.at<DoubleWord>(i, j).high, sums.at<DoubleWord>(i, j).low});
    }
    return flat;
  }

  /// `flat` must hold `flat_size(1 + predictors + targets)` numbers.
  static MomentSums unflatten(std::span<const double> flat, Index predictors, Index targets) {
    MomentSums sums(predictors, targets);
    auto take = [at = flat.begin()]() mutable { return *at++; };
    sums.weights_ = {take(), take()};
    sums.epsilons_.fill(take());
    sums.weighted_ = take() != 0;
    sums.decayed_ = take() != 0;
    sums.frame_.root_scale = take();
    for (Index j = 0; j < sums.width(); ++j) {
      sums.frame_.origin[j] = take();
      sums.frame_.scale[j] = take();
    }
    for (Index i = 0; i < sums.width(); ++i) {
      for (Index j = i; j < sums.width(); ++j) sums.products_.set(i, j, DoubleWord{take(), take()});
    }
    return sums;
  }
};

/// The columns of X, from 0, that are exact although others are rounded floats. The flat list has
/// room for only one ε.
inline std::vector<Index> exact_columns(const MomentSums& sums) {
  const double coarsest = sums.coarsest_epsilon();
  std::vector<Index> columns;
  for (Index j = 0; j < sums.predictors(); ++j) {
    if (sums.epsilon(1 + j) < coarsest) columns.push_back(j);
  }
  return columns;
}

}  // namespace linreg::detail
