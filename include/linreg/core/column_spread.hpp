// The mean and the population SD of each column, from one pass about an origin near the mean.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "linreg/core/input.hpp"
#include "linreg/core/measure.hpp"
#include "linreg/kernels/elementwise.hpp"

namespace linreg::detail {

template <class Real>
struct ColumnSpread {
  Vector<Real> mean;
  Vector<Real> sd;  ///< exactly 0 for a constant column
};

/// One column's mean and SD by way of the full moments, which cope with anything.
template <class Scalar>
[[gnu::noinline]] void measure_spread(View<Scalar> x, Index j, ColumnSpread<Work<Scalar>>& out) {
  const StoredColumns<Scalar> column(x.middle_cols(j, 1), "X");
  const MomentSums sums = measure({column, no_columns()}, {});
  const DoubleWord offset = scaled(sums.offset<DoubleWord>(1), 1 / sums.frame.scale[1]);
  const auto variance =
      static_cast<Work<Scalar>>(sums.centred<DoubleWord>(1, 1) / sums.at<DoubleWord>(0, 0));
  out.mean(j) = static_cast<Work<Scalar>>(offset + sums.frame.origin[1]);
  out.sd(j) = std::sqrt(std::max<Work<Scalar>>(variance, 0)) / sums.frame.scale[1];
}

template <class Scalar>
ColumnSpread<Work<Scalar>> column_spread(const View<Scalar>& x, const char* name) {
  using Real = Work<Scalar>;
  check_not_empty(x.rows, x.cols, name);
  ColumnSpread<Real> result{Vector<Real>(x.cols), Vector<Real>(x.cols)};
  // A median of three is one of the values, so a constant column leaves exact zeros.
  for (Index j = 0; j < x.cols; ++j) {
    const Real a = x(x.rows / 6, j);
    const Real b = x(x.rows / 2, j);
    result.mean(j) = std::max(std::min(a, b), std::min<Real>(std::max(a, b), x(5 * x.rows / 6, j)));
  }
  const Execution execution;
  const Vector<Real> sums = sum_over_rows(execution, x.rows, x.cols, [&](Index first, Index count) {
    Vector<Real> part = Vector<Real>::Zero(2 * x.cols);
    sum_columns(execution.isa, x.middle_rows(first, count), result.mean.data(), part.data(),
                part.data() + x.cols);
    return part;
  });

  const Real share = 1 / static_cast<Real>(x.rows);
  bool checked = false;
  for (Index j = 0; j < x.cols; ++j) {
    const Real offset = sums(j) * share;
    const Real square = sums(x.cols + j) * share;
    const Real variance = square - offset * offset;
    const auto origin = static_cast<double>(result.mean(j));
    const bool constant =
        magnitude_bits(static_cast<double>(square)) == 0 && in_square_range(origin * origin);
    if (constant ||
        (in_square_range(static_cast<double>(square)) && square <= most_inflation * variance)) {
      result.mean(j) += offset;
      result.sd(j) = std::sqrt(variance);
      continue;
    }
    if (!checked && !is_finite(square)) check_finite(x, name);
    checked = checked || !is_finite(square);
    measure_spread(x, j, result);
  }
  return result;
}

/// Weighted means and SDs, or about zero the root mean squares, where `for_each(visit)` calls
/// `visit(column, value, weight)` on the stored entries. Those that are not stored are zeros.
template <class Real = double>
ColumnSpread<Real> weighted_spread(Index columns, double total_weight, bool centred,
                                   const auto& for_each) {
  struct Tally {
    double anchor = 0;  // the value of most weight, so that a constant column leaves exact zeros
    double heaviest = 0;
    double reach = 0;
    double weight = 0;
    double sum = 0;
    double square = 0;
  };
  std::vector<Tally> tallies(static_cast<std::size_t>(columns));
  for_each([&](Index j, double x, double weight) {
    if (weight == 0) return;
    Tally& tally = tallies[static_cast<std::size_t>(j)];
    if (weight > tally.heaviest) tally.anchor = x;
    tally.heaviest = std::max(tally.heaviest, weight);
    tally.reach = std::max(tally.reach, std::abs(x));
    tally.weight += weight;
  });
  for (Tally& tally : tallies) {
    if (!centred || tally.weight < total_weight / 2) tally.anchor = 0;
    tally.reach = normalizer(tally.reach);
    const double zeros = total_weight - tally.weight;
    tally.sum = -zeros * tally.anchor * tally.reach;
    tally.square = -tally.sum * tally.anchor * tally.reach;
  }
  for_each([&](Index j, double x, double weight) {
    if (weight == 0) return;
    Tally& tally = tallies[static_cast<std::size_t>(j)];
    const double z = rounded(x - tally.anchor) * tally.reach;
    tally.sum += weight * z;
    tally.square += weight * z * z;
  });
  ColumnSpread<Real> result{Vector<Real>(columns), Vector<Real>(columns)};
  for (Index j = 0; j < columns; ++j) {
    const Tally& tally = tallies[static_cast<std::size_t>(j)];
    const double offset = centred ? tally.sum / total_weight : 0;
    result.mean(j) = tally.anchor + offset / tally.reach;
    result.sd(j) =
        std::sqrt(std::max(tally.square / total_weight - offset * offset, 0.0)) / tally.reach;
  }
  return result;
}

}  // namespace linreg::detail
