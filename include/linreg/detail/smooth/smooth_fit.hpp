// Least squares with smooth terms, from the moments.
//
// Each smooth's columns are recombined into shapes whose penalty is diagonal, and those without a
// penalty join the ordinary columns. REML chooses a ridge for the rest. Then the usual elimination
// gives the fit, and the root of its Bayesian covariance, which allows for the penalty's bias.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "linreg/detail/least_squares/solve.hpp"
#include "linreg/detail/smooth/reml.hpp"
#include "linreg/detail/smooth/roughness.hpp"

namespace linreg::detail {

/// Each step of REML costs their cube.
inline constexpr Index most_smooth_columns = 4000;

/// Where the columns of one smooth are in X.
struct SmoothBlock {
  std::string name;
  Index first;
  const Smooth* basis;
};

template <Deferred Double>
class SmoothFit {
 public:
  /// The blocks are in rising order.
  SmoothFit(std::vector<SmoothBlock> blocks, Index columns, bool intercept, Execution execution)
      : blocks_(std::move(blocks)), intercept_(intercept), execution_(execution) {
    Index width = 0;
    for (const SmoothBlock& block : blocks_) width += block.basis->width();
    if (width > most_smooth_columns) {
      fail("the smooths have ", width, " columns, which is over the limit of ", most_smooth_columns,
           "; use fewer knots or levels");
    }
    for (const SmoothBlock& block : blocks_) {
      const bool is_known = &block != blocks_.data() && (&block - 1)->basis == block.basis;
      roughness_.push_back(is_known ? roughness_.back() : roughness_of<Double>(*block.basis));
    }
    arrange(columns);
  }

  Solution solve(const Dataset& data) const { return solve_shapes(*measure_shapes(data)); }
  Solution solve(const MomentSums& sums) const { return solve_shapes(*in_shapes(sums)); }

 private:
  /// The moments in the order of `order_`. On the heap, to spare the stack.
  using Shapes = std::unique_ptr<MomentSums>;

  /// The rounding in a shape's column, which is a sum of many B-splines.
  static constexpr double shape_epsilon = 1e-13;

  Index predictors() const { return std::ssize(order_); }

  /// First the ordinary columns, so that a smooth's line gives way to them; then the shapes without
  /// a penalty; then the others.
  void arrange(Index columns) {
    std::vector<Index> lines;
    std::vector<Index> curves;
    Index next = 0;
    for (Index b = 0; const SmoothBlock& block : blocks_) {
      while (next < block.first) order_.push_back(next++);
      const Matrix<Double>& penalties = at(roughness_, b++).penalties;
      const Index first_curve = std::ssize(curves);
      for (Index k = 0; k < penalties.rows(); ++k)
        (penalties.row(k).sum() > 0 ? curves : lines).push_back(next++);
      for (Index axis = 0; axis < penalties.cols(); ++axis) {
        Vector<Double> weights(std::ssize(curves) - first_curve);
        for (Index k = 0; k < weights.size(); ++k)
          weights(k) = penalties(at(curves, first_curve + k) - block.first, axis);
        if (weights.sum() > 0) penalties_.push_back({first_curve, std::move(weights)});
      }
    }
    while (next < columns) order_.push_back(next++);
    ordinary_ = std::ssize(order_);
    order_.insert(order_.end(), lines.begin(), lines.end());
    unpenalized_ = std::ssize(order_);
    order_.insert(order_.end(), curves.begin(), curves.end());
  }

  /// Tries plain sums first, where that saves time.
  LINREG_NOINLINE Shapes measure_shapes(const Dataset& data) const {
    if (data.rows >= least_rows_to_sample && data.sparse_pass() == nullptr) {
      const std::optional<MomentSums> sums = measure_roughly(data, execution_);
      if (Shapes shapes = sums ? in_shapes(*sums) : nullptr; shapes && is_easy(*shapes))
        return shapes;
    }
    return in_shapes(measure(data, execution_));
  }

