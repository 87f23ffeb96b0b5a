// X as what a matrix-free solver needs: its columns' spread, and one fused pass
// that gives r = level + (X − mean)·slopes − y, Σ w·r² and (X − mean)ᵀ·w·r (internal).
#pragma once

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

  double weight(Index row) const {
    return weights == nullptr ? 1 : static_cast<double>(weights[row]);
  }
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
    spread = weighted_spread<Real>(
        x.cols, setting.total_weight, setting.centred, [&](const auto& visit) {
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
    return sweep<true, true>(setting_.execution,
                             Sweep<Scalar>{x_, slopes.data(), spread.mean.data(), level,
                                           with_y ? setting_.y : nullptr, setting_.weights});
  }

  ColumnSpread<Real> spread;

 private:
  View<Scalar> x_;
  OperatorSetting<Scalar> setting_;
};

}  // namespace linreg::detail
