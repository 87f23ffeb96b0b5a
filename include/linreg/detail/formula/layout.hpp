// Which columns a formula's terms make.
//
// A term is some categories times some bases. The products of its bases' columns are its carriers,
// and each combination of levels is a cell, which has a column for each carrier. A row is in at
// most one cell of each term, so its non-zeros are just the carriers, at a place that its levels
// choose. Terms with the same bases share their carriers.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "linreg/detail/features/products.hpp"
#include "linreg/detail/formula/specification.hpp"

namespace linreg::detail {

struct CarrierGroup {
  Bases bases;  ///< with none, the one carrier is 1
  Index first;  ///< among all carriers
  Index width;
};

/// A category within a term.
struct Indicator {
  Index variable;
  Index first_level;  ///< 1 if the base has no column
  Index levels;       ///< that have columns
  Index stride = 0;   ///< columns from one level to the next
};

struct TermColumns {
  Index first;
  Index width;
  Index group;
  std::vector<Indicator> indicators;

  /// Where the cell of the levels `level_of(variable)` starts within the term; −1 if it has none.
  Index cell(const auto& level_of) const {
    Index offset = 0;
    for (const Indicator& indicator : indicators) {
      const Index place = level_of(indicator.variable) - indicator.first_level;
      if (place < 0) return -1;
      offset += place * indicator.stride;
    }
    return offset;
  }
  /// The level that an indicator has in the term's column k.
  static Index level_at(Index k, const Indicator& indicator) {
    return indicator.first_level + k / indicator.stride % indicator.levels;
  }
};

class Layout {
 public:
  /// With `all_levels`, every base level has columns too.
  explicit Layout(const Specification& specification, bool all_levels = false)
      : inputs(specification.input_names()) {
    std::map<VariableSet, Index> known{{{}, 0}};
    for (const FormulaTerm& term : specification.terms) {
      VariableSet numeric;
      std::vector<Indicator> indicators;
      for (const Factor& factor : term) {
        const Category* const category = specification.category(factor.variable);
        const Index skipped = all_levels || factor.keeps_base ? 0 : 1;
        if (category == nullptr) {
          numeric.push_back(factor.variable);
        } else {
          indicators.push_back(
              {factor.variable, skipped, std::max<Index>(category->size() - skipped, 0)});
        }
      }
      const auto [entry, is_new] = known.try_emplace(numeric, std::ssize(groups));
      if (is_new) add_group(specification, numeric);
      add_term(entry->second, std::move(indicators));
    }
  }

  InputNames inputs;
  std::vector<CarrierGroup> groups{{{}, 0, 1}};
  std::vector<TermColumns> terms;
  Index columns = 0;

  Index carriers() const { return groups.back().first + groups.back().width; }
  const CarrierGroup& group_of(const TermColumns& term) const { return at(groups, term.group); }

 private:
  static void check_count(double count) {
    if (count > most_features)
      fail("the formula makes more than the limit of ", most_features, " columns");
  }

  void add_group(const Specification& specification, const VariableSet& numeric) {
    Bases bases;
    for (const Index variable : numeric)
      bases.push_back(std::get<Basis>(at(specification.variables, variable)));
    const double width = Product<>(bases).width();
    check_count(width);
    groups.push_back({std::move(bases), carriers(), static_cast<Index>(width)});
  }

  void add_term(Index group, std::vector<Indicator> indicators) {
    auto width = static_cast<double>(at(groups, group).width);
    for (Index k = std::ssize(indicators) - 1; k >= 0; --k) {
      at(indicators, k).stride = static_cast<Index>(width);
      width *= static_cast<double>(at(indicators, k).levels);
      check_count(width);
    }
    check_count(static_cast<double>(columns) + width);
    terms.push_back({columns, static_cast<Index>(width), group, std::move(indicators)});
    columns += terms.back().width;
  }
};

/// As in race=black:educ, with the factors in the formula's order.
inline std::vector<std::string> names_of_columns(const Specification& specification,
                                                 const Layout& layout) {
  std::vector<std::string> names;
  for (Index t = 0; t < std::ssize(layout.terms); ++t) {
    const TermColumns& term = at(layout.terms, t);
    const CarrierGroup& group = layout.group_of(term);
    for (Index k = 0; k < term.width; ++k) {
      const std::vector<std::string> of_bases =
          Product<>(group.bases).names(k % group.width, layout.inputs);
      auto basis = of_bases.begin();
      auto indicator = term.indicators.begin();
      std::string& name = names.emplace_back();
      for (const Factor& factor : at(specification.terms, t)) {
        if (basis != of_bases.begin() || indicator != term.indicators.begin()) name += ':';
        const Category* const category = specification.category(factor.variable);
        if (category == nullptr) {
          name += *basis++;
          continue;
        }
        const std::string& label = at(category->labels, TermColumns::level_at(k, *indicator++));
        name += concat(label_of(category->source), "=", label.empty() ? "(missing)" : label);
      }
    }
  }
  return names;
}

}  // namespace linreg::detail
