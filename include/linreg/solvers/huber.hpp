// Huber's M-estimate: residuals within `threshold` scales count as squares, and those beyond as
// absolute values. The scale is the weighted median of |r| over 0.6745, as in statsmodels' RLM.
//
// Each iteration reweighs the rows and fits the residuals, so it costs about two passes of `fit`.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "linreg/numeric/selection.hpp"
#include "linreg/solvers/fit.hpp"

namespace linreg {

struct HuberOptions {
  detail::OptionsTag tag = {};
  /// The default keeps 95% of the efficiency of least squares under normal errors.
  double threshold = 1.345;
  bool intercept = true;
  /// Converged when no fitted value moves by more than this share of the scale, or by rounding.
  double tolerance = 1e-10;
  /// If set, the fit may stop after this many with `converged()` false.
  std::optional<Index> iterations = std::nullopt;
  std::optional<int> threads = std::nullopt;
};

template <std::floating_point Scalar>
class HuberModel : public LinearFunction<Scalar> {
 public:
  HuberModel(LinearFunction<Scalar> function, Scalar scale, Vector<Scalar> weights,
             Index iterations, bool converged)
      : LinearFunction<Scalar>(std::move(function)),
        scale_(scale),
        weights_(std::move(weights)),
        iterations_(iterations),
        converged_(converged) {}

  /// A robust estimate of the residual SD.
  Scalar scale() const { return scale_; }
  /// How much each row counted in the end, from 0 to 1, before the caller's own weights.
  const Vector<Scalar>& weights() const { return weights_; }
  Index iterations() const { return iterations_; }
  bool converged() const { return converged_; }

 private:
  Scalar scale_;
  Vector<Scalar> weights_;
  Index iterations_;
  bool converged_;
};

namespace detail {

/// The median of |z| for a standard normal z.
inline constexpr double normal_median_deviation = 0.6744897501960817;

/// The rounding error of a typical fitted value, judged by a sample of the rows.
template <class Scalar>
double rounding_of(const Affine<Work<Scalar>>& function, const View<Scalar>& x,
                   const auto& weights) {
  const Index step = x.rows / 64 + 1;
  const auto terms = [&](Index k) {
    Work<Scalar> sum = std::abs(function.level);
    for (Index j = 0; j < x.cols; ++j)
      sum += std::abs(function.slopes()(j) * (x(k * step, j) - function.centre()(j)));
    return static_cast<double>(sum);
  };
  return 1e-14 * weighted_quantile(
                     ceil_div(x.rows, step), terms,
                     [&](Index k) { return weights(k * step) + 1e-300; }, 0.5);
}

template <class Scalar, class Column = Vector<double>>
HuberModel<Scalar> fit_huber(const Dataset& data, const View<Scalar>& x, const View<Scalar>& y,
                             const HuberOptions& options) {
  using Real = Work<Scalar>;
  check_positive(options.threshold, "threshold");
  check_not_negative(options.tolerance, "tolerance");
  if (options.iterations) check_at_least(*options.iterations, 0, "iterations");
  const Execution execution = execution_with(options.threads);
  const FitOptions fit_options{.intercept = options.intercept};
  Affine<Real> function = function_of<Scalar>(solve(data, fit_options, execution), 0).affine();

  const Index n = x.rows;
  const auto given = relative_weights<Column>(data.weights, n);
  const Run<Scalar> targets(y);
  Column errors(n);
  Column previous = Column::Zero(n);
  Column weights(n);
  const StoredColumns<double> error_column(view_of(std::as_const(errors)), "the residuals");
  const StoredColumns<double> weight_column(view_of(std::as_const(weights)), "the weights");

  const Index limit = options.iterations.value_or(10'000);
  for (Index iteration = 0;; ++iteration) {
    sweep<true>(execution, Sweep<Scalar, double>{.x = x,
                                                 .slopes = function.slopes().data(),
                                                 .centre = function.centre().data(),
                                                 .level = function.level,
                                                 .y = targets.data(),
                                                 .out = errors.data()});
    const double scale = weighted_quantile(
                             n, [&](Index i) { return std::abs(errors(i)); },
                             [&](Index i) { return given(i); }, 0.5, execution) /
                         normal_median_deviation;
    const double noise = rounding_of(function, x, given);
    const double bend =
        std::max({options.threshold * scale, noise, std::numeric_limits<double>::min()});
    const auto trust = bend / errors.array().abs().max(bend);
    const int moving = sum_over_rows(execution, n, 4, [&](Index first, Index count) {
      const auto part = [&](Column& rows) { return rows.segment(first, count).array(); };
      part(weights) = trust.segment(first, count) * given.segment(first, count).array();
      // An outlier's residual is only as good as its size allows, so its move counts by its weight.
      const double moved = ((part(errors) - part(previous)).abs() * part(weights)).maxCoeff();
      part(previous) = part(errors);
      return moved <= options.tolerance * scale + noise ? 0 : 1;
    });
    const bool converged = iteration > 0 && moving == 0;
    if (converged || (iteration == limit && options.iterations)) {
      return {LinearFunction<Scalar>(std::move(function)), static_cast<Scalar>(scale),
              trust.template cast<Scalar>(), iteration, converged};
    }
    if (iteration == limit)
      fail<NotConverged>("the Huber fit did not converge in ", limit, " iterations");

    const Affine<Real> excess =
        function_of<Scalar>(solve({data.x, error_column, &weight_column}, fit_options, execution),
                            0)
            .affine();
    // The centre follows the rows that count, or gross outliers would take the others' digits.
    function.level += function.slopes().dot(excess.centre() - function.centre()) - excess.level;
    function.centre() = excess.centre();
    function.slopes() -= excess.slopes();
    function.intercept =
        options.intercept ? function.level - function.slopes().dot(function.centre()) : 0;
    if (!options.intercept) function.level = function.slopes().dot(function.centre());
  }
}

}  // namespace detail

template <DenseData XData, DenseData YData, detail::OptionalWeights WData>
HuberModel<ScalarOf<XData, YData>> fit_huber(const XData& X, const YData& y, const WData& weights,
                                             const HuberOptions& options = {}) {
  using Scalar = ScalarOf<XData, YData>;
  const auto x = detail::read_columns<Scalar>(X);
  const auto targets = detail::read_vector<Scalar>(y, "y");
  return detail::with_dataset(detail::map_of(x), detail::map_of(targets), weights,
                              [&](const detail::Dataset& data) {
                                return detail::fit_huber<Scalar>(data, x, targets, options);
                              });
}

template <DenseData XData, DenseData YData>
HuberModel<ScalarOf<XData, YData>> fit_huber(const XData& X, const YData& y,
                                             const HuberOptions& options = {}) {
  return fit_huber(X, y, detail::Unweighted{}, options);
}

}  // namespace linreg
