// Batch gradient descent on J(θ) = ‖Aθ − y‖² / 2m.
//
// With a learning rate, the iterates are the textbook's. Where it is cheaper, one pass reduces the
// data to its moments, and each iteration then costs columns², whatever the number of rows;
// otherwise each iteration is one fused pass.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <concepts>
#include <functional>
#include <optional>

#include "linreg/detail/descent/descend.hpp"

namespace linreg {

struct DescentOptions {
  detail::OptionsTag tag = {};
  /// Unset: the descent scales the columns, and picks each direction and step itself.
  std::optional<double> learning_rate = std::nullopt;
  /// Unset: until converged. With a learning rate, exactly this many are made.
  std::optional<Index> iterations = std::nullopt;
  bool keep_history = false;
  /// Converged when the gradient shows that ‖A(θ − θ*)‖ ≤ tolerance · ‖A(start − θ*)‖ for a
  /// minimiser θ*, or when rounding hides the rest.
  double tolerance = 1e-12;
  /// Called before each update, with the updates so far and the loss. Return false to stop.
  std::function<bool(Index iteration, double loss)> progress = nullptr;
  std::optional<int> threads = std::nullopt;
};

template <std::floating_point Scalar>
struct Descent {
  Vector<Scalar> theta;
  Vector<Scalar> loss_history;   ///< J before each update, with `keep_history`
  Matrix<Scalar> theta_history;  ///< a row of θ after each update, with `keep_history`
  Index iterations = 0;
  bool converged = false;
};

/// Descends from `start`. Throws NotConverged if the learning rate is unstable, naming the bound.
template <DenseData AData, DenseData YData, DenseData Start>
Descent<ScalarOf<AData, YData>> gradient_descent(const AData& A, const YData& y, const Start& start,
                                                 const DescentOptions& options = {}) {
  using Scalar = ScalarOf<AData, YData>;
  const auto theta = detail::read_vector<detail::Work<Scalar>>(start, "start");
  return detail::with_one_target(
      A, y, detail::Unweighted{},
      [&](const detail::Dataset& data) {
        return detail::descend_rows<Scalar>(data, theta, options);
      },
      "A");
}

/// Descends from θ = 0.
template <DenseData AData, DenseData YData>
Descent<ScalarOf<AData, YData>> gradient_descent(const AData& A, const YData& y,
                                                 const DescentOptions& options = {}) {
  return gradient_descent(
      A, y, Vector<detail::Always<double, AData>>::Zero(detail::column_count(A)), options);
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
