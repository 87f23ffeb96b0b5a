// Text to a syntax tree, by recursive descent, with R's precedence. From the loosest:
//   ~ |    < <= > >= == !=    + -    * /    :    a sign    ^
#pragma once

#include <algorithm>
#include <array>
#include <locale>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>

#include "linreg/detail/formula/expression.hpp"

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
    Expression left = chain(0);
    if (!take("~")) refuse_next("~ between the two sides");
    FormulaSides sides{std::move(left), chain(0)};
    while (!sides.instruments && take("|")) {
      Expression part = chain(0);
      if (take("~")) {
        sides.endogenous = std::move(part);
        sides.instruments = chain(0);
      } else if (std::exchange(sides.effects, std::move(part))) {
        refuse_next("~ and the instruments");
      }
    }
    check_end();
    return sides;
  }

  /// All the text that is left.
  Expression expression() {
    Expression result = chain(0);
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

  /// Gives the node the text from `begin` to the last token.
  Expression finished(Expression node, std::size_t begin) const {
    node.span = {begin, token_end_};
    return node;
  }
  static void attach(Expression& node, std::string_view prefix, Expression&& operand) {
    node.operands.push_back(std::move(operand));
    node.operands.back().prefix = prefix;
  }

  Expression chain(std::size_t level) {
    if (level == signs.size()) return signed_power();
    const std::size_t begin = place_;
    Expression node{Kind::chain};
    for (std::string_view sign;;) {
      attach(node, sign, chain(level + 1));
      const auto next = std::ranges::find_if(signs[level], [this](auto own) { return take(own); });
      if (next == signs[level].end()) break;
      sign = *next;
    }
    if (node.operands.size() == 1) return std::move(node.operands[0]);
    return finished(std::move(node), begin);
  }

  /// Every recursion passes through here.
  Expression signed_power() {
    if (depth_++ > deepest_formula)
      refuse(concat("it nests deeper than the limit of ", deepest_formula));
    const std::size_t begin = place_;
    Expression node{Kind::chain};
    if (take("+")) {
      node = signed_power();
    } else if (take("-")) {
      node.kind = Kind::negation;
      attach(node, "", signed_power());
    } else if (attach(node, "", primary()); take("^")) {
      attach(node, "^", signed_power());
    } else {
      node = Expression(std::move(node.operands[0]));
    }
    --depth_;
    return finished(std::move(node), begin);
  }

  Expression primary() {
    const std::size_t begin = place_;
    Expression node;
    if (take("(")) {
      node.kind = Kind::brackets;
      attach(node, "", chain(0));
      close(begin);
    } else if (starts_with_number(rest())) {
      read_number(node);
    } else if (rest().find_first_of("`\"'") == 0) {
      read_quoted(node);
    } else {
      read_name(node);
    }
    return finished(std::move(node), begin);
  }

  void close(std::size_t opening) {
    if (take(")")) return;
    if (rest().empty()) fail_in_formula(text_, {opening, opening + 1}, "this bracket never closes");
    refuse_next("an operator or )");
  }

  void read_number(Expression& node) {
    const std::string_view ahead = rest();
    std::size_t length = next_word().size();
    const bool ends_in_exponent = ahead[length - 1] == 'e' || ahead[length - 1] == 'E';
    if (ends_in_exponent && ahead.find_first_of("+-", length) == length)
      length = std::min(ahead.find_first_not_of("0123456789", length + 1), ahead.size());
    node.word = ahead.substr(0, length);
    std::istringstream digits(node.word);
    digits.imbue(std::locale::classic());
    if (!(digits >> node.number) || !digits.eof())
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
      attach(node, name, chain(0));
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
