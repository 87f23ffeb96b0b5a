// A formula and a table's columns to a Specification that has yet to learn from the rows.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "linreg/detail/formula/categories.hpp"

namespace linreg::detail {

class Binder {
 public:
  Binder(const Formula& formula, const Cells& cells)
      : cells_(cells), finder_(cells), sides_(Access::state(formula)), result_{formula, {}} {}

  /// Without `intercept`, the formula is taken to end in − 1.
  Specification bind(bool intercept, Execution execution) && {
    if (cells_.rows() == 0) fail(cells_.format().source, "the table has no rows");
    use_table_names(sides_.left);
    use_table_names(sides_.right);
    for (std::optional<Expression>* const part :
         {&sides_.effects, &sides_.endogenous, &sides_.instruments}) {
      if (*part) use_table_names(**part);
    }
    spell_out_by(sides_.right);
    result_.response = sides_.left;
    const std::vector<Expression> dot = dot_columns();
    Expansion expansion(result_.formula.text(), dot);
    std::vector<VariableSet> terms = expansion.terms_of(sides_.right);
    result_.intercept = sides_.effects || (intercept && expansion.intercept);
    result_.instruments.endogenous_terms = append_terms(sides_.endogenous, expansion, terms);
    if (terms.empty() && !result_.intercept) fail("the formula has no terms and no intercept");
    add_variables(expansion, terms);
    add_effects();

    const Index own_variables = std::ssize(result_.variables);
    const Index own_inputs = std::ssize(result_.inputs);
    result_.instruments.terms = append_terms(sides_.instruments, expansion, terms);
    add_variables(expansion, terms);
    result_.instruments.variables = std::ssize(result_.variables) - own_variables;
    result_.instruments.inputs = std::ssize(result_.inputs) - own_inputs;
    result_.notes = std::move(expansion.notes);

    for (VariableSet& term : terms) {
      std::string& label = result_.labels.emplace_back();
      for (Index& variable : term) {
        label += concat(label.empty() ? "" : ":", label_of(*at(expansion.variables, variable)));
        variable = numbers_[variable];
      }
      std::ranges::sort(term);
    }
    result_.terms = coded_terms(terms, result_.intercept, [this](Index variable) {
      return result_.category(variable) != nullptr;
    });
    for (Index t = 0; t < std::ssize(terms); ++t) {
      if (result_.smooth_in(at(result_.terms, t)) != nullptr) complete_smooth(t);
    }
    if (result_.longest_lag() > 0)
      result_.step = step_of(cells_, finder_.position(result_.options().time), execution);
    return std::move(result_);
  }

 private:
  /// So that two spellings of a name are one variable.
  void use_table_names(Expression& side) const {
    walk(side, [this](Expression& node) {
      if (node.kind != Expression::Kind::column) return;
      const std::optional<Index> j = finder_.find(node.word);
      if (!j)
        fail_in_formula(result_.formula.text(), node.span, cells_.lookup().complaint(node.word));
      node.word = at(cells_.names(), *j);
    });
  }

  /// All but those on the left side or after a bar, the weights, the time, and row labels with no
  /// name.
  std::vector<Expression> dot_columns() const {
    std::set<std::string> used{""};
    for (const std::optional<Expression>& part :
         {std::optional(sides_.left), sides_.effects, sides_.endogenous, sides_.instruments}) {
      if (!part) continue;
      walk(*part, [&](const Expression& node) {
        if (node.kind == Expression::Kind::column) used.insert(node.word);
      });
    }
    for (const std::string& name : {result_.options().weights, result_.options().time}) {
      if (!name.empty()) used.insert(at(cells_.names(), finder_.position(name)));
    }
    std::vector<Expression> columns;
    for (const std::string& name : cells_.names()) {
      if (!used.contains(name)) columns.push_back(column_named(name));
    }
    return columns;
  }

  /// Returns how many there are.
  Index append_terms(const std::optional<Expression>& part, Expansion& expansion,
                     std::vector<VariableSet>& terms) const {
    if (!part) return 0;
    const std::vector<VariableSet> more = expansion.terms_of(*part);
    const std::set<VariableSet> known(terms.begin(), terms.end());
    if (more.empty() ||
        std::ranges::any_of(more, [&](const VariableSet& term) { return known.contains(term); }))
      fail_in_formula(result_.formula.text(), part->span,
                      "these must be some terms that are not earlier in the formula");
    terms.insert(terms.end(), more.begin(), more.end());
    return std::ssize(more);
  }

  /// Those that are new. They are numbered anew, since those of subtracted terms are not needed.
  void add_variables(const Expansion& expansion, const std::vector<VariableSet>& terms) {
    std::set<Index> used;
    for (const VariableSet& term : terms) used.insert(term.begin(), term.end());
    const std::string response = text_of(sides_.left);
    for (const Index variable : used) {
      if (!numbers_.try_emplace(variable, std::ssize(result_.variables)).second) continue;
      const Expression& expression = *at(expansion.variables, variable);
      if (text_of(expression) == response)
        fail_in_formula(result_.formula.text(), expression.span,
                        "this is the left side, which cannot predict itself");
      result_.variables.push_back(variable_of(expression));
    }
  }

