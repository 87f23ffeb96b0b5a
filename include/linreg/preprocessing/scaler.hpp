// z = (x − mean) / scale for each column, with the mean and the population SD of the training rows.
// Learning and transforming each take one pass. A column that is constant, to within
// rounding, has scale 1 and becomes zeros.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <algorithm>
#include <cmath>
#include <concepts>
#include <utility>

#include "linreg/detail/kernels/elementwise.hpp"
#include "linreg/detail/moments/column_spread.hpp"

namespace linreg {

template <std::floating_point Scalar = double>
class StandardScaler {
 public:
  using Real = detail::Work<Scalar>;

  /// Learns from the rows of X. A vector is one column.
  template <DenseData Data>
  explicit StandardScaler(const Data& X) {
    const auto x = detail::read_columns<Scalar>(X);
    auto spread = detail::column_spread<Scalar>(x, "X", detail::default_execution());
    mean_ = std::move(spread.mean);
    scale_ = std::move(spread.sd);
    for (Index j = 0; j < x.cols; ++j) {
      if (scale_(j) == 0) learn_constant(x, j);
    }
  }

  /// From known means and scales.
  StandardScaler(Vector<Real> mean, Vector<Real> scale)
      : mean_(std::move(mean)), scale_(std::move(scale)) {
    detail::check_not_empty(mean_.size(), 1, "mean");
    detail::check_same_rows(mean_.size(), "mean", scale_.size(), "scale");
    detail::check_finite<Real>(detail::read_columns(mean_), "mean");
    for (const Real value : scale_)
      detail::check_positive(static_cast<double>(value), "each scale");
  }

  /// Kept in doubles even for float data, whose mean a float may not hold closely enough.
  const Vector<Real>& mean() const { return mean_; }
  const Vector<Real>& scale() const { return scale_; }

  /// The z-scores of any rows, by the training mean and scale, in X's storage order.
  template <DenseData Data>
  MatrixLike<Data, Scalar> transform(const Data& X) const {
    MatrixLike<Data, Scalar> Z = mapped<detail::Map::z_score>(X, "X");
    // A later fit could not tell that what is left of a constant column is only rounding.
    for (Index j = 0; j < state_.size(); ++j) {
      const auto noise = static_cast<Scalar>(state_(j));
      if (noise > 0) Z.col(j) = (Z.col(j).array().abs() <= noise).select(0, Z.col(j));
    }
    return Z;
  }

  /// Rows in the caller's units, from their z-scores.
  template <DenseData Data>
  MatrixLike<Data, Scalar> inverse_transform(const Data& Z) const {
    return mapped<detail::Map::unscale>(Z, "Z");
  }

  Vector<Real>& noise() { return state_; }

 private:
  friend struct detail::Access;

  void learn_constant(const detail::View<Scalar>& x, Index j) {
    scale_(j) = 1;
    Real noise = 0;
    for (Index i = 0; i < x.rows; ++i) noise = std::max(noise, std::abs(x(i, j) - mean_(j)));
    if (noise == 0) return;
    if (state_.size() == 0) state_.setZero(x.cols);
    state_(j) = noise;
  }

  template <detail::Map Kind, class Data>
  MatrixLike<Data, Scalar> mapped(const Data& data, const char* name) const {
    const auto x = detail::read_rows<Scalar>(data);
    detail::check_columns(x.cols, name, mean_.size());
    auto result = detail::allocate<MatrixLike<Data, Scalar>>(x.rows, x.cols);
    const detail::Strided<Scalar> out = detail::view_of(result);
    const detail::Execution execution = detail::default_execution();
    const Real norm =
        detail::for_rows(execution, x.rows, 2 * x.cols, [&](Index first, Index count) {
          return detail::map_columns<Kind>(execution.isa, x.middle_rows(first, count),
                                           out.middle_rows(first, count), mean_.data(),
                                           scale_.data());
        });
    if (!detail::fits_in<Scalar>(norm)) detail::check_result(x, name, out, "the result");
    return result;
  }

  Vector<Real> mean_;
  Vector<Real> scale_;
  Vector<Real> state_;  ///< how far rounding moves each constant column; empty if it moves none
};

template <DenseData Data>
StandardScaler(const Data&) -> StandardScaler<ScalarOf<Data>>;

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
