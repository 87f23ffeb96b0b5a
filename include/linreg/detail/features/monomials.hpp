// All products of some columns up to a degree. Each is an earlier product times one column.
#pragma once

#include <algorithm>
#include <concepts>
#include <string>
#include <vector>

#include "linreg/detail/features/inputs.hpp"
#include "linreg/detail/kernels/elementwise.hpp"
#include "linreg/detail/moments/column_spread.hpp"

namespace linreg::detail {

/// A product of columns, as an earlier product (or −1 for none) times one more column.
struct Monomial {
  Index earlier;
  Index column;
};

/// The products of degree 1 to `degree`: by degree, and within one in lexical order.
inline std::vector<Monomial> monomials(Index columns, Index degree) {
  check_at_least(degree, 1, "degree");
  double count = 1;
  for (Index k = 1; k <= std::min(columns, degree) && count <= most_features + 1; ++k) {
    count *= (static_cast<double>(std::max(columns, degree)) + static_cast<double>(k)) /
             static_cast<double>(k);
  }
  if (count > most_features + 1) {
    fail("degree ", degree, " in ", columns, " columns makes more than the limit of ",
         most_features, " features");
  }
  std::vector<Monomial> terms;
  terms.reserve(static_cast<std::size_t>(count));
  for (Index j = 0; j < columns; ++j) terms.push_back({-1, j});
  Index begin = 0;
  for (Index power = 2; power <= degree; ++power) {
    const Index end = std::ssize(terms);
    for (Index earlier = begin; earlier < end; ++earlier) {
      for (Index j = terms[static_cast<std::size_t>(earlier)].column; j < columns; ++j)
        terms.push_back({earlier, j});
    }
    begin = end;
  }
  return terms;
}

/// Fills the columns of `out` that follow its first `columns`. Returns the sum of their magnitudes.
template <std::floating_point Scalar>
Work<Scalar> multiply_columns(InstructionSet isa, const std::vector<Monomial>& terms, Index columns,
                              Strided<Scalar> out) {
  return dispatch<Scalar>(isa, [=, term = terms.data()]<class Isa>() LINREG_INLINE_LAMBDA {
    Pack<Isa> sum = Pack<Isa>::zero();
    for (Index j = columns; j < out.cols; ++j) {
      sum = sum + multiply_run<Isa>(&out(0, term[j].earlier), &out(0, term[j].column), &out(0, j),
                                    out.rows);
    }
    return sum_lanes(sum);
  });
}

/// The products of the columns' z-scores.
struct Monomials {
  std::vector<Index> columns;
  Index degree;
  std::vector<double> means = {};
  std::vector<double> sds = {};
  std::vector<Levels> ties = {};  ///< for each column
  std::vector<Monomial> products = {};
  std::vector<double> offsets = {};  ///< what `centre` found, to subtract from each product

  void check(const InputNames& names) const {
    if (columns.empty()) fail("a polynomial term has no input columns");
    for (const Index j : columns) check_input(j, names);
    check_at_least(degree, 1, "degree");
  }

  template <Deferred Double = double>
  void learn(const InputRows& rows) {
    check_degree(degree, 1);
    *this = {columns, degree};
    products = monomials(std::ssize(columns), degree);
    for (const Index j : columns) {
      std::vector<Double> x = rows.values(j);
      const Levels& levels = ties.emplace_back(tied_levels_of(x, rows.epsilon()));
      for (double& value : x) value = levels.snap(value);
      const auto spread = column_spread<Double>({x.data(), rows.count, 1}, "X", rows.execution);
      means.push_back(spread.mean(0));
      sds.push_back(spread.sd(0) == 0 ? 1 : spread.sd(0));
    }
  }

  /// After learning, gives every product a mean of zero. They then span what R's `poly` does,
  /// even without an intercept.
  template <Deferred Double = double>
  void centre(const InputRows& rows) {
    const Index block = rows_in_cache(width());
    const Vector<Double> sums =
        for_rows(rows.execution, rows.count, 2 * width(), [&](Index start, Index count) {
          Vector<Double> part = Vector<Double>::Zero(width());
          Matrix<Double> values;
          for (Index first = start; first < start + count; first += block) {
            values.resize(std::min(block, start + count - first), width());
            evaluate({rows.x, rows.names, rows.first + first, values.rows()}, view_of(values));
            part += values.colwise().sum();
          }
          return part;
        });
    for (const Double sum : sums) offsets.push_back(sum / static_cast<Double>(rows.count));
  }

  bool has_learned() const { return !products.empty(); }
  Index width() const { return std::ssize(products); }

  std::string name(Index k, const InputNames& names) const {
    const auto product = [this](Index at) { return products[static_cast<std::size_t>(at)]; };
    std::string text;
    while (k >= 0) {
      const Index input = product(k).column;
      Index power = 0;
      for (; k >= 0 && product(k).column == input; ++power) k = product(k).earlier;
      text = concat("z(", name_at(names, columns[static_cast<std::size_t>(input)]), ")",
                    power > 1 ? concat("^", power) : "", text.empty() ? "" : "*", text);
    }
    return text;
  }

  template <Deferred Double = double>
  void evaluate(const InputRows& rows, Strided<Double> out) const {
    const Strided<Double> z = out.middle_cols(0, std::ssize(columns));
    for (std::size_t k = 0; k < columns.size(); ++k) {
      double* const x = &z(0, static_cast<Index>(k));
      rows.read(columns[k], x);
      for (Index i = 0; i < z.rows && !ties[k].values.empty(); ++i) x[i] = ties[k].snap(x[i]);
    }
    const InstructionSet isa = best_instruction_set();
    map_columns<Map::z_score, Double>(isa, {z.data, z.rows, z.cols, z.row_stride, z.col_stride}, z,
                                      means.data(), sds.data());
    multiply_columns(isa, products, z.cols, out);
    for (Index j = 0; j < std::ssize(offsets); ++j)
      Eigen::ArrayX<Double>::Map(&out(0, j), out.rows) -= at(offsets, j);
  }
};

}  // namespace linreg::detail
