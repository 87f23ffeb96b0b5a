// Least squares with far more columns than rows, in rows² memory.
//
// The slopes of least norm are a combination of the rows, β = Xᵀα, so the same kernel and the same
// elimination run on Xᵀ. Subtracting one row from the others takes the intercept out. Rows that
// depend on others may contradict them, and a small fit settles the values that the rest must take.
#pragma once

#include <algorithm>
#include <cmath>

#include "linreg/detail/least_squares/least_squares.hpp"
#include "linreg/detail/moments/measure.hpp"

namespace linreg::detail {

/// Below this shape the columns' own cross-products are cheap, and they cope with any units.
inline bool prefers_dual(Index rows, Index columns) {
  constexpr Index few_columns = 128;
  return columns > std::max(2 * rows, few_columns);
}

class DualProblem {
 public:
  DualProblem(const Dataset& data, const Columns& transposed, bool intercept, Execution execution)
      : data_(data),
        transposed_(transposed),
        intercept_(intercept),
        execution_(execution),
        weights_(data.rows, 1.0) {
    if (data.weights != nullptr) data.weights->read({0, data.rows, 0, 1}, weights_.data(), 1);
    for (Index i = 0; i < data.rows; ++i) check_weight(weights_[i], i);
    while (anchor_ < data.rows && weights_[anchor_] == 0) ++anchor_;
    check_some_weight(static_cast<double>(data.rows - anchor_));
    const Buffer<> epsilons = column_epsilons(data);
    epsilon_ = *std::max_element(epsilons.data(), epsilons.data() + epsilons.size());
  }

  LINREG_COLD LINREG_NOINLINE Solution solve() {
    const Index n = data_.rows;
    const Elimination<DoubleWord> rows = eliminate_rows();
    // Column j of the basis says how much of pivot row j each row holds.
    WordMatrix basis(n, n, true);
    for (Index i = 0; i < n; ++i) {
      if (rows.is_pivot(i)) basis.set(i, i, 1.0);
      for (Index j = 0; j < i && !rows.is_pivot(i); ++j)
        basis.set(j, i, -rows.coefficients(i).get<DoubleWord>(j));
    }
    const WordColumns basis_columns(basis, 0);
    const Solution values =
        LeastSquares<DoubleWord>(measure({basis_columns, data_.y, data_.weights}, execution_),
                                 intercept_, execution_)
            .solution();
    if (static_cast<double>(values.report.rank + (intercept_ ? 1 : 0)) < values.design.weights.rows)
      check_units();

    Solution result(data_.predictors, data_.y.cols);
    result.report = {values.report.rank, {}, condition(rows), Method::dual, true};
    result.design = values.design;
    result.design.root = result.design.aliases = {};
    if (intercept_) data_.x.read({anchor_, 1, 0, data_.predictors}, result.centre.data(), 0);
    for (Index k = 0; k < data_.y.cols; ++k) {
      WordMatrix alpha(1, n, true);
      for (Index i = 0; i < n; ++i) alpha.set(0, i, values.slope(k, i));
      rows.solve<DoubleWord>(alpha.row(0), n);
      const WordPointer<double> out = result.targets.row(k);
      combine_rows(alpha.row(0), out + Solution::first_slope);
      DoubleWord at_zero = values.targets.at<DoubleWord>(k, Solution::intercept);
      out.set(Solution::at_centre, at_zero);
      for (Index j = 0; j < data_.predictors; ++j) at_zero -= result.slope(k, j) * result.centre[j];
      out.set(Solution::intercept, at_zero);
      for (const Index norm : {Solution::residual_norm, Solution::explained_norm})
        out.set(norm, values.targets.at(k, norm));
    }
    return result;
  }

