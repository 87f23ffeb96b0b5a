// The caller's X, y and weights as one Dataset, each read in place in its own scalar type.
#pragma once

#include "linreg/core/checks.hpp"
#include "linreg/core/input.hpp"

namespace linreg::detail {

/// Stands where the caller gave no weights.
struct Unweighted {};

/// Weights, or their absence.
template <class T>
concept OptionalWeights = DenseData<T> || std::same_as<T, Unweighted>;

/// Calls `solve(dataset)` after checking that the sizes agree.
template <DenseData XData, DenseData YData, OptionalWeights WData>
auto with_dataset(const XData& X, const YData& y, const WData& weights, const auto& solve,
                  const char* x_name = "X") {
  const auto x_input = read_columns(X);
  const auto y_input = read_columns(y);
  const StoredColumns<ScalarOf<XData>> x_columns(x_input, x_name);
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

/// Columns as a matrix of doubles.
template <class Result = Matrix<double>>
Result copy_of(const Columns& columns) {
  auto result = allocate<Result>(columns.rows, columns.cols);
  for (Index j = 0; j < columns.cols; ++j)
    columns.read({0, columns.rows, j, 1}, result.data() + j * columns.rows, 1);
  return result;
}

/// The weights, checked, and divided by a power of two so that the largest is near 1.
template <class Result = Vector<double>>
Result relative_weights(const Columns* weights, Index rows) {
  if (weights == nullptr) return Result::Ones(rows);
  auto result = copy_of<Result>(*weights);
  for (Index i = 0; i < rows; ++i) check_weight(result(i), i);
  check_some_weight(result.maxCoeff());
  result *= normalizer(result.maxCoeff());
  return result;
}

inline void check_one_target(Index targets) {
  if (targets != 1) fail("y must be one column, but has ", targets);
}

}  // namespace linreg::detail
