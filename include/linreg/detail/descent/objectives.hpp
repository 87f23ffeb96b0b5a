// The loss of gradient descent and its gradient, from the moments or from the data (internal).
//
// Both work on y and θ times `unit()`, a power of two that keeps the loss in range and changes no
// iterate. `evaluate(θ, 0)` leaves y out, which gives the curvature along θ.
#pragma once

#include <vector>

#include "linreg/core/loss.hpp"
#include "linreg/solvers/fit.hpp"

namespace linreg::detail {

using WordVector = std::vector<DoubleWord>;

struct Evaluation {
  DoubleWord loss;
  WordVector gradient;
};

/// One pass when made; then columns² for each evaluation, whatever the number of rows.
class MomentObjective {
 public:
  /// How closely two losses can be told apart, relative to them.
  static constexpr double resolution = 1e-28;

  MomentObjective(const Dataset& data, Execution execution)
      : execution_(execution),
        centred_(measure(data, execution)),
        sums_(centred_),
        work_(2, sums_.width(), true) {
    sums_.move_origin_to_zero<DoubleWord>();
    for (Index i = 0; i < sums_.width(); ++i) {
      for (Index j = 0; j < i; ++j) sums_.products.set(i, j, sums_.at<DoubleWord>(j, i));
    }
  }

  double unit() const { return sums_.frame.scale[sums_.width() - 1]; }

  DoubleWord least_loss() const {
    const LeastSquares<DoubleWord> problem(MomentSums(centred_), false, execution_);
    return problem.elimination().residual_square<DoubleWord>(sums_.width() - 1) /
           (sums_.at<DoubleWord>(0, 0) * 2);
  }

  void evaluate(const WordVector& theta, double y_share, Evaluation& out) {
    const Index last = sums_.width() - 1;
    const WordPointer<double> v = work_.row(0);
    const WordPointer<double> product = work_.row(1);
    for (Index j = 1; j < last; ++j)
      v.set(j, scaled(theta[static_cast<std::size_t>(j - 1)], -1 / sums_.frame.scale[j]));
    v.set(last, y_share);
    for (Index j = 0; j <= last; ++j) product.set(j, DoubleWord(0));
    subtract_rows<DoubleWord>(execution_.isa, product,
                              {v, sums_.products.row(0), sums_.products.stride(), last + 1}, 0,
                              last + 1);

    const DoubleWord share = DoubleWord(1) / sums_.at<DoubleWord>(0, 0);
    DoubleWord square = 0;
    for (Index j = 1; j <= last; ++j) square -= v.get<DoubleWord>(j) * product.get<DoubleWord>(j);
    out.loss = is_finite(square.high) && square.high < 0 ? 0 : scaled(square * share, 0.5);
    out.gradient.resize(theta.size());
    for (Index j = 1; j < last; ++j) {
      out.gradient[static_cast<std::size_t>(j - 1)] =
          scaled(product.get<DoubleWord>(j) * share, 1 / sums_.frame.scale[j]);
    }
  }

 private:
  Execution execution_;
  MomentSums centred_;
  MomentSums sums_;  ///< about zero, with both triangles
  WordMatrix work_;
};

/// One fused pass over the data for each evaluation.
template <class Scalar>
class DataObjective {
 public:
  static constexpr double resolution = 1e-14;

  /// Finding the least loss costs a direct fit, so 0 stands in for it unless it is `needed`.
  DataObjective(const Dataset& data, View<Scalar> A, View<Scalar> y, bool needed,
                Execution execution)
      : data_(data), A_(A), y_(y), needed_(needed), execution_(execution), slopes_(A.cols) {}

  static double unit() { return 1; }

  DoubleWord least_loss() const {
    if (!needed_) return 0;
    const double norm =
        solve(data_, {.intercept = false}, execution_).targets.at(0, Solution::residual_norm);
    return norm * norm / static_cast<double>(2 * A_.rows);
  }

  void evaluate(const WordVector& theta, double y_share, Evaluation& out) {
    for (Index j = 0; j < A_.cols; ++j)
      slopes_(j) = static_cast<Work<Scalar>>(theta[static_cast<std::size_t>(j)]);
    const auto totals = sweep<false, true>(
        execution_,
        Sweep<Scalar>{.x = A_, .slopes = slopes_.data(), .y = y_share == 0 ? nullptr : y_.data()});
    if (!is_finite(totals.squares)) check_values(data_);
    const auto rows = static_cast<double>(A_.rows);
    out.loss = to_double_word(totals.squares / (2 * rows));
    out.gradient.resize(theta.size());
    for (std::size_t j = 0; j < theta.size(); ++j)
      out.gradient[j] = to_double_word(totals.gradient[j] / rows);
  }

 private:
  const Dataset& data_;
  View<Scalar> A_;
  Run<Scalar> y_;
  bool needed_;
  Execution execution_;
  Vector<Work<Scalar>> slopes_;
};

}  // namespace linreg::detail
