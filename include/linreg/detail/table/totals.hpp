// Notices rows of totals or means, which would otherwise pass for more observations.
//
// A row counts as one anywhere if it starts with a plain label such as "Total", and among the last
// few rows if its numbers bear that out.
#pragma once

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "linreg/detail/table/storage.hpp"

namespace linreg::detail {

class TotalsCheck {
 public:
  /// Room for a few rows of totals, and for notes below them.
  static constexpr Index last_rows = 8;

  /// Looks at the next rows of a file, and at its `end` at the last few more closely. Throws on a
  /// row of totals, or leaves it out, as the option says.
  void apply(const TableStorage& storage, std::vector<TableRow>& rows, bool end) {
    const std::optional<bool> leave_out = storage.format->options.totals_row;
    if (leave_out == false) return;
    const Index body = end ? std::max<Index>(std::ssize(rows) - last_rows, 0) : std::ssize(rows);
    const std::span<const TableRow> all = rows;
    if (above_.rows == 0) above_.sums.setZero(3, storage.format->columns());
    above_ += for_rows(default_execution(), body, storage.format->columns(),
                       [&](Index first, Index count) {
                         return tally(storage, all.subspan(static_cast<std::size_t>(first),
                                                           static_cast<std::size_t>(count)));
                       });
    for (const TableRow& row : all.subspan(static_cast<std::size_t>(body))) {
      const bool last = std::none_of(&row + 1, all.data() + all.size(), [&](const TableRow& later) {
        return storage.has_number(later);
      });
      if (const std::optional<Index> column = summary_column(storage, row, last)) {
        above_.found.push_back({row.text, *column});
      } else {
        above_ += tally(storage, {&row, 1});
      }
    }

    const std::vector<Found> found = std::exchange(above_.found, {});
    if (!leave_out && !found.empty()) {
      const TableRow row(found[0].text);
      fail(storage.place(row, found[0].column),
           quoted_cell(storage.field(row, found[0].column).raw),
           " suggests a row of totals or means; set the option totals_row to true to leave such "
           "rows out, or to false to keep them");
    }
    if (!found.empty()) {
      std::erase_if(rows, [&](const TableRow& row) {
        return std::ranges::binary_search(found, row.text, {}, &Found::text);
      });
      any_found_ = true;
    }
    if (end && leave_out && !any_found_ && !rows.empty()) rows.pop_back();
  }

 private:
  struct Found {
    const char* text;
    Index column;
  };
  struct Tally {
    Matrix<double> sums;  ///< for each column, its sum, its numbers, and how many are not zero
    Index rows = 0;
    std::vector<Found> found = {};

    void operator+=(const Tally& other) {
      sums += other.sums;
      rows += other.rows;
      found.insert(found.end(), other.found.begin(), other.found.end());
    }
  };

  static bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words,
                               [&](std::string_view own) { return same_letters(word, own); });
  }
  static bool says_total(std::string_view cell) {
    cell = trimmed(cell.substr(0, std::min(cell.find(':'), cell.find('('))));
    return is_one_of(cell, {"total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt",
                            "totaal", "totale"});
  }
  /// Words that are also ordinary values, such as "Average" for a grade, if other rows have them
  /// too.
  static bool hints_at_summary(std::string_view cell) {
    const std::string_view word = trimmed(cell).substr(0, trimmed(cell).find_first_of(" :("));
    return says_total(word) ||
           is_one_of(word, {"all", "overall", "mean", "average", "avg", "mittelwert"});
  }

  static Tally tally(const TableStorage& storage, std::span<const TableRow> rows) {
    const Index columns = storage.format->columns();
    Tally result{Matrix<double>::Zero(3, columns)};
    double* const sums = result.sums.data();
    for (const TableRow& row : rows) {
      const std::span<const double> values = storage.values(row);
      if (is_nan(values[0]) && storage.has_number(row) && says_total(storage.field(row, 0).raw)) {
        result.found.push_back({row.text, 0});
        continue;
      }
      ++result.rows;
      for (std::size_t j = 0; j < values.size(); ++j) {
        if (is_nan(values[j])) continue;
        sums[3 * j] += values[j];
        sums[3 * j + 1] += 1;
        sums[3 * j + 2] += values[j] != 0 ? 1 : 0;
      }
    }
    return result;
  }

  /// If the row sums up those above it, a column that shows this. `last` if no numbers follow.
  std::optional<Index> summary_column(const TableStorage& storage, const TableRow& row,
                                      bool last) const {
    if (above_.rows == 0) return std::nullopt;
    const std::vector<Field> fields = storage.scanner_at(row.text).record();
    const Index columns = std::min(row.fields, storage.format->columns());
    std::optional<Index> label;
    for (Index j = 0; j < columns; ++j) {
      const std::string_view cell = fields[static_cast<std::size_t>(j)].raw;
      if (says_total(cell)) return j;
      const std::string_view earlier(storage.text.data(), row.text);
      if (!label && hints_at_summary(cell) && earlier.find(cell) == earlier.npos) label = j;
    }

    // Without a label, chance is the likelier cause of a rounded match, or of one among few rows.
    constexpr double rounded_match = 0.01;
    constexpr double exact_match = 1e-6;
    const double tolerance = label ? rounded_match : exact_match;
    Index sums = 0;
    Index means = 0;
    Index misses = 0;
    Index matched = 0;
    for (Index j = 0; j < columns; ++j) {
      if (is_nan(row.values[j]) || row.values[j] == 0) continue;
      const auto equals = [&](double x) {
        return std::abs(row.values[j] - x) <= tolerance * std::abs(x);
      };
      const double count = above_.sums(1, j);
      const bool is_sum = above_.sums(2, j) > (label ? 1 : 2) && equals(above_.sums(0, j));
      if (is_sum) matched = j;
      ++(is_sum ? sums : count > 1 && equals(above_.sums(0, j) / count) ? means : misses);
    }
    if (label) return sums + means > misses ? label : std::nullopt;
    const bool adds_up =
        (sums >= 2 && misses < 2) || (sums == 1 && misses == 0 && fields[0].raw.empty());
    return adds_up && above_.rows >= 4 && (last || is_nan(row.values[0])) ? std::optional(matched)
                                                                          : std::nullopt;
  }

  Tally above_;
  bool any_found_ = false;
};

}  // namespace linreg::detail
