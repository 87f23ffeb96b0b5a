// The mistakes in a formula that show without a table. What passes here needs no further checks of
// its form.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "linreg/detail/base/spelling.hpp"
#include "linreg/detail/features/smooth.hpp"
#include "linreg/detail/features/spline.hpp"
#include "linreg/detail/formula/functions.hpp"

namespace linreg::detail {

class Grammar {
 public:
  /// `has_time` says whether a column of times is named, as a lag needs.
  Grammar(std::string_view text, bool has_time) : text_(text), has_time_(has_time) {}

  /// The right side, in which operators combine terms.
  void check_terms(const Expression& node, bool in_sum = true) const {
    if (node.kind == Kind::text) refuse_text(node);
    if (node.kind == Kind::call) return check_call(node, true);
    if (node.kind == Kind::number && (!in_sum || (node.number != 0 && node.number != 1)))
      refuse(node, "the only numbers among terms are + 1 and + 0 or - 1; put arithmetic in I()");
    const std::string_view sign =
        node.kind == Kind::chain ? node.operands[1].prefix : std::string_view();
    if (sign == "^") {
      check_terms(node.operands[0], false);
      return check_count(node.operands[1], "a power of terms", most_features);
    }
    for (const Expression& operand : node.operands) {
      if (operand.prefix == "/")
        refuse(node, "put a quotient in I(); for b nested in a, write a + a:b");
      if (is_comparison(operand.prefix))
        refuse(node, concat(operand.prefix, " is arithmetic, so put this in I()"));
      check_terms(operand, in_sum && sign != "*" && sign != ":");
    }
  }

  /// A sum of factors.
  void check_effects(const Expression& node) const {
    const bool is_sum = node.kind == Kind::chain &&
                        std::ranges::all_of(node.operands, [](const Expression& operand) {
                          return operand.prefix.empty() || operand.prefix == "+";
                        });
    for (const Expression& operand : is_sum ? std::span(node.operands) : std::span(&node, 1)) {
      if (operand.kind != Kind::column && operand.kind != Kind::call)
        refuse(operand,
               "the effects are a sum of columns; for pairs of levels, add a column of the pairs");
      operand.calls("factor") ? check_call(operand, true) : check_arithmetic(operand);
    }
  }

  /// What gives one number for each row.
  void check_arithmetic(const Expression& node) const {
    if (node.kind == Kind::text) refuse_text(node);
    if (node.kind == Kind::dot) refuse(node, "the dot can stand only among the terms");
    if (node.kind == Kind::call) return check_call(node, false);
    if (compares_text(node)) return;
    for (const Expression& operand : node.operands) {
      if (operand.prefix == ":") refuse(node, "in arithmetic, a product is written with *");
      check_arithmetic(operand);
    }
  }

  /// As in `sex == "male"`.
  static bool compares_text(const Expression& node) {
    return node.kind == Kind::chain && node.operands.size() == 2 &&
           node.operands[0].kind == Kind::column && node.operands[1].kind == Kind::text &&
           (node.operands[1].prefix == "==" || node.operands[1].prefix == "!=");
  }

 private:
  using Kind = Expression::Kind;

  [[noreturn]] void refuse(const Expression& node, const std::string& message) const {
    fail_in_formula(text_, node.span, message);
  }
  [[noreturn]] void refuse_text(const Expression& node) const {
    refuse(node, concat("a text cannot stand here; a column is written ",
                        printable(name_in_formula(node.word))));
  }

  const Function& known_function(const Expression& call) const {
    if (const Function* const function = function_named(call.word)) return *function;
    std::vector<std::string_view> names(formula_functions.size());
    std::ranges::transform(formula_functions, names.begin(), &Function::name);
    const auto foreign = std::ranges::find(counterparts, call.word, &Counterpart::in_r);
    const std::string hint = foreign == counterparts.end() ? suggestion(call.word, names)
                                                           : concat("; ", foreign->advice);
    fail_in_formula(text_, {call.span.begin, call.span.begin + call.word.size()},
                    concat("there is no function ", quoted_cell(call.word), hint));
  }

