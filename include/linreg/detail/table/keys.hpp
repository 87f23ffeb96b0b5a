// Finds a column by its name or position.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "linreg/detail/table/format.hpp"

namespace linreg::detail {

struct ColumnNames {
  const std::vector<std::string>& names;
  const TableFormat& format;

  /// An exact name goes before one in another case.
  std::optional<Index> find(std::string_view name) const {
    for (const bool exact : {true, false}) {
      const auto matches = [&](const std::string& own) {
        return exact ? own == name : same_letters(own, name);
      };
      const auto count = std::ranges::count_if(names, matches);
      if (count == 1) return std::ranges::find_if(names, matches) - names.begin();
      if (count > 1)
        fail(format.source, count, " columns are named ", quoted_cell(name),
             "; pick one by position");
    }
    return std::nullopt;
  }

  /// What to say of a name that `find` did not find.
  std::string complaint(std::string_view name) const {
    constexpr std::size_t most_listed = 30;
    std::string known;
    for (std::size_t j = 0; j < std::min(names.size(), most_listed); ++j)
      known += (j > 0 ? ", " : "") + quoted_cell(names[j]);
    const std::string nearest = suggestion(name, names);
    return concat(format.source, "no column is named ", quoted_cell(name),
                  nearest.empty() ? "." : nearest,
                  format.has_header ? " There are " : " With no header, there are ", known,
                  names.size() > most_listed ? ", ..." : "");
  }

  Index position(const ColumnKey& key) const {
    if (const Index* const given = std::get_if<Index>(&key)) {
      if (*given < 0 || *given >= std::ssize(names))
        fail(format.source, "there is no column ", *given, " among ", names.size());
      return *given;
    }
    const std::string_view name = trimmed(std::get<std::string>(key));
    const std::optional<Index> found = find(name);
    if (!found) fail(complaint(name));
    return *found;
  }
};

}  // namespace linreg::detail
