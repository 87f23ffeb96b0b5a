// The names of columns, given or made up.
#pragma once

#include <concepts>
#include <string>
#include <vector>

#include "linreg/detail/base/fail.hpp"
#include "linreg/detail/base/text_table.hpp"
#include "linreg/detail/base/view.hpp"

namespace linreg::detail {

inline std::vector<std::string> names_for(Index columns, std::vector<std::string> given) {
  if (!given.empty() && std::ssize(given) != columns)
    fail("there are ", given.size(), " names for ", columns, " columns");
  for (Index j = std::ssize(given); j < columns; ++j) given.push_back(concat("x", j));
  return given;
}

/// A braced list of names, where options could also stand. Unlike an initializer list, it takes
/// neither `{}` nor, under GCC, `{.names = {"a", "b"}}`.
struct BracedNames : std::vector<std::string> {
  template <std::convertible_to<std::string> First, std::convertible_to<std::string>... Rest>
  BracedNames(const First& first, const Rest&... rest)
      : vector{std::string(first), std::string(rest)...} {}
  BracedNames(BracedNames&) = delete;
};

template <class List>
concept NameList = std::derived_from<List, std::vector<std::string>>;

/// The intercept and the named slopes, with a column for each of the `headings`. `value(j, k)` is
/// that of slope j, or of the intercept for j = −1.
template <std::invocable<Index, Index> Value>
std::string coefficient_table(const std::vector<std::string>& names,
                              const std::vector<std::string>& headings, const Value& value) {
  std::vector<Always<std::vector<std::string>, Value>> rows{{""}};
  rows[0].insert(rows[0].end(), headings.begin(), headings.end());
  for (Index j = -1; j < std::ssize(names); ++j) {
    rows.push_back({j < 0 ? "(Intercept)" : names[static_cast<std::size_t>(j)]});
    for (Index k = 0; k < std::ssize(headings); ++k)
      rows.back().push_back(statistic_text(static_cast<double>(value(j, k))));
  }
  return text_table(rows);
}

/// x, x^2, …
inline std::vector<std::string> power_names(Index degree, const std::vector<std::string>& given) {
  const std::string x = given.empty() ? "x" : names_for(1, given)[0];
  std::vector<std::string> names;
  for (Index k = 1; k <= degree; ++k) names.push_back(k == 1 ? x : concat(x, "^", k));
  return names;
}

}  // namespace linreg::detail
