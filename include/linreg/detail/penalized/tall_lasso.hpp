// Elastic-net solutions for falling penalties, each starting from the last, from all the columns'
// correlations.
#pragma once

#include <utility>
#include <vector>

#include "linreg/detail/least_squares/symmetric_solver.hpp"
#include "linreg/detail/penalized/gram.hpp"
#include "linreg/detail/penalized/net_weights.hpp"

namespace linreg::detail {

template <Deferred Double = double>
class TallLasso {
 public:
  TallLasso(Correlations<Double> problem, const LassoShape& shape)
      : problem_(std::move(problem)), weights_(problem_.units, shape) {
    minimize([&](Index j) { return weights_.unless_penalised(j); });
    first_gradient_ = problem_.with_y - gram().times(set_.beta());
  }

  const Units<Double>& units() const { return problem_.units; }
  PenaltyRange range(double share) const { return weights_.range(first_gradient_, share); }

  /// Standardised coefficients.
  Vector<Double> solve(double penalty) {
    minimize([&](Index j) { return weights_.at(j, penalty); });
    return set_.beta();
  }

  /// Relative to the variance of y.
  double mean_square(const Vector<Double>& beta) const {
    return 1 - beta.dot(2 * problem_.with_y - gram().times(beta));
  }

  /// The trace of the hat matrix: a non-zero counts as 1, less what the ridge takes from it.
  double degrees_of_freedom(const Vector<Double>& beta, double penalty, Execution execution) const {
    std::vector<Index> used;
    for (Index j = 0; j < beta.size(); ++j) {
      if (beta(j) != 0) used.push_back(j);
    }
    const auto count = static_cast<double>(used.size());
    if (weights_.l1_ratio == 1 || used.empty()) return count;
    const Vector<Double> ridge = penalty * (1 - weights_.l1_ratio) * weights_.l2(used);
    Matrix<Double> hessian = problem_.of_x(used, used);
    hessian.diagonal() += ridge;
    return count - ridge.dot(SymmetricSolver<Double>(hessian, 0, execution).inverse_diagonal());
  }

 private:
  StoredGram<Double> gram() const { return {problem_.of_x}; }

  void minimize(const auto& variable) {
    std::vector<Variable> variables;
    for (Index j = 0; j < problem_.with_y.size(); ++j) variables.push_back(variable(j));
    set_.minimize(gram(), problem_.with_y, std::move(variables));
  }

  Correlations<Double> problem_;
  NetWeights<Double> weights_;
  ActiveSet<Double> set_;
  Vector<Double> first_gradient_;
};

}  // namespace linreg::detail
