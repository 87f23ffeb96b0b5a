// The two rules by which gradient descent moves: the caller's learning rate, or its own (internal).
#pragma once

#include <cmath>

#include "linreg/core/column_spread.hpp"
#include "linreg/detail/descent/objectives.hpp"

namespace linreg::detail {

inline DoubleWord inner_product(const WordVector& a, const WordVector& b) {
  DoubleWord sum = 0;
  for (std::size_t j = 0; j < a.size(); ++j) sum += a[j] * b[j];
  return sum;
}

/// θ ← θ − rate · ∇J.
struct FixedStep {
  double rate;

  void operator()(auto& /*objective*/, const Evaluation& at, WordVector& theta) const {
    for (std::size_t j = 0; j < theta.size(); ++j) theta[j] -= at.gradient[j] * rate;
  }
};

/// 2 / λ for the largest eigenvalue λ of AᵀA / m, by the power method from `direction`.
double stable_rate(auto& objective, WordVector direction) {
  double largest = 0;
  Evaluation along;
  for (int iteration = 0; iteration < 200; ++iteration) {
    double size = 0;
    for (const DoubleWord x : direction) size = std::max(size, std::abs(x.high));
    for (DoubleWord& x : direction) x = scaled(x, normalizer(size));
    objective.evaluate(direction, 0, along);
    const double previous =
        std::exchange(largest, 2 * along.loss.high / inner_product(direction, direction).high);
    if (largest <= previous * (1 + 1e-7)) break;
    direction = along.gradient;
  }
  return 2 / largest;
}

/// Descends as if the columns were standardised, along conjugate directions, each time to the
/// lowest point of the line. That takes about as many steps as there are columns.
class AutomaticStep {
 public:
  template <class Real>
  explicit AutomaticStep(const ColumnSpread<Real>& spread)
      : shift_(Vector<double>::Zero(spread.mean.size())), size_(shift_) {
    const Index columns = size_.size();
    while (constant_ < columns && (spread.sd(constant_) != 0 || spread.mean(constant_) == 0))
      ++constant_;
    for (Index j = 0; j < columns; ++j) {
      const auto mean = static_cast<double>(spread.mean(j));
      const auto sd = static_cast<double>(spread.sd(j));
      // Only a constant column can absorb the shift of the others.
      const bool centred = constant_ < columns && j != constant_;
      if (centred) shift_(j) = mean / static_cast<double>(spread.mean(constant_));
      size_(j) = centred ? sd : std::hypot(mean, sd);
    }
  }

  void operator()(auto& objective, const Evaluation& at, WordVector& theta) {
    const WordVector steepest = precondition(at.gradient);
    const DoubleWord slope = inner_product(steepest, at.gradient);
    if (slope.high <= 0) return;
    direction_.resize(theta.size());
    const DoubleWord carried = previous_slope_.high > 0 ? slope / previous_slope_ : 0;
    for (std::size_t j = 0; j < theta.size(); ++j)
      direction_[j] = steepest[j] + carried * direction_[j];
    previous_slope_ = slope;

    objective.evaluate(direction_, 0, along_);
    if (along_.loss.high <= 0) return;
    const DoubleWord length = inner_product(direction_, at.gradient) / scaled(along_.loss, 2);
    for (std::size_t j = 0; j < theta.size(); ++j) theta[j] -= length * direction_[j];
  }

 private:
  /// The gradient for the standardised columns, as a step in the caller's parameters.
  WordVector precondition(const WordVector& gradient) const {
    const auto constant = static_cast<std::size_t>(constant_);
    WordVector step(gradient.size());
    DoubleWord absorbed = 0;
    for (std::size_t j = 0; j < step.size(); ++j) {
      const double shift = shift_(static_cast<Index>(j));
      const double size = size_(static_cast<Index>(j));
      if (size == 0) continue;
      step[j] = (shift == 0 ? gradient[j] : gradient[j] - gradient[constant] * shift) / size / size;
      absorbed += step[j] * shift;
    }
    if (constant < step.size()) step[constant] -= absorbed;
    return step;
  }

  Vector<double> shift_;
  Vector<double> size_;
  Index constant_ = 0;
  WordVector direction_;
  DoubleWord previous_slope_ = 0;
  Evaluation along_;
};

}  // namespace linreg::detail
