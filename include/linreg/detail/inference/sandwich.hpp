// The meat of the sandwich for each kind of robust standard errors.
//
// A row's score is its residual times its coordinates in the fit's orthonormal basis. The meat is
// the cross-products of the scores, or of their sums over lags or clusters.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <utility>
#include <vector>

#include "linreg/analysis/summary_table.hpp"
#include "linreg/detail/data/groups.hpp"
#include "linreg/detail/inference/isolated_clusters.hpp"
#include "linreg/detail/inference/models.hpp"
#include "linreg/detail/kernels/projection.hpp"

namespace linreg {
template <int Kind>
struct Heteroskedastic;
struct NeweyWest;
struct Clustered;
}  // namespace linreg

namespace linreg::detail {

/// The scale of the scores and the degrees of freedom, as each kind of errors finds or changes
/// them.
struct Sandwich {
  const Projection& projection;
  FitScale scale;
  double unit;  ///< multiplies the residuals
  double tally_unit;
  Summary& summary;
};

template <Deferred Double>
struct Meat {
  Matrix<Double> products;
  Vector<Double> effects;  ///< Qᵀy: the fit, in the orthonormal basis
  /// Directions of the fit that one row or one cluster has to itself. The fit leaves no residual
  /// along them, so the meat misses their variance.
  std::vector<Vector<Double>> isolated;
  const char* isolation = "rests on a row with leverage 1";
  const char* emptiness = "has scores that are all zero";
  ResidualTally residuals;

  explicit Meat(Index size = 0)
      : products(Matrix<Double>::Zero(size, size)), effects(Vector<Double>::Zero(size)) {}

  void operator+=(const Meat& other) {
    products += other.products;
    effects += other.effects;
    residuals += other.residuals;
    isolated.insert(isolated.end(), other.isolated.begin(), other.isolated.end());
  }
  void add_products(const View<Double>& scores, Double factor) {
    products += factor * gram_of(scores, one_thread());
  }
  void add_effects(auto& rows, const Sandwich& sandwich) {
    residuals.add(rows, sandwich.tally_unit);
    for (Index k = 0; k < rows.size(); ++k) effects(k) += (rows.q(k) * rows.y()).sum();
  }
  /// Notes the rows of leverage 1, and returns all leverages.
  auto add_isolated_rows(auto& rows) {
    auto leverage = rows.leverage();
    if (leverage.maxCoeff() < 1 - full_leverage_margin) return leverage;
    for (Index i = 0; i < rows.rows(); ++i) {
      if (leverage(i) < 1 - full_leverage_margin) continue;
      isolated.push_back(
          Vector<Double>::NullaryExpr(rows.size(), [&](Index k) { return rows.q(k)(i); }));
    }
    return leverage;
  }
};

template <Deferred Double, int Kind>
Meat<Double> meat_of(const Sandwich& sandwich, const Heteroskedastic<Kind>& /*kind*/) {
  sandwich.summary.errors = concat("HC", Kind);
  return for_projected<Double>(sandwich.projection, [&](auto& rows, Index start, Index count) {
    Meat<Double> meat(rows.size());
    Matrix<Double> scores(std::min(count, 4 * Projection::block), rows.size());
    Index filled = 0;
    rows.for_blocks(start, count, [&](Index first) {
      meat.add_effects(rows, sandwich);
      auto residual = rows.residual();
      residual *= sandwich.unit;
      [[maybe_unused]] auto rest = meat.add_isolated_rows(rows);
      if constexpr (Kind >= 2) {
        rest = (rest < 1 - full_leverage_margin).select(1 - rest, 1);
        if (Kind == 2) rest = rest.sqrt();
        residual /= rest;
      }
      for (Index k = 0; k < rows.size(); ++k)
        scores.col(k).segment(filled, rows.rows()) = rows.q(k) * residual;
      filled += rows.rows();
      if (filled < scores.rows() && first + rows.rows() < start + count) return;
      meat.add_products(view_of(std::as_const(scores)).middle_rows(0, std::exchange(filled, 0)),
                        Kind == 1 ? sandwich.scale.rows / sandwich.scale.residual_df : 1);
    });
    return meat;
  });
}

/// The rule of thumb that `NeweyWest` documents.
inline Index usual_lags(double rows) {
  return static_cast<Index>(4 * std::pow(rows / 100, 2.0 / 9));
}

/// Bartlett's weights are what the cross-products of moving sums over lags + 1 rows give.
template <Deferred Double>
Meat<Double> meat_of(const Sandwich& sandwich, const std::same_as<NeweyWest> auto& kind) {
  const Dataset& data = sandwich.projection.data;
  const Index lags =
      kind.lags.value_or(std::min(usual_lags(sandwich.scale.rows), sandwich.summary.rows - 1));
  if (lags < 0 || lags >= sandwich.summary.rows)
    fail("lags must be from 0 to ", sandwich.summary.rows - 1, ", but is ", lags);
  sandwich.summary.errors = concat("Newey-West with ", lags, " lags");
  const Vector<Double> weights =
      data.weights == nullptr ? Vector<Double>() : values_of<Double>(*data.weights);
  const auto counts = [&](Index row) { return weights.size() == 0 || weights(row) > 0; };

  return for_projected<Double>(sandwich.projection, [&](auto& rows, Index start, Index count) {
    Meat<Double> meat(rows.size());
    const Index room = std::max(lags, 4 * Projection::block);
    // The first `lags` rows hold the scores that came before those at hand.
    Matrix<Double> scores = Matrix<Double>::Zero(2 * lags + room + Projection::block, rows.size());
    Matrix<Double> sums(scores.rows() - lags, rows.size());
    Index filled = lags;
    const auto append = [&](Index first) {
      const Index from = filled;
      rows.residual() *= sandwich.unit;
      for (Index k = 0; k < rows.size(); ++k)
        scores.col(k).segment(from, rows.rows()) = rows.q(k) * rows.residual();
      for (Index i = 0; i < rows.rows(); ++i) {
        if (!counts(first + i)) continue;
        if (filled != from + i) scores.row(filled) = scores.row(from + i);
        ++filled;
      }
    };
    const auto flush = [&] {
      const Index length = filled - lags;
      for (Index k = 0; k < rows.size(); ++k) {
        Double sum = scores.col(k).head(lags).sum();
        Double leaving = 0;
        for (Index t = 0; t < length; ++t) {
          sum += scores(lags + t, k) - leaving;
          sums(t, k) = sum;
          leaving = scores(t, k);
        }
      }
      if (length > 0)
        meat.add_products(view_of(std::as_const(sums)).middle_rows(0, length),
                          1 / static_cast<Double>(lags + 1));
      scores.topRows(lags) = scores.middleRows(length, lags).eval();
      filled = lags;
    };

    Index before = start;
    while (before > 0 && filled > 0) {
      --before;
      if (counts(before)) --filled;
    }
    rows.for_blocks(before, start - before, append);
    rows.for_blocks(start, count, [&](Index first) {
      meat.add_effects(rows, sandwich);
      meat.add_isolated_rows(rows);
      append(first);
      if (filled >= lags + room) flush();
    });
    if (start + count == data.rows) {
      scores.middleRows(filled, lags).setZero();
      filled += lags;
    }
    flush();
    return meat;
  });
}

/// The sums of the scores, and of the leverages, within each group.
template <Deferred Double>
struct ClusterSums {
  ClusterSums(const std::vector<Index>& row_groups, Index size)
      : groups(row_groups),
        scores(Matrix<Double>::Zero(size, *std::max_element(groups.begin(), groups.end()) + 1)),
        present(Vector<Double>::Zero(scores.cols())),
        leverages(present) {}

