// The mean of a function of the errors of predictions.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>

#include "linreg/detail/data/with_dataset.hpp"
#include "linreg/detail/moments/column_spread.hpp"

namespace linreg::detail {

/// Observations, their predictions and any weights. A row of weight zero is not read at all.
template <std::floating_point Scalar>
class ScoredRows {
 public:
  /// Its arguments must outlive it. The weights have no data if there are none.
  ScoredRows(const View<Scalar>& y, const View<Scalar>& predicted, const View<double>& weights)
      : y_(y), predicted_(predicted) {
    check_not_empty(y.rows, 1, "y");
    check_same_rows(y.rows, "y", predicted.rows, "predicted");
    if (weights.data == nullptr && weights.cols == 0) return;
    check_same_rows(y.rows, "y", weights.rows, "weights");
    const StoredColumns<double> column(weights, "weights");
    weights_ = relative_weights<Double>(&column, y.rows);
  }

  /// The mean of `term(y, predicted − y)`.
  double mean(const auto& term) const {
    const auto term_at = [&](Index i) {
      return term(static_cast<double>(y_(i)),
                  static_cast<double>(Work<Scalar>{predicted_(i)} - y_(i)));
    };
    const double result = weights_.size() == 0
                              ? sum(term_at) / static_cast<double>(y_.rows)
                              : sum([&](Index i) {
                                  return weights_(i) > 0 ? weights_(i) * term_at(i) : 0;
                                }) / weights_.sum();
    for (Index i = 0; i < y_.rows && !is_finite(result); ++i) {
      if (weights_.size() > 0 && weights_(i) == 0) continue;
      if (!is_finite(y_(i))) fail_on_value(static_cast<double>(y_(i)), "y", i, 0);
      if (!is_finite(predicted_(i)))
        fail_on_value(static_cast<double>(predicted_(i)), "predicted", i, 0);
    }
    return result;
  }

  /// The root of the mean square of `term`, which neither overflows nor vanishes.
  double root_mean_square(const auto& term) const {
    const auto mean_square = [&](double unit) {
      return mean([&](double y, double error) {
        return scaled(term(y, error), unit) * scaled(term(y, error), unit);
      });
    };
    const double square = mean_square(1);
    if (in_square_range(square)) return std::sqrt(square);
    const double unit =
        normalizer(mean([&](double y, double error) { return std::abs(term(y, error)); }));
    return std::sqrt(mean_square(unit)) / unit;
  }

  /// 0 if y is constant to within rounding.
  double y_sd() const {
    if (weights_.size() == 0)
      return static_cast<double>(column_spread<Scalar>(y_, "y", default_execution()).sd(0));
    const Index heaviest = std::ranges::find(weights_, weights_.maxCoeff()) - weights_.begin();
    const auto anchor = static_cast<double>(y_(heaviest));
    const double offset = mean([=](double y, double) { return y - anchor; });
    const double sd =
        root_mean_square([=](double y, double) { return rounded(y - anchor) - offset; });
    return is_constant(sd, anchor, double_epsilon) ? 0 : sd;
  }

 private:
  using Double = Always<double, Scalar>;

  /// In short runs, to keep rounding errors small.
  double sum(const auto& term) const {
    constexpr Index run_length = 1024;
    return for_rows(default_execution(), y_.rows, 2, [&](Index start, Index count) {
      double total = 0;
      for (Index first = start; first < start + count; first += run_length) {
        double run = 0;
        for (Index i = first; i < std::min(first + run_length, start + count); ++i) run += term(i);
        total += run;
      }
      return total;
    });
  }

  View<Scalar> y_;
  View<Scalar> predicted_;
  Vector<Double> weights_;
};

/// `score(rows)`.
template <class YData, class Predicted, class WData>
double score_rows(const YData& y, const Predicted& predicted, const WData& weights,
                  const auto& score) {
  using Scalar = ScalarOf<YData, Predicted>;
  if constexpr (DenseData<WData>) {
    return score(ScoredRows<Scalar>(read_vector<Scalar>(y, "y"),
                                    read_vector<Scalar>(predicted, "predicted"),
                                    read_vector<double>(weights, "weights")));
  } else {
    return score(ScoredRows<Scalar>(read_vector<Scalar>(y, "y"),
                                    read_vector<Scalar>(predicted, "predicted"), {nullptr, 0, 0}));
  }
}

}  // namespace linreg::detail
