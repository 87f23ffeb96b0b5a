// Dense and sparse X as what a matrix-free solver needs: their columns' spread, and one fused pass
// that gives r = level + (X − mean)·slopes − y, Σ w·r² and (X − mean)ᵀ·w·r (internal).
#pragma once

#include <algorithm>
#include <type_traits>
#include <vector>

#include "linreg/core/column_spread.hpp"
#include "linreg/kernels/sweep.hpp"

namespace linreg::detail {

/// What stays the same from one pass to the next.
template <class Scalar>
struct OperatorSetting {
  const Scalar* y;
  const Work<Scalar>* weights;  ///< null if all are 1
  double total_weight;
  bool centred;
  Execution execution;

  double weight(Index row) const { return weights == nullptr ? 1 : static_cast<double>(weights[row]); }
};

template <class Scalar>
class DenseOperator {
 public:
  using Real = Work<Scalar>;

  DenseOperator(View<Scalar> x, const OperatorSetting<Scalar>& setting) : x_(x), setting_(setting) {
    if (setting.weights == nullptr && setting.centred) {
      spread = column_spread(x, "X");
      return;
    }
    check_finite(x, "X");
    spread = weighted_spread<Real>(x.cols, setting.total_weight, setting.centred, [&](const auto& visit) {
      const bool by_rows = x.lies_by_rows();
      for (Index line = 0; line < (by_rows ? x.rows : x.cols); ++line) {
        for (Index k = 0; k < (by_rows ? x.cols : x.rows); ++k) {
          const Index i = by_rows ? line : k;
          const Index j = by_rows ? k : line;
          visit(j, static_cast<double>(x(i, j)), setting.weight(i));
        }
      }
    });
  }

  SweepTotals<Real> pass(const Vector<Real>& slopes, Real level, bool with_y) const {
    return sweep<true, true>(setting_.execution, Sweep<Scalar>{x_, slopes.data(), spread.mean.data(), level, with_y ? setting_.y : nullptr, setting_.weights});
  }

  ColumnSpread<Real> spread;

 private:
  View<Scalar> x_;
  OperatorSetting<Scalar> setting_;
};

/// A sparse matrix by rows or by columns, compressed or not, read in place.
template <class Scalar, class Sparse>
class SparseOperator {
 public:
  using Real = Work<Scalar>;

  SparseOperator(const Sparse& x, const OperatorSetting<Scalar>& setting) : x_(x), setting_(setting) {
    std::vector<Index> counts(static_cast<std::size_t>(x.cols()));
    for_entries([&](Index i, Index j, double value) {
      if (!is_finite(value)) fail_on_value(value, "X", i, j);
      ++counts[static_cast<std::size_t>(j)];
    });
    spread = weighted_spread<Real>(x.cols(), setting.total_weight, setting.centred, [&](const auto& visit) {
      for_entries([&](Index i, Index j, double value) { visit(j, value, setting.weight(i)); });
    });
    // A column with gaps is centred through the level. A full one may have a mean that dwarfs its
    // spread, and is centred entry by entry.
    shift_ = Vector<Real>::NullaryExpr(x.cols(), [&](Index j) { return counts[static_cast<std::size_t>(j)] == x.rows() ? spread.mean(j) : 0; });
    shifted_ = (shift_.array() != 0).any();
  }

