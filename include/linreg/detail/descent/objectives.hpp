// The loss of gradient descent and its gradient, from the moments or from the data.
//
// Both work on y and θ times `unit()`, a power of two that keeps the loss in range and changes no
// iterate. Both take the columns about their means, so that a timestamp costs no digits.
// `evaluate(θ, 0)` leaves y out, which gives the curvature along θ.
#pragma once

#include <cmath>
#include <concepts>
#include <limits>

#include "linreg/detail/data/with_dataset.hpp"
#include "linreg/detail/kernels/subtract_rows.hpp"
#include "linreg/detail/kernels/sweep.hpp"
#include "linreg/detail/math/word_vector.hpp"
#include "linreg/detail/moments/column_spread.hpp"

namespace linreg::detail {

template <Deferred Double = double>
struct Evaluation {
  DoubleWord loss;
  WordVector<Double> gradient;
};

/// One pass when made; then columns² for each evaluation, whatever the number of rows.
template <Deferred Double = double>
class MomentObjective {
 public:
  using Words = WordVector<Double>;
  /// The error of a gradient, relative to the terms that cancel in it.
  static constexpr double rounding = 1e-29;

  MomentObjective(const Dataset& data, Execution execution)
      : execution_(execution),
        sums_(measure(data, execution)),
        products_(sums_.products()),
        work_(2, sums_.width(), true) {
    for (Index i = 0; i < sums_.width(); ++i) {
      for (Index j = 0; j < i; ++j) products_.set(i, j, sums_.at<DoubleWord>(j, i));
    }
  }

  double unit() const { return sums_.frame().scale[sums_.width() - 1]; }

  /// Of the columns of [A y].
  ColumnSpread<Double> spread() const {
    ColumnSpread<Double> spread(sums_.width() - 1);
    copy_spread(sums_, 0, spread);
    return spread;
  }

  Evaluation<Double> evaluate(const Words& theta, double y_share) {
    const Frame& frame = sums_.frame();
    const Index target = sums_.width() - 1;
    // y − Aθ is this combination of the frame's columns.
    const WordPointer<double> residual = work_.row(0);
    DoubleWord at_origin = y_share * scaled(frame.origin[target], unit());
    for (Index j = 1; j < target; ++j) {
      residual.set(j, scaled(theta(j - 1), -1 / frame.scale[j]));
      at_origin -= theta(j - 1) * frame.origin[j];
    }
    residual.set(0, at_origin);
    residual.set(target, DoubleWord(y_share));

    // The products of Aθ − y with those columns.
    const WordPointer<double> products = work_.row(1);
    for (Index j = 0; j <= target; ++j) products.set(j, DoubleWord(0));
    subtract_rows<DoubleWord>(execution_.isa, products,
                              {residual, products_.row(0), products_.stride(), target + 1}, 0,
                              target + 1);

    DoubleWord square = 0;
    for (Index j = 0; j <= target; ++j)
      square -= residual.get<DoubleWord>(j) * products.get<DoubleWord>(j);
    const DoubleWord share = DoubleWord(1) / sums_.at<DoubleWord>(0, 0);
    const bool below_zero = is_finite(square.high) && square.high < 0;
    Evaluation<Double> result{below_zero ? 0 : scaled(square * share, 0.5), Words(theta.size())};
    for (Index j = 1; j < target; ++j) {
      const DoubleWord about_origin = scaled(products.get<DoubleWord>(j), 1 / frame.scale[j]);
      result.gradient(j - 1) =
          (about_origin + products.get<DoubleWord>(0) * frame.origin[j]) * share;
    }
    return result;
  }

 private:
  Execution execution_;
  MomentSums sums_;
  WordMatrix products_;  ///< both triangles, for whole rows
  WordMatrix work_;
};

/// One fused pass over the data for each evaluation, with sums in `Real`.
template <std::floating_point Real>
class DataObjective {
 public:
  using Words = WordVector<Real>;
  static constexpr auto rounding = static_cast<double>(4 * std::numeric_limits<Real>::epsilon());

  DataObjective(const Dataset& data, Execution execution)
      : data_(data),
        execution_(execution),
        x_spread_(column_spread<Real>(data.x, nullptr, true, execution)),
        y_spread_(column_spread<Real>(data.y, nullptr, true, execution)),
        unit_(normalizer(static_cast<double>(std::hypot(y_spread_.mean(0), y_spread_.sd(0))))),
        y_(values_of<Real>(data.y) * static_cast<Real>(unit_)) {}

  double unit() const { return unit_; }

  ColumnSpread<double> spread() const {
    ColumnSpread<double> both(data_.predictors + 1);
    both.mean << x_spread_.mean.template cast<double>(), static_cast<double>(y_spread_.mean(0));
    both.sd << x_spread_.sd.template cast<double>(), static_cast<double>(y_spread_.sd(0));
    return both;
  }

  Evaluation<Always<double, Real>> evaluate(const Words& theta, double y_share) const {
    const Words centre = x_spread_.mean.unaryExpr([](Real x) { return to_double_word(x); });
    const Vector<Real> slopes = theta.template cast<Real>();
    const SweepTotals<Real> totals =
        sweep_columns<true>(execution_, data_.x,
                            Sweep<Real>{.slopes = slopes.data(),
                                        .centre = x_spread_.mean.data(),
                                        .at_centre = static_cast<Real>(theta.dot(centre)),
                                        .y = y_share == 0 ? nullptr : y_.data()});
    const auto rows = static_cast<Real>(data_.rows);
    Evaluation<Always<double, Real>> result{to_double_word(totals.squares / (2 * rows)),
                                            centre * to_double_word(totals.sum / rows)};
    for (Index j = 0; j < theta.size(); ++j)
      result.gradient(j) += to_double_word(totals.gradient[static_cast<std::size_t>(j)] / rows);
    return result;
  }

 private:
  const Dataset& data_;
  Execution execution_;
  ColumnSpread<Real> x_spread_;
  ColumnSpread<Real> y_spread_;
  double unit_;
  Vector<Real> y_;
};

}  // namespace linreg::detail
