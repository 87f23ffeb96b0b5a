// Of the many solutions to a rank-deficient problem, the slopes of least norm.
//
// Each redundant column gives one vector of the null space. The solution of least norm is any
// solution's residual on those vectors, which is one more least-squares problem.
#pragma once

#include "linreg/detail/least_squares/least_squares.hpp"
#include "linreg/detail/moments/measure.hpp"

namespace linreg::detail {

/// The norm is Σ weightⱼ · slopeⱼ², where null weights are all 1.
LINREG_COLD inline void minimize_norm(const LeastSquares<DoubleWord>& problem, Solution& solution,
                                      const Columns* weights, Execution execution) {
  const Index nullity = std::ssize(solution.report.dropped);
  const Index width = solution.targets.cols();
  WordMatrix null_space(nullity, width, true);
  Index count = 0;
  for (const Index column : solution.report.dropped) {
    // A term that is mere rounding could be huge in the units of a tiny column.
    problem.regress(1 + column, null_space.row(count),
                    problem.prepared().sums.coarsest_epsilon() * 4);
    null_space.set(count, Solution::at_centre,
                   null_space.at<DoubleWord>(count, Solution::at_centre) - solution.centre[column]);
    null_space.set(count++, Solution::first_slope + column, -1.0);
  }
  const WordColumns directions(null_space, Solution::first_slope);
  const WordColumns slopes(solution.targets, Solution::first_slope);
  const Solution amounts =
      LeastSquares<DoubleWord>(measure({directions, slopes, weights}, execution), false, execution)
          .solution();
  for (Index k = 0; k < solution.targets.rows(); ++k) {
    subtract_rows<DoubleWord>(execution.isa, solution.targets.row(k),
                              {amounts.targets.row(k) + Solution::first_slope, null_space.row(0),
                               null_space.stride(), nullity},
                              0, width);
  }
  solution.report.dropped.clear();
  solution.report.minimum_norm = true;
  solution.design.root = solution.design.aliases = {};
}

}  // namespace linreg::detail
