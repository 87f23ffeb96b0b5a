// The formula that the arguments ask for. Without --formula, the file's first rows show which
// columns are numbers and which are categories.
#pragma once

#include <algorithm>
#include <cmath>
#include <iostream>
#include <linreg/formula.hpp>
#include <set>
#include <string>
#include <vector>

#include "arguments.hpp"

namespace fit_table {

using example::find_column;
using linreg::Index;

/// How many different texts a column has.
inline Index spellings_in(const linreg::Table& table, Index j) {
  const std::vector<std::string> texts = table.text(j);
  return std::ssize(std::set(texts.begin(), texts.end()));
}

class ColumnChoice {
 public:
  ColumnChoice(const Arguments& arguments, const linreg::Table& head)
      : arguments_(arguments), head_(head) {}

  linreg::Formula formula() {
    const linreg::FormulaOptions options{
        .weights =
            arguments_.weights.empty() ? "" : name_of(find_column(head_, arguments_.weights)),
        .missing = arguments_.drop_missing ? linreg::Missing::drop
                   : arguments_.impute     ? linreg::Missing::impute
                                           : linreg::Missing::refuse,
        .new_levels_as_base = arguments_.new_levels_as_base,
        .time = arguments_.time};
    return {arguments_.formula.empty() ? choose() : arguments_.formula, options};
  }

  /// A formula finds columns by name, so those that share one get copies under names of their own.
  linreg::Table with_copies(linreg::Table table) const {
    for (const Index j : copied_) {
      const std::vector<bool> missing = table.missing({j});
      std::vector<std::string> texts = table.text(j);
      std::vector<double> numbers(texts.size(), std::nan(""));
      const bool numeric = table.is_numeric(j);
      const Eigen::VectorXd present =
          numeric ? table.drop_missing({j}).column(j) : Eigen::VectorXd();
      for (std::size_t i = 0, k = 0; i < texts.size(); ++i) {
        if (missing[i]) texts[i].clear();
        if (!missing[i] && numeric) numbers[i] = present.data()[k++];
      }
      table = numeric ? table.with(copy_name(j), numbers) : table.with(copy_name(j), texts);
    }
    return table;
  }
  bool needs_copies() const { return !copied_.empty(); }

 private:
  const std::string& own_name(Index j) const { return head_.names()[static_cast<std::size_t>(j)]; }
  std::string copy_name(Index j) const { return example::joined(own_name(j), " (column ", j, ")"); }
  std::string name_of(Index j) {
    if (!own_name(j).empty() && std::ranges::count(head_.names(), own_name(j)) == 1)
      return own_name(j);
    if (!arguments_.save.empty()) {
      throw linreg::InvalidInput("no column alone is named " + example::in_quotes(own_name(j)) +
                                 ", and a saved model finds its columns by name");
    }
    copied_.insert(j);
    return copy_name(j);
  }

  std::vector<Index> positions(const std::vector<std::string>& names) const {
    std::vector<Index> found(names.size());
    std::ranges::transform(names, found.begin(),
                           [&](const auto& name) { return find_column(head_, name); });
    return found;
  }

  /// Says why, if it is not.
  bool is_worth_using(Index j) const {
    constexpr double most_distinct = 0.9;
    const bool labels = j == 0 && (own_name(j).empty() || own_name(j) == "rownames");
    if (!labels && head_.is_numeric(j)) return true;
    const linreg::Table present = head_.drop_missing({j});
    if (!labels && static_cast<double>(spellings_in(present, j)) <
                       most_distinct * static_cast<double>(present.rows()))
      return true;
    std::cout << "Left out " << example::in_quotes(own_name(j))
              << (labels                ? ": row labels.\n"
                  : present.rows() == 0 ? ": no values.\n"
                                        : ": nearly all its texts differ (see --categories).\n");
    return false;
  }

  std::string choose() {
    const Index target = find_column(head_, arguments_.target);
    const Index weights = arguments_.weights.empty() ? -1 : find_column(head_, arguments_.weights);
    const std::vector<Index> categories = positions(arguments_.categories);
    const auto is_listed = [&](Index j) { return std::ranges::count(categories, j) > 0; };
    std::vector<Index> used = positions(arguments_.features);
    for (Index j = 0; j < head_.columns() && arguments_.features.empty(); ++j) {
      if (j != target && j != weights && !is_listed(j) && is_worth_using(j)) used.push_back(j);
    }
    used.insert(used.end(), categories.begin(), categories.end());
    if (used.empty()) throw linreg::InvalidInput("there is no column to predict from");

    std::string terms;
    std::string numbers;
    for (std::set<Index> seen; const Index j : used) {
      if (j == target)
        throw linreg::InvalidInput("the target, " + example::in_quotes(own_name(j)) +
                                   ", cannot also be a feature");
      if (!seen.insert(j).second) continue;
      const std::string name = linreg::Formula::quote(name_of(j));
      if (is_listed(j)) {
        terms += " + factor(" + name + ")";
      } else if (arguments_.degree > 1 && head_.is_numeric(j)) {
        numbers += name + ", ";
      } else {
        terms += " + " + name;
      }
    }
    if (!numbers.empty())
      terms.insert(0, example::joined(" + poly(", numbers, arguments_.degree, ")"));
    return linreg::Formula::quote(name_of(target)) + " ~" + terms.substr(2);
  }

  const Arguments& arguments_;
  const linreg::Table& head_;
  std::set<Index> copied_;
};

}  // namespace fit_table
