// A formula's smooth terms, as the solver for them takes them.
#pragma once

#include <string>
#include <vector>

#include "linreg/detail/formula/learned.hpp"
#include "linreg/detail/smooth/smooth_fit.hpp"

namespace linreg::detail {

/// One for each cell of each term that has a smooth.
inline std::vector<SmoothBlock> smooth_blocks(const LearnedFormula& formula) {
  std::vector<SmoothBlock> blocks;
  for (Index t = 0; const TermColumns& term : formula.layout.terms) {
    const Smooth* const smooth =
        formula.specification.smooth_in(at(formula.specification.terms, t++));
    if (smooth == nullptr) continue;
    const std::string first_column = smooth->name(0, formula.layout.inputs);
    const Index width = formula.layout.group_of(term).width;
    for (Index first = term.first; first < term.first + term.width; first += width) {
      std::string name = at(formula.names, first);
      name.replace(name.find(first_column), first_column.size(),
                   smooth->label(formula.layout.inputs));
      blocks.push_back({std::move(name), first, smooth});
    }
  }
  return blocks;
}

/// The formula must outlive the result.
template <Deferred Double>
SmoothFit<Double> smooth_fit_of(const LearnedFormula& formula, Execution execution) {
  return {smooth_blocks(formula), formula.layout.columns, formula.specification.intercept,
          execution};
}

/// For all that would leave a smooth without its penalty.
inline void refuse_smooths(const Specification& specification) {
  if (specification.has_smooths())
    fail(
        "only fit, without minimum_norm, chooses a smooth's penalty; here, use spline(x, count) in "
        "its place");
}

}  // namespace linreg::detail
