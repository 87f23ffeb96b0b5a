// A descent as it looks with the columns of A standardised, where sizes can be compared. Only a
// constant column can absorb a shift of the others; without one they are scaled but not centred.
#pragma once

#include <cmath>
#include <optional>

#include "linreg/detail/descent/objectives.hpp"
#include "linreg/detail/math/norm.hpp"

namespace linreg::detail {

template <Deferred Double = double>
class StandardView {
 public:
  using Words = WordVector<Double>;

  /// `spread` covers [A y].
  StandardView(const ColumnSpread<Double>& spread, const Buffer<>& epsilons, double y_unit)
      : columns_(spread.mean.size() - 1),
        shift_(Vector<Double>::Zero(columns_)),
        size_(columns_),
        sd_(spread.sd.head(columns_)),
        root_mean_square_(columns_),
        noise_(columns_),
        y_size_(std::hypot(spread.mean(columns_), spread.sd(columns_)) * y_unit) {
    for (Index j = 0; j < columns_ && !constant_; ++j) {
      if (spread.sd(j) == 0 && spread.mean(j) != 0) constant_ = j;
    }
    for (Index j = 0; j < columns_; ++j) {
      const bool centred = constant_ && j != *constant_;
      root_mean_square_(j) = std::hypot(spread.mean(j), spread.sd(j));
      if (centred) shift_(j) = spread.mean(j) / spread.mean(*constant_);
      size_(j) = centred ? spread.sd(j) : root_mean_square_(j);
      noise_(j) = roundings * epsilons[1 + j] * root_mean_square_(j);
    }
  }

  /// The gradient for the standardised columns.
  Words standardised(const Words& gradient) const {
    Words result = gradient;
    for (Index j = 0; j < columns_; ++j) {
      if (shift_(j) != 0) result(j) -= gradient(*constant_) * shift_(j);
      result(j) = size_(j) == 0 ? 0 : result(j) / size_(j);
    }
    return result;
  }
  double gradient_norm(const Words& gradient) const {
    return safe_norm(standardised(gradient).template cast<double>().eval());
  }

  /// That gradient, as a step in the caller's parameters.
  Words steepest_direction(const Words& gradient) const {
    Words step = standardised(gradient);
    DoubleWord absorbed = 0;
    for (Index j = 0; j < columns_; ++j) {
      if (size_(j) != 0) step(j) = step(j) / size_(j);
      absorbed += step(j) * shift_(j);
    }
    if (constant_) step(*constant_) -= absorbed;
    return step;
  }

  /// The length of a change of θ, in standardised coefficients.
  double length(const Words& change) const {
    Vector<Double> standard = change.template cast<double>();
    if (constant_)
      standard(*constant_) =
          leading(change(*constant_) + change.dot(shift_.template cast<DoubleWord>()));
    return safe_norm(standard.cwiseProduct(size_));
  }

  /// The size of the terms that cancel in a residual, about the columns' means and about zero.
  double centred_terms(const Words& theta) const { return y_size_ + sum_over(theta, sd_); }
  double raw_terms(const Words& theta) const {
    return y_size_ + sum_over(theta, root_mean_square_);
  }
  double y_size() const { return y_size_; }

  /// What the rounding of A can do to A · change: the rule by which `fit` drops a column.
  double noise_along(const Words& change) const { return sum_over(change, noise_); }
  /// What it can do to the gradient, for residuals of size 1.
  double gradient_noise() const {
    return (size_.array() > 0).select(noise_.cwiseQuotient(size_), 0).norm();
  }

 private:
  static double sum_over(const Words& theta, const Vector<Double>& sizes) {
    return theta.template cast<double>().cwiseAbs().dot(sizes);
  }

  Index columns_;
  std::optional<Index> constant_;
  Vector<Double> shift_;  ///< how much of the constant column each one holds
  Vector<Double> size_;
  Vector<Double> sd_;
  Vector<Double> root_mean_square_;
  Vector<Double> noise_;
  double y_size_;
};

}  // namespace linreg::detail
