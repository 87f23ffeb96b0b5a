// The method of conjugate gradients (Hestenes and Stiefel), one step at a time.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "linreg/core/types.hpp"
#include "linreg/detail/math/double_word.hpp"

namespace linreg::detail {

template <class Number>
class ConjugateDirections {
 public:
  /// The move to the lowest point of a line.
  struct Step {
    Vector<Number> change;
    Vector<Number> gradient_change;
  };

  /// Each direction is made conjugate to the last `memory` ones. One is enough in exact arithmetic;
  /// all keep the steps to about the number of unknowns in spite of rounding.
  explicit ConjugateDirections(Index memory) : memory_(memory) {}

  /// `direction` is the gradient, preconditioned if at all, and `hessian(v)` is H·v. Nothing if the
  /// quadratic is flat along the new direction.
  std::optional<Step> step(Vector<Number> direction, const Vector<Number>& gradient,
                           const auto& hessian) {
    for (const Line& line : lines_) {
      const Number overlap = direction.dot(line.image) / line.curvature;
      direction -= overlap * line.direction;
    }
    Vector<Number> image = hessian(direction);
    const Number curvature = direction.dot(image);
    if (static_cast<double>(curvature) <= 0) return std::nullopt;
    const Number length = -direction.dot(gradient) / curvature;
    Step step{length * direction, length * image};
    if (std::ssize(lines_) >= memory_) lines_.erase(lines_.begin());
    lines_.push_back({std::move(direction), std::move(image), curvature});
    return step;
  }

  void restart() { lines_.clear(); }

 private:
  struct Line {
    Vector<Number> direction;
    Vector<Number> image;  ///< H · direction
    Number curvature;
  };

  Index memory_;
  std::vector<Line> lines_;
};

}  // namespace linreg::detail
