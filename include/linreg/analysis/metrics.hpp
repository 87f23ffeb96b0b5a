// Scores of predictions against the observed y. One that does not exist is NaN.
#pragma once

#include <algorithm>
#include <cmath>

#include "linreg/detail/data/input.hpp"
#include "linreg/detail/moments/column_spread.hpp"

namespace linreg {
namespace detail {

/// The mean of `term(y, predicted − y)`, summed in short runs to keep rounding errors small.
template <class Scalar>
double mean_over(const View<Scalar>& y, const View<Scalar>& predicted, const auto& term) {
  check_not_empty(y.rows, 1, "y");
  check_same_rows(y.rows, "y", predicted.rows, "predicted");
  const double total = sum_over_rows(default_execution(), y.rows, 2, [&](Index start, Index count) {
    double sum = 0;
    for (Index first = start; first < start + count; first += 1024) {
      double run = 0;
      for (Index i = first; i < std::min(first + 1024, start + count); ++i) {
        run +=
            term(static_cast<double>(y(i)), static_cast<double>(Work<Scalar>{predicted(i)} - y(i)));
      }
      sum += run;
    }
    return sum;
  });
  if (!is_finite(total)) {
    check_finite(y, "y");
    check_finite(predicted, "predicted");
  }
  return total / static_cast<double>(y.rows);
}

template <class YData, class Predicted>
double mean_of(const YData& y, const Predicted& predicted, const auto& term) {
  using Scalar = ScalarOf<YData, Predicted>;
  return mean_over<Scalar>(read_vector<Scalar>(y, "y"), read_vector<Scalar>(predicted, "predicted"),
                           term);
}

}  // namespace detail

/// The mean absolute error.
template <DenseData YData, DenseData Predicted>
double mae(const YData& y, const Predicted& predicted) {
  return detail::mean_of(y, predicted, [](double, double error) { return std::abs(error); });
}

/// The root mean squared error.
template <DenseData YData, DenseData Predicted>
double rmse(const YData& y, const Predicted& predicted) {
  const auto mean_square = [&](double unit) {
    return detail::mean_of(y, predicted, [=](double, double error) {
      return detail::scaled(error, unit) * detail::scaled(error, unit);
    });
  };
  const double square = mean_square(1);
  if (detail::in_square_range(square)) return std::sqrt(square);
  const double unit = detail::normalizer(mae(y, predicted));
  return std::sqrt(mean_square(unit)) / unit;
}

/// The mean of |error / y|, as a fraction rather than a percentage. NaN if some y is 0.
template <DenseData YData, DenseData Predicted>
double mape(const YData& y, const Predicted& predicted) {
  return detail::mean_of(y, predicted, [](double observed, double error) {
    return observed == 0 ? detail::not_a_number : std::abs(error / observed);
  });
}

/// 1 − Σ error² / Σ (y − mean)², which is negative if the mean predicts better. NaN for constant y.
template <DenseData YData, DenseData Predicted>
double r_squared(const YData& y, const Predicted& predicted) {
  const double error = rmse(y, predicted);
  const auto sd =
      static_cast<double>(detail::column_spread<ScalarOf<YData>>(detail::read_vector(y, "y"), "y",
                                                                 detail::default_execution())
                              .sd(0));
  return sd == 0 ? detail::not_a_number : 1 - (error / sd) * (error / sd);
}

}  // namespace linreg