  SweepTotals<Real> pass(const Vector<Real>& slopes, Real level, bool with_y) const {
    const Vector<Real> rest = spread.mean - shift_;
    level -= rest.dot(slopes);
    // By columns, each task walks all of them, so there are only as many as their lengths repay.
    const Index most = Sparse::IsRowMajor ? 8 : std::clamp<Index>(x_.nonZeros() / x_.cols() / 64, 2, 8) & -2;
    const Partition tasks{x_.rows(), ceil_div(x_.rows(), x_.nonZeros() < 50'000 ? 1 : most)};
    SweepTotals<Real> total{0, 0, std::vector<Real>(static_cast<std::size_t>(x_.cols()))};
    parallel_reduce(setting_.execution.team(tasks.parts(), work_of_reading(x_.nonZeros(), 2)), tasks.parts(), [] { return Vector<Real>(); },
        [&](Vector<Real>& scratch, Index task) {
          const Rows rows{tasks.first(task), tasks.first(task) + tasks.size(task), slopes.data(), level, with_y ? setting_.y : nullptr};
          return shifted_ ? pass_rows<true>(rows, scratch) : pass_rows<false>(rows, scratch);
        },
        [&](const SweepTotals<Real>& part) { total += part; });
    Eigen::Map<Vector<Real>>(total.gradient.data(), x_.cols()) -= total.sum * rest;
    return total;
  }

  ColumnSpread<Real> spread;

 private:
  struct Rows {
    Index first;
    Index last;
    const Real* slopes;
    Real level;
    const Scalar* y;
  };

  Index begin_of(Index line) const { return x_.outerIndexPtr()[line]; }
  Index end_of(Index line) const { return x_.isCompressed() ? x_.outerIndexPtr()[line + 1] : begin_of(line) + x_.innerNonZeroPtr()[line]; }

  void for_entries(const auto& visit) const {
    for (Index line = 0; line < x_.outerSize(); ++line) {
      for (Index k = begin_of(line), end = end_of(line); k < end; ++k) {
        const Index other = x_.innerIndexPtr()[k];
        visit(Sparse::IsRowMajor ? line : other, Sparse::IsRowMajor ? other : line, static_cast<double>(x_.valuePtr()[k]));
      }
    }
  }

  template <bool Shifted>
  SweepTotals<Real> pass_rows(const Rows& rows, [[maybe_unused]] Vector<Real>& scratch) const {
    const auto* const index = x_.innerIndexPtr();
    const auto entry = [values = x_.valuePtr(), shift = shift_.data()](Index k, Index j) { return static_cast<Real>(values[k]) - (Shifted ? shift[j] : 0); };
    std::vector<Real> products(static_cast<std::size_t>(x_.cols()));
    Real* const gradient = products.data();
    Real squares = 0;
    Real sum = 0;
    const auto weigh = [&](Index i, Real product) {
      const Real residual = product + (rows.y == nullptr ? rows.level : rows.level - rows.y[i]);
      const Real weighted = setting_.weights == nullptr ? residual : setting_.weights[i] * residual;
      squares += weighted * residual;
      sum += weighted;
      return weighted;
    };
    if constexpr (Sparse::IsRowMajor) {
      for (Index i = rows.first; i < rows.last; ++i) {
        const Index end = end_of(i);
        Real product = 0;
        for (Index k = begin_of(i); k < end; ++k) product += entry(k, index[k]) * rows.slopes[index[k]];
        const Real weighted = weigh(i, product);
        for (Index k = begin_of(i); k < end; ++k) gradient[index[k]] += entry(k, index[k]) * weighted;
      }
    } else {
      scratch.setZero(rows.last - rows.first);
      const auto for_rows_of = [&](Index j, const auto& visit) {
        const Index end = end_of(j);
        Index k = rows.first == 0 ? begin_of(j) : std::lower_bound(index + begin_of(j), index + end, rows.first) - index;
        for (; k < end && index[k] < rows.last; ++k) visit(scratch(index[k] - rows.first), entry(k, j));
      };
      for (Index j = 0; j < x_.cols(); ++j) for_rows_of(j, [slope = rows.slopes[j]](Real& r, Real x) { r += x * slope; });
      for (Index i = 0; i < scratch.size(); ++i) scratch(i) = weigh(rows.first + i, scratch(i));
      for (Index j = 0; j < x_.cols(); ++j) {
        Real product = 0;
        for_rows_of(j, [&](Real r, Real x) { product += x * r; });
        gradient[j] = product;
      }
    }
    return {squares, sum, std::move(products)};
  }

  const Sparse& x_;
  OperatorSetting<Scalar> setting_;
  Vector<Real> shift_;
  bool shifted_ = false;
};

}  // namespace linreg::detail
