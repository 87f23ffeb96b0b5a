// The text of a table and its numbers, which its rows point into.
#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "linreg/detail/table/rows.hpp"

namespace linreg::detail {

struct TableStorage {
  std::shared_ptr<const TableFormat> format;
  std::unique_ptr<char[]> bytes;
  std::string_view text;
  Index first_line = 1;
  std::vector<ParsedPart> parts = {};

  Index line_of(const char* place) const { return first_line + count_lines({text.data(), place}); }

  Scanner scanner_at(const char* place) const {
    return format->scanner(place, text.data() + text.size());
  }

  std::span<const double> values(const TableRow& row) const {
    return {row.values, static_cast<std::size_t>(std::min(row.fields, format->columns()))};
  }
  bool has_number(const TableRow& row) const {
    return !std::ranges::all_of(values(row), [](double x) { return is_nan(x); });
  }

  Field field(const TableRow& row, Index column) const {
    Scanner scanner = scanner_at(row.text);
    for (Index j = 0; j < column; ++j) {
      scanner.field();
      if (!scanner.next_field()) return {};
    }
    return scanner.field();
  }

  std::string place(const TableRow& row, Index column) const {
    const bool named = format->has_header && column < format->columns();
    return concat(
        format->source, "line ", line_of(row.text), ", column ", column,
        named ? concat(" (", quoted_cell(format->names[static_cast<std::size_t>(column)]), ")")
              : "",
        ": ");
  }
};

}  // namespace linreg::detail
