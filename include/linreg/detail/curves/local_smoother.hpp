// Exact tricube-weighted local lines at many x, in time linear in points and queries.
//
// On each side of the query the weight is a polynomial of degree 9, so the sums of a local fit
// follow from the window's power sums up to degree 11. Nearby queries share one origin and one unit
// for those, and update them as the window slides. A query whose sums would cancel too far is
// summed directly instead.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "linreg/detail/simd/pack.hpp"
#include "linreg/detail/simd/threads.hpp"

namespace linreg::detail {

struct LocalPoint {
  double x;
  double y;
  double weight;  ///< from the robust passes
};

/// Σ w·uᵏ and Σ w·y·uᵏ.
struct PowerSums {
  static constexpr std::size_t count = 12;
  std::array<double, count> plain = {};
  std::array<double, count> with_y = {};
  double y_size = 0;  ///< Σ w·|y|

  void add(double u, double y, double weight) {
    const double u2 = u * u;
    const double u4 = u2 * u2;
    std::array<double, 4> terms{weight, weight * u, weight * u2, weight * u * u2};
    LINREG_UNROLL
    for (std::size_t k = 0; k < count; ++k) {
      plain[k] += terms[k % 4];
      with_y[k] += terms[k % 4] * y;
      terms[k % 4] *= u4;
    }
    y_size += weight * std::abs(y);
  }
};

class LocalSmoother {
 public:
  /// `points` are sorted by x.
  LocalSmoother(std::span<const LocalPoint> points, Index neighbours)
      : points_(points.data()),
        count_(std::ssize(points)),
        neighbours_(neighbours),
        least_sd_(least_sd_share * (points.back().x - points.front().x)) {}

  /// out[i] is the fit at query(i), for queries in rising order.
  void smooth(Index queries, const auto& query, double* out, Execution execution) const {
    std::vector<Index> starts;
    for (Index i = 0; i < queries;) {
      starts.push_back(i);
      const double reach = query(i) + group_width * window_at(query(i)).radius;
      for (++i; i < queries && query(i) <= reach;) ++i;
    }
    const Index groups = std::ssize(starts);
    starts.push_back(queries);
    const double scale = ordinary_size();
    parallel_for(execution.team(groups, work_per_query * static_cast<double>(queries)), groups,
                 [&](Index group) {
                   smooth_group(starts[static_cast<std::size_t>(group)],
                                starts[static_cast<std::size_t>(group + 1)], query, scale, out);
                 });
  }

  double at(double x) const { return directly(x, window_at(x)); }

 private:
  /// Of the radius. Wider groups share more work, but their power sums cancel more: here by 100.
  static constexpr double group_width = 0.2;
  /// As in Cleveland's code, points beyond this share of the radius have no weight.
  static constexpr double rim = 0.999;

  /// As in R, neighbours whose SD is under this share of the range of x give their mean, not a
  /// line.
  static constexpr double least_sd_share = 0.001;
  static constexpr double work_per_query = 3000;
  /// The sums start afresh once the points that the window has left hold these shares of them.
  static constexpr double most_left_y = 0.999;
  static constexpr double most_left_weight = 0.9;
  /// Power sums are good to about 1e-14 of their own size, and a fit is to keep 1e-8. So what is
  /// left of them after cancelling must be this share, and more for the weight, which everything
  /// divides by.
  static constexpr double least_left = 1e-6;
  static constexpr double least_left_weight = 1e-4;

  struct Window {
    Index nearest = 0;  ///< the first of the nearest neighbours
    double radius = 0;
    Index first = 0;   ///< the first point with any weight
    Index middle = 0;  ///< the first point to the right of the query
    Index last = 0;
  };

  /// Weighted sums of 1, d, d², y and d·y, for distances d from the query in some unit.
  struct LineSums {
    double weight = 0;
    double d = 0;
    double dd = 0;
    double y = 0;
    double dy = 0;
  };

