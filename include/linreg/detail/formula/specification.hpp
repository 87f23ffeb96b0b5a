// All that a model remembers of its formula and its training rows. It holds no table, and finds
// columns by name and levels by label.
#pragma once

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "linreg/detail/features/basis.hpp"
#include "linreg/detail/formula/expansion.hpp"
#include "linreg/formula/language.hpp"

namespace linreg::detail {

/// A number for each row, which bases take as their column.
struct NumberInput {
  Expression expression;
  double fill = 0;      ///< what an imputed value becomes
  bool absent = false;  ///< whether the training rows had no value at all, so that none can matter
};

struct Category {
  Expression source;
  std::optional<std::string> base = std::nullopt;  ///< if the formula names one
  /// The base is first. The empty label is the level of missing values.
  std::vector<std::string> labels = {};
  std::vector<Index> counts = {};  ///< of each level's training rows

  Index size() const { return std::ssize(labels); }
  Index commonest() const { return std::ranges::max_element(counts) - counts.begin(); }
};

/// A basis numbers its columns as `Specification::inputs` does.
using FormulaVariable = std::variant<Category, Basis>;

/// What a lag counts.
struct TimeStep {
  enum class Unit { number, instant, clock, month };

  Unit unit = Unit::number;
  double length = 1;  ///< in seconds, for instants and clocks
};

struct Specification {
  Formula formula;
  Expression response;
  bool intercept = true;
  std::vector<NumberInput> inputs = {};
  std::vector<FormulaVariable> variables = {};
  std::vector<FormulaTerm> terms = {};
  std::optional<TimeStep> step = std::nullopt;  ///< if there is a lag
  Index rows_left_out = 0;
  std::vector<std::string> notes = {};
  std::vector<std::string> labels = {};  ///< of the terms

  std::vector<Index> effects = {};  ///< the categories whose effects are absorbed

  /// While fitting, the terms end with the endogenous ones and then the instruments, and the
  /// variables and the inputs end with those that only the instruments use.
  struct InstrumentCounts {
    Index endogenous_terms = 0;
    Index terms = 0;
    Index variables = 0;
    Index inputs = 0;
  };
  InstrumentCounts instruments = {};

  bool is_structural() const { return !effects.empty() || instruments.endogenous_terms > 0; }
  /// What predictions need.
  Specification without_instruments() const {
    Specification rest = *this;
    rest.terms.erase(rest.terms.end() - instruments.terms, rest.terms.end());
    rest.labels.resize(rest.terms.size());
    rest.variables.erase(rest.variables.end() - instruments.variables, rest.variables.end());
    rest.inputs.erase(rest.inputs.end() - instruments.inputs, rest.inputs.end());
    rest.instruments = {};
    return rest;
  }

  const FormulaOptions& options() const { return formula.options(); }
  /// Null for a basis.
  const Category* category(Index variable) const {
    return std::get_if<Category>(&at(variables, variable));
  }
  Category* category(Index variable) { return std::get_if<Category>(&at(variables, variable)); }

  /// Null for any other variable.
  const Smooth* smooth(Index variable) const {
    return std::get_if<Smooth>(std::get_if<Basis>(&at(variables, variable)));
  }
  /// Null if it has none.
  const Smooth* smooth_in(const FormulaTerm& term) const {
    const auto found = std::ranges::find_if(
        term, [this](Factor factor) { return smooth(factor.variable) != nullptr; });
    return found == term.end() ? nullptr : smooth(found->variable);
  }
  bool has_smooths() const {
    return std::ranges::any_of(
        terms, [this](const FormulaTerm& term) { return smooth_in(term) != nullptr; });
  }

  InputNames input_names() const {
    InputNames names;
    for (const NumberInput& input : inputs) names.push_back(label_of(input.expression));
    return names;
  }

  /// Calls `visit` on each expression of the right side, and on all within them.
  void walk_terms(const auto& visit) const {
    for (const NumberInput& input : inputs) walk(input.expression, visit);
    for (const FormulaVariable& variable : variables) {
      if (const auto* const own = std::get_if<Category>(&variable)) walk(own->source, visit);
    }
  }
  /// By the right side, in sorted order.
  std::vector<std::string> columns_read() const {
    std::set<std::string> names;
    walk_terms([&](const Expression& node) {
      if (node.kind == Expression::Kind::column) names.insert(node.word);
      if (node.calls("lag")) names.insert(options().time);
    });
    return {names.begin(), names.end()};
  }
  /// In steps; 0 if there is none.
  double longest_lag() const {
    double longest = 0;
    const auto visit = [&](const Expression& node) {
      if (node.calls("lag")) longest = std::max(longest, number_in(Arguments(node).given[1], 1));
    };
    walk(response, visit);
    walk_terms(visit);
    return longest;
  }
};

}  // namespace linreg::detail