  void add_effects() {
    if (!sides_.effects) return;
    const Expression& sum = *sides_.effects;
    std::set<std::string> known;
    for (const Expression& factor :
         sum.kind == Expression::Kind::chain ? std::span(sum.operands) : std::span(&sum, 1)) {
      const Expression source = alone(factor.calls("factor") ? Arguments(factor).x() : factor);
      if (!known.insert(text_of(source)).second) continue;
      result_.effects.push_back(std::ssize(result_.variables));
      result_.variables.emplace_back(Category{source});
    }
  }

  /// Every level gets a smooth of its own, since the penalty tells it from a common one.
  void complete_smooth(Index t) {
    const auto refuse = [&](const char* reason) {
      fail("in the term ", printable(at(result_.labels, t)), ": ", reason);
    };
    FormulaTerm& term = at(result_.terms, t);
    const Smooth* const own = result_.smooth_in(term);
    for (Factor& factor : term) {
      const auto* const basis = std::get_if<Basis>(&at(result_.variables, factor.variable));
      factor.keeps_base = basis == nullptr;
      if (basis != nullptr && result_.smooth(factor.variable) != own &&
          !std::holds_alternative<Identity>(*basis))
        refuse(
            "a smooth can be multiplied only by categories and plain numbers; a surface is written "
            "smooth(x, z)");
    }
    if (result_.is_structural())
      refuse(
          "a smooth cannot go with absorbed effects or instruments; write the effects as "
          "categories");
    const auto is_all_categories = [this](const FormulaTerm& other) {
      return std::ranges::all_of(
          other, [this](Factor factor) { return result_.category(factor.variable) != nullptr; });
    };
    if (term.size() == 1 && !result_.intercept &&
        std::ranges::none_of(result_.terms, is_all_categories))
      refuse("a smooth sums to zero, so it needs the intercept or a category");
  }

  /// A column with no value at all is taken for numbers.
  bool is_category(const Expression& variable) const {
    if (variable.kind != Expression::Kind::column)
      return is_calendar_category(variable) || is_truth(variable);
    const Index j = finder_.position(variable.word);
    if (is_numeric(cells_, j)) return holds_truths(cells_, j);
    Index i = 0;
    while (i < cells_.rows() && cells_.lacks(i, j)) ++i;
    return i < cells_.rows() || cells_.given(j) != nullptr;
  }

  FormulaVariable variable_of(const Expression& variable) {
    if (is_category(variable)) return Category{alone(variable)};
    if (variable.kind != Expression::Kind::call ||
        function_named(variable.word)->role != Function::Role::term)
      return Basis(Identity{input(variable)});
    const Arguments arguments(variable);
    const Expression* const third = arguments.given[2];
    if (variable.calls("factor")) return Category{alone(arguments.x()), base_in(arguments)};
    const double second = number_in(arguments.given[1]);
    std::vector<Index> columns;
    for (const Expression* const x : arguments.columns) columns.push_back(input(*x));
    if (variable.calls("smooth")) return Basis(smooth_of(columns, SmoothArguments(arguments)));
    if (variable.calls("poly")) return Basis(Monomials{columns, static_cast<Index>(second)});
    if (variable.calls("spline"))
      return Basis(NaturalSpline{columns[0], static_cast<Index>(second)});
    if (variable.calls("fourier"))
      return Basis(Fourier{columns[0], second, static_cast<Index>(number_in(third))});
    return Basis(Hinge{columns[0], second, third == nullptr || third->word == "above"});
  }

  static Smooth smooth_of(const std::vector<Index>& columns, const SmoothArguments& arguments) {
    auto knots = static_cast<double>(columns.size() == 1 ? SmoothAxis::usual_knots
                                                         : SmoothAxis::usual_surface_knots);
    Smooth smooth;
    for (std::size_t k = 0; k < columns.size(); ++k) {
      knots = number_in(arguments.knots[k], knots);
      const Expression* const period = arguments.periods[k];
      smooth.axes.push_back({columns[k], static_cast<Index>(knots),
                             period == nullptr ? std::nullopt : constant_in(*period)});
    }
    return smooth;
  }

  static std::optional<std::string> base_in(const Arguments& arguments) {
    const Expression* const base = arguments.given[1];
    if (base == nullptr) return std::nullopt;
    return base->kind == Expression::Kind::text
               ? base->word
               : label_of_number(number_in(base), arguments.x(), false);
  }

  /// Out of its chain or its call.
  static Expression alone(Expression expression) {
    expression.prefix.clear();
    return expression;
  }

  Index input(const Expression& expression) {
    const auto [entry, is_new] =
        inputs_.try_emplace(text_of(expression), std::ssize(result_.inputs));
    if (is_new) result_.inputs.push_back({alone(expression)});
    return entry->second;
  }

  const Cells& cells_;
  ColumnFinder finder_;
  FormulaSides sides_;
  Specification result_;
  std::map<std::string, Index> inputs_;
  std::map<Index, Index> numbers_;  ///< of the variables, by those that the expansion gave them
};

}  // namespace linreg::detail
