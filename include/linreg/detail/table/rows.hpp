// Reads every cell of a text as a number, once and in parallel. A cell that is none
// becomes NaN, and only if its column is asked for is its text looked at again.
#pragma once

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "linreg/detail/platform/numbers.hpp"
#include "linreg/detail/simd/buffer.hpp"
#include "linreg/detail/simd/threads.hpp"
#include "linreg/detail/table/format.hpp"

namespace linreg::detail {

struct TableRow {
  TableRow() {}  // so that a vector of them is first written by the threads that fill it
  explicit TableRow(const char* start) : text(start), values(nullptr), fields(0) {}

  const char* text;
  const double* values;
  Index fields;  ///< up to the last that is not empty
};

/// The rows that start within one stretch of the text.
struct ParsedPart {
  std::vector<TableRow> rows;
  std::vector<double> values;
  const char* begin = nullptr;
  const char* stop = nullptr;  ///< where the row after them starts
  const char* open_quote = nullptr;
  const char* long_row = nullptr;        ///< one that is over the limit
  const char* row_in_comment = nullptr;  ///< the first comment that could as well be a row
};

/// Reads the record at hand, adds its cells to `values`, and returns how many there are up to the
/// last that is not empty.
inline Index read_record(Scanner& scanner, const TableFormat& format, std::vector<double>& values) {
  const bool has_points = format.decimal.mark == '.' && !format.decimal.doubtful;
  const Index columns = format.columns();
  const char* const end = scanner.end;
  const char separator = scanner.separator;
  Index fields = 0;
  const char* at = scanner.at;
  for (Index count = 1;; ++count) {
    // Signs come in no order, so a branch on them, as in from_chars, would often be mispredicted.
    const bool negative = at != end && *at == '-';
    double value = 0;
    const auto [stop, error] = read_double(at + negative, has_points ? end : at + negative, value);
    const auto bits = std::bit_cast<std::uint64_t>(value);
    const bool is_plain = error == std::errc{} && bits < std::bit_cast<std::uint64_t>(infinity);
    value = std::bit_cast<double>(bits | std::uint64_t{negative} << 63);
    const bool is_followed = is_plain && stop != end && *stop == separator && separator != ' ';
    scanner.at = stop;
    bool empty = false;
    if (!is_followed && !(is_plain && scanner.at_field_end())) {
      scanner.at = at;
      const std::string_view cell = scanner.field().raw;
      empty = cell.empty();
      value = format.decimal.read(cell).value_or(not_a_number);
    }
    if (count <= columns) values.push_back(value);
    if (!empty) fields = count;
    if (!is_followed && !scanner.next_field()) return fields;
    at = is_followed ? stop + 1 : scanner.at;
  }
}

/// Among lines that hold no record, one that starts with # and yet has the form of a row, as an
/// order number does. A # before a number, in a column of numbers, has only commented a row out.
inline const char* find_row_in_comments(const char* begin, const char* end,
                                        const TableFormat& format) {
  Scanner scanner{begin, end, format.separator, false};
  while (scanner.find_record()) {
    const char* const start = scanner.at;
    scanner.skip_line();
    const std::vector<Field> fields = Scanner{start, scanner.at, format.separator, false}.record();
    if (std::ssize(fields) != format.columns() || fields[0].raw.size() < 2 ||
        is_blank(fields[0].raw[1]))
      continue;
    const std::string_view label = fields[0].raw.substr(1);
    if (format.numbers_first && Readings(label).any()) continue;
    if (std::any_of(fields.begin() + 1, fields.end(), is_value)) return start;
  }
  return nullptr;
}

inline ParsedPart parse_part(const char* begin, const char* limit, const char* end,
                             const TableFormat& format) {
  ParsedPart part{{}, {}, begin};
  Scanner scanner = format.scanner(begin, end);
  constexpr std::size_t rows_to_judge_by = 64;
  while (scanner.at < limit) {
    const char* const gap = scanner.at;
    const bool found = scanner.find_record();
    if (scanner.at != gap && !format.options.comments && part.row_in_comment == nullptr)
      part.row_in_comment = find_row_in_comments(gap, scanner.at, format);
    if (!found || scanner.at >= limit) break;
    TableRow row(scanner.at);
    const Index first = std::ssize(part.values);
    row.fields = read_record(scanner, format, part.values);
    if (scanner.at - row.text > most_line_bytes) part.long_row = row.text;
    part.values.resize(static_cast<std::size_t>(first + std::min(row.fields, format.columns())));
    if (row.fields > 0 || scanner.open_quote != nullptr) part.rows.push_back(row);
    if (part.rows.size() == rows_to_judge_by && row.fields > 0) {
      const auto growth =
          static_cast<std::size_t>(1 + (limit - begin) * 9 / 8 / (scanner.at - begin));
      part.rows.reserve(growth * part.rows.size());
      part.values.reserve(growth * part.values.size());
      advise_huge_pages(part.values.data(), part.values.capacity() * sizeof(double));
    }
  }
  part.stop = scanner.at;
  part.open_quote = scanner.open_quote;
  for (const double code : format.options.missing) {
    std::ranges::replace_if(
        part.values, [&](double value) { return !is_nan(value) && value == code; }, not_a_number);
  }
  return part;
}

/// Parts start at line ends. One that turns out to have started inside quotes is read again.
inline std::vector<ParsedPart> parse_rows(std::string_view text, const TableFormat& format) {
  // Long stretches have values enough for huge pages.
  const Partition stretches{std::ssize(text),
                            std::clamp<Index>(ceil_div(std::ssize(text), 8), 1 << 19, 1 << 25)};
  const char* const end = text.data() + text.size();
  const auto boundary = [&](Index part) {
    if (part == 0 || part == stretches.parts()) return part == 0 ? text.data() : end;
    Scanner scanner = format.scanner(text.data() + stretches.first(part), end);
    scanner.skip_line();
    scanner.find_record();
    return scanner.at;
  };
  std::vector<ParsedPart> parts(static_cast<std::size_t>(stretches.parts()));
  parallel_for(default_execution().team(stretches.parts(), work_of_reading(std::ssize(text), 1)),
               stretches.parts(), [&](Index part) {
                 parts[static_cast<std::size_t>(part)] =
                     parse_part(boundary(part), boundary(part + 1), end, format);
               });
  for (std::size_t part = 1; part < parts.size(); ++part) {
    Scanner resumed = format.scanner(parts[part - 1].stop, end);
    resumed.find_record();
    if (resumed.at != parts[part].begin)
      parts[part] = parse_part(resumed.at, boundary(static_cast<Index>(part) + 1), end, format);
  }
  return parts;
}

/// Moves the parts' rows into one list, and points them at their values.
inline std::vector<TableRow> join_rows(std::vector<ParsedPart>& parts, Index columns) {
  std::vector<std::size_t> starts{0};
  for (const ParsedPart& part : parts) starts.push_back(starts.back() + part.rows.size());
  std::vector<TableRow> rows(starts.back());
  advise_huge_pages(rows.data(), rows.size() * sizeof(TableRow));
  parallel_for(default_execution().team(std::ssize(parts), work_of_reading(std::ssize(rows), 6)),
               std::ssize(parts), [&](Index k) {
                 ParsedPart& part = parts[static_cast<std::size_t>(k)];
                 TableRow* to = rows.data() + starts[static_cast<std::size_t>(k)];
                 const double* values = part.values.data();
                 for (TableRow row : std::exchange(part.rows, {})) {
                   row.values = values;
                   values += std::min(row.fields, columns);
                   *to++ = row;
                 }
               });
  return rows;
}

}  // namespace linreg::detail
