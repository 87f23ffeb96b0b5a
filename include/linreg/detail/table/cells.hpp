// The cells of a `Table`, read as whatever is asked for. io/table.hpp documents each member.
#pragma once

#include <algorithm>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "linreg/detail/data/input.hpp"
#include "linreg/detail/table/keys.hpp"
#include "linreg/detail/table/storage.hpp"

namespace linreg::detail {

class Cells {
 public:
  Cells(std::shared_ptr<const TableStorage> storage, std::vector<TableRow> rows, Index dropped = 0)
      : storage_(std::move(storage)), rows_(std::move(rows)), dropped_(dropped) {}

  Index rows() const { return std::ssize(rows_); }
  Index columns() const { return format().columns(); }
  const std::vector<std::string>& names() const { return format().names; }
  bool has_header() const { return format().has_header; }
  Index dropped_rows() const { return dropped_; }
  Index line(Index row) const {
    if (row < 0 || row >= rows()) fail("there is no row ", row, " among ", rows());
    return storage_->line_of(at(row).text);
  }

  Index position(const ColumnKey& key) const { return find_column(format(), key); }

  bool is_numeric(const ColumnKey& key) const {
    const Index j = position(key);
    Index balance = 0;
    for (const TableRow& row : rows_) {
      if (!lacks(row, j))
        balance += has_number(row, j) || Readings(storage_->field(row, j).raw).any() ? 2 : -1;
    }
    return balance > 0;
  }

  Vector<double> column(const ColumnKey& key) const { return matrix({key}); }
  Matrix<double> matrix(const ColumnKeys& keys) const { return numbers(positions(keys)); }
  Matrix<double> matrix() const { return numbers(all_positions()); }

  std::vector<std::string> text(const ColumnKey& key) const {
    const Index j = position(key);
    std::vector<std::string> cells;
    cells.reserve(rows_.size());
    for (const TableRow& row : rows_) {
      check_width(row);
      cells.push_back(storage_->field(row, j).text());
    }
    return cells;
  }

  Categories categories(const ColumnKey& key) const {
    const Index j = position(key);
    // Codes first count the spellings as they come, so that each is examined once.
    std::unordered_map<std::string_view, Index> spellings;
    std::vector<std::string> texts;
    Categories result{{}, Vector<double>(rows())};
    for (Index i = 0; i < rows(); ++i) {
      check_width(at(i));
      const Field field = storage_->field(at(i), j);
      const auto [entry, is_new] = spellings.try_emplace(field.written(), std::ssize(texts));
      if (is_new) {
        check_present(at(i), j);
        texts.emplace_back(trimmed(field.text()));
      }
      result.codes(i) = static_cast<double>(entry->second);
    }
    std::vector<std::string>& levels = result.levels = texts;
    std::ranges::sort(levels);
    levels.erase(std::unique(levels.begin(), levels.end()), levels.end());
    std::vector<double> places;
    for (const std::string& text : texts)
      places.push_back(
          static_cast<double>(std::ranges::lower_bound(levels, text) - levels.begin()));
    for (double& code : result.codes) code = places[static_cast<std::size_t>(code)];
    return result;
  }

  Vector<double> codes(const ColumnKey& key, const std::vector<std::string>& levels) const {
    std::unordered_map<std::string_view, double> known;
    for (std::size_t k = 0; k < levels.size(); ++k) known.emplace(levels[k], k);
    Categories own = categories(key);
    for (Index i = 0; i < rows(); ++i) {
      const auto level = known.find(own.levels[static_cast<std::size_t>(own.codes(i))]);
      if (level == known.end()) fail_on_text(at(i), position(key), "one of the known categories");
      own.codes(i) = level->second;
    }
    return std::move(own.codes);
  }

  Vector<double> dates(const ColumnKey& key) const;

  std::vector<bool> missing(const ColumnKeys& keys) const {
    const std::vector<Index> wanted = positions(keys);
    std::vector<bool> lacking;
    for (const TableRow& row : rows_) {
      check_width(row);
      lacking.push_back(std::ranges::any_of(wanted, [&](Index j) { return lacks(row, j); }));
    }
    return lacking;
  }

  [[nodiscard]] Cells drop_missing(const ColumnKeys& keys) const {
    const std::vector<bool> lacking = missing(keys);
    std::vector<TableRow> kept;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      if (!lacking[i]) kept.push_back(rows_[i]);
    }
    const Index dropped = dropped_ + rows() - std::ssize(kept);
    return {storage_, std::move(kept), dropped};
  }
  [[nodiscard]] Cells drop_missing() const { return drop_missing(all_positions()); }

 private:
  const TableFormat& format() const { return *storage_->format; }
  const TableRow& at(Index row) const { return rows_[static_cast<std::size_t>(row)]; }

  std::vector<Index> positions(const ColumnKeys& keys) const {
    std::vector<Index> found;
    for (const ColumnKey& key : keys) found.push_back(position(key));
    return found;
  }
  std::vector<Index> all_positions() const {
    std::vector<Index> all(names().size());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }

  static bool has_number(const TableRow& row, Index j) {
    return j < row.fields && !is_nan(row.values[j]);
  }

