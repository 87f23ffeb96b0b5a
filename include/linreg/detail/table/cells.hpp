// The cells of a `Table`: rows of a file, and columns that the caller gave. The files beside this
// one read a whole column as numbers, levels or dates.
#pragma once

#include <algorithm>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "linreg/detail/table/keys.hpp"
#include "linreg/detail/table/storage.hpp"
#include "linreg/detail/table/words.hpp"

namespace linreg::detail {

/// A column from memory. NaN and the empty text are its missing values.
struct GivenColumn {
  enum class Kind { number, truth, text };

  Kind kind;
  std::vector<double> numbers = {};
  CodedTexts words = {};

  Index size() const { return kind == Kind::text ? std::ssize(words.codes) : std::ssize(numbers); }
};

template <class Item>
std::vector<Item> picked(const std::vector<Item>& items, std::span<const Index> places) {
  std::vector<Item> result;
  if (items.empty()) return result;
  result.reserve(places.size());
  for (const Index place : places) result.push_back(at(items, place));
  return result;
}

class Cells {
 public:
  /// With no columns.
  Cells() : Cells(no_file(), {}) {}
  Cells(std::shared_ptr<const TableStorage> storage, std::vector<TableRow> rows)
      : storage_(std::move(storage)), rows_(std::move(rows)), count_(std::ssize(rows_)) {}

  Index rows() const { return count_; }
  Index columns() const { return std::ssize(names()); }
  const std::vector<std::string>& names() const { return given_.empty() ? format().names : names_; }
  const TableFormat& format() const { return *storage_->format; }
  bool has_file() const { return format().columns() > 0; }
  Index dropped_rows() const { return dropped_; }

  ColumnNames lookup() const { return {names(), format()}; }
  std::vector<Index> positions(const ColumnKeys& keys) const {
    std::vector<Index> found;
    for (const ColumnKey& key : keys) found.push_back(lookup().position(key));
    return found;
  }
  std::vector<Index> all_positions() const {
    std::vector<Index> all(names().size());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }

  /// Null for a column of the file.
  const GivenColumn* given(Index j) const { return given_.empty() ? nullptr : at(given_, j).get(); }
  /// These two are for the columns of the file.
  const TableRow& row(Index i) const { return at(rows_, i); }
  Scanner scanner(Index i) const { return storage_->scanner_at(row(i).text); }

  /// NaN if the cell holds none.
  double number(Index i, Index j) const {
    if (const GivenColumn* const column = given(j))
      return column->numbers.empty() ? not_a_number : at(column->numbers, i);
    return j < row(i).fields ? row(i).values[j] : not_a_number;
  }
  /// Empty for a given number.
  Field field(Index i, Index j) const {
    const GivenColumn* const column = given(j);
    if (column == nullptr) return storage_->field(row(i), j);
    return column->kind == GivenColumn::Kind::text ? Field{column->words.text(i)} : Field{};
  }
  std::string text(Index i, Index j) const {
    if (given(j) == nullptr || is_nan(number(i, j))) return field(i, j).text();
    if (given(j)->kind == GivenColumn::Kind::truth) return number(i, j) != 0 ? "TRUE" : "FALSE";
    return number_text(number(i, j));
  }

  /// Whether this text, in column j, stands for a missing value.
  bool means_missing(std::string_view cell, Index j) const {
    if (given(j) != nullptr) return cell.empty();
    const TableOptions& options = format().options;
    const auto lists = [&](const auto& items, const auto& item) {
      return std::ranges::find(items, item) != items.end();
    };
    if (lists(options.not_missing, trimmed(cell))) return false;
    if (is_missing(cell) || lists(options.missing_texts, trimmed(cell))) return true;
    const auto value = options.missing.empty() ? std::nullopt : format().decimal.read(cell);
    return value && lists(options.missing, *value);
  }
  bool lacks(Index i, Index j) const {
    return is_nan(number(i, j)) && means_missing(field(i, j).raw, j);
  }

  /// In the file, from 1. Without one, the row's place, from 0, in the columns that were given.
  Index line(Index i) const {
    check_row(i);
    if (has_file()) return storage_->line_of(row(i).text);
    return first_places_.empty() ? i : at(first_places_, i);
  }
  /// A row and a cell as messages name them.
  std::string place(Index i) const {
    return concat(format().source, has_file() ? "line " : "row ", line(i));
  }
  std::string place(Index i, Index j) const {
    if (given(j) == nullptr) return storage_->place(row(i), j);
    return concat(place(i), ", column ", j, " (", quoted_cell(at(names(), j)), "): ");
  }

