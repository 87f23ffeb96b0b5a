// Columns of a table as texts and as the levels of a category, and the rows that lack a value.
#pragma once

#include <algorithm>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "linreg/detail/table/cells.hpp"
#include "linreg/detail/table/level_list.hpp"

namespace linreg::detail {

/// Joins the dictionaries that the runs of rows made of one column, and renumbers their codes.
inline void join_dictionaries(std::span<const ViewDictionary> dictionaries, const Partition& runs,
                              CodedTexts& words) {
  ViewDictionary all;
  for (Index run = 0; run < runs.parts(); ++run) {
    std::vector<Code> renumbered;
    for (const std::string_view text : at(dictionaries, run).texts())
      renumbered.push_back(all.code_of(text));
    for (Index i = runs.first(run); i < runs.first(run) + runs.size(run); ++i)
      at(words.codes, i) = at(renumbered, at(words.codes, i));
  }
  for (const std::string_view written : all.texts())
    words.texts.emplace_back(trimmed(Field::of_written(written).text()));
}

/// Some columns of the file, which must be in rising order, from one scan of each row.
inline std::vector<CodedTexts> scan_texts(const Cells& cells, std::span<const Index> wanted,
                                          Execution execution) {
  if (wanted.empty()) return {};
  cells.check_widths();
  const Index count = std::ssize(wanted);
  constexpr Index cost_of_field = 16;  // in numbers read
  const Index cost = cost_of_field * (wanted.back() + 1);
  const Partition runs = reading_tasks(cells.rows(), cost);
  std::vector<CodedTexts> columns(wanted.size());
  for (CodedTexts& column : columns) column.codes.resize(static_cast<std::size_t>(cells.rows()));
  std::vector<ViewDictionary> dictionaries(static_cast<std::size_t>(count * runs.parts()));

  const int team = execution.team(runs.parts(), work_of_reading(cells.rows(), cost));
  parallel_for(team, runs.parts(), [&](Index run) {
    for (Index i = runs.first(run); i < runs.first(run) + runs.size(run); ++i) {
      Scanner scanner = cells.scanner(i);
      bool more = true;
      for (Index j = 0, k = 0; k < count; ++j) {
        const Field field = more ? scanner.field() : Field{};
        more = more && scanner.next_field();
        if (j < at(wanted, k)) continue;
        ViewDictionary& dictionary = at(dictionaries, k * runs.parts() + run);
        at(at(columns, k++).codes, i) = dictionary.code_of(field.written());
      }
    }
  });
  for (Index k = 0; k < count; ++k) {
    const std::span own(&at(dictionaries, k * runs.parts()),
                        static_cast<std::size_t>(runs.parts()));
    join_dictionaries(own, runs, at(columns, k));
  }
  return columns;
}

inline std::vector<std::string> texts_in(const Cells& cells, Index j) {
  cells.check_widths();
  std::vector<std::string> texts;
  texts.reserve(static_cast<std::size_t>(cells.rows()));
  for (Index i = 0; i < cells.rows(); ++i) texts.push_back(cells.text(i, j));
  return texts;
}

inline CodedTexts coded_texts(const std::ranges::input_range auto& texts) {
  CodedTexts words;
  Dictionary<std::string> known;
  for (const std::string_view text : texts) words.codes.push_back(known.code_of(text));
  words.texts = known.texts();
  return words;
}

inline CodedTexts coded_texts(const Cells& cells, Index j) {
  const GivenColumn* const given = cells.given(j);
  if (given == nullptr) return std::move(scan_texts(cells, {&j, 1}, default_execution())[0]);
  return given->kind == GivenColumn::Kind::text ? given->words : coded_texts(texts_in(cells, j));
}

inline bool is_run_of(char mark, std::string_view text) {
  return !text.empty() && text.find_first_not_of(mark) == text.npos;
}

/// What the spellings in one column mean.
class Spellings {
 public:
  /// In place of a column's position, for texts that the library made.
  static constexpr Index computed = -1;

  Spellings(const Cells& cells, Index j, const CodedTexts& words)
      : cells_(cells),
        column_(j),
        words_(words),
        exact_(cells.format().options.keep_spellings || j == computed || cells.given(j) != nullptr),
        has_plus_(std::ranges::any_of(words.texts,
                                      [](const auto& text) { return is_run_of('+', text); })) {}