  /// A cell that reads as a number but was stored as none is one of the caller's codes.
  bool lacks(const TableRow& row, Index j) const {
    if (j >= row.fields) return true;
    if (has_number(row, j)) return false;
    const std::string_view cell = storage_->field(row, j).raw;
    const std::vector<std::string>& texts = format().options.missing_texts;
    return is_missing(cell) || std::ranges::find(texts, trimmed(cell)) != texts.end() ||
           (!format().options.missing.empty() && format().decimal.read(cell).has_value());
  }

  /// Between blanks, nothing shows which of a short row's cells is the missing one.
  bool has_wrong_width(const TableRow& row) const {
    return row.fields > columns() || (row.fields < columns() && format().separator == ' ');
  }
  void check_width(const TableRow& row) const {
    if (!has_wrong_width(row)) return;
    fail(storage_->place(row, std::min(row.fields, columns())), "this row has ", row.fields,
         row.fields == 1 ? " value, but " : " values, but ",
         has_header() ? "the header has " : "the others have ", columns(),
         "; mend the file, or set the option separator or skip_lines", hint(row));
  }
  /// For a row with no number in it, at either end of the table.
  std::string hint(const TableRow& row) const {
    if (rows() < 2 || dropped_ > 0 || storage_->has_number(row)) return "";
    const auto* const first = rows_.data();
    if (&row == first && has_header()) {
      return concat("; if this is a row of units, set the option skip_rows to ",
                    format().options.skip_rows + 1);
    }
    const Index left = first + rows() - &row;
    return left > 8
               ? ""
               : concat("; if the table ends above this line, set the option skip_last_rows to ",
                        format().options.skip_last_rows + left);
  }
  void check_present(const TableRow& row, Index j) const {
    check_width(row);
    if (!lacks(row, j)) return;
    fail(storage_->place(row, j), "the value is missing (",
         quoted_cell(storage_->field(row, j).raw), "); drop_missing leaves such rows out",
         hint(row));
  }

  [[noreturn]] void fail_on_text(const TableRow& row, Index j, const char* expected) const {
    fail(storage_->place(row, j), quoted_cell(storage_->field(row, j).raw), " is not ", expected,
         hint(row));
  }

  void check_number(const TableRow& row, Index j) const {
    check_present(row, j);
    if (has_number(row, j)) return;
    const std::string_view cell = storage_->field(row, j).raw;
    const Readings readings(cell);
    if (!readings.differ()) fail_on_text(row, j, "a number");
    fail(storage_->place(row, j), quoted_cell(cell), " could be ", *readings.with_point, " or ",
         *readings.with_comma,
         ", as the mark groups thousands or starts a fraction; set the option decimal to "
         "'.' or ','");
  }

  Matrix<double> numbers(const std::vector<Index>& wanted) const {
    // Before any memory is asked for, since short rows under a vast header would take far more than
    // the file.
    const Index last = wanted.empty() ? 0 : std::ranges::max(wanted);
    const bool whole = std::ranges::none_of(
        rows_, [&](const TableRow& row) { return row.fields <= last || has_wrong_width(row); });
    auto result = allocate<Matrix<double>>(whole ? rows() : 0, std::ssize(wanted));
    const Index gaps =
        for_rows(default_execution(), result.rows(), result.cols(), [&](Index first, Index count) {
          Index found = 0;
          for (Index i = first; i < first + count; ++i) {
            for (Index k = 0; k < result.cols(); ++k) {
              result(i, k) = at(i).values[wanted[static_cast<std::size_t>(k)]];
              found += is_nan(result(i, k)) ? 1 : 0;
            }
          }
          return found;
        });
    for (Index i = 0; (gaps > 0 || !whole) && i < rows(); ++i) {
      for (const Index j : wanted) check_number(at(i), j);
    }
    return result;
  }

  std::shared_ptr<const TableStorage> storage_;
  std::vector<TableRow> rows_;
  Index dropped_;
};

inline Vector<double> Cells::dates(const ColumnKey& key) const {
  const Index j = position(key);
  std::vector<DateReadings> readings;
  readings.reserve(rows_.size());
  std::optional<DateOrder> order = format().options.date_order;
  for (const TableRow& row : rows_) {
    const DateReadings date = readings.emplace_back(read_date(storage_->field(row, j).raw));
    if (!date.any() || has_wrong_width(row) || !format().options.missing.empty())
      check_present(row, j);
    if (!date.any())
      fail_on_text(row, j,
                   "a date such as 2017-01-31, 20170131 or 31/01/2017, with four digits in the "
                   "year, and any time of day in UTC or without a zone");
    if (!order && !(date.day_first && date.month_first))
      order = date.day_first ? DateOrder::day_first : DateOrder::month_first;
  }
  Vector<double> days(rows());
  for (Index i = 0; i < rows(); ++i) {
    const DateReadings& date = readings[static_cast<std::size_t>(i)];
    const std::optional<double> day =
        order == DateOrder::month_first ? date.month_first : date.day_first;
    if (!day || (!order && date.day_first != date.month_first)) {
      fail(storage_->place(at(i), j), quoted_cell(storage_->field(at(i), j).raw),
           order ? " has its day and month the other way round from the other dates or the "
                   "option date_order"
                 : " could have the day or the month first, and no other date settles it; "
                   "set the option date_order");
    }
    days(i) = *day;
  }
  return days;
}

}  // namespace linreg::detail
