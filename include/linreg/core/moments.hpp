// The total weight, means and cross-products of [X y], to about 30 digits: all that least squares,
// ridge, lasso and bounded fits need of the data, in (columns + targets)² memory.
//
// Rows may come in any chunks, in any order and on any number of machines. Each is seen once.
#pragma once

#include <initializer_list>
#include <limits>
#include <span>
#include <utility>

#include "linreg/detail/data/with_dataset.hpp"
#include "linreg/detail/moments/measure.hpp"
#include "linreg/detail/moments/merge.hpp"

namespace linreg {

template <std::floating_point Scalar = double>
class Moments {
 public:
  /// The moments of no rows.
  explicit Moments(Integer columns, Integer targets = 1)
      : Moments(checked_empty(columns, targets)) {}
  explicit Moments(detail::MomentSums sums) : sums_(std::move(sums)), space_(sums_.width()) {}

  /// Adds a chunk of rows, which may be empty. If one is bad, none is added.
  template <DenseData XData, DenseData YData, detail::OptionalWeights WData = detail::Unweighted>
  void add(const XData& X, const YData& y, const WData& weights = {}) {
    const auto x_input = detail::read_rows(X);
    const auto y_input = detail::read_rows(y);
    const auto x_rows = with_columns<XData>(x_input, columns(), "X");
    const auto y_rows = with_columns<YData>(y_input, targets(), "y");
    detail::check_same_rows(x_rows.rows, "X", y_rows.rows, "y");
    if constexpr (DenseData<WData>) {
      const auto w = detail::read_vector(weights, "weights");
      detail::check_same_rows(x_rows.rows, "X", w.rows, "weights");
      add_views(x_rows, y_rows, w);
    } else {
      add_views(x_rows, y_rows, detail::View<double>{});
    }
  }

  /// Adds one row, given as a vector of either orientation. Allocates nothing.
  template <DenseData Row>
  void add(const Row& x, Number auto y, double weight = 1) {
    const auto row = detail::read_vector(x, "x");
    detail::check_columns(row.rows, "x", columns());
    detail::check_columns(1, "y", targets());
    const detail::Promoted<decltype(y)> value = y;
    add_views(row.transposed(), detail::View<detail::Promoted<decltype(y)>>{&value, 1, 1},
              weight == 1 ? detail::View<double>{} : detail::View<double>{&weight, 1, 1});
  }
  void add(std::initializer_list<Scalar> x, Number auto y, double weight = 1) {
    add(std::span<const Scalar>(x), y, weight);
  }
  void add(Number auto x, Number auto y, double weight = 1) {
    add({static_cast<Scalar>(x)}, y, weight);
  }

  /// Adds all the rows that `other` has seen.
  void merge(const Moments& other) {
    if (other.columns() != columns() || other.targets() != targets()) {
      detail::fail("cannot merge moments of ", other.columns(), " columns and ", other.targets(),
                   " targets into moments of ", columns(), " and ", targets());
    }
    detail::merge(sums_, other.sums_, space_);
  }

  /// Multiplies the weight of every row so far by `factor`, which makes older rows count less.
  void decay(double factor) {
    if (!detail::is_finite(factor) || factor <= 0 || factor > 1) {
      detail::fail("the decay factor must be above 0 and at most 1, but is ", factor);
    }
    detail::decay(sums_, factor, space_);
  }

  Index columns() const { return sums_.predictors; }
  Index targets() const { return sums_.targets(); }
  /// How many rows with a positive weight were added.
  Index rows() const { return static_cast<Index>(sums_.weights.rows); }
  double total_weight() const { return sums_.total_weight(); }

  /// The weighted mean of each column of [X y].
  Vector<Scalar> mean() const {
    detail::check_some_weight(sums_.weights.rows);
    return Vector<Scalar>::NullaryExpr(
        sums_.width() - 1, [&](Index j) { return static_cast<Scalar>(sums_.mean(1 + j)); });
  }
  /// The weighted population covariance of the columns of [X y].
  Matrix<Scalar> covariance() const {
    detail::check_some_weight(sums_.weights.rows);
    return Matrix<Scalar>::NullaryExpr(sums_.width() - 1, sums_.width() - 1, [&](Index i, Index j) {
      const double product = sums_.centred<detail::DoubleWord>(1 + i, 1 + j).high / sums_.at(0, 0);
      return static_cast<Scalar>(product / sums_.frame.scale[1 + i] / sums_.frame.scale[1 + j]);
    });
  }

  const detail::MomentSums& sums() const { return sums_; }

 private:
  static detail::MomentSums checked_empty(Index columns, Index targets) {
    detail::check_at_least(columns, 1, "columns");
    detail::check_at_least(targets, 1, "targets");
    detail::check_dense_width(std::max(columns, targets));
    return {columns, targets};
  }

  /// A vector may be one row or one column, whichever has the right width.
  template <class Data>
  static detail::View<ScalarOf<Data>> with_columns(const detail::View<ScalarOf<Data>>& x,
                                                   Index cols, const char* name) {
    if (VectorData<Data> && x.cols != cols && x.rows == cols) return x.transposed();
    detail::check_columns(x.cols, name, cols);
    return x;
  }

  template <class X, class Y, class W>
  void add_views(const detail::View<X>& x, const detail::View<Y>& y,
                 const detail::View<W>& weights) {
    const bool weighted = weights.data != nullptr;
    if (x.rows == 1) {
      detail::check_finite(x, "X");
      detail::check_finite(y, "y");
      const W weight = weighted ? weights(0) : 1;
      detail::check_weight(static_cast<double>(weight), 0);
      if (weight == 0) return;
      const detail::WordPointer<double> row = space_.row.row(0);
      row.set(0, detail::to_double_word(weight));
      for (Index j = 0; j < x.cols; ++j) row.set(1 + j, detail::to_double_word(x(0, j)));
      for (Index k = 0; k < y.cols; ++k) row.set(1 + x.cols + k, detail::to_double_word(y(0, k)));
      detail::add_row(sums_, space_);
      for (Index j = 0; j < x.cols; ++j)
        sums_.epsilon[1 + j] = std::max(sums_.epsilon[1 + j], detail::epsilon_of(x(0, j)));
      sums_.weighted = sums_.weighted || weighted;
    } else if (x.rows > 1) {
      const detail::StoredColumns<X> x_columns(x, "X");
      const detail::StoredColumns<Y> y_columns(y, "y");
      const detail::StoredColumns<W> w_columns(weights, "weights");
      detail::merge(sums_,
                    detail::measure({x_columns, y_columns, weighted ? &w_columns : nullptr},
                                    detail::default_execution()),
                    space_);
    }
  }

  detail::MomentSums sums_;
  detail::MergeSpace space_;
};

}  // namespace linreg
