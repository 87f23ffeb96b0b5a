// The kinds of robust standard errors, and the meat of each one's sandwich.
//
// A row's score is its residual times its coordinates in the fit's orthonormal basis. The meat is
// the cross-products of the scores, or of their sums over lags or clusters.
#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <utility>
#include <vector>

#include "linreg/analysis/summary_table.hpp"
#include "linreg/detail/data/ties.hpp"
#include "linreg/detail/inference/isolated_clusters.hpp"
#include "linreg/detail/inference/models.hpp"
#include "linreg/detail/kernels/projection.hpp"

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
    requires(!detail::MisreportsStrides<Labels> && std::totally_ordered<detail::ValueOf<Labels>>)
  explicit Clustered(const Labels& labels) {
    std::vector<detail::ValueOf<Labels>> distinct(std::ranges::begin(labels),
                                                  std::ranges::end(labels));
    if constexpr (std::floating_point<detail::ValueOf<Labels>>) {
      detail::check_finite(detail::read_columns(distinct), "groups");
      if (distinct.empty()) return;
      const detail::Levels levels = detail::levels_of<double>(
          {distinct.begin(), distinct.end()},
          static_cast<double>(std::numeric_limits<detail::ValueOf<Labels>>::epsilon()));
      for (const auto label : distinct) groups.push_back(levels.find(static_cast<double>(label)));
    } else {
      std::sort(distinct.begin(), distinct.end());
      distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
      for (const auto& label : labels)
        groups.push_back(std::lower_bound(distinct.begin(), distinct.end(), label) -
                         distinct.begin());
    }
  }

  template <detail::MisreportsStrides Labels>
  explicit Clustered(const Labels& labels) : Clustered(Vector<typename Labels::Scalar>(labels)) {}

  std::vector<Index> groups;  ///< numbered from 0
};

namespace detail {

/// The scale of the scores and the degrees of freedom, as each kind of errors finds or changes
/// them.
struct Sandwich {
  const Projection& projection;
  FitScale scale;
  double unit;  ///< multiplies the residuals
  double tally_unit;
  Summary& summary;
};

template <class Real>
struct Meat {
  Matrix<Real> products;
  Vector<Real> effects;  ///< Qᵀy: the fit, in the orthonormal basis
  /// Directions of the fit that one row or one cluster has to itself. The fit leaves no residual
  /// along them, so the meat misses their variance.
  std::vector<Vector<Real>> isolated;
  const char* isolation = "rests on a row with leverage 1";
  ResidualTally residuals;

  explicit Meat(Index size = 0)
      : products(Matrix<Real>::Zero(size, size)), effects(Vector<Real>::Zero(size)) {}

  void operator+=(const Meat& other) {
    products += other.products;
    effects += other.effects;
    residuals += other.residuals;
    isolated.insert(isolated.end(), other.isolated.begin(), other.isolated.end());
  }
  void add_products(const View<Real>& scores, Real factor) {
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
          Vector<Real>::NullaryExpr(rows.size(), [&](Index k) { return rows.q(k)(i); }));
    }
    return leverage;
  }
};

