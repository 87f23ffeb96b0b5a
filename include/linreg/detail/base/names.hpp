// The names of columns, given or made up.
#pragma once

#include <concepts>
#include <initializer_list>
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

/// Names as an argument that could also have been options: unlike `Names`, it is never `{}`.
struct GivenNames {
  template <std::convertible_to<std::string> Name>
  GivenNames(std::initializer_list<Name> list) : names(list.begin(), list.end()) {}
  template <std::derived_from<std::vector<std::string>> List>
  GivenNames(const List& list) : names(list) {}

  /// Binds no temporary, or GCC would also read `{.names = {"a", "b"}}` as a copy of such a list.
  GivenNames(GivenNames&) = delete;

  std::vector<std::string> names;
};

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
