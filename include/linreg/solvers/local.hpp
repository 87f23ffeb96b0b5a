// Cleveland's LOWESS: at each x, a line through the nearest points under tricube weights, with
// passes that weigh outliers down. Exact at any x, with no interpolation between fits.
//
// Fitting n points and predicting m take (n + m) · log time. One x alone costs the span's points.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "linreg/detail/curves/local_smoother.hpp"
#include "linreg/detail/data/checks.hpp"
#include "linreg/detail/data/input.hpp"
#include "linreg/detail/data/ties.hpp"
#include "linreg/detail/kernels/lines.hpp"
#include "linreg/detail/math/order_statistics.hpp"

namespace linreg {

struct LocalOptions {
  detail::OptionsTag tag = {};
  /// The share of the points that each local line uses, up to 1.
  double span = 2.0 / 3;
  Index robust_passes = 3;
  std::optional<int> threads = std::nullopt;
};

template <std::floating_point Scalar>
class LocalModel {
 public:
  /// `points` are sorted by x, and their y is measured from `level`.
  LocalModel(std::vector<detail::LocalPoint> points, Index neighbours, double level)
      : points_(std::move(points)), neighbours_(neighbours), level_(level) {}

  /// How many points each local line uses.
  Index neighbours() const { return neighbours_; }

  Scalar predict(Number auto x) const {
    if (!detail::is_finite(static_cast<double>(x)))
      detail::fail("x must be finite, but is ", static_cast<double>(x));
    return checked(smoother().at(snapped<detail::Promoted<decltype(x)>>(static_cast<double>(x))));
  }

  template <DenseData Data, class Real = double>
  Vector<Scalar> predict(const Data& x) const {
    const auto given = detail::read_vector(x, "x");
    detail::check_finite(given, "x");
    std::vector<std::pair<Real, Index>> queries(static_cast<std::size_t>(given.rows));
    for (Index i = 0; i < given.rows; ++i)
      queries[static_cast<std::size_t>(i)] = {
          snapped<ScalarOf<Data>>(static_cast<double>(given(i))), i};
    if (!std::is_sorted(queries.begin(), queries.end())) std::sort(queries.begin(), queries.end());
    std::vector<double> sorted(queries.size());
    smoother().smooth(
        given.rows, [&](Index i) { return queries[static_cast<std::size_t>(i)].first; },
        sorted.data(), detail::default_execution());
    Vector<Scalar> result(given.rows);
    for (std::size_t i = 0; i < queries.size(); ++i) result(queries[i].second) = checked(sorted[i]);
    return result;
  }

  const std::vector<detail::LocalPoint>& points() const { return points_; }
  double level() const { return level_; }

 private:
  detail::LocalSmoother smoother() const { return {points_, neighbours_}; }
  /// The training x that x is within rounding of, or else x. It matters where ties fill a window.
  template <std::floating_point Query>
  double snapped(double x) const {
    const detail::Resolution resolution{
        std::max<double>(std::numeric_limits<Query>::epsilon(), detail::double_epsilon),
        std::min(std::abs(points_.front().x), std::abs(points_.back().x))};
    const auto nearest =
        std::partition_point(points_.begin(), points_.end() - 1,
                             [least = x - resolution.tolerance_at(x)](
                                 const detail::LocalPoint& point) { return point.x < least; });
    return resolution.same(x, nearest->x) ? nearest->x : x;
  }

  Scalar checked(double rise) const {
    const auto value = static_cast<Scalar>(level_ + rise);
    if (!detail::is_finite(value)) detail::fail("the local fit overflows; rescale x and y");
    return value;
  }

