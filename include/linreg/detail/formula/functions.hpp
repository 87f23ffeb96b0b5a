// The functions that a formula may call, and their arguments.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string_view>
#include <vector>

#include "linreg/detail/formula/expression.hpp"

namespace linreg::detail {

inline constexpr std::size_t most_parameters = 6;

struct Function {
  enum class Role {
    arithmetic,  ///< a number from a number
    calendar,    ///< a number from a column of dates
    lag,
    term,  ///< several columns, so it can stand only as a term
  };

  std::string_view name;
  Role role;
  std::array<std::string_view, most_parameters> parameters = {"x"};
  std::size_t required = 1;
  double (*apply)(double) = nullptr;
};

constexpr Function arithmetic(std::string_view name, double (*apply)(double)) {
  return {name, Function::Role::arithmetic, {"x"}, 1, apply};
}

inline constexpr std::array formula_functions{
    arithmetic("I", [](double x) { return x; }),
    arithmetic("log", [](double x) { return std::log(x); }),
    arithmetic("log2", [](double x) { return std::log2(x); }),
    arithmetic("log10", [](double x) { return std::log10(x); }),
    arithmetic("log1p", [](double x) { return std::log1p(x); }),
    arithmetic("sqrt", [](double x) { return std::sqrt(x); }),
    arithmetic("exp", [](double x) { return std::exp(x); }),
    arithmetic("abs", [](double x) { return std::abs(x); }),
    arithmetic("sin", [](double x) { return std::sin(x); }),
    arithmetic("cos", [](double x) { return std::cos(x); }),
    Function{"trend", Function::Role::calendar},
    Function{"year", Function::Role::calendar},
    Function{"month", Function::Role::calendar},
    Function{"weekday", Function::Role::calendar},
    Function{"hour", Function::Role::calendar},
    Function{"time_of_day", Function::Role::calendar},
    Function{"day_of_year", Function::Role::calendar},
    Function{"lag", Function::Role::lag, {"x", "k"}},
    Function{"factor", Function::Role::term, {"x", "base"}},
    Function{"poly", Function::Role::term, {"x", "degree"}, 2},
    Function{"spline", Function::Role::term, {"x", "count"}, 2},
    Function{"hinge", Function::Role::term, {"x", "knot", "side"}, 2},
    Function{"fourier", Function::Role::term, {"x", "period", "harmonics"}, 3},
    Function{"smooth", Function::Role::term, {"x", "knots", "period", "by", "knots2", "period2"}}};

/// What to write in place of a function that only R has.
struct Counterpart {
  std::string_view in_r;
  std::string_view advice;
};

inline constexpr std::array counterparts{
    Counterpart{"ns", "write spline(x, count)"},
    Counterpart{"bs", "write spline(x, count)"},
    Counterpart{"s", "write smooth(x)"},
    Counterpart{"te", "write smooth(x, z)"},
    Counterpart{"scale", "write poly(x, 1)"},
    Counterpart{"offset", "subtract it on the left side, as in I(y - z) ~ x"},
    Counterpart{"cbind", "fit each target by a formula of its own"}};

/// Null if there is none of that name.
inline const Function* function_named(std::string_view name) {
  const auto found = std::ranges::find(formula_functions, name, &Function::name);
  return found == formula_functions.end() ? nullptr : &*found;
}

/// The value of arithmetic on numbers alone.
inline std::optional<double> constant_in(const Expression& expression) {
  using enum Expression::Kind;
  if (expression.kind == number) return expression.number;
  if (expression.kind != brackets && expression.kind != negation && expression.kind != chain)
    return std::nullopt;
  double value = 0;
  for (const Expression& operand : expression.operands) {
    const std::optional<double> next = constant_in(operand);
    if (!next || operand.prefix == ":") return std::nullopt;
    value = operand.prefix.empty() ? *next : operate(operand.prefix, value, *next);
  }
  if (!is_finite(value)) return std::nullopt;
  return expression.kind == negation ? -value : value;
}

/// A call's arguments, matched to the parameters by name and then by position, as in R.
struct Arguments {
  /// The call must be of a known function.
  explicit Arguments(const Expression& call) {
    const auto& parameters = function_named(call.word)->parameters;
    std::vector<const Expression*> unnamed;
    for (const Expression& operand : call.operands) {
      const auto k = static_cast<std::size_t>(std::ranges::find(parameters, operand.prefix) -
                                              parameters.begin());
      if (operand.prefix.empty()) {
        unnamed.push_back(&operand);
      } else {
        (k < given.size() && given[k] == nullptr ? given[k] : unmatched) = &operand;
      }
    }
    const std::size_t more = further_columns(call, unnamed);
    auto next = unnamed.begin();
    for (std::size_t k = 0; k < given.size() && !parameters[k].empty(); ++k) {
      if (given[k] == nullptr && next != unnamed.end()) given[k] = *next++;
      if (k == 0) columns.push_back(given[0]);
      while (columns.size() <= more) columns.push_back(*next++);
    }
    if (next != unnamed.end()) unmatched = *next;
  }

  const Expression& x() const { return *given[0]; }

  std::array<const Expression*, most_parameters> given = {};  ///< null where one is left out
  std::vector<const Expression*> columns;  ///< x, and the others of a polynomial or a surface
  const Expression* unmatched = nullptr;

 private:
  /// A polynomial takes any number before its degree, and a smooth all before its first number.
  std::size_t further_columns(const Expression& call,
                              const std::vector<const Expression*>& unnamed) const {
    const std::size_t x = given[0] == nullptr ? 1U : 0U;
    const std::size_t usual = x + (given[1] == nullptr ? 1U : 0U);
    if (call.word == "poly" && unnamed.size() > usual) return unnamed.size() - usual;
    std::size_t more = 0;
    while (call.word == "smooth" && x + more < unnamed.size() && !constant_in(*unnamed[x + more]))
      ++more;
    return more;
  }
};

/// Those of a smooth, by name.
struct SmoothArguments {
  explicit SmoothArguments(const Arguments& all)
      : columns(all.columns),
        knots{all.given[1], all.given[4]},
        periods{all.given[2], all.given[5]},
        by(all.given[3]) {}

  std::vector<const Expression*> columns;
  std::array<const Expression*, 2> knots;  ///< for each column
  std::array<const Expression*, 2> periods;
  const Expression* by;
};

/// For an argument that has been checked.
inline double number_in(const Expression* argument, double otherwise = 0) {
  return argument == nullptr ? otherwise : constant_in(*argument).value_or(otherwise);
}

/// Whether it is arithmetic whose last step is a comparison, which R takes for a category.
inline bool is_truth(const Expression& expression) {
  if (expression.calls("I") || expression.kind == Expression::Kind::brackets)
    return is_truth(expression.operands[0]);
  return expression.kind == Expression::Kind::chain && is_comparison(expression.operands[1].prefix);
}

inline bool has_lag(const Expression& expression) {
  return expression.calls("lag") || std::ranges::any_of(expression.operands, has_lag);
}

}  // namespace linreg::detail
