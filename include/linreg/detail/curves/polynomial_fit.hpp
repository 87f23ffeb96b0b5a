// The least-squares polynomial, in a basis that is built on the data and made in cache, never
// stored. The basis is chosen from a sample of the rows, and from all of them only if the result
// shows that it was poor.
#pragma once

#include <algorithm>
#include <concepts>
#include <limits>
#include <utility>
#include <vector>

#include "linreg/detail/curves/newton_form.hpp"
#include "linreg/detail/data/with_dataset.hpp"
#include "linreg/detail/least_squares/solve.hpp"

namespace linreg {
template <std::floating_point Scalar>
class PolynomialModel;
}

namespace linreg::detail {

struct PolynomialSolution {
  NewtonBasis basis;
  Levels support;
  Solution solution;
  XRange range;
};

/// The range of x over the rows of positive weight. Checks x and the weights on the way.
template <Deferred Double = double>
XRange range_of(const Dataset& data, Execution execution) {
  const XRange extent = for_rows(execution, data.rows, 4, [&](Index first, Index count) {
    constexpr double largest = std::numeric_limits<double>::max();
    constexpr Index block = most_panel_rows;
    XRange found{largest, -largest};
    Buffer<2 * block> storage(2 * block);
    for (Index top = first; top < first + count; top += block) {
      const Block rows = data.block(top, std::min(block, first + count - top), 1);
      Eigen::Map<Eigen::ArrayX<Double>> x(storage.data(), rows.rows);
      Eigen::Map<Eigen::ArrayX<Double>> weights(storage.data() + block, rows.rows);
      copy_column(data.x, rows, execution.isa, {x.data()});
      if (!is_finite((x / block).sum())) check_values(data);
      if (data.weights != nullptr) {
        copy_column(*data.weights, rows, execution.isa, {weights.data()});
        if (!is_finite((weights / block).sum()) || weights.minCoeff() < 0) check_values(data);
        Index heaviest = 0;
        if (weights.maxCoeff(&heaviest) == 0) continue;
        x = (weights > 0).select(x, x(heaviest));
      }
      found += {x.minCoeff(), x.maxCoeff()};
    }
    return found;
  });
  check_some_weight(extent.lower <= extent.upper ? 1 : 0);
  return extent;
}

/// The basis for `count` evenly spaced rows and, if those are not all, both ends of the range.
template <Deferred Double>
ChosenBasis basis_from(const Dataset& data, Index count, XRange range, Index degree,
                       bool intercept) {
  const Block rows = data.sample(count).block(0, count, 1);
  const Index ends = count < data.rows ? 2 : 0;
  Vector<Double> x(count + ends);
  Vector<Double> roots = Vector<Double>::Ones(x.size());
  data.x.read(rows, x.data(), 1);
  if (ends > 0) x.tail(2) << range.lower, range.upper;
  if (data.weights != nullptr) {
    data.weights->read(rows, roots.data(), 1);
    roots.tail(ends).setConstant(roots.head(count).maxCoeff());
    roots = roots.cwiseSqrt();
  }
  return choose_basis(x, std::move(roots), degree, !intercept, data.x.epsilon);
}

template <Deferred Double = double>
PolynomialSolution solve_polynomial(const Dataset& data, Index degree, bool intercept,
                                    Execution execution) {
  if (data.predictors != 1) fail("x must be one column, but has ", data.predictors);
  check_one_target(data.y.cols);
  check_degree(degree, intercept ? 0 : 1);

  const XRange range = range_of<Double>(data, execution);

  // Beyond this, the cancellation in Horner's rule would cost more than three digits.
  constexpr double worst_condition = 1e3;
  constexpr Index least_sample = 1024;
  constexpr Index sample_per_degree = 32;
  const Index sample = least_sample + sample_per_degree * degree;
  for (Index count = data.rows > 2 * sample ? sample : data.rows;; count = data.rows) {
    auto [basis, support] = basis_from<Double>(data, count, range, degree, intercept);
    if (count < data.rows && std::ssize(basis) < degree) continue;
    const NewtonColumns columns(data.x, basis, data.weights);
    Solution solution = solve_precisely(measure({columns, data.y, data.weights}, execution),
                                        {intercept}, execution);
    if (count == data.rows ||
        (solution.report.dropped.empty() && solution.report.condition <= worst_condition)) {
      return {std::move(basis), std::move(support), std::move(solution), range};
    }
  }
}

template <std::floating_point Scalar>
PolynomialModel<Scalar> curve_of(PolynomialSolution&& found) {
  const Index degree = std::ssize(found.basis);
  std::vector<DoubleWord> c;
  for (Index k = 0; k <= degree; ++k)
    c.push_back(found.solution.targets.at<DoubleWord>(0, Solution::intercept + k));
  c = to_powers(found.basis, std::move(c));
  Vector<Scalar> powers(degree + 1);
  for (Index k = 0; k <= degree; ++k)
    powers(k) = static_cast<Scalar>(c[static_cast<std::size_t>(k)]);
  return Access::make<PolynomialModel<Scalar>>(NewtonForm<Scalar>{
      std::move(found.basis), std::move(found.support),
      model_of<Work<Scalar>, 1>(std::move(found.solution)), std::move(powers), found.range});
}

}  // namespace linreg::detail