  /// Moves a window on to x. `advance(from, to, holds)` finds the first index where `holds` fails.
  Window move(Window window, double x, const auto& advance) const {
    window.nearest = advance(window.nearest, count_ - neighbours_, [&](Index i) {
      return x - points_[i].x > points_[i + neighbours_].x - x;
    });
    window.radius =
        std::max(x - points_[window.nearest].x, points_[window.nearest + neighbours_ - 1].x - x);
    window.first = advance(window.first, count_,
                           [&](Index i) { return x - points_[i].x > rim * window.radius; });
    window.middle = advance(window.middle, count_, [&](Index i) { return points_[i].x <= x; });
    window.last = advance(window.last, count_,
                          [&](Index i) { return points_[i].x - x <= rim * window.radius; });
    return window;
  }

  Window window_at(double x) const {
    return move({}, x, [](Index from, Index to, const auto& holds) {
      while (from < to) {
        const Index middle = from + (to - from) / 2;
        holds(middle) ? from = middle + 1 : to = middle;
      }
      return from;
    });
  }

  void smooth_group(Index begin, Index end, const auto& query, double scale, double* out) const {
    Window window = window_at(query(begin));
    if (query(begin) == query(end - 1))
      return std::fill(out + begin, out + end, directly(query(begin), window));
    const double origin = query(begin) / 2 + query(end - 1) / 2;
    const double unit = 1 / window.radius;
    const double level = points_[std::min(window.middle, count_ - 1)].y;
    const double y_origin = points_[std::min(window.middle, count_ - 1)].weight > 0 ? level : 0;

    // Sums from some first point up to each edge of the window.
    std::array<PowerSums, 3> sums;
    std::array<Index, 3> edges{window.first, window.first, window.first};
    const auto extend_sums = [&] {
      const std::array<Index, 3> wanted{window.first, window.middle, window.last};
      for (std::size_t side = 0; side < 3; ++side) {
        const bool behind = side > 0 && edges[side] < edges[side - 1];
        PowerSums running = sums[behind ? side - 1 : side];
        Index& edge = edges[side];
        for (edge = behind ? edges[side - 1] : edge; edge < wanted[side]; ++edge) {
          running.add((points_[edge].x - origin) * unit, points_[edge].y - y_origin,
                      points_[edge].weight);
        }
        sums[side] = running;
      }
    };
    for (Index i = begin; i < end; ++i) {
      const double x = query(i);
      if (i > begin && x == query(i - 1)) {
        out[i] = out[i - 1];
        continue;
      }
      window = move(window, x, [](Index from, Index to, const auto& holds) {
        while (from < to && holds(from)) ++from;
        return from;
      });
      extend_sums();
      // Points that the window has left behind must not dwarf those in it.
      if (sums[0].y_size > most_left_y * sums[2].y_size ||
          sums[0].plain[0] > most_left_weight * sums[2].plain[0]) {
        sums = {};
        edges.fill(window.first);
        extend_sums();
      }
      const double shift = (x - origin) * unit;
      const LineSums line = from_powers(sums, shift, 1 / (window.radius * unit));
      if (is_reliable(line, sums[2], shift, unit, scale)) {
        out[i] = y_origin + value_of(line, unit);
      } else {
        out[i] = sums[2].plain[0] == 0 ? mean_of_nearest(x, window.middle) : directly(x, window);
      }
    }
  }

  static LineSums from_powers(const std::array<PowerSums, 3>& sums, double shift,
                              double inverse_radius) {
    LineSums about_origin;
    for (std::size_t side = 0; side < 2; ++side) {
      // 1 − |d / radius|³ as a cubic in u = d + shift, and then its cube.
      const double c = (side == 0 ? 1 : -1) * inverse_radius * inverse_radius * inverse_radius;
      const std::array<double, 4> cubic{1 - c * shift * shift * shift, 3 * c * shift * shift,
                                        -3 * c * shift, c};
      const std::array<double, 10> weight = product(product(cubic, cubic), cubic);
      const PowerSums& from = sums[side];
      const PowerSums& to = sums[side + 1];
      LINREG_UNROLL
      for (std::size_t k = 0; k < weight.size(); ++k) {
        about_origin.weight += weight[k] * (to.plain[k] - from.plain[k]);
        about_origin.d += weight[k] * (to.plain[k + 1] - from.plain[k + 1]);
        about_origin.dd += weight[k] * (to.plain[k + 2] - from.plain[k + 2]);
        about_origin.y += weight[k] * (to.with_y[k] - from.with_y[k]);
        about_origin.dy += weight[k] * (to.with_y[k + 1] - from.with_y[k + 1]);
      }
    }
    const LineSums& s = about_origin;
    return {s.weight, s.d - shift * s.weight, s.dd - shift * (2 * s.d - shift * s.weight), s.y,
            s.dy - shift * s.y};
  }

