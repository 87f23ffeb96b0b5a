// Reads delimited text, whole or in chunks of constant memory.
//
// The separator, the header and the decimal mark are found from the first records. Where a file
// could mean two things, the error names the line, the column and the option that settles it. Text
// is taken as UTF-8.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <concepts>
#include <filesystem>
#include <initializer_list>
#include <istream>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "linreg/detail/table/date_columns.hpp"
#include "linreg/detail/table/given.hpp"
#include "linreg/detail/table/number_columns.hpp"
#include "linreg/detail/table/reader.hpp"
#include "linreg/io/table_options.hpp"

namespace linreg {

/// Named columns, from a file or from memory. Any column can be had as numbers, text, categories or
/// dates. A cell that does not fit does no harm until its column is asked for, and then the error
/// names its place.
class Table {
 public:
  /// With no columns, for `with` to add some.
  Table() = default;

  /// This table with one more column, or with a new one of that name. The values are numbers, in
  /// which NaN is missing, or strings, in which the empty one is. They are copied.
  template <detail::ColumnValues Values>
  [[nodiscard]] Table with(const std::string& name, const Values& values) const {
    Table result = *this;
    result.state_.put(name, detail::given_column(values, name));
    return result;
  }
  [[nodiscard]] Table with(const std::string& name, std::initializer_list<double> numbers) const {
    return with(name, std::vector<double>(numbers));
  }
  [[nodiscard]] Table with(const std::string& name,
                           std::initializer_list<std::string_view> texts) const {
    return with(name, std::vector<std::string_view>(texts));
  }

  /// The table of these rows, in this order. Errors still name each row's first place.
  template <class Rows = std::initializer_list<Index>>
    requires std::integral<detail::ValueOf<Rows>>
  [[nodiscard]] Table take(const Rows& rows) const {
    std::vector<Index> places;
    for (const auto row : rows) places.push_back(static_cast<Index>(row));
    return Table(state_.take(places));
  }

  Index rows() const { return state_.rows(); }
  Index columns() const { return state_.columns(); }
  /// The header's names, or without one "0", "1", …
  const std::vector<std::string>& names() const { return state_.names(); }
  bool has_header() const { return state_.format().has_header; }
  /// How many rows `drop_missing` left out.
  Index dropped_rows() const { return state_.dropped_rows(); }
  /// The line of the file, from 1, on which a row starts. Without a file, its place, from 0, in the
  /// columns that were given. It counts the lines before the row, so ask only for an error message.
  Index line(Integer row) const { return state_.line(row); }
  /// Where a column is. An exact name goes before one in another case.
  Index position(const ColumnKey& key) const { return state_.lookup().position(key); }
  /// Whether numbers, in any spelling, are most of what a column holds.
  bool is_numeric(const ColumnKey& key) const { return detail::is_numeric(state_, position(key)); }

  Vector<double> column(const ColumnKey& key) const { return matrix({key}); }
  Matrix<double> matrix(const ColumnKeys& keys) const {
    return detail::numbers_in(state_, state_.positions(keys));
  }
  Matrix<double> matrix() const { return detail::numbers_in(state_, state_.all_positions()); }
  /// The cells as they were written, less quotes and padding.
  std::vector<std::string> text(const ColumnKey& key) const {
    return detail::texts_in(state_, position(key));
  }
  /// The codes depend on which levels this table has. For new rows, or later chunks, use `codes`.
  Categories categories(const ColumnKey& key) const {
    return detail::categories_in(state_, position(key));
  }
  /// The codes by the `levels` of another table, as a model that was fitted to that one needs them.
  Vector<double> codes(const ColumnKey& key, const std::vector<std::string>& levels) const {
    const Index j = position(key);
    return detail::codes_in(state_, j, detail::coded_texts(state_, j), detail::LevelList(levels));
  }

  /// Seconds since 1970-01-01 00:00 UTC, in which any whole second is exact. A time with no offset
  /// is taken to be in UTC.
  Vector<double> seconds(const ColumnKey& key) const {
    return detail::seconds_in(state_, position(key), false);
  }
  /// Likewise as the clock is written, whatever its offset.
  Vector<double> clock_seconds(const ColumnKey& key) const {
    return detail::seconds_in(state_, position(key), true);
  }
  /// Days since 1970-01-01 in UTC, with any time of day as the fraction.
  Vector<double> dates(const ColumnKey& key) const {
    return seconds(key).unaryExpr(&detail::days_in);
  }

  /// For each row, whether it lacks any of these columns.
  std::vector<bool> missing(const ColumnKeys& keys) const {
    return detail::missing_in(state_, state_.positions(keys));
  }
  /// The table without the rows that lack any of these columns.
  [[nodiscard]] Table drop_missing(const ColumnKeys& keys) const {
    return Table(detail::without_missing(state_, state_.positions(keys)));
  }
  [[nodiscard]] Table drop_missing() const {
    return Table(detail::without_missing(state_, state_.all_positions()));
  }

 private:
  friend struct detail::Access;

  explicit Table(detail::Cells cells) : state_(std::move(cells)) {}

  detail::Cells state_;
};

/// Yields a file as a series of tables with the same columns.
class TableReader {
 public:
  explicit TableReader(const std::filesystem::path& path, TableOptions options = {})
      : state_(path, std::move(options)) {}
  /// The stream must outlive the reader.
  explicit TableReader(std::istream& in, TableOptions options = {})
      : state_(in, std::move(options)) {}

  const std::vector<std::string>& names() const { return state_.names(); }
  /// How much of the input has been read, for a progress bar.
  Index bytes_read() const { return state_.bytes_read(); }

  /// The rows in about the next `bytes` of text; nothing after the last. The first may be empty.
  std::optional<Table> next(Index bytes = Index{1} << 23) {
    std::optional<detail::Cells> cells = state_.next(bytes);
    return cells ? std::optional(detail::Access::make<Table>(std::move(*cells))) : std::nullopt;
  }
  /// All the rows that are left.
  Table rest() { return detail::Access::make<Table>(state_.rest()); }

 private:
  friend struct detail::Access;

  detail::ChunkReader state_;
};

/// The whole of a file.
inline Table read_table(const std::filesystem::path& path, TableOptions options = {}) {
  return TableReader(path, std::move(options)).rest();
}

/// The whole of a stream.
inline Table read_table(std::istream& in, TableOptions options = {}) {
  return TableReader(in, std::move(options)).rest();
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
