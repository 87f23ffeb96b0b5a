// Notices a last row of totals, which would otherwise pass for one more observation (internal).
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "linreg/io/table/rows.hpp"

namespace linreg::detail {

class TotalsCheck {
 public:
  /// Takes note of rows that are known not to be the last.
  void pass(std::span<const TableRow> rows, Index columns) {
    if (rows_ == 0) sums_.setZero(2, columns);
    rows_ += std::ssize(rows);
    sums_ += sum_over_rows({}, std::ssize(rows), columns, [&](Index first, Index count) {
      Matrix<double> part = Matrix<double>::Zero(2, columns);
      double* const tallies = part.data();
      for (const TableRow& row :
           rows.subspan(static_cast<std::size_t>(first), static_cast<std::size_t>(count))) {
        for (Index j = 0; j < std::min(row.fields, columns); ++j) {
          const double x = is_nan(row.values[j]) ? 0 : row.values[j];
          tallies[2 * j] += x;
          tallies[2 * j + 1] += x != 0 ? 1 : 0;
        }
      }
      return part;
    });
  }

  /// Throws if the last of these, the file's last rows, is labelled as totals or adds up as them.
  void check(const TableStorage& storage, std::span<const TableRow> rows) {
    const TableRow& last = rows.back();
    const std::span<const TableRow> above = rows.first(rows.size() - 1);
    const Index columns = std::min(last.fields, storage.format->columns());
    const char* const advice =
        "; set the option totals_row to true to leave it out, or to false to keep it";
    const std::vector<Field> fields =
        Scanner{last.text, storage.text.data() + storage.text.size(), storage.format->separator}
            .record();
    for (Index j = 0; j < columns && rows_ + std::ssize(above) > 0; ++j) {
      const std::string_view cell = fields[static_cast<std::size_t>(j)].raw;
      if (is_label(cell))
        fail(storage.place(last, j), quoted_cell(cell), " suggests a row of totals", advice);
    }

    // With fewer rows, or a single sum in a complete row, chance is the likelier cause.
    pass(above, storage.format->columns());
    if (rows_ < 4) return;
    Index matches = 0;
    Index misses = 0;
    Index matched = 0;
    for (Index j = 0; j < columns; ++j) {
      if (value(last, j) == 0) continue;
      const bool adds_up =
          sums_(1, j) > 2 && std::abs(sums_(0, j) - last.values[j]) <= 1e-6 * std::abs(sums_(0, j));
      ++(adds_up ? matches : misses);
      if (adds_up) matched = j;
    }
    const bool unlabelled = fields[0].raw.empty();
    if ((matches >= 2 && misses < 2) || (matches == 1 && misses == 0 && unlabelled)) {
      fail(storage.place(last, matched),
           "this is the sum of the column above, which suggests a row of totals", advice);
    }
  }

 private:
  static double value(const TableRow& row, Index j) {
    return j < row.fields && !is_nan(row.values[j]) ? row.values[j] : 0;
  }

  static bool is_label(std::string_view cell) {
    cell = trimmed(cell);
    cell = cell.substr(0, cell.find_first_of(":("));
    return std::ranges::any_of(
        std::initializer_list<std::string_view>{"total", "totals", "grand total", "subtotal", "sum",
                                                "summe", "gesamt", "totaal", "totale"},
        [&](std::string_view label) { return same_letters(trimmed(cell), label); });
  }

  Matrix<double> sums_;  ///< for each column, its sum and how many of its values are not zero
  Index rows_ = 0;
};

}  // namespace linreg::detail
