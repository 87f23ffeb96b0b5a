// The two rules by which gradient descent moves: the caller's learning rate, or its own.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "linreg/detail/descent/standard_view.hpp"
#include "linreg/detail/math/conjugate_directions.hpp"

namespace linreg::detail {

template <Deferred Double = double>
class DescentSteps {
 public:
  using Words = WordVector<Double>;

  DescentSteps(std::optional<double> learning_rate, const StandardView<Double>& view, Index columns)
      : rate_(learning_rate),
        view_(view),
        directions_(std::max<Index>(remembered_words / columns, 1)) {}

  /// With a rate, −rate · ∇J. Without, the way to the lowest point along a conjugate direction of
  /// the standardised columns, which takes at most about as many steps as there are columns.
  Words change(auto& objective, const Words& gradient) {
    if (rate_) return gradient * DoubleWord(-*rate_);
    const auto hessian = [&](const Words& v) { return objective.evaluate(v, 0).gradient; };
    auto step = directions_.step(view_.steepest_direction(gradient), gradient, hessian);
    if (step) return std::move(step->change);
    directions_.restart();
    return Words::Zero(gradient.size());
  }

 private:
  /// 128 MB for directions and their images: all of them, up to 2,048 columns.
  static constexpr Index remembered_words = Index{1} << 22;

  std::optional<double> rate_;
  const StandardView<Double>& view_;
  ConjugateDirections<Always<DoubleWord, Double>> directions_;
};

/// 2 / λ for the largest eigenvalue λ of AᵀA / m, by the power method from `direction`.
template <class Words>
double stable_rate(auto& objective, Words direction) {
  constexpr int most_iterations = 200;
  constexpr double settled = 1e-7;  // well past the four digits that the message shows
  double largest = 0;
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    direction *= DoubleWord(normalizer(direction.template cast<double>().cwiseAbs().maxCoeff()));
    auto along = objective.evaluate(direction, 0);
    const double previous =
        std::exchange(largest, 2 * along.loss.high / direction.dot(direction).high);
    if (largest <= previous * (1 + settled)) break;
    direction = std::move(along.gradient);
  }
  return 2 / largest;
}

}  // namespace linreg::detail
