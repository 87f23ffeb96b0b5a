// A file as chunks of numbers: which of its columns are in use, and their values.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "arguments.hpp"

namespace fit_table {

using example::find_column;
using linreg::Index;
using Matrix = linreg::Matrix<double>;
using Vector = linreg::Vector<double>;

/// Calls `visit(table)` on each chunk, with a progress bar if the file is long and stderr a
/// terminal.
void for_each_chunk(const Arguments& arguments, const auto& visit) {
  linreg::TableReader reader(arguments.file, arguments.format);
  std::error_code unknown;
  const auto size = static_cast<double>(std::filesystem::file_size(arguments.file, unknown));
  const bool shown = !unknown && size > 2e7 && isatty(STDERR_FILENO) != 0;
  while (const auto chunk = reader.next()) {
    if (shown) std::cerr << "\r\033[K";
    visit(*chunk);
    const auto done = static_cast<std::size_t>(
        std::min(1.0, static_cast<double>(reader.bytes_read()) / size) * 40);
    if (shown)
      std::cerr << "[" << std::string(done, '#') << std::string(40 - done, ' ') << "] "
                << done * 5 / 2 << "%";
  }
  if (shown) std::cerr << "\r\033[K";
}

struct Input {
  std::string name;
  Index position = 0;
  bool is_category = false;
  std::vector<std::string> labels = {};  ///< a category's code is its place here
};

struct Rows {
  Matrix x;
  Vector y;
  Vector weights;
};

struct Layout {
  std::vector<Input> inputs;
  std::optional<Index> target;
  std::optional<Index> weights;

  std::vector<Index> positions() const {
    std::vector<Index> all;
    all.reserve(inputs.size() + 2);
    for (const Input& input : inputs) all.push_back(input.position);
    for (const std::optional<Index>& other : {target, weights}) {
      if (other) all.push_back(*other);
    }
    return all;
  }

  Rows numbers(const linreg::Table& table) const {
    Rows rows{Matrix(table.rows(), inputs.size()), target ? table.column(*target) : Vector(),
              weights ? table.column(*weights) : Vector()};
    for (Index i = 0; i < rows.weights.size(); ++i) {
      if (rows.weights(i) < 0)
        throw linreg::InvalidInput("line " + std::to_string(table.line(i)) +
                                   ": the weight is negative");
    }
    Index j = 0;
    for (const Input& input : inputs)
      rows.x.col(j++) = input.is_category ? table.codes(input.position, input.labels)
                                          : table.column(input.position);
    return rows;
  }

  /// Adds the labels that are new in this table to their inputs'.
  void learn_labels(const linreg::Table& table) {
    for (Input& input : inputs) {
      if (!input.is_category) continue;
      const std::set<std::string> known(input.labels.begin(), input.labels.end());
      for (const std::string& level : table.categories(input.position).levels) {
        if (!known.contains(level)) input.labels.push_back(level);
      }
    }
  }
};

/// The columns that the arguments ask for, judged by the file's first rows. Says what it leaves
/// out.
inline Layout choose_layout(const Arguments& arguments, const linreg::Table& head) {
  if (head.rows() == 0) throw linreg::InvalidInput(arguments.file.string() + " has no rows");
  Layout layout{{}, find_column(head, arguments.target), std::nullopt};
  if (!arguments.weights.empty()) layout.weights = find_column(head, arguments.weights);
  const auto name_of = [&](Index j) { return head.names()[static_cast<std::size_t>(j)]; };
  std::vector<Index> categories;
  categories.reserve(arguments.categories.size());
  for (const std::string& name : arguments.categories)
    categories.push_back(find_column(head, name));
  const auto use = [&](Index j) {
    if (j == layout.target)
      throw linreg::InvalidInput("the target, " + name_of(j) + ", cannot also be a feature");
    if (std::ranges::count(layout.inputs, j, &Input::position) > 0) return;
    if (!arguments.save.empty() && std::ranges::count(head.names(), name_of(j)) > 1) {
      throw linreg::InvalidInput("several columns are named " + example::in_quotes(name_of(j)) +
                                 ", and a saved model finds its columns by name");
    }
    layout.inputs.push_back({name_of(j), j, std::ranges::count(categories, j) > 0});
  };

  for (const std::string& name : arguments.features) {
    const Index j = find_column(head, name);
    if (std::ranges::count(categories, j) == 0 && !head.is_numeric(j) &&
        head.drop_missing({j}).rows() > 0) {
      throw linreg::InvalidInput("column " + example::in_quotes(name_of(j)) +
                                 " holds text; name it in --categories too");
    }
    use(j);
  }
  for (Index j = 0; j < head.columns() && arguments.features.empty(); ++j) {
    if (j == layout.target || j == layout.weights || std::ranges::count(categories, j) > 0)
      continue;
    const bool labels = j == 0 && (name_of(j).empty() || name_of(j) == "rownames");
    if (!labels && head.is_numeric(j)) {
      use(j);
    } else {
      std::cout << "Left out " << example::in_quotes(name_of(j))
                << (labels ? ": row labels.\n" : ": not numbers (see --categories).\n");
    }
  }
  for (const Index j : categories) use(j);
  if (layout.inputs.empty())
    throw linreg::InvalidInput("there is no numeric column to predict from");
  return layout;
}

}  // namespace fit_table
