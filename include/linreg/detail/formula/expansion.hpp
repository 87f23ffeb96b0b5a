// The algebra of terms: from (a + b)^2 - a to the list b, a:b; and R's rule for which categories in
// them keep their base level.
#pragma once

#include <algorithm>
#include <concepts>
#include <iterator>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "linreg/detail/formula/functions.hpp"

namespace linreg::detail {

inline constexpr Index most_terms = 200'000;

/// A product of variables, by their rising numbers.
using VariableSet = std::vector<Index>;

class Expansion {
 public:
  /// `dot` holds the columns that a dot stands for. Both must outlive this.
  Expansion(std::string_view text, const std::vector<Expression>& dot) : text_(text), dot_(dot) {}

  /// Those of one part of the formula, main effects first. It too must outlive this.
  std::vector<VariableSet> terms_of(const Expression& part) {
    std::multimap<std::size_t, VariableSet> by_size;  // which keeps the order of equals
    for (const VariableSet& term : with_margins(expand(part, true)).list)
      by_size.emplace(term.size(), term);
    std::vector<VariableSet> terms;
    for (auto& [size, term] : by_size) terms.push_back(std::move(term));
    return terms;
  }

  std::vector<const Expression*> variables;  ///< in the order that they first appear
  bool intercept = true;
  std::vector<std::string> notes;

 private:
  struct Terms {
    std::vector<VariableSet> list;
    std::set<VariableSet> known;

    void add(const VariableSet& term) {
      if (known.insert(term).second) list.push_back(term);
    }
  };

  /// A smooth sums to zero, so whatever it is multiplied by must be a term too.
  Terms with_margins(const Terms& terms) const {
    Terms result;
    for (const VariableSet& term : terms.list) {
      VariableSet rest = term;
      std::erase_if(rest,
                    [this](Index variable) { return at(variables, variable)->calls("smooth"); });
      if (!rest.empty()) result.add(rest);
      result.add(term);
    }
    return result;
  }

  /// `positive` is false within what is subtracted.
  Terms expand(const Expression& node, bool positive) {
    using enum Expression::Kind;
    if (node.kind == brackets) return expand(node.operands[0], positive);
    if (node.kind == chain) return combine(node, positive);
    Terms result;
    if (node.kind == negation) expand(node.operands[0], !positive);
    if (node.kind == number) intercept = positive == (node.number == 1);
    if (node.kind == column || node.kind == call) result.add({number_of(node)});
    if (node.kind != dot) return result;
    spend(dot_.size(), node);
    for (const Expression& variable : dot_) result.add({number_of(variable)});
    return result;
  }

  Terms combine(const Expression& chain, bool positive) {
    Terms result = expand(chain.operands[0], positive);
    for (auto operand = chain.operands.begin() + 1; operand != chain.operands.end(); ++operand) {
      const std::string& sign = operand->prefix;
      if (sign == "^") return power(result, static_cast<Index>(number_in(&*operand)), chain);
      const Terms other = expand(*operand, positive == (sign != "-"));
      if (sign == "-") {
        constexpr std::size_t erasures_per_term = 64;  // that cost as much as making one
        spend(result.list.size() / erasures_per_term, chain);
        for (const VariableSet& term : other.list) result.known.erase(term);
        std::erase_if(result.list,
                      [&](const VariableSet& term) { return other.known.contains(term); });
        continue;
      }
      const Terms products = sign == "+" ? Terms{} : product(result, other, chain);
      if (sign == ":") result = {};
      if (sign != ":") add_all(result, other, chain);
      add_all(result, products, chain);
    }
    return result;
  }

  Terms power(const Terms& base, Index exponent, const Expression& node) {
    if (base.list.size() == 1 && exponent > 1) {
      notes.push_back(concat(text_of(node), " is just ", text_of(node.operands[0]),
                             " in a formula; write I(", text_of(node), ") for the power."));
    }
    Terms result = base;
    for (std::size_t before = 0; exponent > 1 && before < result.list.size(); --exponent) {
      before = result.list.size();
      result = product(base, result, node);
    }
    return result;
  }

  Terms product(const Terms& left, const Terms& right, const Expression& node) {
    spend(left.list.size() * right.list.size(), node);
    Terms result;
    for (const VariableSet& a : left.list) {
      for (const VariableSet& b : right.list) {
        VariableSet both;
        std::ranges::set_union(a, b, std::back_inserter(both));
        constexpr std::size_t variables_per_term = 16;  // so that long terms count for more
        spend(both.size() / variables_per_term, node);
        result.add(both);
      }
    }
    return result;
  }

  void add_all(Terms& to, const Terms& more, const Expression& node) {
    spend(more.list.size(), node);
    for (const VariableSet& term : more.list) to.add(term);
  }

  /// Counts every term that is made on the way, so that no formula takes long to refuse.
  void spend(std::size_t count, const Expression& node) {
    made_ += count;
    if (made_ > static_cast<std::size_t>(most_terms))
      fail_in_formula(text_, node.span,
                      concat("expanding this makes more than the limit of ", most_terms, " terms"));
  }

  Index number_of(const Expression& variable) {
    const auto [entry, is_new] = numbers_.try_emplace(text_of(variable), std::ssize(variables));
    if (is_new) variables.push_back(&variable);
    return entry->second;
  }

  std::string_view text_;
  const std::vector<Expression>& dot_;
  std::map<std::string, Index> numbers_;
  std::size_t made_ = 0;
};

/// Rewrites each smooth(x, by = g) as smooth(x):g.
inline void spell_out_by(Expression& node) {
  if (node.kind != Expression::Kind::call) {
    for (Expression& operand : node.operands) spell_out_by(operand);
  }
  if (!node.calls("smooth")) return;
  const Expression* const by = SmoothArguments(Arguments(node)).by;
  if (by == nullptr) return;
  Expression product{.kind = Expression::Kind::chain,
                     .operands = {node, *by},
                     .prefix = node.prefix,
                     .span = node.span};
  Expression& smooth = product.operands[0];
  smooth.operands.erase(smooth.operands.begin() + (by - node.operands.data()));
  smooth.prefix.clear();
  product.operands[1].prefix = ":";
  node = std::move(product);
  spell_out_by(node.operands[1]);
}

/// One variable in a term.
struct Factor {
  Index variable;
  bool keeps_base = false;  ///< whether a category has a column for its base level too
};
using FormulaTerm = std::vector<Factor>;

/// A category loses its base level if the rest of its term is within an earlier term, or is the
/// intercept. Without an intercept, the first such category keeps it (Chambers and Hastie).
std::vector<FormulaTerm> coded_terms(const std::vector<VariableSet>& terms, bool intercept,
                                     const std::invocable<Index> auto& is_category) {
  std::vector<FormulaTerm> result;
  std::map<Index, std::vector<const VariableSet*>> earlier_with;
  for (const VariableSet& term : terms) {
    FormulaTerm& factors = result.emplace_back();
    for (const Index variable : term) {
      factors.push_back({variable});
      if (!is_category(variable)) continue;
      VariableSet rest = term;
      std::erase(rest, variable);
      const auto holds_rest = [&](const VariableSet* other) {
        return std::ranges::includes(*other, rest);
      };
      const bool spanned = rest.empty() || std::ranges::any_of(earlier_with[rest[0]], holds_rest);
      factors.back().keeps_base = !spanned || !std::exchange(intercept, true);
    }
    for (const Index variable : term) earlier_with[variable].push_back(&term);
  }
  return result;
}

}  // namespace linreg::detail
