// The syntax tree of a formula, how it prints, and how an error points into its text.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "linreg/detail/base/fail.hpp"
#include "linreg/detail/base/floating_point.hpp"

namespace linreg::detail {

/// Bytes of a formula's text.
struct TextSpan {
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// A run of operators of one precedence is one node, so that only brackets make the tree deep.
struct Expression {
  enum class Kind { number, text, column, dot, call, brackets, negation, chain };

  Kind kind = Kind::number;
  std::string word = {};  ///< a column's or a function's name, a text, or a number as written
  double number = 0;
  std::vector<Expression> operands = {};
  /// In a chain, the operator before this operand; in a call, the name given to this argument.
  std::string prefix = {};
  TextSpan span = {};

  bool calls(std::string_view function) const { return kind == Kind::call && word == function; }
};

inline Expression column_named(std::string name) {
  return {Expression::Kind::column, std::move(name)};
}

/// Calls `visit` on the expression and on all within it.
void walk(auto& expression, const auto& visit) {
  visit(expression);
  for (auto& operand : expression.operands) walk(operand, visit);
}

/// All that is not ASCII counts as letters.
constexpr bool is_name_byte(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '.' ||
         (c & 0x80) != 0;
}
inline bool starts_with_number(std::string_view text) {
  if (text.starts_with('.')) text.remove_prefix(1);
  return !text.empty() && is_digit(text[0]);
}

inline std::string enclosed(std::string_view text, char quote) {
  std::string result(1, quote);
  for (const char c : text) result.append(c == quote || c == '\\' ? 1 : 0, '\\') += c;
  return result + quote;
}

/// A column's name as a formula must spell it.
inline std::string name_in_formula(std::string_view name) {
  const bool plain = !name.empty() && name != "." && !starts_with_number(name) &&
                     std::ranges::all_of(name, is_name_byte);
  return plain ? std::string(name) : enclosed(name, '`');
}

LINREG_NOINLINE inline void append_leaf(std::string& out, const Expression& leaf) {
  out +=
      leaf.kind == Expression::Kind::text ? enclosed(leaf.word, '"') : name_in_formula(leaf.word);
}

inline void append_text(std::string& out, const Expression& expression) {
  using enum Expression::Kind;
  if (expression.kind == text || expression.kind == column) return append_leaf(out, expression);
  const bool is_enclosed = expression.kind == call || expression.kind == brackets;
  out.append(expression.kind == negation ? "-" : "")
      .append(expression.word)
      .append(is_enclosed ? "(" : "");
  for (const Expression& operand : expression.operands) {
    const std::string& prefix = operand.prefix;
    if (expression.kind == call) {
      out.append(&operand == expression.operands.data() ? "" : ", ")
          .append(prefix)
          .append(prefix.empty() ? "" : " = ");
    } else {
      const char* const space =
          prefix.empty() || prefix == "^" || prefix == "/" || prefix == ":" ? "" : " ";
      out.append(space).append(prefix).append(space);
    }
    append_text(out, operand);
  }
  out.append(is_enclosed ? ")" : "");
}

/// In R's spacing. Parsing it gives the same tree.
inline std::string text_of(const Expression& expression) {
  std::string text;
  append_text(text, expression);
  return text;
}

/// As a coefficient's name has it.
inline std::string label_of(const Expression& expression) {
  return expression.kind == Expression::Kind::column ? expression.word : text_of(expression);
}

inline bool is_comparison(std::string_view sign) {
  return !sign.empty() && std::string_view("<>=!").find(sign[0]) != sign.npos;
}

inline double operate(std::string_view sign, double a, double b) {
  const bool or_equal = sign.size() > 1;
  switch (sign[0]) {
    case '+':
      return a + b;
    case '-':
      return a - b;
    case '*':
      return a * b;
    case '/':
      return a / b;
    case '^':
      return b == 2 ? a * a : std::pow(a, b);
    case '<':
      return a < b || (or_equal && a == b) ? 1 : 0;
    case '>':
      return a > b || (or_equal && a == b) ? 1 : 0;
    default:
      return (a == b) == (sign[0] == '=') ? 1 : 0;
  }
}

/// Throws the message, and below it the text around `span`, which is underlined.
[[noreturn]] inline void fail_in_formula(std::string_view text, TextSpan span,
                                         const std::string& message) {
  constexpr std::size_t context = 40;
  const auto whole_character = [&](std::size_t place) {
    while (place < text.size() && is_continuation_byte(text[place])) ++place;
    return std::min(place, text.size());
  };
  const auto characters = [&](std::size_t from, std::size_t to) {
    const std::string_view part = text.substr(from, to - from);
    return part.size() -
           static_cast<std::size_t>(std::ranges::count_if(part, is_continuation_byte));
  };
  const std::size_t first = whole_character(span.begin - std::min(span.begin, context));
  const std::size_t begin = whole_character(span.begin);
  const std::size_t end = whole_character(std::clamp(span.end, begin, begin + context));
  const std::size_t last = whole_character(end + context);
  const std::string_view cut = first > 0 ? "..." : "";
  fail("in the formula, at character ", characters(0, begin) + 1, ": ", message, "\n  ", cut,
       printable(std::string(text.substr(first, last - first))), last < text.size() ? "..." : "",
       "\n  ", std::string(cut.size() + characters(first, begin), ' '),
       std::string(std::max<std::size_t>(characters(begin, end), 1), '^'));
}

}  // namespace linreg::detail
