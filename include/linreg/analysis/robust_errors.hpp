// Summaries with sandwich standard errors, which hold when the variance differs between rows, or
// rows are correlated. One pass over the training data, with nothing of size rows × rows.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <concepts>
#include <optional>
#include <vector>

#include "linreg/analysis/summary.hpp"
#include "linreg/detail/inference/robust_summary.hpp"

namespace linreg {

/// White's errors, and MacKinnon and White's corrections: for degrees of freedom (1), and by
/// 1 − leverage (2) or its square (3).
template <int Kind>
struct Heteroskedastic {};
using HC0 = Heteroskedastic<0>;
using HC1 = Heteroskedastic<1>;
using HC2 = Heteroskedastic<2>;
using HC3 = Heteroskedastic<3>;

/// For rows in time order: Bartlett's weights, with no prewhitening and no small-sample factor.
struct NeweyWest {
  /// Unset: ⌊4 · (rows / 100)^(2/9)⌋.
  std::optional<Index> lags = std::nullopt;
};

/// For rows that are correlated within G groups: the factor G/(G − 1) · (n − 1)/(n − k), and tests
/// on G − 1 degrees of freedom, as in Stata.
struct Clustered {
  /// Each row's group, as any values that can be sorted.
  template <class Labels>
    requires std::totally_ordered<detail::ValueOf<Labels>>
  explicit Clustered(const Labels& labels) : groups(detail::group_numbers(labels)) {}

  /// Two ways at once, as by firm and by year (Cameron, Gelbach and Miller). G is the smaller
  /// count.
  template <class First, class Second>
    requires std::totally_ordered<detail::ValueOf<First>> &&
                 std::totally_ordered<detail::ValueOf<Second>>
  Clustered(const First& first, const Second& second)
      : groups(detail::group_numbers(first)), second_groups(detail::group_numbers(second)) {}

  std::vector<Index> groups;  ///< numbered from 0
  std::vector<Index> second_groups = {};
};

/// `HC0` to `HC3`, `NeweyWest` or `Clustered`.
template <class Kind>
concept RobustErrors = requires(const detail::Sandwich& sandwich, const Kind& kind) {
  detail::meat_of<double>(sandwich, kind);
};

/// The summary with robust standard errors. X, y and the weights are those of the fit.
template <LeastSquaresModel Model, DenseData XData, DenseData YData, detail::OptionalWeights WData,
          RobustErrors Kind>
Summary summarize(const Model& model, const XData& X, const YData& y, const WData& weights,
                  const Kind& kind, const SummaryOptions& options = {}) {
  return detail::with_training_data(model, X, y, weights, [&](const detail::Dataset& data) {
    return detail::robust_summary(model, data, kind, options);
  });
}

template <LeastSquaresModel Model, DenseData XData, DenseData YData, RobustErrors Kind>
Summary summarize(const Model& model, const XData& X, const YData& y, const Kind& kind,
                  const SummaryOptions& options = {}) {
  return summarize(model, X, y, detail::Unweighted{}, kind, options);
}

/// Likewise with just the names of the columns, in place of the options.
template <LeastSquaresModel Model, DenseData XData, DenseData YData, DenseData WData,
          RobustErrors Kind, detail::NameList List = detail::BracedNames>
Summary summarize(const Model& model, const XData& X, const YData& y, const WData& weights,
                  const Kind& kind, const List& names) {
  return summarize(model, X, y, weights, kind, SummaryOptions{.names = Names(names)});
}
template <LeastSquaresModel Model, DenseData XData, DenseData YData, RobustErrors Kind,
          detail::NameList List = detail::BracedNames>
Summary summarize(const Model& model, const XData& X, const YData& y, const Kind& kind,
                  const List& names) {
  return summarize(model, X, y, kind, SummaryOptions{.names = Names(names)});
}

// These give common mistakes one line of explanation, in place of a list of candidates.

template <LeastSquaresModel Model, RobustErrors Kind>
Summary summarize(const Model& /*model*/, const Kind& /*kind*/) {
  static_assert(!RobustErrors<Kind>,
                "robust errors need the training data: summarize(model, X, y, kind)");
  return {};
}

template <class Model>
  requires(!LeastSquaresModel<Model> &&
           requires(const Model& model) {
             { model.predict(0.0) } -> std::floating_point;
           })
Summary summarize(const Model& /*model*/, const auto&... /*rest*/) {
  static_assert(LeastSquaresModel<Model>, "only unpenalised least squares has these statistics");
  return {};
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
