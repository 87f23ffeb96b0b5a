// What the fuzzer does with a formula.
#pragma once

#include <string>

#include "linreg/formula.hpp"

namespace linreg::test {

/// Returns false if the formula's printed form means something else, or if its fit is
/// malformed. Only InvalidInput is an allowed refusal.
inline bool try_formula(const std::string& text) {
  static const Table table = Table()
                                 .with("y", {1, 4, 2, 8, 5, 7})
                                 .with("x", {0.5, 1, detail::not_a_number, 2, 3, 5})
                                 .with("t", {1, 2, 3, 5, 6, 7})
                                 .with("f", {"a", "b", "a", "c", "", "b"})
                                 .with("g", {"u", "u", "v", "v", "u", "v"});
  const auto printed = [](const Formula& formula) {
    const detail::FormulaSides& sides = detail::Access::state(formula);
    return detail::text_of(sides.left) + " ~ " + detail::text_of(sides.right) +
           (sides.effects ? " | " + detail::text_of(*sides.effects) : "") +
           (sides.endogenous && sides.instruments ? " | " + detail::text_of(*sides.endogenous) +
                                                        " ~ " + detail::text_of(*sides.instruments)
                                                  : "");
  };
  bool parsed = false;
  bool printed_alike = false;
  try {
    const FormulaOptions options{.missing = text.size() % 2 == 0 ? Missing::drop : Missing::impute,
                                 .time = "t"};
    const Formula formula(text, options);
    parsed = true;
    printed_alike = printed(Formula(printed(formula), options)) == printed(formula);
    const auto model = fit(table, formula);
    const double r_squared = summarize(model).r_squared;
    return printed_alike && model.predict(table).size() == 6 &&
           (detail::is_nan(r_squared) || r_squared <= 1);
  } catch (const InvalidInput&) {
    return !parsed || printed_alike;
  }
}

}  // namespace linreg::test