  template <std::size_t N>
  static std::array<double, N + 3> product(const std::array<double, N>& a,
                                           const std::array<double, 4>& b) {
    std::array<double, N + 3> result{};
    LINREG_UNROLL
    for (std::size_t i = 0; i < N; ++i) {
      LINREG_UNROLL
      for (std::size_t j = 0; j < 4; ++j) result[i + j] += a[i] * b[j];
    }
    return result;
  }

  /// The power sums may dwarf the weighted sums that come of them.
  bool is_reliable(const LineSums& line, const PowerSums& all, double shift, double unit,
                   double scale) const {
    if (line.weight <= least_left_weight * all.plain[0]) return false;
    const double mean = line.d / line.weight;
    const double square = line.dd - mean * line.d;
    constexpr double clearly = 0.9;  // nearer to the limit, rounding could decide
    const bool flat = square < clearly * line.weight * (least_sd_ * unit) * (least_sd_ * unit);
    const double extent = all.plain[2] + (shift * shift + mean * mean) * all.plain[0];
    if (!flat && square <= least_left * extent) return false;
    // A gross outlier that has little weight leaves more rounding error than effect.
    const double lever = flat ? 0 : std::abs(mean) * std::sqrt(extent / all.plain[0]) / square;
    return least_left * all.y_size * (1 / line.weight + lever) <=
           std::abs(value_of(line, unit)) + scale;
  }

  /// A size of y that few points exceed: the second largest in a sample.
  double ordinary_size() const {
    double largest = 0;
    double second = 0;
    for (Index i = 0; i < count_; i += count_ / 64 + 1) {
      second = std::max(second, std::min(largest, std::abs(points_[i].y)));
      largest = std::max(largest, std::abs(points_[i].y));
    }
    return second;
  }

  /// The line's value at d = 0, or the mean if the points are too close together for a slope.
  double value_of(const LineSums& line, double unit, double query = 0) const {
    const double mean = line.d / line.weight;
    const double variance = line.dd / line.weight - mean * mean;
    const double level = line.y / line.weight;
    if (variance <= (least_sd_ * unit) * (least_sd_ * unit)) return level;
    return level + (query - mean) * (line.dy / line.weight - mean * level) / variance;
  }

  double directly(double x, const Window& window) const {
    const double unit = window.radius > 0 ? 1 / window.radius : 0;
    const double origin = points_[std::clamp<Index>(window.middle, window.first,
                                                    std::max(window.first, window.last - 1)) %
                                  count_]
                              .x;
    LineSums line;
    for (Index i = window.first; i < window.last; ++i) {
      const double distance = std::abs(points_[i].x - x) * unit;
      const double root = 1 - distance * distance * distance;
      const double weight = root * root * root * points_[i].weight;
      const double d = (points_[i].x - origin) * unit;
      line = {line.weight + weight, line.d + weight * d, line.dd + weight * d * d,
              line.y + weight * points_[i].y, line.dy + weight * d * points_[i].y};
    }
    return line.weight > 0 ? value_of(line, unit, (x - origin) * unit)
                           : mean_of_nearest(x, window.middle);
  }

  /// Ties included, to within the rounding of the distances.
  double mean_of_nearest(double x, Index right) const {
    const auto distance = [&](Index i) { return std::abs(points_[i].x - x); };
    const double least =
        std::min(distance(std::max<Index>(right - 1, 0)), distance(std::min(right, count_ - 1)));
    constexpr double rounding = 4e-16;
    constexpr double most_tied = 1e-3;  // of the distance, however coarse x is
    const double reach =
        least + std::min(rounding * std::abs(x), most_tied * least) + rounding * least;
    Index left = right;
    while (left > 0 && distance(left - 1) <= reach) --left;
    while (right < count_ && distance(right) <= reach) ++right;
    double sum = 0;
    for (Index i = left; i < right; ++i) sum += points_[i].y;
    return sum / static_cast<double>(right - left);
  }

  const LocalPoint* points_;
  Index count_;
  Index neighbours_;
  double least_sd_;
};

}  // namespace linreg::detail
