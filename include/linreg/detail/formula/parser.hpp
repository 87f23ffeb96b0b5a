// Text to a syntax tree, by recursive descent, with R's precedence. From the loosest:
//   ~ |    < <= > >= == !=    + -    * /    :    a sign    ^
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "linreg/detail/formula/expression.hpp"
#include "linreg/detail/platform/numbers.hpp"

namespace linreg::detail {

inline constexpr std::size_t longest_formula = 100'000;
inline constexpr int deepest_formula = 32;

struct FormulaSides {
  Expression left;
  Expression right;
  /// After bars, in this order: the effects to absorb, and endogenous ~ instruments.
  std::optional<Expression> effects = std::nullopt;
  std::optional<Expression> endogenous = std::nullopt;
  std::optional<Expression> instruments = std::nullopt;
};

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) {
    if (text.size() > longest_formula)
      fail("the formula has ", text.size(), " bytes, which is over the limit of ", longest_formula);
    skip_blanks();
  }

  FormulaSides formula() {
    if (rest().empty() || rest().starts_with('~'))
      refuse("what to predict is missing, as in y ~ x");
    Expression left = whole();
    if (!take("~")) refuse_next("~ between the two sides");
    FormulaSides sides{std::move(left), whole()};
    while (!sides.instruments && take("|")) {
      Expression part = whole();
      if (take("~")) {
        sides.endogenous = std::move(part);
        sides.instruments = whole();
      } else if (std::exchange(sides.effects, std::move(part))) {
        refuse_next("~ and the instruments");
      }
    }
    check_end();
    return sides;
  }

  /// All the text that is left.
  Expression expression() {
    Expression result = whole();
    check_end();
    return result;
  }

 private:
  using Kind = Expression::Kind;

  /// The signs of each precedence, the longer before the shorter.
  static constexpr std::array<std::array<std::string_view, 6>, 4> signs{
      {{"<=", ">=", "==", "!=", "<", ">"}, {"+", "-"}, {"*", "/"}, {":"}}};

  std::string_view rest() const { return text_.substr(place_); }
  void skip_blanks() {
    place_ = std::min(text_.find_first_not_of(" \t\r\n", place_), text_.size());
  }
  void advance(std::size_t bytes) {
    token_end_ = place_ += bytes;
    skip_blanks();
  }
  bool take(std::string_view sign) {
    if (sign.empty() || !rest().starts_with(sign)) return false;
    advance(sign.size());
    return true;
  }
  std::string_view next_word() const {
    const std::string_view ahead = rest();
    return {ahead.begin(), std::ranges::find_if_not(ahead, is_name_byte)};
  }

  [[noreturn]] void refuse(const std::string& message) const {
    fail_in_formula(text_, {place_, place_ + next_word().size()}, message);
  }
  [[noreturn]] void refuse_next(const char* expected) const {
    if (rest().empty()) refuse(concat("it ends where ", expected, " should be"));
    const bool is_word = !next_word().empty();
    refuse(concat("there is ", quoted_cell(is_word ? next_word() : rest().substr(0, 1)), " where ",
                  expected, " should be",
                  is_word ? "; put backticks around a name that has spaces or signs" : ""));
  }

  void check_end() const {
    if (rest().starts_with('|'))
      refuse("the instruments come last, as in y ~ x | effects | endogenous ~ instruments");
    if (!rest().empty()) refuse_next("an operator such as +");
  }

  // These parse into a node that is already in its place, so that deep nesting takes little stack.

  static Expression& new_operand(Expression& node, std::string_view prefix) {
    Expression& operand = node.operands.emplace_back();
    operand.prefix = prefix;
    return operand;
  }
  /// Makes a node the first operand of a new chain in its place.
  LINREG_NOINLINE static void start_chain(Expression& node) {
    Expression first = std::exchange(node, {Kind::chain});
    std::swap(node.prefix, first.prefix);
    node.operands.push_back(std::move(first));
  }

  Expression whole() {
    Expression node;
    chain(0, node);
    return node;
  }

  void chain(std::size_t level, Expression& node) {
    if (level == signs.size()) return signed_power(node);
    const std::size_t begin = place_;
    chain(level + 1, node);
    for (bool is_first = true;; is_first = false) {
      const auto sign = std::ranges::find_if(signs[level], [this](auto own) { return take(own); });
      if (sign == signs[level].end()) return;
      if (is_first) start_chain(node);
      chain(level + 1, new_operand(node, *sign));
      node.span = {begin, token_end_};
    }
  }

  /// Every recursion passes through here.
  void signed_power(Expression& node) {
    if (depth_++ > deepest_formula) refuse_depth();
    const std::size_t begin = place_;
    if (take("+")) {
      signed_power(node);
    } else if (take("-")) {
      node.kind = Kind::negation;
      signed_power(new_operand(node, ""));
    } else {
      primary(node);
      node.span = {begin, token_end_};
      if (take("^")) {
        start_chain(node);
        signed_power(new_operand(node, "^"));
      }
    }
    --depth_;
    node.span = {begin, token_end_};
  }
  [[noreturn]] LINREG_NOINLINE void refuse_depth() const {
    refuse(concat("it nests deeper than the limit of ", deepest_formula));
  }

  void primary(Expression& node) {
    const std::size_t begin = place_;
    if (take("(")) {
      node.kind = Kind::brackets;
      chain(0, new_operand(node, ""));
      close(begin);
    } else if (starts_with_number(rest())) {
      read_number(node);
    } else if (rest().find_first_of("`\"'") == 0) {
      read_quoted(node);
    } else {
      read_name(node);
    }
  }

  LINREG_NOINLINE void close(std::size_t opening) {
    if (take(")")) return;
    if (rest().empty()) fail_in_formula(text_, {opening, opening + 1}, "this bracket never closes");
    refuse_next("an operator or )");
  }

  LINREG_NOINLINE void read_number(Expression& node) {
    const std::string_view ahead = rest();
    std::size_t length = next_word().size();
    const bool ends_in_exponent = ahead[length - 1] == 'e' || ahead[length - 1] == 'E';
    if (ends_in_exponent && ahead.find_first_of("+-", length) == length)
      length = std::min(ahead.find_first_not_of("0123456789", length + 1), ahead.size());
    node.word = ahead.substr(0, length);
    const auto [stop, error] = read_double(ahead.data(), ahead.data() + length, node.number);
    if (error != std::errc{} || stop != ahead.data() + length)
      refuse(concat(quoted_cell(node.word),
                    " is not a number; put backticks around a name that starts with a digit"));
    advance(length);
  }

  void read_quoted(Expression& node) {
    const std::string_view ahead = rest();
    node.kind = ahead[0] == '`' ? Kind::column : Kind::text;
    std::size_t k = 1;
    for (; k < ahead.size() && ahead[k] != ahead[0]; ++k) {
      if (ahead[k] == '\\' && k + 1 < ahead.size()) ++k;
      node.word += ahead[k];
    }
    if (k == ahead.size()) refuse("this quote never closes");
    advance(k + 1);
  }

  void read_name(Expression& node) {
    if (next_word().empty()) refuse_next("a column, a number or (");
    node.word = next_word();
    node.kind = node.word == "." ? Kind::dot : Kind::column;
    advance(node.word.size());
    const std::size_t opening = place_;
    if (!take("(")) return;
    node.kind = Kind::call;
    do {
      const std::string_view name = argument_name();
      chain(0, new_operand(node, name));
    } while (take(","));
    close(opening);
  }

  /// Takes "name =", if that comes next.
  std::string_view argument_name() {
    const std::size_t begin = place_;
    const std::string_view word = next_word();
    advance(word.size());
    if (!word.empty() && !rest().starts_with("==") && take("=")) return word;
    place_ = begin;
    return {};
  }

  std::string_view text_;
  std::size_t place_ = 0;      ///< of the next token
  std::size_t token_end_ = 0;  ///< of the last
  int depth_ = 0;
};

}  // namespace linreg::detail
