// Least squares from MomentSums, in doubles or in double words.
//
// The column of ones is the first pivot, so the first step of the elimination is the centring.
// Without an intercept, a constant column takes that place if there is one, which gives the
// textbook design matrix [1 X] the accuracy of a centred fit.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <utility>
#include <vector>

#include "linreg/detail/least_squares/elimination.hpp"
#include "linreg/detail/least_squares/solution.hpp"
#include "linreg/detail/moments/moment_sums.hpp"

namespace linreg::detail {

/// The columns as the elimination is to see them.
struct PreparedSums {
  /// The origin moves to zero, if it must, in the precision of `Value`.
  template <Precision Value>
  PreparedSums(MomentSums&& measured, bool intercept, Value /*precision*/)
      : sums(std::move(measured)), squares(sums.width(), 0.0), noise(sums.width(), 0.0) {
    check_some_weight(sums.weights().rows);
    measure_noise();
    if (intercept || find_constant()) return;
    centred = false;
    sums.move_origin_to_zero<Value>();
    measure_noise();
  }

  MomentSums sums;
  bool centred = true;
  Index constant = 0;  ///< the column of [1 X] that is the intercept, if `centred`
  Buffer<> squares;    ///< each column's sum of squares, about its mean if `centred`
  Buffer<> noise;      ///< the norm of what rounding may have added to each column

  /// The noise, with what sums in this precision add to it.
  template <Precision Value>
  Buffer<> blur() const {
    Buffer<> norms = noise;
    for (Index j = 0; j < sums.width() && std::same_as<Value, double>; ++j)
      norms[j] += std::sqrt(plain_sum_error * std::max(sums.at(j, j), 0.0));
    return norms;
  }

 private:
  void measure_noise() {
    const double total = sums.at(0, 0);
    for (Index j = 1; j < sums.width(); ++j) {
      const double offset = centred ? sums.at(0, j) / total : 0;
      const double mean =
          std::min(std::abs(sums.frame().origin[j] * sums.frame().scale[j] + offset), square_range);
      squares[j] = std::max(sums.at(j, j) - offset * sums.at(0, j), 0.0);
      noise[j] = roundings * sums.epsilon(j) * std::sqrt(squares[j] + total * mean * mean) +
                 resolvable_norm * std::sqrt(squares[j]);
    }
  }
  bool find_constant() {
    for (Index j = 1; j <= sums.predictors() && constant == 0; ++j) {
      const double sd = std::sqrt(squares[j] / sums.at(0, 0)) / sums.frame().scale[j];
      if (sums.mean(j) != 0 && is_constant(sd, sums.mean(j), sums.epsilon(j))) constant = j;
    }
    return constant != 0;
  }
};

/// See `LeastSquares::regress`. `c` holds the column's coefficients.
template <Precision Value>
void write_regression(const PreparedSums& prepared, Index column, WordPointer<const double> c,
                      WordPointer<double> out, double negligible) {
  const Frame& frame = prepared.sums.frame();
  const double unit = -1 / frame.scale[column];
  const double floor = negligible * negligible * prepared.squares[column];
  const Value at_centre = scaled(c.get<Value>(0), unit) + frame.origin[column];
  Value intercept = at_centre;
  for (Index j = 1; j <= std::min(column - 1, prepared.sums.predictors()); ++j) {
    if (c.high[j] == 0 || c.high[j] * c.high[j] * prepared.squares[j] < floor) continue;
    const Value slope = scaled(c.get<Value>(j), frame.scale[j] * unit);
    out.set(Solution::first_slope + j - 1, slope);
    intercept -= slope * frame.origin[j];
  }
  out.set(Solution::at_centre, at_centre);
  if (prepared.constant == 0) return out.set(Solution::intercept, intercept);
  out.set(Solution::first_slope + prepared.constant - 1,
          intercept / frame.origin[prepared.constant]);
}

/// A column's regression on the pivots before it, after refinement.
struct Regression {
  Index column;
  WordMatrix coefficients;  ///< one row, as `Eliminated::coefficients`, in double words
  double residual_square = 0;
  double step_square = 0;  ///< the exposure of the step that led here
};

template <Precision Value>
class LeastSquares {
 public:
  LeastSquares(MomentSums&& sums, bool intercept, Execution execution)
      : prepared_(std::move(sums), intercept, Value{}),
        elimination_(prepared_.sums.products(), prepared_.centred ? 0 : 1,
                     1 + prepared_.sums.predictors(), prepared_.blur<Value>().data(), execution) {}

  const PreparedSums& prepared() const { return prepared_; }
  const Elimination<Value>& elimination() const { return elimination_; }

  /// Replaces what the elimination found for one column.
  void adopt(Regression&& regression) { refined_.push_back(std::move(regression)); }
  /// Null if the column has not been refined.
  const Regression* refined(Index column) const {
    for (const Regression& regression : refined_) {
      if (regression.column == column) return &regression;
    }
    return nullptr;
  }
  WordPointer<const double> coefficients(Index column) const {
    const Regression* const better = refined(column);
    return better != nullptr ? better->coefficients.row(0) : elimination_.coefficients(column);
  }
  double residual_square(Index column) const {
    const Regression* const better = refined(column);
    return better != nullptr ? better->residual_square : elimination_.residual_square(column);
  }

