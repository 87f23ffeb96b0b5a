// Finds a file's separator, by cutting its first records with each candidate.
#pragma once

#include <algorithm>
#include <map>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "linreg/detail/table/dates.hpp"
#include "linreg/detail/table/numbers.hpp"

namespace linreg::detail {

/// Titles and notes can cost the right separator this share of its regular rows.
inline constexpr double regularity_margin = 0.25;

/// A number or a date, as opposed to a name.
inline bool is_value(const Field& field) {
  return Readings(field.raw).any() || read_date(field.raw).any();
}

struct SampleRecord {
  const char* start;
  std::vector<Field> fields;
  Index filled;            ///< fields up to the last that is not empty
  bool after_gap = false;  ///< whether an empty line or a comment comes before it

  std::string_view cell(Index j) const {
    return j < filled ? fields[static_cast<std::size_t>(j)].raw : "";
  }
  Index values() const { return std::ranges::count_if(fields, is_value); }
};

/// The first records of a text under one separator, less those with nothing in them.
struct Sample {
  static constexpr Index most_records = 200;

  char separator;
  std::vector<SampleRecord> records = {};
  Index width = 0;   ///< the commonest number of fields
  Index titles = 0;  ///< leading records that are no part of the table

  /// Unless the text is `whole`, its last record may be cut short, and is left out.
  Sample(std::string_view text, bool whole, char candidate, bool comments) : separator(candidate) {
    Scanner scanner{text.data(), text.data() + text.size(), separator, comments};
    std::map<Index, Index> counts;
    const char* previous_end = scanner.at;
    while (std::ssize(records) < most_records && scanner.find_record()) {
      const bool after_gap = std::any_of(previous_end, scanner.at, is_line_end);
      SampleRecord record{scanner.at, scanner.record(), 0, after_gap};
      previous_end = scanner.at;
      if (scanner.open_quote != nullptr || (!whole && scanner.at == scanner.end)) break;
      record.filled = std::ssize(record.fields);
      while (record.filled > 0 && record.cell(record.filled - 1).empty()) --record.filled;
      if (record.filled == 0) continue;
      const Index fields = std::ssize(record.fields);
      if (++counts[fields] >= counts[width]) width = fields;
      records.push_back(std::move(record));
    }
    name_row_labels();
    titles = count_titles();
  }

  const SampleRecord& operator[](Index i) const { return records[static_cast<std::size_t>(i)]; }
  Index size() const { return std::ssize(records); }

  /// The share of the table's records that have the usual width, trailing separators aside.
  double regularity() const {
    if (width < 2 || titles == size()) return 0;
    const auto regular =
        std::count_if(records.begin() + titles, records.end(), [&](const SampleRecord& record) {
          return record.filled <= width &&
                 std::ssize(record.fields) + (separator == ' ' ? 0 : 1) >=
                     std::max<Index>(width, 2) &&
                 record.fields.size() > 1;
        });
    return static_cast<double>(regular) / static_cast<double>(size() - titles);
  }

  /// The share of values among the fields of the last records.
  double value_share() const {
    Index values = 0;
    Index fields = 0;
    for (const SampleRecord& record : last_records()) {
      values += record.values();
      fields += record.filled;
    }
    return static_cast<double>(values) / static_cast<double>(std::max<Index>(fields, 1));
  }

  /// Whether one of their fields is itself several numbers with blanks between them.
  bool hides_numbers() const {
    const auto is_numbers = [](const Field& field) {
      const std::vector<Field> parts =
          Scanner{field.raw.data(), field.raw.data() + field.raw.size(), ' '}.record();
      return !field.quoted && parts.size() > 1 && std::ranges::any_of(parts, is_value) &&
             std::ranges::all_of(
                 parts, [](const Field& part) { return is_value(part) || is_missing(part.raw); });
    };
    return std::ranges::any_of(last_records(), [&](const SampleRecord& record) {
      return std::ranges::any_of(record.fields, is_numbers);
    });
  }

