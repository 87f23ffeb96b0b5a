// The caller's X, y and weights as one Dataset, each in its own scalar type. Dense ones are read in
// place.
#pragma once

#include <concepts>
#include <utility>

#include "linreg/detail/data/checks.hpp"
#include "linreg/detail/data/input.hpp"
#include "linreg/detail/data/sparse_columns.hpp"
#include "linreg/detail/data/sparse_input.hpp"

namespace linreg::detail {

/// Stands where the caller gave no weights.
struct Unweighted {};

/// Weights, or their absence.
template <class T>
concept OptionalWeights = DenseData<T> || std::same_as<T, Unweighted>;

/// Calls `use(columns)`.
template <DenseData XData>
auto with_predictors(const XData& X, const char* name, const auto& use) {
  const auto input = read_columns(X);
  return use(StoredColumns<ScalarOf<XData>>(input, name));
}
template <SparseData XData>
auto with_predictors(const XData& X, const char* name, const auto& use) {
  using Element = ScalarOf<XData>;
  return with_sparse_columns(X, [&](const auto& x) {
    const auto for_each = [&](const auto& visit) {
      for_each_entry_in_bands<Element>(x, [&](Index i, Index j, Element value) {
        const auto rounded_value = static_cast<double>(value);
        if (!is_finite(rounded_value)) fail_on_value(rounded_value, name, i, j);
        visit(i, j, value);
      });
    };
    return use(SparseColumns<Element>({x.rows(), x.cols(), for_each}, name));
  });
}

/// Calls `solve(dataset)` after checking that the sizes agree.
template <DenseData YData, OptionalWeights WData>
auto with_targets(const Columns& x_columns, const YData& y, const WData& weights,
                  const auto& solve) {
  const auto y_input = read_columns(y);
  const StoredColumns<ScalarOf<YData>> y_columns(y_input, "y");
  const auto checked = [&](const Dataset& data) {
    check_shapes(data);
    return solve(data);
  };
  if constexpr (DenseData<WData>) {
    const auto w_input = read_vector(weights, "weights");
    const StoredColumns<ScalarOf<WData>> w_columns(w_input, "weights");
    return checked({x_columns, y_columns, &w_columns});
  } else {
    return checked({x_columns, y_columns});
  }
}

/// Likewise for the caller's X.
template <DenseOrSparse XData, DenseData YData, OptionalWeights WData>
auto with_dataset(const XData& X, const YData& y, const WData& weights, const auto& solve,
                  const char* x_name = "X") {
  return with_predictors(X, x_name,
                         [&](const Columns& x) { return with_targets(x, y, weights, solve); });
}

/// Likewise where y must be one vector.
template <DenseData XData, DenseData YData, OptionalWeights WData>
auto with_one_target(const XData& X, const YData& y, const WData& weights, const auto& solve,
                     const char* x_name = "X") {
  const auto target = read_vector(y, "y");
  return with_dataset(X, map_of(target), weights, solve, x_name);
}

/// A copy of one column.
template <std::floating_point Real = double>
Vector<Real> values_of(const Columns& column) {
  const auto widened = [](const auto& view) -> Vector<Real> {
    return map_of(view).template cast<Real>();
  };
  if constexpr (!std::same_as<Real, double>) {
    if (auto values = with_stored<Real>(column, widened)) return std::move(*values);
    return values_of<double>(column).template cast<Real>();
  } else {
    auto values = allocate<Vector<Real>>(column.rows, 1);
    column.read({0, column.rows, 0, 1}, values.data(), 1);
    return values;
  }
}

/// The weights, checked, and divided by a power of two so that the largest is near 1.
template <Deferred Double = double>
Vector<Double> relative_weights(const Columns* weights, Index rows) {
  if (weights == nullptr) return Vector<Double>::Ones(rows);
  Vector<Double> result = values_of<Double>(*weights);
  if (!is_finite(result.sum()) || result.minCoeff() < 0) {
    for (Index i = 0; i < rows; ++i) check_weight(result(i), i);
  }
  const Double largest = result.maxCoeff();
  check_some_weight(largest);
  result *= normalizer(largest);
  return result;
}

inline void check_one_target(Index targets) {
  if (targets != 1) fail("y must be one column, but has ", targets);
}

}  // namespace linreg::detail
