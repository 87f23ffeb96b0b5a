// The filter behind `savitzky_golay`. A window's fit is a projection on the polynomials that are
// orthonormal over its points, which Arnoldi's process gives stably at any degree.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>

#include "linreg/detail/data/checks.hpp"
#include "linreg/detail/data/input.hpp"

namespace linreg::detail {

template <Deferred Double = double>
class WindowPolynomials {
 public:
  WindowPolynomials(Index window, Index degree, Index derivative, double spacing)
      : values_(window, degree + 1) {
    const Index half = window / 2;
    const auto reach = static_cast<Double>(std::max<Index>(half, 1));
    const Vector<Double> x = Vector<Double>::NullaryExpr(
        window, [=](Index i) { return static_cast<Double>(i - half) / reach; });
    Matrix<Double> steps = Matrix<Double>::Zero(degree + 1, degree);
    values_.col(0).fill(1 / std::sqrt(static_cast<Double>(window)));
    for (Index k = 0; k < degree; ++k) {
      auto next = values_.col(k + 1);
      next = x.cwiseProduct(values_.col(k));
      for (int pass = 0; pass < 2; ++pass) {
        const Vector<Double> parts = values_.leftCols(k + 1).transpose() * next;
        next -= values_.leftCols(k + 1) * parts;
        steps.col(k).head(k + 1) += parts;
      }
      next /= steps(k + 1, k) = next.norm();
    }

    // The recurrence, differentiated. Only its last two terms are more than rounding.
    derivatives_ = values_;
    for (Index order = 1; order <= derivative; ++order) {
      const Matrix<Double> lower = derivatives_ * (static_cast<Double>(order) / reach / spacing);
      derivatives_.leftCols(order).setZero();
      for (Index k = order - 1; k < degree; ++k) {
        auto next = derivatives_.col(k + 1);
        next = (x.array() - steps(k, k)) * derivatives_.col(k).array() + lower.col(k).array();
        if (k > 0) next -= steps(k - 1, k) * derivatives_.col(k - 1);
        next /= steps(k + 1, k);
      }
    }
  }

  /// The weight of each point in the result at the middle.
  Vector<Double> middle_weights() const {
    return values_ * derivatives_.row(values_.rows() / 2).transpose();
  }
  /// The results at all the points of one window.
  Vector<Double> at_all_points(const Vector<Double>& y) const {
    return derivatives_ * (values_.transpose() * y);
  }

 private:
  Matrix<Double> values_;  ///< a column for each polynomial
  Matrix<Double> derivatives_;
};

/// Filters `count` points, each with `half` more on either side, and returns the sum of the
/// results' magnitudes. It weighs differences, so that a large level in y costs no digits.
template <bool Odd, std::floating_point Scalar>
Work<Scalar> filter_run(InstructionSet isa, const Scalar* y, Index count, const double* weights,
                        Index half, double of_level, Scalar* out) {
  return dispatch<Scalar>(isa, [=]<class Isa>() LINREG_INLINE_LAMBDA {
    using P = Pack<Isa>;
    P total = P::zero();
    for_packs<Isa>(count, [&]<bool Full>(Index i, Index left) LINREG_INLINE_LAMBDA {
      const P level = load_run<Isa, Full>(y + i, left);
      P sum = P::zero();
      for (Index k = 1; k <= half; ++k) {
        const P after = load_run<Isa, Full>(y + i + k, left);
        const P before = load_run<Isa, Full>(y + i - k, left);
        sum = multiply_add(Odd ? after - before : rounded(after - level) + rounded(before - level),
                           P::all(weights[k]), sum);
      }
      sum = multiply_add(level, P::all(of_level), rounded(sum));
      store_run<Full>(sum, out + i, left);
      total = total + absolute(sum);
    });
    return sum_lanes(total);
  });
}

template <std::floating_point Scalar>
Vector<Scalar> filter_series(const View<Scalar>& series, Index window, Index degree,
                             Index derivative, double spacing, Execution execution) {
  using Double = Always<double, Scalar>;
  if (window < 1 || window % 2 == 0 || window > series.rows)
    fail("the window must be odd, and from 1 to the ", series.rows, " points, but is ", window);
  check_degree(degree, 0);
  if (degree >= window)
    fail("the degree must be less than the window of ", window, ", but is ", degree);
  check_at_least(derivative, 0, "derivative");
  check_positive(spacing, "spacing");
  if (derivative > degree) {
    check_finite(series, "y");
    return Vector<Scalar>::Zero(series.rows);
  }

  const WindowPolynomials<Double> polynomials(window, degree, derivative, spacing);
  const Vector<Double> weights = polynomials.middle_weights();
  const Run<Scalar> y(series);
  const Index half = window / 2;
  const double of_level = derivative == 0 ? 1 : 0;
  auto result = allocate<Vector<Scalar>>(series.rows, 1);
  const auto filter = derivative % 2 == 1 ? filter_run<true, Scalar> : filter_run<false, Scalar>;
  Work<Scalar> total =
      for_rows(execution, series.rows - 2 * half, 2 + half / 4, [&](Index first, Index count) {
        return filter(execution.isa, y.data() + half + first, count, weights.data() + half, half,
                      of_level, result.data() + half + first);
      });

  const auto edge = [&](Index first) -> Vector<Scalar> {
    const Work<Scalar> level = series(first + half);
    const auto own =
        map_of(series.middle_rows(first, window)).template cast<Work<Scalar>>().array();
    const Vector<Double> fitted = polynomials.at_all_points((own - level).template cast<Double>());
    total += fitted.cwiseAbs().sum();
    return (fitted.template cast<Work<Scalar>>().array() + of_level * level)
        .template cast<Scalar>();
  };
  result.head(half) = edge(0).head(half);
  result.tail(half) = edge(series.rows - window).tail(half);
  if (!fits_in<Scalar>(total)) check_result(series, "y", view_of(result), "the result");
  return result;
}

}  // namespace linreg::detail
