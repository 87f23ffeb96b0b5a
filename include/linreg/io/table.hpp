// Reads delimited text, whole or in chunks of constant memory.
//
// The separator, the header and the decimal mark are found from the first records. Where a file
// could mean two things, the error names the line, the column and the option that settles it. Text
// is taken as UTF-8. Needs `std::from_chars` for double, which libc++ has from version 20.
#pragma once

#include <filesystem>
#include <istream>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "linreg/detail/table/reader.hpp"
#include "linreg/io/table_options.hpp"

namespace linreg {

/// A table as it was read: any column can be had as numbers, text, categories or dates. A cell that
/// does not fit does no harm until its column is asked for, and then the error names its place.
class Table {
 public:
  Index rows() const { return state_.rows(); }
  Index columns() const { return state_.columns(); }
  /// The header's names, or without one "0", "1", …
  const std::vector<std::string>& names() const { return state_.names(); }
  bool has_header() const { return state_.has_header(); }
  /// How many rows `drop_missing` left out.
  Index dropped_rows() const { return state_.dropped_rows(); }
  /// The line of the file, from 1, on which a row starts.
  Index line(Integer row) const { return state_.line(row); }
  /// Where a column is. An exact name goes before one in another case.
  Index position(const ColumnKey& key) const { return state_.position(key); }
  /// Whether numbers, in any spelling, are most of what a column holds.
  bool is_numeric(const ColumnKey& key) const { return state_.is_numeric(key); }

  Vector<double> column(const ColumnKey& key) const { return state_.column(key); }
  Matrix<double> matrix(const ColumnKeys& keys) const { return state_.matrix(keys); }
  Matrix<double> matrix() const { return state_.matrix(); }
  /// The cells as they were written, less quotes and padding.
  std::vector<std::string> text(const ColumnKey& key) const { return state_.text(key); }
  /// The codes depend on which levels this table has. For new rows, or later chunks, use `codes`.
  Categories categories(const ColumnKey& key) const { return state_.categories(key); }
  /// The codes by the `levels` of another table, as a model that was fitted to that one needs them.
  Vector<double> codes(const ColumnKey& key, const std::vector<std::string>& levels) const {
    return state_.codes(key, levels);
  }
  /// Days since 1970-01-01, with any time of day as the fraction.
  Vector<double> dates(const ColumnKey& key) const { return state_.dates(key); }

  /// For each row, whether it lacks any of these columns.
  std::vector<bool> missing(const ColumnKeys& keys) const { return state_.missing(keys); }
  /// The table without the rows that lack any of these columns.
  [[nodiscard]] Table drop_missing(const ColumnKeys& keys) const {
    return Table(state_.drop_missing(keys));
  }
  [[nodiscard]] Table drop_missing() const { return Table(state_.drop_missing()); }

 private:
  friend struct detail::Access;

  explicit Table(detail::Cells cells) : state_(std::move(cells)) {}

  detail::Cells state_;
};

/// Yields a file as a series of tables with the same columns.
class TableReader {
 public:
  explicit TableReader(const std::filesystem::path& path, TableOptions options = {})
      : reader_(path, std::move(options)) {}
  /// The stream must outlive the reader.
  explicit TableReader(std::istream& in, TableOptions options = {})
      : reader_(in, std::move(options)) {}

  const std::vector<std::string>& names() const { return reader_.names(); }
  /// How much of the input has been read, for a progress bar.
  Index bytes_read() const { return reader_.bytes_read(); }

  /// The rows in about the next `bytes` of text; nothing after the last. The first may be empty.
  std::optional<Table> next(Index bytes = Index{1} << 23) {
    std::optional<detail::Cells> cells = reader_.next(bytes);
    return cells ? std::optional(detail::Access::make<Table>(std::move(*cells))) : std::nullopt;
  }
  /// All the rows that are left.
  Table rest() { return detail::Access::make<Table>(reader_.rest()); }

 private:
  detail::ChunkReader reader_;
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
