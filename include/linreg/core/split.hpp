// Rows to fit on, and rows to test on. analysis/folds.hpp makes these.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <vector>

#include "linreg/core/types.hpp"

namespace linreg {

/// Row numbers in rising order, ready for `X(split.train, Eigen::indexing::all)`.
struct Split {
  std::vector<Index> train;
  std::vector<Index> test;
};

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
