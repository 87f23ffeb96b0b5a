// Columns of a table as numbers.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include "linreg/detail/data/input.hpp"
#include "linreg/detail/table/cells.hpp"

namespace linreg::detail {

/// For a cell that is neither a number nor missing.
[[noreturn]] inline void fail_on_word(const Cells& cells, Index i, Index j) {
  const std::string_view cell = cells.field(i, j).raw;
  if (cells.given(j) != nullptr) fail(cells.place(i, j), quoted_cell(cell), " was given as text");
  const Readings readings(cell);
  if (!readings.differ()) {
    fail(cells.place(i, j), quoted_cell(cell),
         " is not a number; if it stands for a missing value, list it in the option missing_texts",
         cells.hint(i));
  }
  fail(cells.place(i, j), quoted_cell(cell), " could be ", *readings.with_point, " or ",
       *readings.with_comma,
       ", as the mark groups thousands or starts a fraction; set the option decimal to "
       "'.' or ','");
}

/// Writes these columns to `out`, with NaN for each cell that holds no number. Returns how many
/// those are.
inline Index copy_numbers(const Cells& cells, std::span<const Index> wanted, Strided<double> out,
                          Execution execution) {
  constexpr Index cost_of_row = 4;  // in numbers read, to find its values
  return for_rows(execution, cells.rows(), out.cols + cost_of_row, [&](Index first, Index count) {
    Index gaps = 0;
    for (Index i = first; i < first + count; ++i) {
      for (Index k = 0; k < out.cols; ++k) {
        out(i, k) = cells.number(i, at(wanted, k));
        gaps += is_nan(out(i, k)) ? 1 : 0;
      }
    }
    return gaps;
  });
}

inline void check_numbers(const Cells& cells, std::span<const Index> wanted) {
  for (Index i = 0; i < cells.rows(); ++i) {
    cells.check_width(i);
    for (const Index j : wanted) {
      if (!is_nan(cells.number(i, j))) continue;
      if (cells.lacks(i, j)) fail_on_gap(cells, i, j, cure_by_dropping);
      fail_on_word(cells, i, j);
    }
  }
}

inline Matrix<double> numbers_in(const Cells& cells, std::span<const Index> wanted) {
  // Before any memory is asked for, since short rows under a vast header would take far more than
  // the file.
  Index last = -1;
  for (const Index j : wanted) last = cells.given(j) == nullptr ? std::max(last, j) : last;
  for (Index i = 0; i < cells.rows() && last >= 0; ++i) {
    if (cells.row(i).fields <= last || cells.has_wrong_width(cells.row(i)))
      check_numbers(cells, wanted);
  }
  auto result = allocate<Matrix<double>>(cells.rows(), std::ssize(wanted));
  if (copy_numbers(cells, wanted, view_of(result), default_execution()) > 0)
    check_numbers(cells, wanted);
  return result;
}

/// A column is numeric unless it has at least twice as many other texts as numbers.
inline bool is_numeric(const Cells& cells, Index j) {
  if (cells.given(j) != nullptr) return cells.given(j)->kind != GivenColumn::Kind::text;
  Index numbers = 0;
  for (Index i = 0; i < cells.rows(); ++i) {
    numbers += is_nan(cells.number(i, j)) ? 0 : 1;
    if (3 * numbers > cells.rows()) return true;
  }
  // Only numbers with a doubtful mark are left to find, and a column of those shows it early.
  constexpr Index telling_words = 1000;
  Index words = 0;
  for (Index i = 0; i < cells.rows() && (numbers > 0 || words < telling_words); ++i) {
    if (is_nan(cells.number(i, j)) && !cells.lacks(i, j))
      ++(Readings(cells.field(i, j).raw).any() ? numbers : words);
  }
  return 2 * numbers > words;
}

}  // namespace linreg::detail