  /// Beside the level +, a dash is one too.
  bool is_missing(const std::string& text) const {
    if (column_ == computed) return text.empty();
    return cells_.means_missing(text, column_) && !(has_plus_ && is_run_of('-', text));
  }

  /// The level that this text is. One in another letter case is an error.
  std::optional<Index> level_in(const LevelList& levels, const std::string& text) const {
    const std::optional<Index> level = levels.find(text, cells_.format().options.keep_spellings);
    const std::optional<Index> alike = level || exact_ ? std::nullopt : levels.find_alike(text);
    if (!alike) return level;
    fail(
        cells_.place(first_row_with(text), column_), quoted_cell(text), " and ",
        quoted_cell(at(levels.labels(), *alike)),
        " differ only in case; mend the file, or set the option keep_spellings to keep them apart");
  }

  /// Adds the levels that are new, among the texts whose `counts` are not 0. Which spelling
  /// becomes the label does not depend on the order of the rows.
  void add_levels(LevelList& levels, std::span<const Index> counts) const {
    std::vector<std::string> texts;
    for (Index k = 0; k < std::ssize(counts); ++k) {
      if (at(counts, k) > 0) texts.push_back(at(words_.texts, k));
    }
    if (column_ != computed) std::ranges::sort(texts);
    for (const std::string& text : texts) {
      if (is_missing(text) || (exact_ ? levels.find(text, true) : level_in(levels, text))) continue;
      if (!is_utf8(text)) fail(cells_.place(first_row_with(text), column_), "this", save_as_utf8);
      levels.add(text);
    }
  }

 private:
  Index first_row_with(const std::string& text) const {
    Index i = 0;
    while (i + 1 < cells_.rows() && words_.text(i) != text) ++i;
    return i;
  }

  const Cells& cells_;
  Index column_;
  const CodedTexts& words_;
  bool exact_;
  bool has_plus_;
};

/// How many rows have each text.
inline std::vector<Index> counts_of(const CodedTexts& words) {
  std::vector<Index> counts(words.texts.size());
  for (const Code code : words.codes) ++at(counts, code);
  return counts;
}

/// A label among `levels` is that level, even if it would otherwise stand for a missing value.
inline Vector<double> codes_in(const Cells& cells, Index j, const CodedTexts& words,
                               const LevelList& levels) {
  const Spellings spellings(cells, j, words);
  std::vector<std::optional<Index>> found(words.texts.size());
  Vector<double> codes(cells.rows());
  for (Index i = 0; i < cells.rows(); ++i) {
    const std::string& text = words.text(i);
    std::optional<Index>& level = at(found, at(words.codes, i));
    if (!level) level = spellings.level_in(levels, text);
    if (!level && spellings.is_missing(text)) fail_on_gap(cells, i, j, cure_by_dropping);
    if (!level) {
      fail(cells.place(i, j), quoted_cell(text), " is not one of the known categories",
           cells.hint(i));
    }
    codes(i) = static_cast<double>(*level);
  }
  return codes;
}

inline Categories categories_in(const Cells& cells, Index j) {
  const CodedTexts words = coded_texts(cells, j);
  LevelList levels;
  Spellings(cells, j, words).add_levels(levels, counts_of(words));
  return {levels.labels(), codes_in(cells, j, words, levels)};
}

/// For each row, whether it lacks any of these columns.
inline std::vector<bool> missing_in(const Cells& cells, std::span<const Index> wanted) {
  cells.check_widths();
  std::vector<bool> lacking(static_cast<std::size_t>(cells.rows()));
  for (const Index j : wanted) {
    std::optional<bool> dash_is_missing;
    for (Index i = 0; i < cells.rows(); ++i) {
      if (at(lacking, i) || !cells.lacks(i, j)) continue;
      const bool is_dash = is_run_of('-', cells.field(i, j).raw);
      if (is_dash && !dash_is_missing)
        dash_is_missing = Spellings(cells, j, coded_texts(cells, j)).is_missing("-");
      at(lacking, i) = !is_dash || *dash_is_missing;
    }
  }
  return lacking;
}

inline Cells without_missing(const Cells& cells, std::span<const Index> wanted) {
  std::vector<Index> kept;
  for (Index i = 0; const bool lacks : missing_in(cells, wanted)) {
    if (!lacks) kept.push_back(i);
    ++i;
  }
  return cells.take(kept, true);
}

}  // namespace linreg::detail
