// H = ZᵀZ as the active-set method asks for it: stored, or from the rows of a wide design.
#pragma once

#include <span>

#include "linreg/detail/penalized/standard_rows.hpp"

namespace linreg::detail {

/// The top left corner of a matrix.
template <Deferred Double = double>
struct StoredGram {
  const Matrix<Double>& h;

  /// H·β.
  Vector<Double> times(const Vector<Double>& beta) const {
    Vector<Double> negated = Vector<Double>::Zero(beta.size());
    const View<Double> corner{h.data(), beta.size(), beta.size(), 1, h.rows()};
    subtract_sparse_product(best_instruction_set(), corner, beta.data(), negated.data());
    return -negated;
  }
  /// Some elements of column j.
  Vector<Double> column(Index j, std::span<const Index> rows) const {
    return Vector<Double>::NullaryExpr(
        std::ssize(rows), [&](Index k) { return h(rows[static_cast<std::size_t>(k)], j); });
  }
};

template <WideDesign Design>
struct ImplicitGram {
  using Values = Vector<typename Design::Number>;
  const Design& z;

  Values times(const Values& beta) const { return z.transpose_times(z.times(beta)); }
  Values column(Index j, std::span<const Index> rows) const {
    return z.transpose_times(z.column(j), rows);
  }
};

}  // namespace linreg::detail