  void add(auto& rows, const auto& leverage, Index first, double unit) {
    for (Index i = 0; i < rows.rows(); ++i) {
      if (rows.root_weight()(i) == 0) continue;
      const Index group = at(groups, first + i);
      present(group) = 1;
      leverages(group) += leverage(i);
      const Double residual = rows.residual()(i) * unit;
      for (Index k = 0; k < rows.size(); ++k) scores(k, group) += rows.q(k)(i) * residual;
    }
  }

  const std::vector<Index>& groups;
  Matrix<Double> scores;  ///< a column for each group
  Vector<Double> present;
  Vector<Double> leverages;
};

/// A group for each pair of groups that occurs.
template <class Group>
std::vector<Group> crossed_groups(const std::vector<Group>& first,
                                  const std::vector<Group>& second) {
  std::vector<std::pair<Group, Group>> pairs;
  for (std::size_t i = 0; i < first.size(); ++i) pairs.emplace_back(first[i], second[i]);
  return group_numbers(pairs);
}

/// Two ways, the meat is that of the one plus that of the other, less that of their pairs.
template <Deferred Double>
Meat<Double> meat_of(const Sandwich& sandwich, const std::same_as<Clustered> auto& kind) {
  const Index count = sandwich.projection.data.rows;
  ProjectedRows<Double> rows(sandwich.projection);
  check_same_rows(count, "X", std::ssize(kind.groups), "groups");
  std::vector<ClusterSums<Double>> ways{{kind.groups, rows.size()}};
  std::vector<Index> pairs;
  if (!kind.second_groups.empty()) {
    check_same_rows(count, "X", std::ssize(kind.second_groups), "groups");
    pairs = crossed_groups(kind.groups, kind.second_groups);
    ways.emplace_back(kind.second_groups, rows.size());
    ways.emplace_back(pairs, rows.size());
  }
  Meat<Double> meat(rows.size());
  rows.for_blocks(0, count, [&](Index first) {
    meat.add_effects(rows, sandwich);
    const auto leverage = rows.leverage();
    for (ClusterSums<Double>& way : ways) way.add(rows, leverage, first, sandwich.unit);
  });

  Double groups = ways[0].present.sum();
  sandwich.summary.errors = concat("clustered in ", static_cast<Index>(groups));
  if (ways.size() > 1) {
    sandwich.summary.errors += concat(" and in ", static_cast<Index>(ways[1].present.sum()));
    groups = std::min(groups, ways[1].present.sum());
  }
  sandwich.summary.errors += " groups";
  sandwich.summary.test_df = groups - 1;
  if (groups < 2) fail("clustered errors need at least 2 groups, but there is 1");
  const Double factor =
      groups / (groups - 1) * (sandwich.scale.rows - 1) / sandwich.scale.residual_df;
  for (const ClusterSums<Double>& way : ways) {
    const bool of_pairs = &way.groups == &pairs;
    meat.add_products(view_of(way.scores).transposed(), of_pairs ? -factor : factor);
    if (of_pairs) continue;
    for (Vector<Double>& direction :
         isolated_in_clusters(sandwich.projection, way.groups, way.leverages))
      meat.isolated.push_back(std::move(direction));
  }
  meat.isolation = "rests on what one cluster alone determines";
  if (ways.size() > 1) meat.emptiness = "has a two-way variance that is not positive";
  return meat;
}

}  // namespace linreg::detail
