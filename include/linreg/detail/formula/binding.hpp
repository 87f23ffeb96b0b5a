// A formula and a table's columns to a Specification that has yet to learn from the rows.
#pragma once

#include <map>
#include <optional>
#include <set>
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
    result_.response = sides_.left;
    const std::vector<Expression> dot = dot_columns();
    Expansion expansion(result_.formula.text(), sides_.right, dot);
    result_.intercept = intercept && expansion.intercept;
    result_.notes = std::move(expansion.notes);
    if (expansion.terms.empty() && !result_.intercept)
      fail("the formula has no terms and no intercept");

    add_variables(expansion);
    result_.terms = coded_terms(expansion.terms, result_.intercept, [this](Index variable) {
      return result_.category(variable) != nullptr;
    });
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

  /// All but those on the left side, the weights, the time, and row labels with no name.
  std::vector<Expression> dot_columns() const {
    std::set<std::string> used{""};
    walk(sides_.left, [&](const Expression& node) {
      if (node.kind == Expression::Kind::column) used.insert(node.word);
    });
    for (const std::string& name : {result_.options().weights, result_.options().time}) {
      if (!name.empty()) used.insert(at(cells_.names(), finder_.position(name)));
    }
    std::vector<Expression> columns;
    for (const std::string& name : cells_.names()) {
      if (!used.contains(name)) columns.push_back(column_named(name));
    }
    return columns;
  }

  /// Numbers the variables anew, since those of subtracted terms are not needed.
  void add_variables(Expansion& expansion) {
    std::map<Index, Index> numbers;
    for (const VariableSet& term : expansion.terms) {
      for (const Index variable : term) numbers[variable] = 0;
    }
    const std::string response = text_of(sides_.left);
    for (auto& [variable, number] : numbers) {
      const Expression& expression = *at(expansion.variables, variable);
      if (text_of(expression) == response)
        fail_in_formula(result_.formula.text(), expression.span,
                        "this is the left side, which cannot predict itself");
      number = std::ssize(result_.variables);
      result_.variables.push_back(variable_of(expression));
    }
    for (VariableSet& term : expansion.terms) {
      for (Index& variable : term) variable = numbers[variable];
    }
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
    if (variable.calls("poly")) return Basis(Monomials{columns, static_cast<Index>(second)});
    if (variable.calls("spline"))
      return Basis(NaturalSpline{columns[0], static_cast<Index>(second)});
    if (variable.calls("fourier"))
      return Basis(Fourier{columns[0], second, static_cast<Index>(number_in(third))});
    return Basis(Hinge{columns[0], second, third == nullptr || third->word == "above"});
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
};

}  // namespace linreg::detail
