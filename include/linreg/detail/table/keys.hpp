// How a caller names the columns of a table.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "linreg/detail/table/format.hpp"

namespace linreg {

/// A column's name, in any letter case, or its position from 0.
struct ColumnKey : std::variant<Index, std::string> {
  ColumnKey(std::integral auto position) : variant(static_cast<Index>(position)) {}
  ColumnKey(std::string name) : variant(std::move(name)) {}
  ColumnKey(std::string_view name) : variant(std::string(name)) {}
  ColumnKey(const char* name) : variant(std::string(name)) {}
};

/// Columns, as a braced list or as a vector of names or positions.
struct ColumnKeys : std::vector<ColumnKey> {
  ColumnKeys(std::initializer_list<ColumnKey> keys) : vector(keys) {}
  template <std::convertible_to<ColumnKey> Key>
  ColumnKeys(const std::vector<Key>& keys) : vector(keys.begin(), keys.end()) {}
};

namespace detail {

inline Index find_column(const TableFormat& format, const ColumnKey& key) {
  if (const Index* const given = std::get_if<Index>(&key)) {
    if (*given < 0 || *given >= format.columns())
      fail(format.source, "there is no column ", *given, " among ", format.columns());
    return *given;
  }
  const std::string_view name = trimmed(std::get<std::string>(key));
  for (const bool exact : {true, false}) {
    const auto matches = [&](const std::string& own) {
      return exact ? own == name : same_letters(own, name);
    };
    const auto count = std::ranges::count_if(format.names, matches);
    if (count == 1) return std::ranges::find_if(format.names, matches) - format.names.begin();
    if (count > 1)
      fail(format.source, count, " columns are named ", quoted_cell(name),
           "; pick one by position");
  }
  std::string known;
  for (std::size_t j = 0; j < std::min<std::size_t>(format.names.size(), 30); ++j)
    known += (j > 0 ? ", " : "") + quoted_cell(format.names[j]);
  fail(format.source, "no column is named ", quoted_cell(name),
       format.has_header ? "; there are " : "; with no header, there are ", known,
       format.columns() > 30 ? ", ..." : "");
}

}  // namespace detail
}  // namespace linreg
