// `fit_iterative`: conjugate gradients, with a direct fit to fall back on where the columns are too
// nearly dependent for doubles and few enough to allow one.
#pragma once

#include <algorithm>
#include <concepts>
#include <type_traits>
#include <utility>

#include "linreg/detail/data/sparse_input.hpp"
#include "linreg/detail/iterative/conjugate_gradients.hpp"
#include "linreg/detail/iterative/sparse_operator.hpp"
#include "linreg/detail/penalized/ridge_solution.hpp"

namespace linreg {
struct IterativeOptions;
template <std::floating_point Scalar>
class IterativeModel;
}  // namespace linreg

namespace linreg::detail {

/// The direct fit takes about 200 MB at this many columns.
inline constexpr Index most_fallback_columns = 2000;

/// The iterations that cost as much as the direct fit, or a number that well-conditioned problems
/// stay within.
inline Index iterations_before_fallback(Index rows, Index columns, double work_of_pass) {
  constexpr double ordinary_iterations = 100;
  const auto p = static_cast<double>(columns);
  const double direct_work = (2 * static_cast<double>(rows) + 4 * p) * p * p;
  return static_cast<Index>(std::max(direct_work / work_of_pass, ordinary_iterations));
}

/// Of equally good fits it picks the one that the iterations would: that whose standardised
/// coefficients have the least norm.
template <std::floating_point Real>
Affine<Real> solve_directly(MomentSums sums, const Vector<Real>& sds,
                            const std::same_as<IterativeOptions> auto& options) {
  const Execution execution = execution_with(options.threads);
  if (options.penalty > 0)
    return affine_of<Real>(solve_ridge(std::move(sums), options.penalty, options), 0);
  if (!options.intercept) sums.move_origin_to_zero<DoubleWord>();
  const LeastSquares<DoubleWord> problem(std::move(sums), options.intercept, execution);
  Solution solution = problem.solution();
  if (!solution.report.dropped.empty()) {
    // A constant column may have any positive weight: it is in no relation with the others.
    const Vector<Real> variances = (sds.array() > 0).select((sds / sds.maxCoeff()).cwiseAbs2(), 1);
    const StoredColumns<Real> weights(view_of(variances), "the variances of X");
    minimize_norm(problem, solution, &weights, execution);
  }
  return affine_of<Real>(solution, 0);
}

template <std::floating_point Scalar, class Operator>
IterativeModel<Scalar> solve_iteratively(const Operator& x,
                                         const OperatorSetting<Work<Scalar>>& setting,
                                         const std::same_as<IterativeOptions> auto& options) {
  // Rounding may hide this much of the fitted values, relative to the SD of y.
  constexpr double most_hidden = 1e-6;
  constexpr double most_hidden_with_fallback = 1e-10;

  const Index rows = setting.y.size();
  const Index columns = x.spread.sd.size();
  const bool has_fallback = columns <= most_fallback_columns;
  constexpr Index iterations_per_rank = 20;  // exact arithmetic would need one
  const Index limit =
      options.iterations.value_or(iterations_per_rank * (std::min(rows, columns) + 50));
  const Index budget =
      has_fallback ? std::min(limit, iterations_before_fallback(rows, columns, x.work())) : limit;
  const auto found = conjugate_gradients(
      StandardProblem(x, setting, options.penalty, options.standardize), options.tolerance, budget);

  const double hidden = has_fallback ? most_hidden_with_fallback : most_hidden;
  const bool converged = found.within_tolerance || (found.at_rounding && found.error <= hidden);
  const bool stopped_by_caller = found.iterations == options.iterations;
  if (!converged && !stopped_by_caller && has_fallback)
    return {function_from<Scalar>(solve_directly(x.moments(), x.spread.sd, options)),
            found.iterations, true};
  if (!converged && !options.iterations) {
    fail<NotConverged>(
        "the iterative fit did not converge in ", found.iterations,
        " iterations; the columns are nearly dependent, so add a penalty or use fit");
  }
  return {function_from<Scalar>(found.function), found.iterations, converged};
}

/// The scalar of the result.
template <class XData, DenseData YData>
using IterativeScalar =
    std::common_type_t<Promoted<typename Element<XData>::Type>, ScalarOf<YData>>;

template <std::floating_point Scalar, class XData, DenseData YData, OptionalWeights WData>
IterativeModel<Scalar> iterative_of_rows(const XData& X, const YData& y, const WData& weights,
                                         const std::same_as<IterativeOptions> auto& options) {
  using Real = Work<Scalar>;
  check_not_negative(options.penalty, "penalty");
  check_not_negative(options.tolerance, "tolerance");
  if (options.iterations) check_at_least(*options.iterations, 0, "iterations");
  const auto setting_of = [&](const Dataset& data) {
    return OperatorSetting<Real>(data.y, data.weights, options.intercept,
                                 execution_with(options.threads));
  };
  if constexpr (DenseData<XData>) {
    return with_one_target(X, y, weights, [&](const Dataset& data) {
      const OperatorSetting<Real> setting = setting_of(data);
      return solve_iteratively<Scalar>(DenseOperator<Real>(data.x, setting), setting, options);
    });
  } else {
    return with_sparse_columns(X, [&]<class Sparse>(const Sparse& x) {
      const auto target = read_vector(y, "y");
      check_not_empty(x.rows(), x.cols(), "X");
      check_same_rows(x.rows(), "X", target.rows, "y");
      // y stands in for X, whose size is checked.
      return with_one_target(map_of(target), map_of(target), weights, [&](const Dataset& data) {
        const OperatorSetting<Real> setting = setting_of(data);
        return solve_iteratively<Scalar>(SparseOperator<Real, Sparse>(x, setting), setting,
                                         options);
      });
    });
  }
}

}  // namespace linreg::detail
