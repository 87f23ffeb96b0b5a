// The names of columns.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "linreg/detail/base/names.hpp"

namespace linreg {

/// A braced list or a vector of names. Left empty, columns are called x0, x1, …
struct Names : std::vector<std::string> {
  Names() = default;
  Names(std::initializer_list<std::string> names) : vector(names) {}
  Names(std::vector<std::string> names) : vector(std::move(names)) {}
};

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
