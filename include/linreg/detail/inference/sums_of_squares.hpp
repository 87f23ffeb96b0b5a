// The sums of squares that groups of columns explain, from the factor of a fit.
//
// In the fit's orthonormal basis, column j is column j of T⁻¹, a dropped column is the combination
// of those that its alias gives, and the fitted values are T⁻¹·β. What any columns explain is then
// a projection in that small space.
#pragma once

#include <algorithm>
#include <concepts>
#include <string>
#include <vector>

#include "linreg/detail/inference/models.hpp"
#include "linreg/detail/kernels/triangular.hpp"
#include "linreg/detail/math/distributions.hpp"
#include "linreg/detail/math/norm.hpp"

namespace linreg::detail {

/// A term's share of the variation.
struct Explained {
  double df = 0;
  double norm = 0;
};

template <Deferred Double = double>
class FitCoordinates {
 public:
  template <std::floating_point Scalar>
  explicit FitCoordinates(const LinearModel<Scalar>& model) {
    const Design& design = design_of(model);
    if (design.is_instrumented() || design.root.size() == 0)
      fail("a fit with instruments or of minimum norm has no table of sums of squares");
    check_unpenalized(design);
    const std::vector<Index>& dropped = model.report().dropped;
    if (design.aliases.cols() != std::ssize(dropped))
      fail("this model was saved without what its dropped columns repeat; fit it again");
    std::vector<Index> kept;
    for (Index j = 1; j <= model.columns(); ++j) {
      if (design.root(j, j) != 0) kept.push_back(j);
    }
    const Matrix<Double> root = design.root(kept, kept);
    const auto coordinates = [&](Vector<Double> combination) {
      solve_upper(best_instruction_set(), view_of(root), combination.data());
      return combination;
    };
    columns_.setZero(root.rows(), model.columns());
    Vector<Double> slopes(root.rows());
    for (Index k = 0; k < root.rows(); ++k) {
      columns_.col(at(kept, k) - 1) = coordinates(Vector<Double>::Unit(root.rows(), k));
      slopes(k) = static_cast<Double>(model.coefficients()(at(kept, k) - 1));
    }
    fitted_ = coordinates(slopes);
    for (Index k = 0; k < std::ssize(dropped); ++k) {
      const Vector<Double> own = coordinates(design.aliases.col(k)(kept));
      if (safe_norm(own) > design.aliases(model.columns() + 1, k))
        columns_.col(at(dropped, k)) = own;
    }
    for (Index j = 0; j < columns_.cols(); ++j) {
      if (!columns_.col(j).isZero(0)) columns_.col(j) /= safe_norm(columns_.col(j));
    }
    basis_.resize(root.rows(), root.rows());
  }

  void clear() { size_ = 0; }

  /// What these columns add to those added since `clear`, by Gram and Schmidt, twice.
  Explained add(const std::vector<Index>& columns) {
    constexpr double redundant = 1e-11;  // of a column's norm: far above the rounding of the factor
    const Index before = size_;
    for (const Index j : columns) {
      Vector<Double> rest = columns_.col(j);
      for (int pass = 0; pass < 2; ++pass)
        rest -= basis_.leftCols(size_) * (basis_.leftCols(size_).transpose() * rest).eval();
      if (size_ < basis_.cols() && rest.norm() > redundant) basis_.col(size_++) = rest.normalized();
    }
    if (size_ == before) return {};
    const Vector<Double> parts = basis_.middleCols(before, size_ - before).transpose() * fitted_;
    return {static_cast<double>(size_ - before), safe_norm(parts)};
  }

 private:
  Matrix<Double> columns_;  ///< of unit length, or zero
  Vector<Double> fitted_;
  Matrix<Double> basis_;
  Index size_ = 0;
};

struct TermGroup {
  std::string name;
  std::vector<Index> columns;
};

/// Columns with the same name are one term.
inline std::vector<TermGroup> terms_by_name(const std::vector<std::string>& names) {
  std::vector<TermGroup> terms;
  for (Index j = 0; j < std::ssize(names); ++j) {
    auto term = std::ranges::find(terms, at(names, j), &TermGroup::name);
    if (term == terms.end()) term = terms.insert(term, {at(names, j), {}});
    term->columns.push_back(j);
  }
  return terms;
}

/// `Table` is an `Anova`. Term by term, each comes after all others but those that `contains(other,
/// own)`.
template <class Table, std::floating_point Scalar>
Table anova_of(const LinearModel<Scalar>& model, const std::vector<TermGroup>& terms,
               bool sequential, const auto& contains) {
  FitCoordinates<Always<double, Scalar>> coordinates(model);
  const FitScale scale(model);
  const auto count = std::ssize(terms);
  const auto undefined = Vector<double>::Constant(count, not_a_number);
  const double residual = variation_of(model).residual;
  Table table{{},        undefined,         undefined,          undefined,
              undefined, scale.residual_df, residual * residual};
  for (Index t = 0; t < count; ++t) {
    if (!sequential) coordinates.clear();
    for (Index other = 0; other < count && !sequential; ++other) {
      if (other != t && !contains(other, t)) coordinates.add(at(terms, other).columns);
    }
    const Explained own = coordinates.add(at(terms, t).columns);
    table.terms.push_back(at(terms, t).name);
    table.df(t) = own.df;
    table.sums_of_squares(t) = own.norm * own.norm;
    if (own.df == 0 || is_nan(scale.residual_sd) || scale.residual_sd == 0) continue;
    table.f_statistics(t) =
        (own.norm / scale.residual_sd) * (own.norm / scale.residual_sd) / own.df;
    table.p_values(t) = f_tail(table.f_statistics(t), own.df, scale.residual_df);
  }
  return table;
}

}  // namespace linreg::detail