  void check_call(const Expression& call, bool is_term) const {
    const Function& function = known_function(call);
    std::string form = concat(call.word, "(x");
    for (const std::string_view parameter : function.parameters)
      form += parameter.empty() || parameter == "x" ? "" : concat(", ", parameter);
    const Arguments arguments(call);
    if (arguments.unmatched != nullptr)
      refuse(*arguments.unmatched, concat("this argument is not one of ", form, ")"));
    for (std::size_t k = 0; k < function.required; ++k) {
      if (arguments.given[k] == nullptr)
        refuse(call, concat("the ", function.parameters[k], " is missing from ", form, ")"));
    }
    if (function.role == Function::Role::term && !is_term)
      refuse(call, concat(call.word, " makes several columns, so it can stand only as a term"));
    if (function.role == Function::Role::calendar && arguments.x().kind != Kind::column)
      refuse(arguments.x(), concat(call.word, " takes the name of a column of dates"));
    for (const Expression* const x : arguments.columns) check_arithmetic(*x);
    check_settings(call, arguments);
  }

  /// The arguments after x.
  void check_settings(const Expression& call, const Arguments& arguments) const {
    const Expression* const second = arguments.given[1];
    const Expression* const third = arguments.given[2];
    if (call.calls("lag")) {
      if (!has_time_)
        refuse(call, "a lag needs the formula's option time, to name the column of times");
      if (has_lag(arguments.x())) refuse(call, "a lag cannot hold another; add their steps");
      if (second != nullptr) check_count(*second, "the number of steps", most_features);
    }
    if (call.calls("poly")) check_count(*second, "the degree", most_degree);
    if (call.calls("spline")) check_count(*second, "the count", NaturalSpline::most_columns);
    if (call.calls("smooth")) check_smooth(SmoothArguments(arguments));
    if (call.calls("fourier")) {
      check_period(*second);
      check_count(*third, "the number of harmonics", most_features);
    }
    if (call.calls("hinge") && !constant_in(*second)) refuse(*second, "the knot must be a number");
    if (call.calls("hinge") && third != nullptr && third->word != "above" && third->word != "below")
      refuse(*third, R"(the side must be "above" or "below")");
    if (call.calls("hinge") && third != nullptr && third->kind != Kind::text)
      refuse(*third, "put the side in quotes");
    if (call.calls("factor") && second != nullptr && second->kind != Kind::text &&
        !constant_in(*second))
      refuse(*second, "the base must be a number, or a level in quotes");
  }

  void check_smooth(const SmoothArguments& smooth) const {
    if (smooth.columns.size() > 2) refuse(*smooth.columns[2], "a smooth takes one column or two");
    for (const Expression* const second : {smooth.knots[1], smooth.periods[1]}) {
      if (second != nullptr && smooth.columns.size() < 2)
        refuse(*second, "this is for a second column, as in smooth(x, z)");
    }
    for (const Expression* const knots : smooth.knots) {
      if (knots != nullptr)
        check_count(*knots, "the number of knots", SmoothAxis::most_knots, SmoothAxis::least_knots);
    }
    for (const Expression* const period : smooth.periods) {
      if (period != nullptr) check_period(*period);
    }
    if (smooth.by == nullptr) return;
    if (smooth.by->kind != Kind::column && smooth.by->kind != Kind::call)
      refuse(*smooth.by, "by takes a column or a function of one; put arithmetic in I()");
    check_terms(*smooth.by, false);
  }

  void check_period(const Expression& node) const {
    if (constant_in(node).value_or(0) <= 0) refuse(node, "the period must be a positive number");
  }
  void check_count(const Expression& node, const char* what, Index most, Index least = 1) const {
    const double count = constant_in(node).value_or(0);
    if (count < static_cast<double>(least) || count > static_cast<double>(most) ||
        count != std::floor(count))
      refuse(node, concat(what, " must be a whole number from ", least, " to the limit of ", most));
  }

  std::string_view text_;
  bool has_time_;
};

}  // namespace linreg::detail
