// z = (x − mean) / scale for each column, with the mean and the population SD of the training rows.
// Learning and transforming each take one pass. A constant column has scale 1, and becomes zeros.
#pragma once

#include <utility>

#include "linreg/core/column_spread.hpp"
#include "linreg/kernels/elementwise.hpp"

namespace linreg {

template <std::floating_point Scalar = double>
class StandardScaler {
 public:
  using Real = detail::Work<Scalar>;

  /// Learns from the rows of X. A vector is one column.
  template <DenseData Data>
  explicit StandardScaler(const Data& X) {
    auto spread = detail::column_spread<Scalar>(detail::read_columns<Scalar>(X), "X",
                                                detail::default_execution());
    mean_ = std::move(spread.mean);
    scale_ = std::move(spread.sd);
    for (Real& scale : scale_) scale = scale == 0 ? 1 : scale;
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
    return mapped<detail::Map::z_score>(X, "X");
  }

  /// Rows in the caller's units, from their z-scores.
  template <DenseData Data>
  MatrixLike<Data, Scalar> inverse_transform(const Data& Z) const {
    return mapped<detail::Map::unscale>(Z, "Z");
  }

 private:
  template <detail::Map Kind, class Data>
  MatrixLike<Data, Scalar> mapped(const Data& data, const char* name) const {
    const auto x = detail::read_rows<Scalar>(data);
    detail::check_columns(x.cols, name, mean_.size());
    auto result = detail::allocate<MatrixLike<Data, Scalar>>(x.rows, x.cols);
    const detail::Strided<Scalar> out = detail::view_of(result);
    const detail::Execution execution = detail::default_execution();
    const Real norm =
        detail::sum_over_rows(execution, x.rows, 2 * x.cols, [&](Index first, Index count) {
          return detail::map_columns<Kind>(execution.isa, x.middle_rows(first, count),
                                           out.middle_rows(first, count), mean_.data(),
                                           scale_.data());
        });
    if (!detail::fits_in<Scalar>(norm)) detail::check_result(x, name, out, "the result");
    return result;
  }

  Vector<Real> mean_;
  Vector<Real> scale_;
};

template <DenseData Data>
StandardScaler(const Data&) -> StandardScaler<ScalarOf<Data>>;

}  // namespace linreg
