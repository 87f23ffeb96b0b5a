// How each training row bears on a least-squares fit. One pass of rows · columns² / 2.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <utility>

#include "linreg/analysis/least_squares_model.hpp"
#include "linreg/detail/inference/influence.hpp"
#include "linreg/detail/inference/normal_scores.hpp"

namespace linreg {

/// A statistic that does not exist, as at a row of leverage 1, is NaN. A row of weight 0 has its
/// residual, and 0 for the rest.
struct Diagnostics {
  Vector<double> residuals;  ///< y − fitted
  Vector<double> leverage;
  Vector<double> studentized;  ///< by the residual SD without that row: R's `rstudent`
  Vector<double> cooks_distance;
  Vector<double> vif;  ///< for each column; NaN for one that was dropped or is the intercept
  double durbin_watson = detail::not_a_number;
  double leave_one_out_error = detail::not_a_number;  ///< the weighted mean of the squared errors
};

/// X, y and the weights are those of the fit.
template <LeastSquaresModel Model, DenseData XData, DenseData YData,
          detail::OptionalWeights WData = detail::Unweighted>
Diagnostics diagnose(const Model& model, const XData& X, const YData& y,
                     const WData& weights = {}) {
  Diagnostics result =
      detail::with_training_data(model, X, y, weights, [&](const detail::Dataset& data) {
        return detail::influence_of(detail::least_squares_of(model), data);
      });
  if constexpr (DenseData<WData>) {  // the pass saw only √w times each residual
    const auto x = detail::read_columns(X);
    const auto targets = detail::read_vector<double>(y, "y");
    result.residuals =
        detail::map_of(targets) - model.predict(detail::map_of(x)).template cast<double>();
  }
  return result;
}

struct QuantilePlot {
  Vector<double> normal;  ///< the quantiles of the standard normal distribution
  Vector<double> sample;  ///< the values in rising order
};

/// The points of a normal Q-Q plot, as R's `qqnorm` has them. NaN values are left out.
template <DenseData Data>
QuantilePlot normal_quantile_plot(const Data& values) {
  const auto given = detail::read_vector<double>(values, "values");
  Vector<double> sample = detail::sorted_numbers(given);
  return {detail::normal_scores(sample.size()), std::move(sample)};
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
