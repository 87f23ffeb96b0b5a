// The names of columns.
#pragma once

#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "linreg/core/errors.hpp"
#include "linreg/detail/base/view.hpp"

namespace linreg {

/// A braced list or a vector of names. Left empty, columns are called x0, x1, …
struct Names : std::vector<std::string> {
  Names() = default;
  Names(std::initializer_list<std::string> names) : vector(names) {}
  Names(std::vector<std::string> names) : vector(std::move(names)) {}
};

namespace detail {

inline std::vector<std::string> names_for(Index columns, std::vector<std::string> given) {
  if (!given.empty() && std::ssize(given) != columns)
    fail("there are ", given.size(), " names for ", columns, " columns");
  for (Index j = std::ssize(given); j < columns; ++j) given.push_back(concat("x", j));
  return given;
}

}  // namespace detail
}  // namespace linreg
