// A sparse X as the operator of dense_operator.hpp, with one fused pass for both products.
//
// A matrix by rows is read in place. One by columns would scatter over all the rows at once, so its
// entries are copied into bands of rows whose residuals fit the cache.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "linreg/detail/data/buckets.hpp"
#include "linreg/detail/data/sparse_input.hpp"
#include "linreg/detail/iterative/dense_operator.hpp"
#include "linreg/detail/moments/accumulator.hpp"

namespace linreg::detail {

/// Weighted means and SDs, or about zero the root mean squares, where `for_each(visit)` calls
/// `visit(column, value, weight)` on the stored entries. Those that are not stored are zeros.
template <std::floating_point Real, class Stored>
ColumnSpread<Real> sparse_spread(Index columns, double total_weight, bool centred,
                                 const auto& for_each) {
  struct Tally {
    double anchor = 0;  // the value of most weight, so that a constant column leaves exact zeros
    double heaviest = 0;
    double reach = 0;
    double weight = 0;
    double sum = 0;
    double square = 0;
    double epsilon = 0;
  };
  std::vector<Tally> tallies(static_cast<std::size_t>(columns));
  for_each([&](Index j, double x, double weight) {
    if (weight == 0) return;
    Tally& tally = tallies[static_cast<std::size_t>(j)];
    if (weight > tally.heaviest) tally.anchor = x;
    tally.heaviest = std::max(tally.heaviest, weight);
    tally.reach = std::max(tally.reach, std::abs(x));
    tally.weight += weight;
    tally.epsilon = std::max(tally.epsilon, epsilon_of(static_cast<Stored>(x)));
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
  ColumnSpread<Real> result(columns);
  for (Index j = 0; j < columns; ++j) {
    const Tally& tally = tallies[static_cast<std::size_t>(j)];
    const double offset = centred ? tally.sum / total_weight : 0;

    result.set(j, Spread<Real>::of(
                      tally.anchor, offset / tally.reach,
                      std::sqrt(std::max(tally.square / total_weight - offset * offset, 0.0)) /
                          tally.reach,
                      tally.epsilon));
  }
  return result;
}

template <std::floating_point Real, SparseData Sparse>
class SparseOperator {
 public:
  using Stored = Promoted<typename Sparse::Scalar>;

  SparseOperator(const Sparse& x, const OperatorSetting<Real>& setting)
      : spread(0), x_(x), setting_(setting) {
    for_parts([&](Index i, Index j, double value) {
      if (!is_finite(value)) fail_on_value(value, "X", i, j);
    });
    spread = sparse_spread<Real, Stored>(
        x.cols(), setting.total_weight, setting.centred, [&](const auto& visit) {
          for_parts([&](Index i, Index j, double value) { visit(j, value, setting.weight(i)); });
        });
    // A column with gaps is centred through the constant term. A full one may have a mean that
    // dwarfs its spread, and is then centred entry by entry.
    constexpr Real dwarfing = 8;
    shift_ = (spread.mean.array().abs() > dwarfing * spread.sd.array()).select(spread.mean, 0);
    if (!shift_.isZero(0)) {
      Vector<Index> counts = Vector<Index>::Zero(x.cols());
      for_parts([&](Index, Index j, double) { ++counts(j); });
      shift_ = (counts.array() == x.rows()).select(shift_, 0);
    }
    shifted_ = !shift_.isZero(0);
    if constexpr (!Sparse::IsRowMajor) copy_into_bands();
  }

  SweepTotals<Real> pass(const Vector<Real>& slopes, Real at_centre, bool with_y) const {
    const Vector<Real> rest = spread.mean - shift_;
    const Job job{slopes, at_centre - rest.dot(slopes), with_y ? setting_.y.data() : nullptr};
    // Each task has a gradient of its own to clear and to merge, so there are few.
    const Partition tasks{
        bands_.parts(),
        ceil_div(bands_.parts(), std::clamp<Index>(x_.nonZeros() / x_.cols() / 16, 2, 8))};
    SweepTotals<Real> total{0, 0, std::vector<Real>(static_cast<std::size_t>(x_.cols()))};
    parallel_reduce(
        setting_.execution.team(tasks.parts(), work_of_reading(x_.nonZeros(), 2)), tasks.parts(),
        [] { return Matrix<Real>(); },
        [&](Matrix<Real>& scratch, Index task) {
          if constexpr (Sparse::IsRowMajor) {
            const Index first = bands_.first(tasks.first(task));
            const Index last = std::min(x_.rows(), bands_.first(tasks.first(task + 1)));
            return shifted_ ? pass_rows<true>(job, first, last, scratch)
                            : pass_rows<false>(job, first, last, scratch);
          } else {
            return pass_bands(job, tasks.first(task), tasks.size(task), scratch);
          }
        },
        [&](const SweepTotals<Real>& part) { total += part; });
    Eigen::Map<Vector<Real>>(total.gradient.data(), x_.cols()) -= total.sum * rest;
    return total;
  }

  /// An entry costs about a cache miss.
  double work() const { return work_of_reading(x_.nonZeros() + x_.rows() + x_.cols(), 4); }

  /// From blocks of rows that are made dense in turn.
  MomentSums moments() const {
    const Eigen::SparseMatrix<Stored, Eigen::RowMajor, typename Sparse::StorageIndex> by_rows =
        x_.template cast<Stored>();
    Accumulator total({x_.cols(), 1});
    for (Index band = 0; band < bands_.parts(); ++band) {
      const Index first = bands_.first(band);
      const Matrix<Stored> block = by_rows.middleRows(first, bands_.size(band));
      const StoredColumns<Stored> x(view_of(block), "X");
      const StoredColumns<Real> y(view_of(setting_.y).middle_rows(first, x.rows), "y");
      const StoredColumns<Real> weights(
          view_of(setting_.weights).middle_rows(setting_.weighted() ? first : 0, x.rows),
          "weights");
      total.merge(measure({x, y, setting_.weighted() ? &weights : nullptr}, setting_.execution));
    }
    return total.sums();
  }

  ColumnSpread<Real> spread;

 private:
  struct Job {
    const Vector<Real>& slopes;
    Real at_centre;
    const Real* y;
  };
  struct Entry {
    Real value;
    std::int32_t row;  ///< within its band
    typename Sparse::StorageIndex col;
  };

  int team() const {
    return setting_.execution.team(parts_.parts(), work_of_reading(x_.nonZeros(), 2));
  }

  /// Calls `visit(i, j, value)` on the entries of a part, or of all parts in parallel.
  void for_part(Index part, const auto& visit) const {
    for_each_entry(x_, visit, parts_.first(part), parts_.size(part));
  }
  void for_parts(const auto& visit) const {
    parallel_for(team(), parts_.parts(), [&](Index part) { for_part(part, visit); });
  }

  void copy_into_bands() {
    entries_ =
        Buckets<Entry>(bands_.parts(), parts_.parts(), team(), [this](Index part, const auto& put) {
          for_part(part, [&](Index i, Index j, double value) {
            put(i / band_rows, Entry{value - shift_(j), static_cast<std::int32_t>(i % band_rows),
                                     static_cast<typename Sparse::StorageIndex>(j)});
          });
        });
  }

  /// Adds a row's residual to the totals, and returns it times its weight.
  Real weigh(const Job& job, Index i, Real product, Real& squares, Real& sum) const {
    const Real residual = product + (job.y == nullptr ? job.at_centre : job.at_centre - job.y[i]);
    const Real weighted = setting_.weighted() ? setting_.weights(i) * residual : residual;
    squares += weighted * residual;
    sum += weighted;
    return weighted;
  }

  template <bool Shifted>
  SweepTotals<Real> pass_rows(const Job& job, Index first, Index last,
                              Matrix<Real>& scratch) const {
    // Each slope lies beside its gradient, so that one cache miss serves both products.
    scratch.setZero(2, x_.cols());
    scratch.row(0) = job.slopes;
    Real* const pairs = scratch.data();
    const auto* const index = x_.innerIndexPtr();
    const auto entry = [index, values = x_.valuePtr(), shift = shift_.data()](Index k) {
      return static_cast<Real>(values[k]) - (Shifted ? shift[index[k]] : 0);
    };
    Real squares = 0;
    Real sum = 0;
    for (Index i = first; i < last; ++i) {
      const Index end = line_end(x_, i);
      Real product = 0;
      for (Index k = line_begin(x_, i); k < end; ++k)
        product += entry(k) * pairs[2 * Index{index[k]}];
      const Real weighted = weigh(job, i, product, squares, sum);
      for (Index k = line_begin(x_, i); k < end; ++k)
        pairs[2 * Index{index[k]} + 1] += entry(k) * weighted;
    }
    return {squares, sum, {scratch.row(1).begin(), scratch.row(1).end()}};
  }

  SweepTotals<Real> pass_bands(const Job& job, Index first, Index count,
                               Matrix<Real>& scratch) const {
    std::vector<Real> gradient(static_cast<std::size_t>(x_.cols()));
    Real squares = 0;
    Real sum = 0;
    for (Index band = first; band < first + count; ++band) {
      const std::span<const Entry> entries = entries_[band];
      Real* const r = scratch.setZero(bands_.size(band), 1).data();
      for (const Entry& entry : entries) r[entry.row] += entry.value * job.slopes.data()[entry.col];
      for (Index i = 0; i < scratch.rows(); ++i)
        r[i] = weigh(job, bands_.first(band) + i, r[i], squares, sum);
      for (const Entry& entry : entries)
        gradient[static_cast<std::size_t>(entry.col)] += entry.value * r[entry.row];
    }
    return {squares, sum, std::move(gradient)};
  }

  static constexpr Index band_rows = 4096;

  const Sparse& x_;
  const OperatorSetting<Real>& setting_;
  Partition bands_{x_.rows(), band_rows};
  /// Of the matrix's own lines. No two parts share a column, so rows are one part.
  Partition parts_{x_.outerSize(), ceil_div(x_.outerSize(), Sparse::IsRowMajor ? 1 : 8)};
  Vector<Real> shift_;
  bool shifted_ = false;
  Buckets<Entry> entries_;  ///< of each band
};

}  // namespace linreg::detail