  LINREG_NOINLINE Shapes in_shapes(const MomentSums& measured) const {
    MomentSums sums = measured;
    check_some_weight(sums.weights().rows);
    Frame frame = sums.frame();
    for (const SmoothBlock& block : blocks_) {
      const Index first = 1 + block.first;
      const Index end = first + block.basis->width();
      std::optional<double> least_scale;
      for (Index j = first; j < end; ++j) {
        if (sums.at(j, j) > 0 || frame.origin[j] != 0)
          least_scale = std::min(least_scale.value_or(frame.scale[j]), frame.scale[j]);
      }
      std::fill(frame.scale.data() + first, frame.scale.data() + end, least_scale.value_or(1));
      std::fill(frame.origin.data() + first, frame.origin.data() + end, 0.0);
    }
    sums.adopt_frame(frame);
    for (Index b = 0; const SmoothBlock& block : blocks_)
      sums.recombine(1 + block.first, const_view_of(at(roughness_, b++).shapes), execution_.isa);
    Shapes shapes = std::make_unique<MomentSums>(sums.with_predictors(order_));
    for (Index j = ordinary_; j < unpenalized_; ++j) shapes->set_epsilon(1 + j, shape_epsilon);
    return shapes;
  }

  /// Whether plain sums leave ten digits of each unpenalised column, and eight of the least
  /// residual sum of squares that REML might try.
  LINREG_NOINLINE bool is_easy(const MomentSums& shapes) const {
    constexpr double least_column_share = 1e-5;
    constexpr double least_residual_share = 1e-7;
    const PreparedSums prepared(MomentSums(shapes), intercept_, DoubleWord{});
    const Elimination<double> plain(prepared.sums.products(), prepared.centred ? 0 : 1,
                                    1 + predictors(), prepared.blur<double>().data(), execution_);
    const auto keeps_share = [&](Index j, double share) {
      return plain.residual_square(j) >= share * prepared.sums.at(j, j);
    };
    for (Index j = 1; j <= unpenalized_; ++j) {
      if (!keeps_share(j, least_column_share)) return false;
    }
    return keeps_share(1 + predictors(), least_residual_share);
  }

  /// On what the unpenalised columns leave of the others and of y.
  LINREG_NOINLINE typename Reml<Double>::Choice choose_ridges(const MomentSums& shapes) const {
    if (penalties_.empty()) return {};
    const PreparedSums prepared(MomentSums(shapes), intercept_, DoubleWord{});
    const Index first = 1 + unpenalized_;
    const Elimination<DoubleWord> lines(prepared.sums.products(), prepared.centred ? 0 : 1, first,
                                        prepared.noise.data(), execution_);
    double df = shapes.weights().rows;
    for (Index j = 0; j < first; ++j) df -= lines.is_pivot(j) ? 1 : 0;

    const auto is_left = [&](Index j) {
      const double noise = lines.noise_in_residual(j, prepared.noise.data());
      return lines.residual_square(j) > noise * noise;
    };
    const Index size = shapes.width() - first;
    Matrix<Double> products = Matrix<Double>::Zero(size, size);
    std::vector<Index> left;
    for (Index j = 0; j < size; ++j) {
      if (!is_left(first + j)) continue;
      left.push_back(j);
      for (const Index i : left)
        products(i, j) = products(j, i) = lines.residual_product(first + i, first + j);
    }
    return Reml<Double>(std::move(products), penalties_, df, execution_).choose();
  }

  Solution solve_shapes(MomentSums& shapes) const {
    return fit_with(choose_ridges(shapes), std::move(shapes));
  }

