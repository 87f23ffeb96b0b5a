// A model in R's notation (Wilkinson and Rogers), with all that concerns the data.
// docs/formulas.md describes the language.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <concepts>
#include <string>
#include <string_view>
#include <utility>

#include "linreg/detail/formula/grammar.hpp"
#include "linreg/detail/formula/parser.hpp"

namespace linreg {

/// What becomes of a missing value, and of a level that the training rows did not have.
enum class Missing {
  refuse,  ///< an error, which names the place
  drop,    ///< its row is left out of a fit, and has NaN for its prediction
  /// A number becomes the training rows' mean. A missing level is a level of its own if the
  /// training rows had such; else it becomes the commonest, as a new level does. A row that lacks
  /// its left side or its weight is left out.
  impute,
};

struct FormulaOptions {
  detail::OptionsTag tag = {};
  /// The column of weights, if any.
  std::string weights = {};
  Missing missing = Missing::refuse;
  /// Whether a level that the training rows did not have counts as the base level.
  bool new_levels_as_base = false;
  /// The column of dates or numbers whose steps `lag` counts.
  std::string time = {};
};

class Formula {
 public:
  /// Throws on a mistake that shows without a table, and points at it.
  template <std::convertible_to<std::string_view> Text>
  Formula(const Text& text, FormulaOptions options = {})
      : text_(std::string_view(text)),
        options_(std::move(options)),
        state_(detail::Parser(text_).formula()) {
    const detail::Grammar grammar(text_, !options_.time.empty());
    grammar.check_arithmetic(state_.left);
    grammar.check_terms(state_.right);
    if (state_.effects) grammar.check_effects(*state_.effects);
    if (state_.endogenous) grammar.check_terms(*state_.endogenous, false);
    if (state_.instruments) grammar.check_terms(*state_.instruments, false);
  }

  const std::string& text() const { return text_; }
  const FormulaOptions& options() const { return options_; }

  /// Whether it has absorbed effects or instruments, which only `fit` of a whole table takes.
  bool has_bars() const { return state_.effects || state_.endogenous; }

  /// Any column's name as it must be written in a formula: in backticks, if it is odd.
  static std::string quote(std::string_view name) { return detail::name_in_formula(name); }

 private:
  friend struct detail::Access;

  std::string text_;
  FormulaOptions options_;
  detail::FormulaSides state_;
};

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
