// The coefficient table and the tests of a least-squares fit, from the factor that it already made:
// columns³ operations, and no second look at the data.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <concepts>
#include <vector>

#include "linreg/analysis/least_squares_model.hpp"
#include "linreg/analysis/summary_table.hpp"
#include "linreg/detail/inference/summary.hpp"

namespace linreg {

struct SummaryOptions {
  detail::OptionsTag tag = {};
  Names names = {};     ///< of the columns of X
  double level = 0.95;  ///< of the confidence limits
};

/// What R's `summary(lm(...))` tells. The result prints as a table.
template <LeastSquaresModel Model>
Summary summarize(const Model& model, const SummaryOptions& options = {}) {
  return detail::classical_summary(model, options, false);
}

/// For weights that are 1/σ²: normal tests and limits, and χ² as the test of the fit itself.
template <LeastSquaresModel Model>
Summary summarize(const Model& model, std::same_as<KnownVariance> auto /*kind*/,
                  const SummaryOptions& options = {}) {
  return detail::classical_summary(model, options, true);
}

/// A summary for each target.
template <std::floating_point Scalar>
std::vector<Summary> summarize(const LinearModel<Scalar, Eigen::Dynamic>& model,
                               const SummaryOptions& options = {}) {
  std::vector<Summary> summaries;
  for (Index k = 0; k < model.targets(); ++k)
    summaries.push_back(summarize(model.target(k), options));
  return summaries;
}

// In place of the options, each form takes just the names: `summarize(model, {"age", "height"})`.

template <LeastSquaresModel Model, detail::NameList List = detail::BracedNames>
Summary summarize(const Model& model, const List& names) {
  return summarize(model, SummaryOptions{.names = Names(names)});
}
template <LeastSquaresModel Model, detail::NameList List = detail::BracedNames>
Summary summarize(const Model& model, std::same_as<KnownVariance> auto kind, const List& names) {
  return summarize(model, kind, SummaryOptions{.names = Names(names)});
}
template <std::floating_point Scalar, detail::NameList List = detail::BracedNames>
std::vector<Summary> summarize(const LinearModel<Scalar, Eigen::Dynamic>& model,
                               const List& names) {
  return summarize(model, SummaryOptions{.names = Names(names)});
}

/// Whether `larger` explains more than chance would, given that it holds all the terms of `smaller`
/// and was fitted to the same rows.
template <LeastSquaresModel Smaller, LeastSquaresModel Larger>
FTest f_test(const Smaller& smaller, const Larger& larger) {
  return detail::compare_fits(detail::least_squares_of(smaller), detail::least_squares_of(larger));
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
