// One least-squares fit of up to 8 columns, with the accuracy of `fit`, for inner loops and for
// real-time code. It allocates nothing, starts no thread, throws nothing and, once optimised, needs
// under 4 KB of stack. This header compiles alone with -fno-exceptions -fno-rtti.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <concepts>
#include <initializer_list>

#include "linreg/core/fit_status.hpp"
#include "linreg/detail/small/single.hpp"

namespace linreg {

struct SmallOptions {
  detail::OptionsTag tag = {};
  bool intercept = true;
};

/// Unless `is_fitted(status)`, all its numbers and predictions are NaN.
template <std::floating_point Scalar, int Columns>
struct SmallFit {
  FitStatus status;
  Scalar intercept;
  Eigen::Matrix<Scalar, Columns, 1> coefficients;
  Scalar residual_sd;  ///< NaN with no residual degrees of freedom
  Index rows;          ///< of positive weight
  /// A point among the rows, and the fit there. Predictions start from it, so that a large offset
  /// in x costs no digits.
  Eigen::Matrix<double, Columns, 1> centre;
  double at_centre;

  /// At one row, of either orientation; NaN if it has not `Columns` elements.
  template <DenseData Row>
  Scalar predict(const Row& row) const {
    const auto& held = detail::with_strides(row);
    const auto x = detail::small_view(held);
    if (x.rows != Columns || x.cols != 1) return static_cast<Scalar>(detail::not_a_number);
    double sum = 0;
    for (Index j = 0; j < Columns; ++j)
      sum += (static_cast<double>(x(j)) - centre(j)) * static_cast<double>(coefficients(j));
    return static_cast<Scalar>(at_centre + sum);
  }
  Scalar predict(std::initializer_list<double> row) const {
    return predict<std::initializer_list<double>>(row);
  }
  Scalar predict(Number auto x) const
    requires(Columns == 1)
  {
    return predict({static_cast<double>(x)});
  }
};

/// The type of X fixes its columns, as `Eigen::MatrixX2d`, a vector or `X.leftCols<3>()` does; it
/// may have any number of rows. An expression that is not a matrix, a map or a block is evaluated
/// first, which allocates unless its size is fixed. Weights are as in `fit`.
template <DenseData XData, DenseData YData, DenseData WData>
auto fit_small(const XData& X, const YData& y, const WData& weights,
               const SmallOptions& options = {}) {
  constexpr int columns = detail::fixed_columns<XData>;
  using Scalar = ScalarOf<XData, YData>;
  static_assert(columns >= 1 && columns <= 8,
                "the type of X must fix its columns, from 1 to 8; or use fit");
  static_assert(sizeof(ScalarOf<XData, YData, WData>) <= sizeof(double),
                "fit_small takes no long double; use fit");
  const auto& x_held = detail::with_strides(X);
  const auto& y_held = detail::with_strides(y);
  const auto& w_held = detail::with_strides(weights);
  return detail::fit_single<SmallFit<Scalar, columns>>(detail::caller_rows(x_held, y_held, w_held),
                                                       options.intercept,
                                                       detail::best_instruction_set());
}

template <DenseData XData, DenseData YData>
auto fit_small(const XData& X, const YData& y, const SmallOptions& options = {}) {
  return fit_small(X, y, detail::NoSmallWeights{}, options);
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