 private:
  /// The later half of the sample, in which titles are unlikely, up to a few thousand fields.
  std::span<const SampleRecord> last_records() const {
    const Index count = std::min((size() + 1) / 2, 1 + 4096 / std::max<Index>(width, 1));
    return std::span(records).last(static_cast<std::size_t>(count));
  }

  /// R leaves the column of row labels out of the header. It gets an empty name, as in a CSV file.
  /// R's quotes tell this from rows that have a value too many.
  void name_row_labels() {
    const auto rows =
        std::ranges::find_if(records, [](const auto& record) { return record.values() > 0; });
    if (rows == records.begin() || rows == records.end()) return;
    SampleRecord& header = *(rows - 1);
    const bool labelled = std::all_of(rows, records.end(), [&](const SampleRecord& record) {
      return record.filled == width && record.fields[0].quoted;
    });
    if (!labelled || std::ssize(header.fields) != width - 1 || !header.fields[0].quoted) return;
    header.fields.insert(header.fields.begin(), Field{});
    ++header.filled;
  }

  /// Whether all records before this one are narrower than the table, and an empty line ends them.
  bool follows_preamble(Index i) const {
    const auto is_narrow = [&](const SampleRecord& record) {
      return std::ssize(record.fields) < width && !is_value(record.fields[0]);
    };
    return i > 0 && (*this)[i].after_gap &&
           std::all_of(records.begin(), records.begin() + i, is_narrow);
  }

  Index count_titles() const {
    // The commonest count, since a remark beside one row must not make the others look short.
    std::map<Index, Index> counts;
    Index usual = 0;
    for (const SampleRecord& record : records) {
      const Index filled = std::min(record.filled, width);
      if (++counts[filled] >= counts[usual]) usual = filled;
    }
    // Whatever stands above a header of the full width is a title, even with separators in it.
    for (Index i = 0; i < size(); ++i) {
      const SampleRecord& record = (*this)[i];
      const bool full = separator == ' '
                            ? record.filled == width
                            : record.filled >= std::max<Index>(usual, std::min<Index>(width, 2));
      const bool wider_follows = separator != ' ' && record.filled < width && i + 1 < size() &&
                                 (*this)[i + 1].filled > record.filled &&
                                 (*this)[i + 1].values() == 0;
      if (full && record.values() == 0 && !wider_follows &&
          (width > 1 || i + 1 == size() || (*this)[i + 1].values() > 0 ||
           records.back().values() == 0))
        return i;
      if (full && follows_preamble(i)) return i;
      if (record.values() > 0 && (full || (record.filled > 1 && record.values() == record.filled)))
        break;
    }
    Index count = 0;
    while (usual > 1 && (*this)[count].filled == 1 && (*this)[count].values() == 0) ++count;
    return count;
  }
};

inline Sample sample_with_best_separator(std::string_view text, bool whole, bool comments) {
  // In order of preference: a comma may also be a decimal mark, and a space may be anywhere.
  Sample best(text, whole, '\t', comments);
  for (const char candidate : {';', '|', ','}) {
    Sample next(text, whole, candidate, comments);
    const bool nearly_as_regular =
        best.regularity() > 0.5 && best.regularity() > next.regularity() - regularity_margin;
    if (nearly_as_regular
            ? next.regularity() >= best.regularity() && next.value_share() > best.value_share()
            : next.regularity() > best.regularity()) {
      best = std::move(next);
    }
  }
  Sample spaced(text, whole, ' ', comments);
  if (spaced.regularity() == 0) return best;
  if (best.regularity() == 0) return spaced.value_share() > 0 ? spaced : best;
  if (spaced.regularity() < best.regularity() - regularity_margin ||
      spaced.value_share() < best.value_share())
    return best;
  const bool more_values = spaced.value_share() > best.value_share() && best.hides_numbers();
  const bool better_shape = spaced.regularity() > best.regularity() || spaced.titles < best.titles;
  return more_values || (better_shape && spaced.value_share() > 0 && best.separator == ',' &&
                         spaced.width > 1)
             ? spaced
             : best;
}

}  // namespace linreg::detail
