// Least-squares polynomials of any degree, in one pass of rows · degree² / 2 double-word products.
//
// The basis is built on the data (see newton_basis.hpp) and made in cache, never stored. It is
// chosen from a sample of the rows, and from all of them only if the result shows that it was poor.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "linreg/solvers/fit.hpp"
#include "linreg/solvers/polynomial_model.hpp"

namespace linreg {

struct PolynomialOptions {
  detail::OptionsTag tag = {};
  /// If false, the curve goes through the origin.
  bool intercept = true;
  std::optional<int> threads = std::nullopt;
};

namespace detail {

struct PolynomialSolution {
  NewtonBasis basis;
  Levels support;
  Solution solution;
  Range<double> range;
};

/// The range of x over the rows of positive weight. Checks x and the weights on the way.
template <class Real>
Range<Real> range_of(const Dataset& data, Execution execution) {
  struct Extent : Range<Real> {
    void operator+=(const Extent& other) {
      *this = {{std::min(this->lower, other.lower), std::max(this->upper, other.upper)}};
    }
  };
  const Extent extent = sum_over_rows(execution, data.rows, 4, [&](Index first, Index count) {
    constexpr double largest = std::numeric_limits<double>::max();
    constexpr Index block = most_panel_rows;
    Extent found{{largest, -largest}};
    Buffer<2 * block> storage(2 * block);
    for (Index top = first; top < first + count; top += block) {
      const Block rows = data.block(top, std::min(block, first + count - top), 1);
      Eigen::Map<Eigen::ArrayX<Real>> x(storage.data(), rows.rows);
      Eigen::Map<Eigen::ArrayX<Real>> weights(storage.data() + block, rows.rows);
      copy_column(data.x, rows, execution.isa, {x.data()});
      if (!is_finite((x / block).sum())) check_values(data);
      if (data.weights != nullptr) {
        copy_column(*data.weights, rows, execution.isa, {weights.data()});
        if (!is_finite((weights / block).sum()) || weights.minCoeff() < 0) check_values(data);
        Index heaviest = 0;
        if (weights.maxCoeff(&heaviest) == 0) continue;
        x = (weights > 0).select(x, x(heaviest));
      }
      found += {{x.minCoeff(), x.maxCoeff()}};
    }
    return found;
  });
  check_some_weight(extent.lower <= extent.upper ? 1 : 0);
  return {extent.lower, extent.upper};
}

/// The basis for `count` evenly spaced rows and, if those are not all, both ends of the range.
template <class Real>
ChosenBasis basis_from(const Dataset& data, Index count, Range<Real> range, Index degree,
                       bool intercept) {
  const Block rows = data.sample(count).block(0, count, 1);
  const Index ends = count < data.rows ? 2 : 0;
  Vector<Real> x(count + ends);
  Vector<Real> roots = Vector<Real>::Ones(x.size());
  data.x.read(rows, x.data(), 1);
  if (ends > 0) x.tail(2) << range.lower, range.upper;
  if (data.weights != nullptr) {
    data.weights->read(rows, roots.data(), 1);
    roots.tail(ends).setConstant(roots.head(count).maxCoeff());
    roots = roots.cwiseSqrt();
  }
  return choose_basis(x, std::move(roots), degree, !intercept, data.x.epsilon);
}

template <class Real = double>
PolynomialSolution solve_polynomial(const Dataset& data, Index degree,
                                    const PolynomialOptions& options) {
  if (data.predictors != 1) fail("x must be one column, but has ", data.predictors);
  check_one_target(data.y.cols);
  check_degree(degree, options.intercept ? 0 : 1);
  const Execution execution = execution_with(options.threads);
  const Range<Real> range = range_of<Real>(data, execution);

  // Beyond this, the cancellation in Horner's rule would cost more than three digits.
  constexpr double worst_condition = 1e3;
  const Index sample = 1024 + 32 * degree;
  for (Index count = data.rows > 2 * sample ? sample : data.rows;; count = data.rows) {
    auto [basis, support] = basis_from(data, count, range, degree, options.intercept);
    if (count < data.rows && std::ssize(basis) < degree) continue;
    const NewtonColumns columns(data.x, basis, data.weights);
    Solution solution = solve_precisely(measure({columns, data.y, data.weights}, execution),
                                        options.intercept, false, execution);
    if (count == data.rows ||
        (solution.report.dropped.empty() && solution.report.condition <= worst_condition)) {
      return {std::move(basis), std::move(support), std::move(solution), range};
    }
  }
}

template <class Scalar>
PolynomialModel<Scalar> curve_of(PolynomialSolution&& found) {
  const Index degree = std::ssize(found.basis);
  std::vector<DoubleWord> c;
  for (Index k = 0; k <= degree; ++k)
    c.push_back(found.solution.targets.at<DoubleWord>(0, Solution::intercept + k));
  c = to_powers(found.basis, std::move(c));
  Vector<Scalar> powers(degree + 1);
  for (Index k = 0; k <= degree; ++k)
    powers(k) = static_cast<Scalar>(c[static_cast<std::size_t>(k)]);
  return {std::move(found.basis),
          std::move(found.support),
          model_of<Work<Scalar>, 1>(std::move(found.solution)),
          std::move(powers),
          {static_cast<Scalar>(found.range.lower), static_cast<Scalar>(found.range.upper)}};
}

}  // namespace detail

/// The weighted least-squares polynomial. Past what the distinct x support, it interpolates.
template <DenseData XData, DenseData YData, detail::OptionalWeights WData>
PolynomialModel<ScalarOf<XData, YData>> fit_polynomial(const XData& x, const YData& y,
                                                       const WData& weights, Integer degree,
                                                       const PolynomialOptions& options = {}) {
  return detail::with_dataset(
      x, y, weights,
      [&](const detail::Dataset& data) {
        return detail::curve_of<ScalarOf<XData, YData>>(
            detail::solve_polynomial(data, degree, options));
      },
      "x");
}

template <DenseData XData, DenseData YData>
PolynomialModel<ScalarOf<XData, YData>> fit_polynomial(const XData& x, const YData& y,
                                                       Integer degree,
                                                       const PolynomialOptions& options = {}) {
  return fit_polynomial(x, y, detail::Unweighted{}, degree, options);
}

}  // namespace linreg
