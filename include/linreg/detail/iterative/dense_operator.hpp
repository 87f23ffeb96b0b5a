// X as a matrix-free solver needs it. An operator has
//   spread                       its columns' means and SDs;
//   pass(slopes, at_centre, with_y)  r = at_centre + (X − mean)·slopes − y, Σ w·r² and (X −
//   mean)ᵀ·w·r; work()                       the cost of that pass, in multiply-adds; moments() the
//   sums that a direct fit needs.
#pragma once

#include <concepts>

#include "linreg/detail/data/with_dataset.hpp"
#include "linreg/detail/kernels/sweep.hpp"
#include "linreg/detail/moments/column_spread.hpp"

namespace linreg::detail {

/// What stays the same from one pass to the next.
template <std::floating_point Real>
struct OperatorSetting {
  OperatorSetting(const Columns& target, const Columns* given, bool intercept, Execution where)
      : y_column(target),
        weight_column(given),
        y(values_of<Real>(target)),
        total_weight(static_cast<double>(target.rows)),
        centred(intercept),
        execution(where) {
    if (given == nullptr) return;
    weights = relative_weights(given, target.rows).template cast<Real>();
    total_weight = static_cast<double>(weights.sum());
  }

  bool weighted() const { return weight_column != nullptr; }
  double weight(Index row) const { return weighted() ? static_cast<double>(weights(row)) : 1; }

  const Columns& y_column;
  const Columns* weight_column;
  Vector<Real> y;
  Vector<Real> weights;  ///< relative to the largest; empty if all are 1
  double total_weight;
  bool centred;
  Execution execution;
};

template <std::floating_point Real>
class DenseOperator {
 public:
  DenseOperator(const Columns& x, const OperatorSetting<Real>& setting)
      : spread(column_spread<Real>(x, setting.weight_column, setting.centred, setting.execution)),
        x_(x),
        setting_(setting) {}

  SweepTotals<Real> pass(const Vector<Real>& slopes, Real at_centre, bool with_y) const {
    return sweep_columns<true>(
        setting_.execution, x_,
        Sweep<Real>{.slopes = slopes.data(),
                    .centre = spread.mean.data(),
                    .at_centre = at_centre,
                    .y = with_y ? setting_.y.data() : nullptr,
                    .weights = setting_.weighted() ? setting_.weights.data() : nullptr});
  }
  double work() const { return work_of_reading(x_.rows, x_.cols); }
  MomentSums moments() const {
    return measure({x_, setting_.y_column, setting_.weight_column}, setting_.execution);
  }

  ColumnSpread<Real> spread;

 private:
  const Columns& x_;
  const OperatorSetting<Real>& setting_;
};

}  // namespace linreg::detail
