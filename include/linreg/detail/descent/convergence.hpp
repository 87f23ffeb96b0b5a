// Judges a descent by its own gradients.
//
// With standardised columns whose least singular value is σ, the fitted values are within ‖g‖ / σ
// of the best ones. Each step shows the curvature along it, and the least of those stands for σ².
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "linreg/detail/descent/standard_view.hpp"

namespace linreg::detail {

template <Deferred Double = double>
struct Iterate {
  WordVector<Double> theta;
  Evaluation<Double> at;
  Index number = 0;
};

/// ‖A·(θ − θ′)‖ / √m.
template <Deferred Double>
double distance_between(const Iterate<Double>& a, const Iterate<Double>& b) {
  return std::sqrt(std::max((a.theta - b.theta).dot(a.at.gradient - b.at.gradient).high, 0.0));
}

template <Deferred Double = double>
class DescentJudge {
 public:
  /// `rounding` is that of the objective's gradients.
  DescentJudge(const StandardView<Double>& view, const Iterate<Double>& start, double tolerance,
               double rounding)
      : view_(view), start_(start), tolerance_(tolerance), rounding_(rounding) {
    measure(start);
  }

  void observe(const Iterate<Double>& previous, const Iterate<Double>& current) {
    constexpr double trusted_margin = 100;  // nearer to rounding, a change of gradient is noise
    if (gradient_ > trusted_margin * floor_) {
      const double moved = distance_between(current, previous);
      if (moved > 0)
        sigma_ = std::min(sigma_, moved / view_.length(current.theta - previous.theta));
    }
    measure(current);
  }

  /// Whether the gradient is small enough for the curvatures that the steps have met.
  bool converged() const {
    // Past this share of y, rounding hides too much of the answer for it to count as one.
    constexpr double most_hidden = 1e-6;
    if (gradient_ <= sigma_ * (wanted_ + representation_)) return true;
    return gradient_ <= floor_ && floor_ <= sigma_ * most_hidden * view_.y_size();
  }

  /// Whether no more steps can help: the gradient is mere rounding, or small enough even for a
  /// curvature that they have not met, down to the least that `fit` would keep.
  bool exhausted() const {
    constexpr double least_sigma = 1e-14;
    return gradient_ <= floor_ + least_sigma * wanted_;
  }

  /// Columns that repeat each other up to rounding leave a direction along which exact steps would
  /// run off to fit that rounding. Once they do, this is the iterate to go back to.
  const Iterate<Double>* retreat(const Iterate<Double>& current) {
    if (!stable_) {
      if (gradient_ <= view_.gradient_noise() * std::sqrt(2 * current.at.loss.high))
        stable_ = current;
      return nullptr;
    }
    const bool runs_off =
        distance_between(current, *stable_) <= view_.noise_along(current.theta - stable_->theta);
    return runs_off ? &*stable_ : nullptr;
  }

 private:
  void measure(const Iterate<Double>& current) {
    const double raw_terms = view_.raw_terms(current.theta);
    gradient_ = view_.gradient_norm(current.at.gradient);
    floor_ = rounding_ * view_.centred_terms(current.theta) + double_word_epsilon * raw_terms;
    wanted_ = tolerance_ * distance_between(current, start_);
    representation_ = double_epsilon * raw_terms;
  }

  const StandardView<Double>& view_;
  Iterate<Double> start_;
  double tolerance_;
  double rounding_;
  /// The first iterate that is exact for some A within rounding of the caller's.
  std::optional<Iterate<Double>> stable_;
  double sigma_ = 1;
  double gradient_ = 0;        ///< ‖g‖
  double floor_ = 0;           ///< the rounding error of ‖g‖
  double wanted_ = 0;          ///< the error in the fitted values that the tolerance allows
  double representation_ = 0;  ///< and that rounding θ to doubles makes anyway
};

}  // namespace linreg::detail