 private:
  LINREG_COLD Elimination<DoubleWord> eliminate_rows() {
    const Index n = data_.rows;

    if (data_.rows > most_dense_columns) {
      fail<TooManyColumns>("X has ", data_.rows, " rows and ", data_.predictors,
                           " columns, which are both over the limit of ", most_dense_columns,
                           " for a direct fit; use fit_iterative");
    }
    MomentSums sums;
    try {
      sums = measure({transposed_, no_columns()}, execution_);
    } catch (const InvalidInput&) {
      check_values(data_);  // which names the place in X, not in its transpose
      throw;
    }
    sums.move_origin_to_zero<DoubleWord>();
    scale_ = sums.frame().scale[1 + anchor_];
    for (Index i = 0; i < n; ++i) {
      if (weights_[i] > 0 && sums.at(1 + i, 1 + i) > 0)
        scale_ = std::min(scale_, sums.frame().scale[1 + i]);
    }
    const auto product = [&](Index i, Index j) {
      return scaled(scaled(sums.at<DoubleWord>(1 + i, 1 + j), scale_ / sums.frame().scale[1 + i]),
                    scale_ / sums.frame().scale[1 + j]);
    };
    WordMatrix gram(n, n, true);
    Buffer<> noise(n, 0.0);
    for (Index i = 0; i < n; ++i) {
      if (weights_[i] == 0 || (intercept_ && i == anchor_)) continue;
      const double anchor_square = intercept_ ? product(anchor_, anchor_).high : 0;
      noise[i] =
          (roundings * epsilon_ + resolvable_norm) * std::sqrt(product(i, i).high + anchor_square);
      const DoubleWord shift = intercept_ ? product(anchor_, anchor_) - product(i, anchor_) : 0;
      for (Index j = i; j < n; ++j) {
        if (weights_[j] > 0)
          gram.set(i, j, intercept_ ? product(i, j) - product(j, anchor_) + shift : product(i, j));
      }
    }
    return {gram, 0, n, noise.data(), execution_};
  }

  /// A lower bound, from the spread of the pivots.
  static double condition(const Elimination<DoubleWord>& rows) {
    double largest = 0;
    double largest_reciprocal = 0;
    for (Index i = 0; i < rows.size(); ++i) {
      largest = std::max(largest, rows.residual_square(i));
      largest_reciprocal = std::max(largest_reciprocal, rows.reciprocal(i));
    }
    return std::max(1.0, std::sqrt(largest * largest_reciprocal));
  }

  /// Rows look dependent, too, when a few columns drown the rest. That must not pass for an answer.
  LINREG_COLD void check_units() const {
    const Index p = data_.predictors;
    Buffer<> anchor(p);
    data_.x.read({anchor_, 1, 0, p}, anchor.data(), 0);
    Buffer<> ranges(p, 0.0);
    double largest = 0;
    data_.for_each_row([&](Index, const double* row) {
      for (Index j = 0; j < p && row[0] > 0; ++j) {
        ranges[j] = std::max(ranges[j], std::abs(row[1 + j] - (intercept_ ? anchor[j] : 0)));
        largest = std::max(largest, std::abs(row[1 + j]));
      }
    });
    // A column that varies by less keeps under a quarter of its digits beside the largest value.
    constexpr double digits_lost = 0.75;
    const double visible = largest * std::pow(roundings * epsilon_ + resolvable_norm, digits_lost);
    const auto drowned = std::count_if(ranges.data(), ranges.data() + p,
                                       [&](double s) { return s > 0 && s < visible; });
    if (2 * drowned > p) {
      fail("X has far more columns than rows, and most vary too little beside its largest value, ",
           largest, ", for the slopes of least norm to be found; standardise the columns first");
    }
  }

  /// slopes = Xᵀα in double words, where α weighs the differences from the anchor row.
  LINREG_COLD void combine_rows(WordPointer<double> alpha, WordPointer<double> slopes) const {
    const Index n = data_.rows;
    DoubleWord total = 0;
    for (Index i = 0; i < n; ++i) {
      alpha.set(i, scaled(alpha.get<DoubleWord>(i), -scale_));
      total += alpha.get<DoubleWord>(i);
    }
    if (intercept_) alpha.set(anchor_, -total);
    constexpr Index block = 64;
    WordMatrix panel(n, block, true);
    const Buffer<> no_shift(n, 0.0);
    for (Index first = 0; first < data_.predictors; first += block) {
      const Index count = std::min(block, data_.predictors - first);
      transposed_.gather(
          {first, count, 0, n}, {no_shift.data(), unit_roots.data()},
          {Form::inner, execution_.isa, panel.stride(), panel.row(0).high, panel.row(0).low}, 0);
      WordMatrix sum(1, block, true);
      subtract_rows<DoubleWord>(execution_.isa, sum.row(0),
                                {alpha, panel.row(0), panel.stride(), n}, 0, count);
      for (Index j = 0; j < count; ++j)
        slopes.set(first + j, scaled(sum.at<DoubleWord>(0, j), scale_));
    }
  }

  const Dataset& data_;
  const Columns& transposed_;
  bool intercept_;
  Execution execution_;
  Buffer<> weights_;
  Index anchor_ = 0;    ///< the first row with a positive weight
  double epsilon_ = 0;  ///< the coarsest of any column
  double scale_ = 1;    ///< a power of two that multiplies all of X
};

}  // namespace linreg::detail
