// The mean and the population SD of each column, from one pass about an origin near the mean.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>
#include <utility>

#include "linreg/detail/data/input.hpp"
#include "linreg/detail/kernels/elementwise.hpp"
#include "linreg/detail/moments/measure.hpp"
#include "linreg/detail/moments/spread.hpp"

namespace linreg::detail {

template <std::floating_point Real>
struct ColumnSpread {
  explicit ColumnSpread(Index columns) : mean(columns), sd(columns) {}

  void set(Index j, const Spread<Real>& spread) {
    mean(j) = spread.mean();
    sd(j) = spread.sd;
  }

  Vector<Real> mean;
  Vector<Real> sd;  ///< exactly 0 for a column that is constant to within rounding
};

/// Writes those of the columns of [X y] to `out`, from its place `first` on.
template <std::floating_point Real>
void copy_spread(const MomentSums& sums, Index first, ColumnSpread<Real>& out) {
  for (Index j = 1; j < sums.width(); ++j) out.set(first + j - 1, spread_of<Real>(sums, j, true));
}

/// The means and SDs of `count` columns by way of their full moments, which cope with anything.
template <std::floating_point Real>
LINREG_NOINLINE void measure_spread(const Columns& x, Index first, Index count,
                                    const Columns* weights, Execution execution,
                                    ColumnSpread<Real>& out) {
  MomentSums sums;
  try {
    sums = measure({ColumnRange(x, first, count), no_columns(), weights}, execution);
  } catch (const InvalidInput&) {
    check_values({x, no_columns(), weights});  // which names the place in all of X
    throw;
  }
  copy_spread(sums, first, out);
}

template <std::floating_point Scalar>
ColumnSpread<Work<Scalar>> column_spread(const View<Scalar>& x, const char* name,
                                         Execution execution) {
  using Real = Work<Scalar>;
  check_not_empty(x.rows, x.cols, name);
  ColumnSpread<Real> result(x.cols);
  // A median of three is one of the values, so a constant column leaves exact zeros.
  for (Index j = 0; j < x.cols; ++j) {
    const Real a = x(x.rows / 6, j);
    const Real b = x(x.rows / 2, j);
    result.mean(j) = std::max(std::min(a, b), std::min<Real>(std::max(a, b), x(5 * x.rows / 6, j)));
  }

  const Vector<Real> sums = for_rows(execution, x.rows, x.cols, [&](Index first, Index count) {
    Vector<Real> part = Vector<Real>::Zero(2 * x.cols);
    sum_columns(execution.isa, x.middle_rows(first, count), result.mean.data(), part.data(),
                part.data() + x.cols);
    return part;
  });

  const Real share = 1 / static_cast<Real>(x.rows);

  for (Index j = 0; j < x.cols; ++j) {
    const Real offset = sums(j) * share;
    const Real square = sums(x.cols + j) * share;
    const Real variance = square - offset * offset;
    const auto origin = static_cast<double>(result.mean(j));
    const bool constant =
        magnitude_bits(static_cast<double>(square)) == 0 && in_square_range(origin * origin);
    const bool varies = in_square_range(static_cast<double>(square)) &&
                        square <= most_inflation * variance &&
                        !is_constant(std::sqrt(static_cast<double>(variance)), origin,
                                     static_cast<double>(std::numeric_limits<Scalar>::epsilon()));
    if (constant || varies) {
      result.mean(j) += offset;
      result.sd(j) = std::sqrt(variance);
      continue;
    }

    measure_spread(StoredColumns<Scalar>(x, name), j, 1, nullptr, execution, result);
  }
  return result;
}

/// Likewise of any columns, with weights that may be null. Uncentred, it gives zeros and the root
/// mean squares.
template <std::floating_point Real>
ColumnSpread<Real> column_spread(const Columns& x, const Columns* weights, bool centred,
                                 Execution execution) {
  if (weights == nullptr && centred) {
    const auto in_place = [&](const auto& view) { return column_spread(view, x.name, execution); };
    if (auto spread = with_stored<Real>(x, in_place)) return std::move(*spread);
  }
  ColumnSpread<Real> result(x.cols);
  const Partition groups{x.cols, widest_pack};  // few, since their products are of no use
  for (Index k = 0; k < groups.parts(); ++k)
    measure_spread(x, groups.first(k), groups.size(k), weights, execution, result);
  for (Index j = 0; j < x.cols && !centred; ++j)
    result.sd(j) = std::hypot(result.sd(j), std::exchange(result.mean(j), 0));
  return result;
}

}  // namespace linreg::detail