  /// Between blanks, nothing shows which of a short row's cells is the missing one.
  bool has_wrong_width(const TableRow& row) const {
    const Index width = format().columns();
    return row.fields > width || (row.fields < width && format().separator == ' ');
  }
  void check_width(Index i) const {
    if (!has_file() || !has_wrong_width(row(i))) return;
    const Index fields = row(i).fields;
    fail(storage_->place(row(i), std::min(fields, format().columns())), "this row has ", fields,
         fields == 1 ? " value, but " : " values, but ",
         format().has_header ? "the header has " : "the others have ", format().columns(),
         "; mend the file, or set the option separator or skip_lines", hint(i));
  }
  void check_widths() const {
    const auto wrong = [this](const TableRow& row) { return has_wrong_width(row); };
    const auto found = std::ranges::find_if(rows_, wrong);
    if (found != rows_.end()) check_width(found - rows_.begin());
  }
  /// For a row with no number in it, at either end of the table.
  std::string hint(Index i) const {
    if (!has_file() || rows() < 2 || taken_ || storage_->has_number(row(i))) return "";
    const TableOptions& options = format().options;
    if (i == 0 && format().has_header) {
      return concat("; if this is a row of units, set the option skip_rows to ",
                    options.skip_rows + 1);
    }
    constexpr Index most_notes = 8;
    if (rows() - i > most_notes) return "";
    return concat("; if the table ends above this line, set the option skip_last_rows to ",
                  options.skip_last_rows + rows() - i);
  }

  /// `dropped` says that the other rows are to count as such.
  Cells take(std::span<const Index> places, bool dropped = false) const {
    for (const Index i : places) check_row(i);
    Cells result(storage_, picked(rows_, places));
    result.count_ = std::ssize(places);
    result.dropped_ = dropped_ + (dropped ? rows() - result.rows() : 0);
    result.taken_ = taken_ || !dropped || result.rows() < rows();
    result.names_ = names_;
    result.given_ = given_;
    for (std::shared_ptr<const GivenColumn>& column : result.given_) {
      if (column == nullptr) continue;
      column = std::make_shared<const GivenColumn>(
          GivenColumn{column->kind,
                      picked(column->numbers, places),
                      {column->words.texts, picked(column->words.codes, places)}});
    }
    if (!has_file()) {
      for (const Index i : places) result.first_places_.push_back(line(i));
    }
    return result;
  }

  /// Adds a column, or replaces the one with that very name.
  void put(std::string name, GivenColumn column) {
    if (!is_utf8(name)) fail("the name of a column is not UTF-8 text");
    if (columns() == 0) count_ = column.size();
    if (column.size() != rows())
      fail(quoted_cell(name), " has ", column.size(), " rows, but the table has ", rows());
    if (given_.empty()) names_ = format().names;
    const Index j = std::ranges::find(names_, name) - names_.begin();
    if (j == std::ssize(names_)) names_.push_back(std::move(name));
    given_.resize(names_.size());
    at(given_, j) = std::make_shared<const GivenColumn>(std::move(column));
  }

 private:
  static std::shared_ptr<const TableStorage> no_file() {
    const TableFormat format{.source = "", .options = {}, .has_header = true};
    return std::make_shared<const TableStorage>(
        TableStorage{std::make_shared<const TableFormat>(format), nullptr, {}});
  }

  void check_row(Index i) const {
    if (i < 0 || i >= rows()) fail("there is no row ", i, " among ", rows());
  }

  std::shared_ptr<const TableStorage> storage_;
  std::vector<TableRow> rows_;
  Index count_;
  /// Either both are empty, or both have an entry for each column.
  std::vector<std::string> names_;
  std::vector<std::shared_ptr<const GivenColumn>> given_;
  std::vector<Index> first_places_;  ///< see `line`; empty until rows are taken
  Index dropped_ = 0;
  bool taken_ = false;
};

inline constexpr const char* cure_by_dropping = "drop_missing leaves such rows out";

/// `cure` says how the caller can get past missing values.
[[noreturn]] inline void fail_on_gap(const Cells& cells, Index i, Index j, const char* cure) {
  const std::string_view cell = trimmed(cells.field(i, j).raw);
  const bool could_be_level = is_missing(cell) && !cell.empty();
  fail(cells.place(i, j), "the value is missing (", quoted_cell(cell), "); ", cure,
       could_be_level ? "; if this is a category's level, list it in the option not_missing" : "",
       cells.hint(i));
}

}  // namespace linreg::detail
