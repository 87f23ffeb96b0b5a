// Finds a column by its name or position.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <variant>

#include "linreg/detail/table/format.hpp"

namespace linreg::detail {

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
  constexpr Index most_listed = 30;
  std::string known;
  for (std::size_t j = 0; j < std::min<std::size_t>(format.names.size(), most_listed); ++j)
    known += (j > 0 ? ", " : "") + quoted_cell(format.names[j]);
  fail(format.source, "no column is named ", quoted_cell(name),
       format.has_header ? "; there are " : "; with no header, there are ", known,
       format.columns() > most_listed ? ", ..." : "");
}

}  // namespace linreg::detail
