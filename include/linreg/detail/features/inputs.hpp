// The raw columns, as a basis sees them when it learns and when it is evaluated.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "linreg/detail/data/checks.hpp"
#include "linreg/detail/data/ties.hpp"

namespace linreg::detail {

/// The most columns that features may have.
inline constexpr Index most_features = 1'000'000;

using InputNames = std::vector<std::string>;

inline const std::string& name_at(const InputNames& names, Index j) {
  return names[static_cast<std::size_t>(j)];
}

inline void check_input(Index j, const InputNames& names) {
  if (j < 0 || j >= std::ssize(names))
    fail("a term asks for column ", j, ", but X has ", names.size());
}

inline void check_order(Index order, Index most, const char* name) {
  check_at_least(order, 1, name);
  if (order > most) fail(name, ", ", order, ", is over the limit of ", most);
}

/// `count` rows of X from `first`. Only the columns that are asked for are read and checked.
struct InputRows {
  const Columns& x;
  const InputNames& names;
  Index first;
  Index count;
  Execution execution = default_execution();  ///< for learning

  void read(Index j, double* out) const {
    x.read({first, count, j, 1}, out, 1);
    for (Index i = 0; i < count; ++i) {
      if (!is_finite(out[i])) fail_on_value(out[i], "X", first + i, j);
    }
  }
  std::vector<double> values(Index j) const {
    std::vector<double> column(static_cast<std::size_t>(count));
    read(j, column.data());
    return column;
  }
  /// Features are computed in doubles, so that is the finest.
  double epsilon() const { return std::max(x.epsilon, double_epsilon); }
};

}  // namespace linreg::detail
