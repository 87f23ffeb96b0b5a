// The total weight, means and cross-products of [X y], to about 30 digits: all that least squares,
// ridge, lasso and bounded fits need of the data, in (columns + targets)² memory.
//
// Rows may come in any chunks, in any order and on any number of machines. Each is seen once.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <concepts>
#include <initializer_list>
#include <span>
#include <utility>

#include "linreg/detail/moments/accumulator.hpp"

namespace linreg {

template <std::floating_point Scalar = double>
class Moments {
 public:
  /// The moments of no rows.
  explicit Moments(Integer columns, Integer targets = 1)
      : Moments(detail::empty_sums(columns, targets)) {}

  /// Adds a chunk of rows, which may be empty. If one is bad, none is added.
  template <DenseData XData, DenseData YData, detail::OptionalWeights WData = detail::Unweighted>
  void add(const XData& X, const YData& y, const WData& weights = {}) {
    const auto x_input = detail::read_rows(X);
    const auto y_input = detail::read_rows(y);
    const auto x_rows = detail::with_columns<XData>(x_input, columns(), "X");
    const auto y_rows = detail::with_columns<YData>(y_input, targets(), "y");
    detail::check_same_rows(x_rows.rows, "X", y_rows.rows, "y");
    if constexpr (DenseData<WData>) {
      const auto w = detail::read_vector(weights, "weights");
      detail::check_same_rows(x_rows.rows, "X", w.rows, "weights");
      state_.add(x_rows, y_rows, w);
    } else {
      state_.add(x_rows, y_rows, detail::View<double>{});
    }
  }

  /// Likewise for sparse rows.
  template <SparseData XData, DenseData YData, detail::OptionalWeights WData = detail::Unweighted>
  void add(const XData& X, const YData& y, const WData& weights = {}) {
    detail::check_columns(X.cols(), "X", columns());
    const auto y_input = detail::read_rows(y);
    const auto y_rows = detail::with_columns<YData>(y_input, targets(), "y");
    detail::check_same_rows(X.rows(), "X", y_rows.rows, "y");
    if (X.rows() == 0) return;
    detail::with_sparse_rows(X, [&](const auto& x) {
      detail::with_dataset(x, detail::map_of(y_rows), weights, [&](const detail::Dataset& data) {
        state_.merge(detail::measure(data, detail::default_execution()));
      });
    });
  }

  /// Adds one row, given as a vector of either orientation. Allocates nothing.
  template <DenseData Row>
  void add(const Row& x, Number auto y, double weight = 1) {
    const auto row = detail::read_vector(x, "x");
    detail::check_columns(row.rows, "x", columns());
    detail::check_columns(1, "y", targets());
    const detail::Promoted<decltype(y)> value = y;
    state_.add(row.transposed(), detail::View<detail::Promoted<decltype(y)>>{&value, 1, 1},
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
    state_.merge(other.state_.sums());
  }

  /// Multiplies the weight of every row so far by `factor`, which makes older rows count less.
  void decay(double factor) {
    if (!detail::is_finite(factor) || factor <= 0 || factor > 1) {
      detail::fail("the decay factor must be above 0 and at most 1, but is ", factor);
    }
    state_.decay(factor);
  }

  Index columns() const { return state_.sums().predictors(); }
  Index targets() const { return state_.sums().targets(); }
  /// How many rows with a positive weight were added.
  Index rows() const { return static_cast<Index>(state_.sums().weights().rows); }
  double total_weight() const { return state_.sums().total_weight(); }

  /// The weighted mean of each column of [X y].
  Vector<Scalar> mean() const {
    detail::check_some_weight(state_.sums().weights().rows);
    return Vector<Scalar>::NullaryExpr(state_.sums().width() - 1, [&](Index j) {
      return static_cast<Scalar>(state_.sums().mean(1 + j));
    });
  }
  /// The weighted population covariance of the columns of [X y].
  Matrix<Scalar> covariance() const {
    const detail::MomentSums& sums = state_.sums();
    detail::check_some_weight(sums.weights().rows);
    return Matrix<Scalar>::NullaryExpr(sums.width() - 1, sums.width() - 1, [&](Index i, Index j) {
      return static_cast<Scalar>(sums.covariance(1 + i, 1 + j));
    });
  }

 private:
  friend struct detail::Access;

  explicit Moments(detail::MomentSums sums) : state_(std::move(sums)) {}

  detail::Accumulator state_;
};

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
