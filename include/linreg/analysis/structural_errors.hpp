// Robust errors for a `StructuralModel`, which keeps the rows that they need.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include "linreg/analysis/robust_errors.hpp"
#include "linreg/detail/inference/structural_summary.hpp"
#include "linreg/solvers/structural.hpp"

namespace linreg {

/// With absorbed effects, there are no HC2 and HC3.
template <detail::Deferred S, RobustErrors Kind>
Summary summarize(const StructuralModel<S>& model, const Kind& kind,
                  const SummaryOptions& options = {}) {
  return detail::structural_summary<S>(model, kind, options);
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
