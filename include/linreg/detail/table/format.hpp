// The form of a file, from its first records: separator, header, names and decimal mark.
#pragma once

#include <algorithm>
#include <cwchar>
#include <locale>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "linreg/detail/base/fail.hpp"
#include "linreg/detail/table/header.hpp"

namespace linreg::detail {

struct TableFormat {
  std::string source;  ///< the file's name and a colon, to open messages with
  TableOptions options;
  char separator = ',';
  DecimalMark decimal = {};
  bool has_header = false;
  bool numbers_first = false;  ///< whether the first column has any
  std::vector<std::string> names = {};

  Index columns() const { return std::ssize(names); }
  Scanner scanner(const char* at, const char* end) const {
    return {at, end, separator, options.comments != false};
  }
};

inline bool is_utf8(std::string_view text) {
  using Decoder = std::codecvt<char32_t, char8_t, std::mbstate_t>;
  const auto* const bytes = reinterpret_cast<const char8_t*>(text.data());
  std::mbstate_t state{};
  return std::use_facet<Decoder>(std::locale::classic())
             .length(state, bytes, bytes + text.size(), text.size()) == std::ssize(text);
}

inline constexpr const char* save_as_utf8 = " is not UTF-8 text. Save the file as CSV in UTF-8";

class FormatDetector {
 public:
  FormatDetector(std::string_view text, const Sample& sample, TableFormat& format)
      : text_(text),
        sample_(sample),
        first_(sample[sample.titles]),
        judge_(sample),
        format_(format) {}

  /// Fills in the format, and returns where the rows begin.
  const char* run() {
    format_.separator = sample_.separator;
    const bool starts_with_names = format_.options.header ? *format_.options.header : is_header();
    const Index body = sample_.titles + (starts_with_names ? 1 : 0);
    if (!starts_with_names) check_not_one_column();
    if (starts_with_names && format_.options.skip_rows == 0) check_not_units();

    Index widest = first_.filled;
    for (Index i = body; i < sample_.size(); ++i) widest = std::max(widest, sample_[i].filled);
    const Index columns =
        std::min(widest, starts_with_names ? std::ssize(first_.fields) : sample_.width);
    if (columns > most_table_columns) {
      fail(place(first_), " has more than the limit of ", most_table_columns, " columns");
    }
    const std::vector<Field> header = starts_with_names ? first_.fields : names_in_comment(columns);
    format_.has_header = !header.empty();
    for (std::size_t j = 0; j < static_cast<std::size_t>(columns); ++j)
      format_.names.push_back(header.empty() ? concat(j) : std::string(trimmed(header[j].text())));
    check_names();
    format_.decimal = format_.options.decimal ? DecimalMark{*format_.options.decimal, true}
                                              : likely_decimal(body);
    format_.numbers_first =
        std::any_of(sample_.records.begin() + body, sample_.records.end(),
                    [](const SampleRecord& record) { return Readings(record.cell(0)).any(); });

    // So that a first row which starts with # is noticed too.
    if (body == 0) return text_.data();
    Scanner scanner = format_.scanner(first_.start, text_.data() + text_.size());
    if (starts_with_names) scanner.record();
    return scanner.at;
  }

 private:
  std::string place(const SampleRecord& record) const {
    return concat(format_.source, "line ",
                  1 + format_.options.skip_lines + count_lines({text_.data(), record.start}));
  }

  bool is_header() const {
    const Heading heading = judge_.first_record();
    if (heading != Heading::doubtful) return heading == Heading::names;
    const Index j = judge_.name_over_values().value_or(0);
    fail(place(first_), ", column ", j, ": with ", quoted_cell(first_.cell(j)),
         " and numbers in it, this line could be a header or data; set the option header, or "
         "skip_lines if the table starts further down");
  }

  void check_names() const {
    const auto name = std::ranges::find_if_not(format_.names, is_utf8);
    if (name != format_.names.end())
      fail(place(first_), ", column ", name - format_.names.begin(), ": this name", save_as_utf8);
  }

  void check_not_units() const {
    const std::optional<Index> j = judge_.column_with_unit();
    if (!j) return;
    const SampleRecord& second = sample_[sample_.titles + 1];
    fail(place(second), ", column ", *j, ": ", quoted_cell(second.cell(*j)),
         " stands above numbers, and so does the line before; set the option skip_rows to 1 if "
         "this is a row of units, or skip_lines if it is the header");
  }

  /// "Load" over "1,5" or "1 234" is a title over two columns, or a name over one.
  void check_not_one_column() const {
    if (format_.options.separator || sample_.titles == 0 || sample_.width < 2) return;
    for (Index i = sample_.titles; i < sample_.size(); ++i) {
      const std::string_view rest(sample_[i].start, text_.data() + text_.size());
      if (!is_value({{rest.begin(), std::ranges::find_if(rest, is_line_end)}})) return;
    }
    fail(place(first_),
         ", column 0: each line could be one value or several; set the option "
         "separator to '",
         std::string_view(&sample_.separator, 1), "' for several, or to ';' for one");
  }

  /// NumPy, among others, writes the header as a comment just above the first row.
  std::vector<Field> names_in_comment(Index columns) const {
    if (format_.options.header || sample_.titles > 0) return {};
    std::string_view line(text_.data(), first_.start);
    line = line.substr(0, line.find_last_not_of(" \t\r\n") + 1);
    line.remove_prefix(line.find_last_of("\r\n") + 1);
    if (!line.starts_with('#')) return {};
    if (line.size() > 1 && line[1] != sample_.separator) line.remove_prefix(1);
    if (sample_.separator == ' ' && line.starts_with('#')) line.remove_prefix(1);
    std::vector<Field> names =
        Scanner{line.data(), line.data() + line.size(), sample_.separator, false}.record();
    if (columns < 2 || std::ssize(names) != columns || std::ranges::any_of(names, is_value))
      names.clear();
    return names;
  }

  DecimalMark likely_decimal(Index body) const {
    Index commas = 0;
    for (Index i = body; i < sample_.size(); ++i) {
      for (const Field& field : sample_[i].fields) {
        const Readings readings(field.raw);
        commas += (readings.with_comma ? 1 : 0) - (readings.with_point ? 1 : 0);
      }
    }
    if (commas > 0 && format_.columns() == 1 && first_.fields[0].quoted &&
        format_.names[0].find(',') != std::string::npos) {
      fail(place(first_),
           ", column 0: each line is one quoted field with a comma in it; remove the "
           "quotes, or set the option decimal to ',' if this is one column");
    }
    // Semicolons come from countries where 1.234 is a thousand.
    return {commas > 0 ? ',' : '.', false, commas == 0 && sample_.separator == ';'};
  }

  std::string_view text_;
  const Sample& sample_;
  const SampleRecord& first_;
  HeaderJudge judge_;
  TableFormat& format_;
};

}  // namespace linreg::detail
