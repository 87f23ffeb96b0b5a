// What the caller can tell `read_table`, and how to name columns. A file needs no option unless it
// is ambiguous, and then the error names the one that settles it.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <concepts>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "linreg/core/types.hpp"

namespace linreg {

enum class DateOrder { day_first, month_first, year_first };

struct TableOptions {
  detail::OptionsTag tag = {};
  /// One of , ; | and tab, or any other character; a space stands for runs of spaces and tabs.
  std::optional<char> separator = std::nullopt;
  /// Whether the first row holds the names of the columns.
  std::optional<bool> header = std::nullopt;
  /// '.' or ','. The other is then taken to group thousands.
  std::optional<char> decimal = std::nullopt;
  std::optional<DateOrder> date_order = std::nullopt;
  /// Whether lines that start with # are comments. Unset, they are, unless one looks like a row.
  std::optional<bool> comments = std::nullopt;
  /// Whether to leave out rows of totals or means or, if none is recognised, the last row.
  std::optional<bool> totals_row = std::nullopt;
  Index skip_lines = 0;      ///< lines to ignore at the top of the file
  Index skip_rows = 0;       ///< rows to ignore after the header, such as one of units
  Index skip_last_rows = 0;  ///< rows to ignore at the end, such as notes
  /// Numbers that stand for a missing value, such as −9.99.
  std::vector<double> missing = {};
  /// Texts that do, such as "M", besides the usual ones.
  std::vector<std::string> missing_texts = {};
  /// Texts that are levels of a category, although they usually stand for a missing value: "NA".
  std::vector<std::string> not_missing = {};
  /// Whether every spelling is a level of its own. Otherwise 1 and 1.0 are one level, and male
  /// beside Male is an error.
  bool keep_spellings = false;
  /// Years of two digits, which need `date_order`, are among the hundred from this one on.
  int first_year = 1969;
};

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

struct Categories {
  std::vector<std::string> levels;  ///< the distinct texts, sorted
  Vector<double> codes;             ///< for each row, the position of its text in `levels`
};

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
