// Where a spline's knots go.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

#include "linreg/detail/features/inputs.hpp"

namespace linreg::detail {

/// `count` ≥ 2 of them, from the first of the sorted values to the last.
inline std::vector<double> even_quantiles(const std::vector<double>& sorted, Index count) {
  std::vector<double> quantiles;
  for (Index k = 0; k < count; ++k) {
    const double place = static_cast<double>(k) * static_cast<double>(sorted.size() - 1) /
                         static_cast<double>(count - 1);
    const auto below = static_cast<std::size_t>(place);
    quantiles.push_back(std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)],
                                  place - std::floor(place)));
  }
  return quantiles;
}

/// `count` knots at even quantiles of the values, or of the distinct ones if ties make two alike.
template <Deferred Double>
std::vector<double> quantile_knots(std::vector<Double> values, Index count, double epsilon,
                                   const std::string& name) {
  sort_numbers(values);
  const Resolution resolution = resolution_of(
      std::ssize(values), [&](Index i) { return values[static_cast<std::size_t>(i)]; }, epsilon);
  merge_ties(values, resolution);
  for (;;) {
    if (std::ssize(values) < count) {
      fail("a spline of ", count - 1, " columns needs ", count, " distinct values, but ", name,
           " has fewer");
    }
    std::vector<double> knots = even_quantiles(values, count);
    if (std::adjacent_find(knots.begin(), knots.end()) == knots.end()) return knots;
    const auto distinct = std::unique(values.begin(), values.end());
    values.erase(distinct == values.end() ? values.begin() : distinct, values.end());
  }
}

/// `count` knots whose density is the cube root of that of some more values, which are distinct and
/// sorted. Even quantiles would leave a long tail with one cubic, and even steps would spend all on
/// an outlier.
inline std::vector<double> spread_knots(const std::vector<double>& values, Index count) {
  // The density is measured in cells, which hold fewer values towards the ends.
  const Index cells = 8 * count;
  std::vector<double> edges{values.front()};
  std::vector<double> measures;
  for (Index k = 1, last = 0; k <= cells; ++k) {
    const double t = static_cast<double>(k) / static_cast<double>(cells);
    const double share = t * t * (3 - 2 * t);
    const auto rank =
        static_cast<Index>(std::llround(share * static_cast<double>(values.size() - 1)));
    if (rank == last) continue;
    const double width = (at(values, rank) - edges.back()) / (values.back() - values.front());
    measures.push_back(std::cbrt(width * width * static_cast<double>(rank - last)));
    edges.push_back(at(values, rank));
    last = rank;
  }

  // No cell gets more than one step from knot to knot. Capping some shortens the step.
  constexpr int rounds = 64;
  double step = 0;
  for (int round = 0; round <= rounds; ++round) {
    for (double& measure : measures) measure = round == 0 ? measure : std::min(measure, step);
    step = std::accumulate(measures.begin(), measures.end(), 0.0) / static_cast<double>(count - 1);
  }

  std::vector<double> knots{edges.front()};
  double reached = 0;
  for (std::size_t k = 0; k < measures.size(); reached += measures[k++]) {
    while (std::ssize(knots) < count - 1) {
      const double ahead = static_cast<double>(knots.size()) * step - reached;
      if (ahead >= measures[k]) break;
      knots.push_back(std::lerp(edges[k], edges[k + 1], ahead / measures[k]));
    }
  }
  knots.push_back(edges.back());
  knots.erase(std::unique(knots.begin(), knots.end()), knots.end());
  return knots;
}

inline bool are_usable_knots(const std::vector<double>& knots) {
  return is_finite(knots.back() - knots.front()) &&
         std::ranges::adjacent_find(knots, std::greater_equal<>()) == knots.end();
}

}  // namespace linreg::detail
