// Standardised data that is too wide for its correlations, as the wide solvers see it.
#pragma once

#include <cmath>
#include <concepts>
#include <span>

#include "linreg/detail/kernels/matrix_product.hpp"
#include "linreg/detail/kernels/triangular.hpp"
#include "linreg/detail/math/norm.hpp"
#include "linreg/detail/moments/correlations.hpp"

namespace linreg::detail {

/// Z and y, whose columns have unit norm and whose rows hold the roots of their weights. Z need not
/// be stored: a sparse matrix can centre and scale itself as it goes.
template <class Design>
concept WideDesign = requires(const Design& z, const Vector<typename Design::Number>& v,
                              std::span<const Index> columns) {
  { z.units().predictors() } -> std::same_as<Index>;
  z.y().size();
  z.times(v);                     // Z·v, at the cost of v's non-zeros
  z.transpose_times(v);           // Zᵀ·v
  z.transpose_times(v, columns);  // those elements of it
  z.column(Index{});
};

/// A dense copy of [X y].
template <Deferred Double = double>
class StandardRows {
 public:
  using Number = Double;

  StandardRows(const Dataset& data, const Vector<Double>& weights, bool intercept,
               Execution execution)
      : units_(data.predictors),

        roots_((weights / weights.sum()).cwiseSqrt()),
        execution_(execution) {
    const Index p = data.predictors;
    check_result_size(static_cast<double>(data.rows), static_cast<double>(p + 1),
                      "a dense copy of X");
    z_ = allocate<Matrix<Double>>(data.rows, p + 1);

    Index heaviest = 0;
    weights.maxCoeff(&heaviest);
    const Vector<Double> shares = roots_.cwiseAbs2();
    const Buffer<> epsilons = column_epsilons(data);
    const bool has_zeros = weights.minCoeff() == 0;
    for_rows(execution, p + 1, 4 * data.rows, [&](Index first, Index count) {
      for (Index j = first; j < first + count; ++j) {
        auto column = z_.col(j);
        (j < p ? data.x : data.y).read({0, data.rows, j < p ? j : 0, 1}, column.data(), 1);
        if (!is_finite(column.sum())) check_values(data);
        if (has_zeros) column = (shares.array() > 0).select(column, column(heaviest));
        const double origin = intercept ? column(heaviest) : 0;
        column.array() -= origin;
        const double offset = intercept ? shares.dot(column) : 0;
        column = (column.array() - offset) * roots_.array();
        const double square = column.squaredNorm();
        const double sd = in_square_range(square) ? std::sqrt(square) : safe_norm(column);
        units_.set(j, Spread<Double>::of(origin, offset, sd, epsilons[1 + j]));
        column *= units_.sd(j) == 0 ? 0 : 1 / sd;
      }
    });
  }

  const Units<Double>& units() const { return units_; }
  /// Of the weights' shares.
  const Vector<Double>& roots() const { return roots_; }
  View<Double> x() const { return view_of(z_).middle_cols(0, units_.predictors()); }
  Vector<Double> y() const { return column(units_.predictors()); }
  Vector<Double> column(Index j) const { return z_.col(j); }

  Vector<Double> times(const Vector<Double>& v) const {
    Vector<Double> negated = Vector<Double>::Zero(z_.rows());
    subtract_sparse_product(execution_.isa, x(), v.data(), negated.data());
    return -negated;
  }
  Vector<Double> transpose_times(const Vector<Double>& v) const {
    return detail::times(x().transposed(), v.data(), execution_);
  }
  Vector<Double> transpose_times(const Vector<Double>& v, std::span<const Index> columns) const {
    Vector<Double> products(std::ssize(columns));
    dispatch(execution_.isa, [z = x(), columns, v = v.data(), out = products.data()]<class Isa>()
                                 LINREG_INLINE_LAMBDA {
                                   for (std::size_t k = 0; k < columns.size(); ++k)
                                     out[k] = dot_run<Isa>(&z(0, columns[k]), v, z.rows);
                                 });
    return products;
  }

  void scale_columns(const Vector<Double>& factors) {
    z_.leftCols(factors.size()) *= factors.asDiagonal();
  }

 private:
  Units<Double> units_;
  Matrix<Double> z_;
  Vector<Double> roots_;
  Execution execution_;
};

}  // namespace linreg::detail
