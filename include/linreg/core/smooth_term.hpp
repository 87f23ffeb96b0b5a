// What a fit tells of its smooth terms.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <string>

#include "linreg/core/types.hpp"

namespace linreg {

/// One curve or surface. A smooth by a category has one for each level.
struct SmoothTerm {
  std::string name;
  Index first = 0;  ///< its first coefficient
  Index columns = 0;
  /// How many of its columns the penalty leaves in effect: 1 for a line.
  double effective_df = 0;
};

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