  /// Writes the regression of a column of [1 X y] on the pivots before it, as a row of
  /// `Solution::targets`, leaving out terms that are at most `negligible` times the column.
  void regress(Index column, WordPointer<double> out, double negligible = 0) const {
    const WordPointer<const double> c = coefficients(column);
    if (c.low == nullptr) return write_regression<Value>(prepared_, column, c, out, negligible);
    write_regression<DoubleWord>(prepared_, column, c, out, negligible);
  }

  /// Writes a target's residual and explained norms, likewise.
  void write_variation(Index column, WordPointer<double> out) const {
    double explained = 0;
    for (Index k = 1; k <= predictors(); ++k) {
      const double product = elimination_.residual_product(k, column);
      explained += product * elimination_.reciprocal(k) * product;
    }

    const double residual = residual_square(column);
    const Frame& frame = prepared_.sums.frame();
    const auto norm = [&](double square) {
      return rounded(std::sqrt(square) / frame.root_scale) / frame.scale[column];
    };
    out.set(Solution::residual_norm,
            residual > exact_fit * exposure(column) ? norm(residual) : 0.0);
    out.set(Solution::explained_norm, norm(explained));
  }

  /// All but the report's condition number.
  Solution solution() const {
    const MomentSums& sums = prepared_.sums;
    Solution result(predictors(), sums.targets());
    result.design = {inverse_root(),    {},
                     sums.weights(),    prepared_.centred && prepared_.constant == 0,
                     prepared_.centred, sums.weighted(),
                     sums.decayed()};
    result.report.method = std::same_as<Value, double> ? Method::plain : Method::double_word;
    for (Index j = 1; j <= predictors(); ++j) {
      result.centre[j - 1] = sums.frame().origin[j];
      if (!elimination_.is_pivot(j) && j != prepared_.constant)
        result.report.dropped.push_back(j - 1);
    }
    result.report.rank = predictors() - std::ssize(result.report.dropped);
    write_regressions(result);
    return result;
  }

  /// Writes the parts of a solution that refinement changes.
  void write_regressions(Solution& result) const {
    if (!refined_.empty()) result.report.method = Method::refined;
    if (!result.report.dropped.empty()) result.design.aliases = aliases(result.report.dropped);
    for (Index k = 0; k < result.targets.rows(); ++k) {
      for (Index j = 0; j < predictors() && !refined_.empty(); ++j)
        result.targets.set(k, Solution::first_slope + j, DoubleWord(0));
      regress(1 + predictors() + k, result.targets.row(k));
      write_variation(1 + predictors() + k, result.targets.row(k));
    }
  }

  /// Σₖ cₖ²·Gₖₖ for a column's coefficients c. Errors in G reach its results in proportion to this.
  double exposure(Index column) const {
    const double* const c = elimination_.coefficients(column).high;
    double sum = 0;
    for (Index j = 0; j <= column; ++j) sum += c[j] * c[j] * prepared_.sums.products().at(j, j);
    return sum;
  }

 private:
  Index predictors() const { return prepared_.sums.predictors(); }

  /// See `Design::aliases`.
  LINREG_COLD Matrix<double> aliases(const std::vector<Index>& dropped) const {
    const Frame& frame = prepared_.sums.frame();
    const Index p = predictors();
    Matrix<double> result(p + 2, std::ssize(dropped));
    double* alias = result.data();
    for (const Index index : dropped) {
      const Index column = 1 + index;
      WordMatrix fitted(1, Solution::first_slope + p, true);
      regress(column, fitted.row(0));
      alias[0] = leading(fitted.at<DoubleWord>(0, Solution::at_centre) - frame.origin[column]);
      std::copy_n(fitted.row(0).high + Solution::first_slope, p, alias + 1);
      alias[column] = -1;
      const double noise = elimination_.noise_in_residual(column, prepared_.noise.data());
      alias[p + 1] = rounded(noise / frame.root_scale) / frame.scale[column];
      alias += p + 2;
    }
    return result;
  }

  /// See `Design::root`.
  Matrix<double> inverse_root() const {
    const Frame& frame = prepared_.sums.frame();
    const Index size = 1 + predictors();
    auto root = allocate<Matrix<double>>(size + 1, size);
    std::fill_n(root.data(), root.size(), 0.0);
    for (Index i = 0; i < size; ++i) {
      if (!elimination_.is_pivot(i)) continue;
      const WordPointer<const double> c = elimination_.coefficients(i);
      const double weight = std::sqrt(elimination_.reciprocal(i)) * frame.root_scale;
      double* const column = &root(0, i);
      Value at_zero = c.get<Value>(0);
      for (Index j = 0; j <= i; ++j) {
        column[j] = rounded(c.high[j] * weight) * frame.scale[j];
        at_zero -= c.get<Value>(j) * scaled(frame.origin[j], frame.scale[j]);
      }
      column[size] = leading(at_zero) * weight;
      if (prepared_.constant != 0)
        column[prepared_.constant] = column[size] / frame.origin[prepared_.constant];
    }
    return root;
  }

  PreparedSums prepared_;
  Elimination<Value> elimination_;
  std::vector<Regression> refined_;
};

}  // namespace linreg::detail
