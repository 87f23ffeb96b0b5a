// An indicator for each level of a column but the lowest.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "linreg/detail/features/inputs.hpp"

namespace linreg::detail {

struct OneHot {
  Index column;
  std::vector<std::string> labels;
  Levels levels = {};

  void check(const InputNames& names) const { check_input(column, names); }

  template <Deferred Double = double>
  void learn(const InputRows& rows) {
    levels = levels_of<Double>(rows.values(column), rows.epsilon());
    if (labels.empty() || has_codes() || labels.size() == levels.values.size()) return;
    fail(name_at(rows.names, column), " has ", levels.values.size(), " levels from ",
         levels.values.front(), " to ", levels.values.back(), ", but there are ", labels.size(),
         " labels; give one for each level, or for each of the codes 0, 1, 2, ...");
  }

  bool has_learned() const { return !levels.values.empty(); }
  Index width() const { return std::ssize(levels.values) - 1; }

  std::string name(Index k, const InputNames& names) const {
    return concat(name_at(names, column), "=", label(static_cast<std::size_t>(k + 1)));
  }

  void evaluate(const InputRows& rows, Strided<double> out) const {
    const std::vector<double> values = rows.values(column);
    for (Index j = 0; j < out.cols; ++j) std::fill_n(&out(0, j), out.rows, 0.0);
    Index i = 0;
    for (const double x : values) {
      const Index level = levels.find(x);
      if (level < 0) {
        const std::string shown =
            has_codes() && is_code(x) ? labels[static_cast<std::size_t>(x)] : number_text(x);
        throw RowError("", rows.first + i,
                       concat(" has ", name_at(rows.names, column), " = ", shown,
                              ", a category that the training rows did not have"));
      }
      if (level > 0) out(i, level - 1) = 1;
      ++i;
    }
  }

  std::string label(std::size_t level) const {
    const double value = levels.values[level];
    if (has_codes()) return labels[static_cast<std::size_t>(value)];
    return labels.size() == levels.values.size() ? labels[level] : number_text(value);
  }
  bool is_code(double x) const {
    return x >= 0 && x < static_cast<double>(labels.size()) && is_exact_integer(x, double_epsilon);
  }
  bool has_codes() const {
    return std::all_of(levels.values.begin(), levels.values.end(),
                       [this](double x) { return is_code(x); });
  }
};

}  // namespace linreg::detail
