// The form of a file, from its first records: separator, header, names and decimal mark (internal).
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>
#include <vector>

#include "linreg/base/errors.hpp"
#include "linreg/io/table/separator.hpp"

namespace linreg::detail {

struct TableFormat {
  std::string source;  ///< the file's name and a colon, to open messages with
  TableOptions options;
  char separator = ',';
  DecimalMark decimal = {};
  bool has_header = false;
  std::vector<std::string> names = {};

  Index columns() const { return std::ssize(names); }
};

/// A cell as a message may quote it: short, and with nothing that a terminal would act on.
inline std::string quoted_cell(std::string_view text) {
  std::size_t length = std::min<std::size_t>(text.size(), 60);
  while (length > 0 && length < text.size() && (text[length] & 0xC0) == 0x80) --length;
  return concat("\"", printable(std::string(text.substr(0, length))),
                length < text.size() ? "...\"" : "\"");
}

class FormatDetector {
 public:
  FormatDetector(std::string_view text, const Sample& sample, TableFormat& format)
      : text_(text), sample_(sample), format_(format) {}

  /// Fills in the format, and returns where the rows begin.
  const char* run() {
    format_.separator = sample_.separator;
    const SampleRecord& first = sample_[sample_.titles];
    format_.has_header = format_.options.header ? *format_.options.header : is_header(first);
    const Index body = sample_.titles + (format_.has_header ? 1 : 0);
    if (!format_.has_header) check_not_one_column_of_fractions();

    Index widest = first.filled;
    for (Index i = body; i < sample_.size(); ++i) widest = std::max(widest, sample_[i].filled);
    const Index columns =
        std::min(widest, format_.has_header ? std::ssize(first.fields) : sample_.width);
    if (columns > most_table_columns) {
      fail(place(first), " has more than the limit of ", most_table_columns, " columns");
    }
    for (Index j = 0; j < columns; ++j) {
      format_.names.push_back(
          format_.has_header
              ? std::string(trimmed(first.fields[static_cast<std::size_t>(j)].text()))
              : std::to_string(j));
    }
    if (format_.has_header && format_.options.skip_rows == 0 && body < sample_.size())
      check_not_units(sample_[body]);
    format_.decimal = format_.options.decimal ? DecimalMark{*format_.options.decimal, true}
                                              : DecimalMark{likely_decimal(body)};

    Scanner scanner{first.start, text_.data() + text_.size(), format_.separator};
    if (format_.has_header) scanner.record();
    return scanner.at;
  }

 private:
  std::string place(const SampleRecord& record) const {
    return concat(format_.source, "line ",
                  1 + format_.options.skip_lines + count_lines({text_.data(), record.start}));
  }

  /// Whether most of the cells that column j has below the first record are values.
  bool holds_values(Index j) const {
    Index balance = 0;
    Index values = 0;
    for (Index i = sample_.titles + 1; i < std::min(sample_.size(), sample_.titles + 30); ++i) {
      if (is_missing(sample_[i].cell(j))) continue;
      const bool value = is_value({sample_[i].cell(j)});
      values += value ? 1 : 0;
      balance += value ? 1 : -1;
    }
    return values > 0 && balance >= 0;
  }

  bool is_header(const SampleRecord& first) const {
    Index name_over_values = -1;
    bool any_values_below = false;
    for (Index j = 0; j < first.filled; ++j) {
      if (!holds_values(j)) continue;
      any_values_below = true;
      const std::string_view cell = trimmed(first.cell(j));
      if (is_missing(cell) || is_value({cell})) continue;
      // Beside real numbers, "2x" is a slip of the finger rather than a name.
      if (first.values() == 0 || !is_digit(cell[cell.starts_with('-') ? 1 : 0]))
        name_over_values = j;
    }
    if (first.values() == 0) return name_over_values >= 0 || !any_values_below;
    if (name_over_values >= 0 || counts_like_names(first)) {
      const Index j = std::max<Index>(name_over_values, 0);
      fail(place(first), ", column ", j, ": with ", quoted_cell(first.cell(j)),
           " and numbers in it, this line could be a header or data; set the option header");
    }
    return false;
  }

  /// Years in a row, or 0, 1, 2, … above fractions, as spreadsheets and pandas name columns.
  bool counts_like_names(const SampleRecord& first) const {
    if (sample_.titles + 1 >= sample_.size()) return false;
    std::vector<double> run;
    bool fractions_below = true;
    bool years_below = true;
    for (Index j = 0; j < first.filled; ++j) {
      const std::optional<double> name = Readings(first.cell(j)).with_point;
      if (!name) continue;
      if (first.cell(j).find('.') != std::string_view::npos ||
          (!run.empty() && *name != run.back() + 1))
        return false;
      run.push_back(*name);
      const double below = DecimalMark{}.read(sample_[sample_.titles + 1].cell(j)).value_or(0);
      fractions_below = fractions_below && below != std::floor(below);
      years_below = years_below && std::abs(below - *name) < 100;
    }
    return run.size() > 1 &&
           (run[0] == 0 ? fractions_below : run[0] >= 1900 && run[0] <= 2100 && !years_below);
  }

  void check_not_units(const SampleRecord& second) const {
    Index labels = 0;
    if (second.values() > 0) return;
    for (Index j = 0; j < second.filled; ++j) {
      if (is_missing(second.cell(j)) || !holds_values(j) || ++labels < 2) continue;
      fail(place(second), ", column ", j, ": ", quoted_cell(second.cell(j)),
           " stands above numbers, which suggests a row of units; set the option skip_rows to 1");
    }
  }

  /// "Load" over "1,5" and "2,25" is a title over two columns, or a name over one.
  void check_not_one_column_of_fractions() const {
    if (format_.options.separator || sample_.separator != ',' || sample_.titles == 0 ||
        sample_.width != 2)
      return;
    const auto is_digits = [](std::string_view cell) {
      return std::ranges::all_of(cell, [](char c) { return is_digit(c) || c == '-'; });
    };
    for (Index i = sample_.titles; i < sample_.size(); ++i) {
      if (!is_digits(sample_[i].cell(0)) || !is_digits(sample_[i].cell(1))) return;
    }
    fail(place(sample_[sample_.titles]),
         ", column 0: the comma could separate two columns or mark decimals in one; set the option "
         "separator to ',' or ';'");
  }

  char likely_decimal(Index body) const {
    Index commas = 0;
    for (Index i = body; i < sample_.size(); ++i) {
      for (const Field& field : sample_[i].fields) {
        const Readings readings(field.raw);
        commas += (readings.with_comma ? 1 : 0) - (readings.with_point ? 1 : 0);
      }
    }
    return commas > 0 ? ',' : '.';
  }

  std::string_view text_;
  const Sample& sample_;
  TableFormat& format_;
};

}  // namespace linreg::detail
