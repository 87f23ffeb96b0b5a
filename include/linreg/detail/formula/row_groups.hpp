// The groups that a column of the table puts a frame's rows in.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "linreg/detail/data/groups.hpp"
#include "linreg/detail/formula/model_frame.hpp"

namespace linreg::detail {

/// The labels are all that the column has, in the order of a category's levels.
inline NumberedLabels<std::string> groups_in(const Specification& specification, const Cells& cells,
                                             const std::string& name, const ModelFrame& frame) {
  Evaluator evaluator(specification, cells, {}, {false, false, default_execution()});
  Category category{column_named(name)};
  const auto [words, j] =
      std::move(labels_of(evaluator, {&category.source}, default_execution())[0]);
  const Spellings spellings(cells, j, words);
  LevelList found;
  spellings.add_levels(found, counts_of(words));
  category.labels = found.labels();
  category.counts.assign(category.labels.size(), 1);
  order_levels(category);

  const LevelList levels(category.labels);
  std::vector<std::optional<Index>> group_of;
  for (const std::string& text : words.texts) group_of.push_back(spellings.level_in(levels, text));
  NumberedLabels<std::string> result{std::move(category.labels), {}};
  for (Index i = 0; i < frame.rows(); ++i) {
    const std::optional<Index> group = at(group_of, at(words.codes, frame.place(i)));
    if (!group)
      fail_on_gap(cells, frame.place(i), evaluator.finder.position(name),
                  "each row of the fit needs its group");
    result.groups.push_back(*group);
  }
  return result;
}

/// Just the groups, which for whole numbers need no labels.
inline std::vector<Index> clusters_in(const Specification& specification, const Cells& cells,
                                      const std::string& name, const ModelFrame& frame) {
  const Index j = cells.lookup().position(name);
  if (has_numbered_levels(cells, j)) {
    std::vector<double> values(static_cast<std::size_t>(frame.rows()));
    for (Index i = 0; i < frame.rows(); ++i) at(values, i) = cells.number(frame.place(i), j);
    if (NumberedLabels<double> whole = number_whole_reals(values); !whole.labels.empty())
      return std::move(whole.groups);
  }
  return groups_in(specification, cells, name, frame).groups;
}

}  // namespace linreg::detail