template <class Real, int Kind>
Meat<Real> meat_of(const Sandwich& sandwich, Heteroskedastic<Kind> /*kind*/) {
  sandwich.summary.errors = concat("HC", Kind);
  return sum_projected<Eigen::ArrayX<Real>>(
      sandwich.projection, [&](auto& rows, Index start, Index count) {
        Meat<Real> meat(rows.size());
        Matrix<Real> scores(std::min(count, 4 * Projection::block), rows.size());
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

/// Bartlett's weights are what the cross-products of moving sums over lags + 1 rows give.
template <class Real>
Meat<Real> meat_of(const Sandwich& sandwich, const NeweyWest& kind) {
  const Dataset& data = sandwich.projection.data;
  const Index lags = kind.lags.value_or(
      std::min(static_cast<Index>(4 * std::pow(sandwich.scale.rows / 100, 2.0 / 9)),
               sandwich.summary.rows - 1));
  if (lags < 0 || lags >= sandwich.summary.rows)
    fail("lags must be from 0 to ", sandwich.summary.rows - 1, ", but is ", lags);
  sandwich.summary.errors = concat("Newey-West with ", lags, " lags");
  const Vector<Real> weights =
      data.weights == nullptr ? Vector<Real>() : values_of<Real>(*data.weights);
  const auto counts = [&](Index row) { return weights.size() == 0 || weights(row) > 0; };

  return sum_projected<Eigen::ArrayX<Real>>(
      sandwich.projection, [&](auto& rows, Index start, Index count) {
        Meat<Real> meat(rows.size());
        const Index room = std::max(lags, 4 * Projection::block);
        // The first `lags` rows hold the scores that came before those at hand.
        Matrix<Real> scores = Matrix<Real>::Zero(2 * lags + room + Projection::block, rows.size());
        Matrix<Real> sums(scores.rows() - lags, rows.size());
        Index filled = lags;
        const auto append = [&](Index first) {
          const Index from = filled;
          rows.residual() *= sandwich.unit;
          for (Index k = 0; k < rows.size(); ++k)
            scores.col(k).segment(from, rows.rows()) = rows.q(k) * rows.residual();
          for (Index i = 0; i < rows.rows(); ++i) {
            if (counts(first + i) && filled++ != from + i)
              scores.row(filled - 1) = scores.row(from + i);
          }
        };
        const auto flush = [&] {
          const Index length = filled - lags;
          for (Index k = 0; k < rows.size(); ++k) {
            Real sum = scores.col(k).head(lags).sum();
            Real leaving = 0;
            for (Index t = 0; t < length; ++t) {
              sums(t, k) = sum += scores(lags + t, k) - leaving;
              leaving = scores(t, k);
            }
          }
          if (length > 0)
            meat.add_products(view_of(std::as_const(sums)).middle_rows(0, length),
                              1 / static_cast<Real>(lags + 1));
          scores.topRows(lags) = scores.middleRows(length, lags).eval();
          filled = lags;
        };

        Index before = start;
        while (before > 0 && filled > 0) filled -= counts(--before) ? 1 : 0;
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

template <class Real>
Meat<Real> meat_of(const Sandwich& sandwich, const Clustered& kind) {
  const Index count = sandwich.projection.data.rows;
  check_same_rows(count, "X", std::ssize(kind.groups), "groups");
  ProjectedRows<Eigen::ArrayX<Real>> rows(sandwich.projection);
  Meat<Real> meat(rows.size());
  Matrix<Real> sums = Matrix<Real>::Zero(
      rows.size(), *std::max_element(kind.groups.begin(), kind.groups.end()) + 1);
  Vector<Real> present = Vector<Real>::Zero(sums.cols());
  Vector<Real> leverages = Vector<Real>::Zero(sums.cols());
  rows.for_blocks(0, count, [&](Index first) {
    meat.add_effects(rows, sandwich);
    const auto leverage = rows.leverage();
    for (Index i = 0; i < rows.rows(); ++i) {
      if (rows.root_weight()(i) == 0) continue;
      const Index group = kind.groups[static_cast<std::size_t>(first + i)];
      present(group) = 1;
      leverages(group) += leverage(i);
      const Real residual = rows.residual()(i) * sandwich.unit;
      for (Index k = 0; k < rows.size(); ++k) sums(k, group) += rows.q(k)(i) * residual;
    }
  });
  const Real groups = present.sum();
  if (groups < 2) fail("clustered errors need at least 2 groups, but there is 1");
  meat.add_products(view_of(std::as_const(sums)).transposed(),
                    groups / (groups - 1) * (sandwich.scale.rows - 1) / sandwich.scale.residual_df);
  meat.isolated = isolated_in_clusters(sandwich.projection, kind.groups, leverages);
  meat.isolation = "rests on what one cluster alone determines";
  sandwich.summary.errors = concat("clustered in ", groups, " groups");
  sandwich.summary.test_df = groups - 1;
  return meat;
}

}  // namespace detail
}  // namespace linreg
