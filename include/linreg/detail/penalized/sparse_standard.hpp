// A sparse X, standardised without filling it in. Column j of Z is vⱼ − mⱼ·u, where vⱼ is stored
// and u holds the roots of the weights' shares, so that centring is one more term in each product.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "linreg/detail/data/sparse_rows.hpp"
#include "linreg/detail/data/with_dataset.hpp"
#include "linreg/detail/math/norm.hpp"
#include "linreg/detail/moments/correlations.hpp"

namespace linreg::detail {

/// A vector `part` − `level`·u that is orthogonal to u if there is an intercept. Its product with
/// a column is then vⱼ·part − mⱼ·level, and adding a column to it touches only stored entries.
template <Deferred Double = double>
struct CentredVector {
  Vector<Double> part;
  double level = 0;

  double square() const { return std::max(part.squaredNorm() - level * level, 0.0); }
};

template <Deferred Double = double>
class SparseStandard {
 public:
  /// `columns` is X transposed.
  SparseStandard(const SparseRows<double>& columns, const Dataset& data,
                 const Vector<Double>& weights, bool intercept)
      : units_(data.predictors),
        shares_(weights / weights.sum()),
        roots_(shares_.cwiseSqrt()),
        intercept_(intercept),
        means_(Vector<Double>::Zero(data.predictors + 1)),
        starts_(Vector<Index>::Zero(data.predictors + 2)) {
    if (data.rows > std::numeric_limits<std::int32_t>::max())
      fail(data.rows, " rows are over the limit of 2^31 for a lasso of so many columns");
    const Vector<Double> y = values_of<Double>(data.y);
    for (Index i = 0; i < data.rows; ++i) {
      if (!is_finite(y(i))) fail_on_value(y(i), data.y.name, i, 0);
    }
    const Buffer<> epsilons = column_epsilons(data);
    rows_.reserve(static_cast<std::size_t>(columns.size() + data.rows));
    values_.reserve(rows_.capacity());
    for (Index j = 0; j < data.predictors; ++j) {
      double stored_share = 0;
      for (const auto& entry : columns.row(j)) stored_share += shares_(entry.col);
      // Only a column with few gaps can have a mean that dwarfs its spread.
      constexpr double nearly_full = 0.9;
      if (intercept && stored_share > nearly_full) {
        Vector<Double> full = Vector<Double>::Zero(data.rows);
        for (const auto& entry : columns.row(j)) full(entry.col) = entry.value;
        append_full(j, full, epsilons[1 + j]);
      } else {
        for (const auto& entry : columns.row(j)) push(entry.col, entry.value);
        standardise(j, 0, epsilons[1 + j]);
      }
    }
    append_full(data.predictors, y, 0);
  }

  const Units<Double>& units() const { return units_; }
  CentredVector<Double> zero() const { return {Vector<Double>::Zero(roots_.size())}; }
  CentredVector<Double> y() const {
    CentredVector<Double> result = zero();
    add_column(units_.predictors(), 1, result);
    return result;
  }
  Index entries(Index j) const { return starts_(j + 1) - starts_(j); }

  double dot_column(Index j, const CentredVector<Double>& v) const {
    double sum = -means_(j) * v.level;
    for (Index k = starts_(j); k < starts_(j + 1); ++k)
      sum += values_.data()[k] * v.part.data()[rows_.data()[k]];
    return sum;
  }
  void add_column(Index j, double factor, CentredVector<Double>& v) const {
    for (Index k = starts_(j), end = starts_(j + 1); k < end; ++k)
      v.part.data()[rows_.data()[k]] += factor * values_.data()[k];
    v.level += factor * means_(j);
  }

 private:
  void push(Index row, double value) {
    if (shares_(row) == 0) return;
    rows_.push_back(static_cast<std::int32_t>(row));
    values_.push_back(value);
  }

  /// The origin is the value of most weight, so that a constant column leaves exact zeros.
  void append_full(Index j, const Vector<Double>& column, double epsilon) {
    Index heaviest = 0;
    shares_.maxCoeff(&heaviest);
    double origin = intercept_ ? column(heaviest) : 0;
    if (intercept_)
      origin += (shares_.array() > 0).select(column.array() - origin, 0).matrix().dot(shares_);
    for (Index i = 0; i < column.size(); ++i) push(i, column(i) - origin);
    standardise(j, origin, epsilon);
  }

  /// Ends column j, whose entries have been pushed less `origin`.
  void standardise(Index j, double origin, double epsilon) {
    starts_(j + 1) = std::ssize(values_);
    Eigen::Map<Vector<Double>> v(values_.data() + starts_(j), entries(j));
    double offset = 0;
    for (Index k = 0; k < v.size(); ++k) {
      const double root = roots_(rows_.data()[starts_(j) + k]);
      v(k) *= root;
      offset += intercept_ ? root * v(k) : 0;
    }
    const double norm = safe_norm(v);
    const double lean = norm == 0 ? 0 : offset / norm;
    const double sd = norm * std::sqrt(std::max(1 - lean * lean, 0.0));
    units_.set(j, Spread<Double>::of(origin, offset, sd, epsilon));
    const bool varies = units_.sd(j) > 0;
    v = varies ? (v / sd).eval() : Vector<Double>::Zero(v.size()).eval();
    means_(j) = varies ? offset / sd : 0;
  }

  Units<Double> units_;
  Vector<Double> shares_;
  Vector<Double> roots_;
  bool intercept_;
  Vector<Double> means_;  ///< m
  Vector<Index> starts_;
  std::vector<std::int32_t> rows_;
  std::vector<double> values_;
};

}  // namespace linreg::detail