  std::vector<detail::LocalPoint> points_;
  Index neighbours_;
  double level_;
};

namespace detail {

/// Sets Tukey's biweights from the residuals' sizes, with R's cut-offs. False if the residuals are
/// too small to mean anything, and the weights were left as they are.
template <class Real>
bool reweigh(std::vector<LocalPoint>& points, const Vector<Real>& sizes, Real y_size) {
  const Real cut_off =
      6 * weighted_quantile(
              sizes.size(), [&](Index i) { return sizes(i); }, [](Index) { return 1.0; }, 0.5);
  if (cut_off < 1e-7 * sizes.mean() || cut_off <= 1e-12 * y_size) return false;
  Index i = 0;
  for (LocalPoint& point : points) {
    const Real share = sizes(i++) / cut_off;
    point.weight = share > 0.999    ? 0
                   : share <= 0.001 ? 1
                                    : (1 - share * share) * (1 - share * share);
  }
  return true;
}

template <class Scalar, class Real = double>
LocalModel<Scalar> fit_local(const View<Scalar>& x, const View<Scalar>& y, double x_epsilon,
                             const LocalOptions& options) {
  check_not_empty(x.rows, 1, "x");
  check_same_rows(x.rows, "x", y.rows, "y");
  check_finite(x, "x");
  check_finite(y, "y");
  if (!is_finite(options.span) || options.span <= 0 || options.span > 1)
    fail("span must be above 0 and at most 1, but is ", options.span);
  check_at_least(options.robust_passes, 0, "robust_passes");
  const Execution execution = execution_with(options.threads);
  const Index n = x.rows;

  const auto median = [&](const auto& value) {
    return weighted_quantile(n, value, [](Index) { return 1.0; }, 0.5);
  };
  const double level = median([&](Index i) { return static_cast<double>(y(i)); });
  const double y_size =
      median([&](Index i) { return std::abs(static_cast<double>(y(i)) - level); });
  std::vector<LocalPoint> points(static_cast<std::size_t>(n));
  for (Index i = 0; i < n; ++i)
    points[static_cast<std::size_t>(i)] = {
        static_cast<double>(x(i)), static_cast<double>(y(i) - static_cast<Work<Scalar>>(level)), 1};
  const auto in_order = [](const LocalPoint& a, const LocalPoint& b) {
    return a.x < b.x || (a.x == b.x && a.y < b.y);
  };
  std::sort(points.begin(), points.end(), in_order);
  const Resolution resolution =
      resolution_of(n, [&](Index i) { return points[static_cast<std::size_t>(i)].x; }, x_epsilon);
  if (merge_ties(points, resolution, [](LocalPoint& point) -> double& { return point.x; }))
    std::sort(points.begin(), points.end(), in_order);
  if (!is_finite(points.back().x - points.front().x)) fail("the range of x overflows; rescale x");

  // The small term keeps a span such as 1/3 of 12 points from rounding down to 3.
  const Index neighbours = std::min(
      n, std::max<Index>(2, static_cast<Index>(options.span * static_cast<double>(n) + 1e-7)));
  Vector<Real> sizes(n);
  for (Index pass = 0; pass < options.robust_passes; ++pass) {
    LocalSmoother(points, neighbours)
        .smooth(
            n, [&](Index i) { return points[static_cast<std::size_t>(i)].x; }, sizes.data(),
            execution);
    for (Index i = 0; i < n; ++i)
      sizes(i) = std::abs(points[static_cast<std::size_t>(i)].y - sizes(i));
    if (!is_finite(sizes.sum())) fail("the local fit overflows; rescale y");
    if (!reweigh(points, sizes, y_size)) break;
  }
  return {std::move(points), neighbours, level};
}

}  // namespace detail

/// Agrees with R's `lowess` at `delta = 0`. Where no neighbour has any weight, the prediction is
/// the mean of the nearest points.
template <DenseData XData, DenseData YData>
LocalModel<ScalarOf<XData, YData>> fit_local(const XData& x, const YData& y,
                                             const LocalOptions& options = {}) {
  using Scalar = ScalarOf<XData, YData>;
  return detail::fit_local<Scalar>(
      detail::read_vector<Scalar>(x, "x"), detail::read_vector<Scalar>(y, "y"),
      std::max<double>(std::numeric_limits<ScalarOf<XData>>::epsilon(), detail::double_epsilon),
      options);
}

}  // namespace linreg
