// Many least-squares fits in one call: one for each group of rows, or one for each column of Y.
//
// Each has the accuracy of `fit`. Small ones are solved together, one in each lane of a SIMD
// register; those over 1,024 rows or 16 columns go to `fit` itself. A bad problem gets a status and
// NaN, and never ends the call.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <concepts>
#include <optional>
#include <vector>

#include "linreg/core/batch_fit.hpp"
#include "linreg/detail/data/with_dataset.hpp"
#include "linreg/detail/small/batch.hpp"

namespace linreg {

struct BatchOptions {
  detail::OptionsTag tag = {};
  bool intercept = true;
  /// Whether a row with NaN is left out of its problem. Otherwise that problem is `not_finite`.
  bool skip_missing = false;
  bool standard_errors = false;
  std::optional<int> threads = std::nullopt;
};

template <std::floating_point Scalar, class Label>
struct GroupFit : BatchFit<Scalar> {
  std::vector<Label> labels;  ///< of the fits, rising
};

/// `groups` has a label for each row, of any type that can be sorted, in any order.
template <DenseData XData, DenseData YData, detail::OptionalWeights WData,
          detail::SortableLabels Labels>
GroupFit<ScalarOf<XData, YData>, detail::LabelOf<Labels>> fit_groups(
    const XData& X, const YData& y, const WData& weights, const Labels& groups,
    const BatchOptions& options = {}) {
  const detail::Execution execution = detail::execution_with(options.threads);
  return detail::with_one_target(X, y, weights, [&](const detail::Dataset& data) {
    GroupFit<ScalarOf<XData, YData>, detail::LabelOf<Labels>> result;
    const detail::GroupLists lists =
        detail::group_lists(groups, data.rows, execution, result.labels);
    detail::fit_listed_groups(data, lists, detail::goal_of(options), execution, result);
    return result;
  });
}

template <DenseData XData, DenseData YData, detail::SortableLabels Labels>
GroupFit<ScalarOf<XData, YData>, detail::LabelOf<Labels>> fit_groups(
    const XData& X, const YData& y, const Labels& groups, const BatchOptions& options = {}) {
  return fit_groups(X, y, detail::Unweighted{}, groups, options);
}

/// A fit of each column of Y on the same X. Unlike in `fit(X, Y)`, each may have gaps of its own.
template <DenseData XData, DenseData YData, detail::OptionalWeights WData>
BatchFit<ScalarOf<XData, YData>> fit_each(const XData& X, const YData& Y, const WData& weights,
                                          const BatchOptions& options = {}) {
  return detail::with_dataset(X, Y, weights, [&](const detail::Dataset& data) {
    return detail::fit_each_target<ScalarOf<XData, YData>>(data, detail::goal_of(options),
                                                           detail::execution_with(options.threads));
  });
}

template <DenseData XData, DenseData YData>
BatchFit<ScalarOf<XData, YData>> fit_each(const XData& X, const YData& Y,
                                          const BatchOptions& options = {}) {
  return fit_each(X, Y, detail::Unweighted{}, options);
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
