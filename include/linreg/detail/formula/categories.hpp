// A category's labels at the rows of a table, and the order of its levels.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "linreg/detail/data/groups.hpp"
#include "linreg/detail/formula/evaluator.hpp"

namespace linreg::detail {

/// Whether a column of numbers was written as TRUE and FALSE.
inline bool holds_truths(const Cells& cells, Index j) {
  if (cells.given(j) != nullptr) return cells.given(j)->kind == GivenColumn::Kind::truth;
  Index i = 0;
  while (i < cells.rows() && is_nan(cells.number(i, j))) ++i;
  return i < cells.rows() && truth_value(trimmed(cells.field(i, j).raw));
}

/// Whether a column's levels can be told by their values, which is quicker than by their texts.
inline bool has_numbered_levels(const Cells& cells, Index j) {
  if (cells.given(j) != nullptr) return is_numeric(cells, j);
  bool any = false;
  for (Index i = 0; i < cells.rows(); ++i) {
    const double x = cells.number(i, j);
    if (is_nan(x) ? !cells.lacks(i, j) : std::abs(x) >= largest_level_number) return false;
    any = any || !is_nan(x);
  }
  return any && !cells.format().options.keep_spellings;
}

/// The values from `least` on, if all are among the next few whole numbers. Else none.
inline std::vector<double> whole_number_codes(const Vector<double>& values,
                                              std::vector<Code>& codes, Execution execution) {
  constexpr Code reach = 64;  // on either side of the first value
  const double least = std::floor(values(0)) - reach;
  if (!is_finite(least) || std::abs(least) >= largest_level_number) return {};
  const Index misses = for_rows(execution, values.size(), 2, [&](Index first, Index count) {
    for (Index i = first; i < first + count; ++i) {
      const double place = values(i) - least;
      if (!is_finite(place) || place < 0 || place > 2 * reach) return Index{1};
      at(codes, i) = static_cast<Code>(place);
      if (least + at(codes, i) != values(i)) return Index{1};
    }
    return Index{0};
  });
  std::vector<double> levels(misses == 0 ? 2 * reach + 1 : 0);
  std::iota(levels.begin(), levels.end(), least);
  return levels;
}

/// The distinct finite values. Each other one gets the code after the last.
inline std::vector<double> number_codes(const Vector<double>& values, std::vector<Code>& codes,
                                        Execution execution) {
  codes.resize(static_cast<std::size_t>(values.size()));
  if (values.size() == 0) return {};
  if (auto whole = whole_number_codes(values, codes, execution); !whole.empty()) return whole;
  if (NumberedLabels<double> whole = number_whole_reals(values); !whole.labels.empty()) {
    std::ranges::transform(whole.groups, codes.begin(),
                           [](Index group) { return static_cast<Code>(group); });
    return std::move(whole.labels);
  }
  std::vector<double> present(values.begin(), values.end());
  std::erase_if(present, [](double x) { return !is_finite(x); });
  const Levels levels = present.empty() ? Levels{} : levels_of(present, double_epsilon);
  for_rows(execution, values.size(), 16, [&](Index first, Index count) {
    for (Index i = first; i < first + count; ++i)
      at(codes, i) = static_cast<Code>(is_finite(values(i)) ? levels.find(values(i))
                                                            : std::ssize(levels.values));
  });
  return levels.values;
}

/// To 15 digits, so that values which differ by rounding have one label in any two tables.
inline std::string label_of_number(double x, const Expression& source, bool is_truth) {
  const auto names = calendar_labels(source);
  if (x >= 1 && x <= static_cast<double>(names.size()))
    return std::string(at(names, static_cast<Index>(x) - 1));
  if (is_truth && (x == 0 || x == 1)) return x == 0 ? "FALSE" : "TRUE";
  if (std::abs(x) >= largest_level_number) return number_text(x);
  return x == std::trunc(x) ? std::to_string(static_cast<long long>(x)) : number_text(x, 15);
}

[[noreturn]] inline void fail_on_undefined(const Cells& cells, Index i,
                                           const Expression& expression) {
  fail(cells.place(i), ": ", printable(text_of(expression)), " is not a finite number in this row");
}

/// A category's text in each row.
struct RowLabels {
  CodedTexts words;
  Index column = Spellings::computed;
};

inline RowLabels labels_of_numbers(Evaluator& evaluator, const Expression& source,
                                   Execution execution) {
  const Vector<double> values = evaluator.evaluate(source);
  const bool truths = source.kind == Expression::Kind::column
                          ? holds_truths(evaluator.cells, evaluator.finder.position(source.word))
                          : is_truth(source);
  const bool all_finite = is_finite(values.sum());
  for (Index i = 0; i < values.size() && !all_finite; ++i) {
    if (!is_finite(values(i)) && !is_nan(values(i))) fail_on_undefined(evaluator.cells, i, source);
  }
  RowLabels result;
  for (const double x : number_codes(values, result.words.codes, execution))
    result.words.texts.push_back(label_of_number(x, source, truths));
  result.words.texts.emplace_back();
  return result;
}

/// Those of each source, or none for a null one. The file's texts come from one scan.
inline std::vector<RowLabels> labels_of(Evaluator& evaluator,
                                        const std::vector<const Expression*>& sources,
                                        Execution execution) {
  const Cells& cells = evaluator.cells;
  std::vector<RowLabels> result(sources.size());
  std::vector<std::pair<Index, RowLabels*>> in_file;
  for (std::size_t k = 0; k < sources.size(); ++k) {
    if (sources[k] == nullptr) continue;
    const bool is_column = sources[k]->kind == Expression::Kind::column;
    const Index j = is_column ? evaluator.finder.position(sources[k]->word) : Spellings::computed;
    if (!is_column || has_numbered_levels(cells, j)) {
      result[k] = labels_of_numbers(evaluator, *sources[k], execution);
    } else if (result[k].column = j; cells.given(j) != nullptr) {
      result[k].words = cells.given(j)->words;
    } else {
      in_file.emplace_back(j, &result[k]);
    }
  }
  std::ranges::sort(in_file);
  std::vector<Index> wanted;
  for (const auto& [j, labels] : in_file) {
    if (wanted.empty() || wanted.back() != j) wanted.push_back(j);
  }
  std::vector<CodedTexts> scanned = scan_texts(cells, wanted, execution);
  const RowLabels* previous = nullptr;
  for (auto next = scanned.begin(); const auto& [j, labels] : in_file) {
    if (previous != nullptr && previous->column == j) {
      labels->words = previous->words;
    } else {
      labels->words = std::move(*next++);
    }
    previous = labels;
  }
  return result;
}

/// Leaves out the levels without rows, and sorts the others: the base first and missing values
/// last; between them by the calendar, by number if all are numbers, and else by bytes.
inline void order_levels(Category& category) {
  const auto calendar = calendar_labels(category.source);
  const bool numbered = std::ranges::all_of(category.labels, [](const std::string& label) {
    return label.empty() || number_in_label(label);
  });
  std::vector<std::tuple<bool, double, std::string, Index>> keyed;
  for (Index k = 0; k < category.size(); ++k) {
    const std::string& label = at(category.labels, k);
    const double number =
        numbered ? number_in_label(label).value_or(0)
                 : static_cast<double>(std::ranges::find(calendar, label) - calendar.begin());
    if (at(category.counts, k) > 0)
      keyed.emplace_back(label.empty(), number, label, at(category.counts, k));
  }
  if (!std::ranges::is_sorted(keyed)) std::ranges::sort(keyed);
  category.labels.clear();
  category.counts.clear();
  for (auto& [is_gap, number, label, count] : keyed) {
    category.labels.push_back(std::move(label));
    category.counts.push_back(count);
  }
  if (!category.base) return;
  const std::optional<Index> base = LevelList(category.labels).find(*category.base, false);
  if (!base) {
    fail("the base ", quoted_cell(*category.base), " is not a level of ",
         printable(label_of(category.source)), suggestion(*category.base, category.labels));
  }
  const auto bring_forward = [&](auto& items) {
    std::rotate(items.begin(), items.begin() + *base, items.begin() + *base + 1);
  };
  bring_forward(category.labels);
  bring_forward(category.counts);
}

}  // namespace linreg::detail
