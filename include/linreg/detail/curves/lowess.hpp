// LOWESS: its robust passes, and its values at any x.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>
#include <utility>
#include <vector>

#include "linreg/detail/curves/local_smoother.hpp"
#include "linreg/detail/data/checks.hpp"
#include "linreg/detail/data/input.hpp"
#include "linreg/detail/data/ties.hpp"
#include "linreg/detail/math/order_statistics.hpp"

namespace linreg {
struct LocalOptions;
}

namespace linreg::detail {

struct LocalCurve {
  std::vector<LocalPoint> points;  ///< sorted by x, with y measured from `y_origin`
  Index neighbours;
  double y_origin;

  template <std::floating_point Scalar, std::floating_point Query>
  Scalar at(Query x) const {
    if (!is_finite(x)) fail("x must be finite, but is ", static_cast<double>(x));
    return checked<Scalar>(LocalSmoother(points, neighbours).at(snapped(x)));
  }

  template <std::floating_point Scalar, std::floating_point Query>
  Vector<Scalar> at(const View<Query>& x) const {
    check_finite(x, "x");
    std::vector<std::pair<Always<double, Query>, Index>> queries;
    queries.reserve(static_cast<std::size_t>(x.rows));
    for (Index i = 0; i < x.rows; ++i) queries.emplace_back(static_cast<double>(x(i)), i);
    if (!std::is_sorted(queries.begin(), queries.end())) std::sort(queries.begin(), queries.end());
    for (auto& query : queries) query.first = snapped(x(query.second));

    std::vector<double> rises(queries.size());
    LocalSmoother(points, neighbours)
        .smooth(
            x.rows, [&](Index i) { return queries[static_cast<std::size_t>(i)].first; },
            rises.data(), default_execution());
    Vector<Scalar> result(x.rows);
    for (std::size_t i = 0; i < queries.size(); ++i)
      result(queries[i].second) = checked<Scalar>(rises[i]);
    return result;
  }

  /// The training x that x is within rounding of, or else x. It matters where ties fill a window.
  template <std::floating_point Query>
  double snapped(Query query) const {
    const auto x = static_cast<double>(query);
    const Resolution resolution{
        std::max<double>(std::numeric_limits<Query>::epsilon(), double_epsilon),
        std::min(std::abs(points.front().x), std::abs(points.back().x))};
    const auto nearest =
        std::partition_point(points.begin(), points.end() - 1,
                             [least = x - resolution.tolerance_at(x)](const LocalPoint& point) {
                               return point.x < least;
                             });
    return resolution.same(x, nearest->x) ? nearest->x : x;
  }

  template <std::floating_point Scalar>
  Scalar checked(double rise) const {
    const auto value = static_cast<Scalar>(y_origin + rise);
    if (!is_finite(value)) fail("the local fit overflows; rescale x and y");
    return value;
  }
};

/// Sets Tukey's biweights from the residuals' sizes, with R's cut-offs. False if the residuals are
/// too small to mean anything, and the weights were left as they are.
template <Deferred Double>
bool reweigh(std::vector<LocalPoint>& points, const Vector<Double>& sizes, Double y_size) {
  constexpr double cut_off_in_medians = 6;
  constexpr double least_of_mean = 1e-7;  // R stops there
  constexpr double least_of_y = 1e-12;    // the rounding of the local sums
  constexpr double margin = 0.001;        // this near to 0 or to the cut-off, R rounds the weight
  const Double cut_off = cut_off_in_medians * weighted_quantile(
                                                  sizes.size(), [&](Index i) { return sizes(i); },
                                                  [](Index) { return 1.0; }, 0.5);
  if (cut_off < least_of_mean * sizes.mean() || cut_off <= least_of_y * y_size) return false;
  Index i = 0;
  for (LocalPoint& point : points) {
    const Double share = sizes(i++) / cut_off;
    point.weight = share > 1 - margin ? 0
                   : share <= margin  ? 1
                                      : (1 - share * share) * (1 - share * share);
  }
  return true;
}

template <std::floating_point Scalar, Deferred Double = double>
LocalCurve fit_lowess(const View<Scalar>& x, const View<Scalar>& y, double x_epsilon,
                      const std::same_as<LocalOptions> auto& options) {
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
  const double y_origin = median([&](Index i) { return static_cast<double>(y(i)); });
  const double y_size =
      median([&](Index i) { return std::abs(static_cast<double>(y(i)) - y_origin); });
  std::vector<LocalPoint> points(static_cast<std::size_t>(n));
  for (Index i = 0; i < n; ++i)
    points[static_cast<std::size_t>(i)] = {
        static_cast<double>(x(i)), static_cast<double>(y(i) - static_cast<Work<Scalar>>(y_origin)),
        1};
  const auto in_order = [](const LocalPoint& a, const LocalPoint& b) {
    return a.x < b.x || (a.x == b.x && a.y < b.y);
  };
  std::sort(points.begin(), points.end(), in_order);
  const Resolution resolution =
      resolution_of(n, [&](Index i) { return points[static_cast<std::size_t>(i)].x; }, x_epsilon);
  if (merge_ties(points, resolution, [](LocalPoint& point) -> double& { return point.x; }))
    std::sort(points.begin(), points.end(), in_order);
  if (!is_finite(points.back().x - points.front().x)) fail("the range of x overflows; rescale x");

  constexpr double span_rounding = 1e-7;  // or 1/3 of 12 points would round down to 3
  const Index neighbours = std::min(
      n, std::max<Index>(
             2, static_cast<Index>(options.span * static_cast<double>(n) + span_rounding)));
  Vector<Double> sizes(n);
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
  return {std::move(points), neighbours, y_origin};
}

}  // namespace linreg::detail