  LINREG_NOINLINE Solution fit_with(const typename Reml<Double>::Choice& choice,
                                    MomentSums&& shapes) const {
    const auto& [ridges, curve_df] = choice;
    for (Index k = 0; k < ridges.size(); ++k) {
      shapes.add_ridge(1 + unpenalized_ + k, ridges(k));
      shapes.set_epsilon(1 + unpenalized_ + k, 0);
    }
    const LeastSquares<DoubleWord> problem(std::move(shapes), intercept_, execution_);
    Solution solution = problem.solution();
    solution.report.condition = InverseGram(problem.prepared(), problem.elimination()).condition();
    remove_penalty(problem, ridges, solution);

    Vector<Double> df = Vector<Double>::Zero(predictors());
    for (Index j = 0; j < predictors(); ++j) {
      if (problem.elimination().is_pivot(1 + j))
        df(at(order_, j)) = j < unpenalized_ ? 1 : std::max(curve_df(j - unpenalized_), 0.0);
    }
    Smoothing smoothing{{}, df.sum() + (problem.prepared().centred ? 1 : 0)};
    for (const SmoothBlock& block : blocks_) {
      const Index width = block.basis->width();
      smoothing.terms.push_back(
          {block.name, block.first, width, df.segment(block.first, width).sum()});
    }
    solution.design.smoothing = std::make_shared<const Smoothing>(std::move(smoothing));
    return_to_columns(solution);
    return solution;
  }

  /// The elimination counts the penalty among the residuals.
  void remove_penalty(const LeastSquares<DoubleWord>& problem, const Vector<Double>& ridges,
                      Solution& solution) const {
    const Index y = 1 + predictors();
    const double* const slopes = problem.coefficients(y).high + 1 + unpenalized_;
    double penalty = 0;
    for (Index k = 0; k < ridges.size(); ++k) penalty += ridges(k) * slopes[k] * slopes[k];
    const double norm = solution.targets.at(0, Solution::residual_norm);
    const double share = norm > 0 ? std::min(penalty / problem.residual_square(y), 1.0) : 0;
    const double explained = solution.targets.at(0, Solution::explained_norm);
    solution.targets.set(0, Solution::residual_norm, norm * std::sqrt(1 - share));
    solution.targets.set(0, Solution::explained_norm,
                         std::hypot(explained, norm * std::sqrt(share)));
  }

  /// Turns the rows for the shapes, from `top` on, into those for the columns of X.
  void to_columns(Matrix<Double>& rows, Index top) const {
    for (Index k = 0; k < rows.cols(); ++k) {
      const Vector<Double> old = rows.col(k).segment(top, predictors());
      for (Index j = 0; j < predictors(); ++j) rows(top + at(order_, j), k) = old(j);
    }
    for (Index b = 0; b < std::ssize(blocks_) && rows.cols() > 0; ++b) {
      const Matrix<Double>& shapes = at(roughness_, b).shapes;
      const Index first = top + at(blocks_, b).first;
      rows.middleRows(first, shapes.rows()) = matrix_product(
          const_view_of(shapes), const_view_of(rows).middle_rows(first, shapes.rows()), execution_);
    }
  }

  void return_to_columns(Solution& solution) const {
    Matrix<Double> terms = affine_of<Double>(solution, 0).terms;
    to_columns(terms, 0);
    for (Index j = 0; j < predictors(); ++j) {
      solution.targets.set(0, Solution::first_slope + j, DoubleWord(terms(j, 0)));
      solution.centre[j] = terms(j, 1);
    }
    to_columns(solution.design.root, 1);
    to_columns(solution.design.aliases, 1);
    // A shape that is dropped is no column of X. It shows in its smooth's degrees of freedom.
    std::vector<Index>& dropped = solution.report.dropped;
    std::erase_if(dropped, [this](Index j) { return j >= ordinary_; });
    for (Index& j : dropped) j = at(order_, j);
    solution.report.rank = predictors() - std::ssize(dropped);
  }

  std::vector<SmoothBlock> blocks_;
  bool intercept_;
  Execution execution_;
  std::vector<Roughness<Double>> roughness_;  ///< of each block
  std::vector<Index> order_;                  ///< where in X each shape or ordinary column is
  Index ordinary_ = 0;
  Index unpenalized_ = 0;
  std::vector<typename Reml<Double>::Penalty> penalties_;
};

}  // namespace linreg::detail
