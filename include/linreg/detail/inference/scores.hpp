// The mean of a function of the errors of predictions.
#pragma once

#include <algorithm>
#include <concepts>

#include "linreg/detail/data/input.hpp"
#include "linreg/detail/moments/column_spread.hpp"

namespace linreg::detail {

/// The mean of `term(y, predicted − y)`, summed in short runs to keep rounding errors small.
template <std::floating_point Scalar>
double mean_over(const View<Scalar>& y, const View<Scalar>& predicted, const auto& term) {
  constexpr Index run_length = 1024;
  check_not_empty(y.rows, 1, "y");
  check_same_rows(y.rows, "y", predicted.rows, "predicted");
  const double total = for_rows(default_execution(), y.rows, 2, [&](Index start, Index count) {
    double sum = 0;
    for (Index first = start; first < start + count; first += run_length) {
      double run = 0;
      for (Index i = first; i < std::min(first + run_length, start + count); ++i) {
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

}  // namespace linreg::detail
