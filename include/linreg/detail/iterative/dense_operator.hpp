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
    const StoredColumns<Real> weights({setting.weights, x.rows, 1}, "weights");
    spread = column_spread(x, setting.weights == nullptr ? nullptr : &weights, setting.centred,
                           setting.execution);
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
