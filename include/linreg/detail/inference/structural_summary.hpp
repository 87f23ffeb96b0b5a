// Robust errors for fits with absorbed effects or instruments, from the rows that such a fit keeps.
#pragma once

#include <algorithm>
#include <concepts>
#include <vector>

#include "linreg/detail/effects/structural_fit.hpp"
#include "linreg/detail/inference/robust_summary.hpp"

namespace linreg::detail {

/// The degrees of freedom that clustered errors do not charge for. As in fixest, an effect that is
/// nested in the clusters is free; but where the clusters are effects themselves, only those are.
Index free_effects(const Structure& structure, const std::same_as<Clustered> auto& kind) {
  const WorkingRows& rows = *structure.rows;
  std::vector<Nesting> closest(rows.factors.size(), Nesting::crossed);
  bool clusters_are_effects = true;
  for (const std::vector<Index>* clusters : {&kind.groups, &kind.second_groups}) {
    if (clusters->empty()) continue;
    check_same_rows(rows.columns.rows(), "X", std::ssize(*clusters), "groups");
    bool is_an_effect = false;
    for (std::size_t k = 0; k < rows.factors.size(); ++k) {
      const Nesting own = nesting_of(rows.factors[k], *clusters, rows.weights);
      closest[k] = std::max(closest[k], own);
      is_an_effect = is_an_effect || own == Nesting::same;
    }
    clusters_are_effects = clusters_are_effects && is_an_effect;
  }
  Index count = 0;
  for (std::size_t k = 0; k < closest.size(); ++k) {
    if (closest[k] >= (clusters_are_effects ? Nesting::same : Nesting::nested))
      count += structure.levels[k] - 1;
  }
  return count;
}
Index free_effects(const Structure& /*structure*/, const auto& /*kind*/) { return 0; }

template <Deferred Double, class Kind>
Summary structural_summary(const LinearModel<Double>& model, const Kind& kind,
                           const std::same_as<SummaryOptions> auto& options) {
  const Design& design = design_of(model);
  if (design.structure->rows == nullptr)
    fail("robust errors need the training rows, which a saved model lacks; fit it again");
  if (design.absorbs() &&
      (std::same_as<Kind, Heteroskedastic<2>> || std::same_as<Kind, Heteroskedastic<3>>))
    fail("HC2 and HC3 need the leverages of the absorbed effects, which are not known; use HC1");
  const WorkingRows& rows = *design.structure->rows;
  return rows.with_data(rows.predictor_columns(), rows.y(), [&](const Dataset& data) {
    return robust_summary(model, data, kind, options, free_effects(*design.structure, kind));
  });
}

}  // namespace linreg::detail
