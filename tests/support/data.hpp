// Seeded test data, the same on every platform, and comparisons of results.
#pragma once

#include <cmath>
#include <initializer_list>
#include <vector>

#include "../../examples/support/random.hpp"
#include "linreg/detail/base/floating_point.hpp"
#include "linreg/detail/simd/dispatch.hpp"

namespace linreg::test {

using Mat = Matrix<double>;
using Vec = Vector<double>;
using RowMat = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

inline constexpr double nan = detail::not_a_number;
inline constexpr double inf = detail::infinity;

inline Vec vec(std::initializer_list<double> values) {
  return Eigen::Map<const Vec>(values.begin(), std::ssize(values));
}

/// from, from + 1, …
inline Vec ramp(Index count, double from = 0) {
  return Vec::NullaryExpr(count, [=](Index i) { return from + static_cast<double>(i); });
}

inline Mat columns(std::initializer_list<Mat> parts) {
  Mat result(parts.begin()->rows(), 0);
  for (const Mat& part : parts) {
    result.conservativeResize(Eigen::NoChange, result.cols() + part.cols());
    result.rightCols(part.cols()) = part;
  }
  return result;
}

inline Mat without_row(const Mat& x, Index row) {
  Mat result = x.topRows(x.rows() - 1);
  result.bottomRows(x.rows() - 1 - row) = x.bottomRows(x.rows() - 1 - row);
  return result;
}

using example::Random;

/// Six points with intercept 2/5, slope 31/35 and a residual sum of squares of 132/35.
inline const Vec small_x = ramp(6, 1);
inline const Vec small_y = vec({1, 3, 2, 5, 4, 6});

/// |a − b| / |b|, or |a| if b is 0; infinite if either is NaN.
inline double relative_error(double a, double b) {
  if (detail::is_nan(a) || detail::is_nan(b)) return inf;
  return a == b ? 0 : std::abs(a - b) / (b == 0 ? 1 : std::abs(b));
}

/// The greatest `relative_error` of any element.
inline double worst_error(const Mat& a, const Mat& b) {
  if (a.rows() != b.rows() || a.cols() != b.cols()) return inf;
  double worst = 0;
  for (Index i = 0; i < a.size(); ++i) worst = std::max(worst, relative_error(a(i), b(i)));
  return worst;
}

/// The greatest difference, relative to the largest element of b.
inline double distance(const Mat& a, const Mat& b) {
  if (a.rows() != b.rows() || a.cols() != b.cols() || !detail::is_finite(a.sum() + b.sum()))
    return inf;
  const double size = b.cwiseAbs().maxCoeff();
  return (a - b).cwiseAbs().maxCoeff() / (size == 0 ? 1 : size);
}

/// The intercept, and then the slopes.
Vec parameters(const auto& model) {
  Vec result(1 + model.coefficients().size());
  result << static_cast<double>(model.intercept()), model.coefficients().template cast<double>();
  return result;
}

/// All that this CPU can run.
inline std::vector<detail::InstructionSet> instruction_sets() {
  std::vector<detail::InstructionSet> sets;
  for (int k = 0; k <= static_cast<int>(detail::best_instruction_set()); ++k)
    sets.push_back(static_cast<detail::InstructionSet>(k));
  return sets;
}

}  // namespace linreg::test
