// A formula that has learned from its training rows, as a model holds it.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "linreg/detail/base/spelling.hpp"
#include "linreg/detail/formula/layout.hpp"

namespace linreg::detail {

/// Less its spaces and backticks.
inline std::string bare_name(std::string_view name) {
  std::string text(name);
  std::erase_if(text, [](char c) { return c == ' ' || c == '`'; });
  return text;
}

struct LearnedFormula {
  explicit LearnedFormula(Specification learned)
      : specification(std::move(learned)),
        layout(specification),
        names(names_of_columns(specification, layout)) {}

  Specification specification;
  Layout layout;
  std::vector<std::string> names;

  /// The column of that name, less spaces and backticks; or the only one of that category.
  Index column_named(std::string_view name) const {
    if (const auto found = std::ranges::find(names, name); found != names.end())
      return found - names.begin();
    const std::string wanted = bare_name(name);
    std::vector<Index> matches;
    for (Index j = 0; j < std::ssize(names); ++j) {
      const std::string own = bare_name(at(names, j));
      const bool is_its_level =
          own.starts_with(wanted + "=") && own.find(':', wanted.size()) == own.npos;
      if (own == wanted || is_its_level) matches.push_back(j);
    }
    if (matches.size() == 1) return matches[0];
    for (const FormulaVariable& variable : specification.variables) {
      const auto* const category = std::get_if<Category>(&variable);
      if (category != nullptr && !category->labels.empty() &&
          concat(label_of(category->source), "=", category->labels[0]) == name)
        fail(quoted_cell(name), " is the base level, which has no coefficient");
    }
    fail("no coefficient is named ", quoted_cell(name), suggestion(name, names));
  }

  /// Its place among the effects.
  Index effect_named(std::string_view name) const {
    std::vector<std::string> known;
    for (const Index variable : specification.effects) {
      if (known.emplace_back(label_of(specification.category(variable)->source)) == name)
        return std::ssize(known) - 1;
    }
    fail("no absorbed factor is named ", quoted_cell(name), suggestion(name, known));
  }

  /// The label of each column's term.
  std::vector<std::string> column_terms() const {
    std::vector<std::string> terms;
    for (std::size_t t = 0; t < layout.terms.size(); ++t)
      terms.insert(terms.end(), static_cast<std::size_t>(layout.terms[t].width),
                   specification.labels[t]);
    return terms;
  }

  const Category& category_named(std::string_view name) const {
    std::vector<std::string> known;
    for (const FormulaVariable& variable : specification.variables) {
      const auto* const category = std::get_if<Category>(&variable);
      if (category != nullptr && known.emplace_back(label_of(category->source)) == name)
        return *category;
    }
    fail("no category is named ", quoted_cell(name), suggestion(name, known));
  }
};

}  // namespace linreg::detail
