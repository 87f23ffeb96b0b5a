// Rows to fit on, and rows to test on. analysis/folds.hpp makes these.
#pragma once

#include <vector>

#include "linreg/core/types.hpp"

namespace linreg {

/// Row numbers in rising order, ready for `X(split.train, Eigen::placeholders::all)`.
struct Split {
  std::vector<Index> train;
  std::vector<Index> test;
};

}  // namespace linreg
