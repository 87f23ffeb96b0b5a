// All products of the columns up to a degree. Each is an earlier product times one column, made a
// block of rows at a time, so the cost is that of writing the result.
#pragma once

#include <algorithm>
#include <vector>

#include "linreg/core/checks.hpp"
#include "linreg/core/input.hpp"
#include "linreg/kernels/elementwise.hpp"
#include "linreg/kernels/threads.hpp"

namespace linreg {
namespace detail {

inline constexpr Index most_polynomial_terms = 1'000'000;

/// A product of columns, as an earlier product (or −1 for none) times one more column.
struct Monomial {
  Index earlier;
  Index column;
};

/// The products of degree 1 to `degree`: by degree, and within one in lexical order.
inline std::vector<Monomial> monomials(Index columns, Index degree) {
  check_at_least(degree, 1, "degree");
  double count = 1;
  for (Index k = 1; k <= std::min(columns, degree) && count <= most_polynomial_terms + 1; ++k) {
    count *= (static_cast<double>(std::max(columns, degree)) + static_cast<double>(k)) /
             static_cast<double>(k);
  }
  if (count > most_polynomial_terms + 1) {
    fail("degree ", degree, " in ", columns, " columns makes more than the limit of ",
         most_polynomial_terms, " features");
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
template <class Scalar>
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

}  // namespace detail

/// For columns a and b at degree 2: a, b, a², ab, b². That is scikit-learn's order, less its bias.
template <DenseData Data>
Matrix<ScalarOf<Data>> polynomial_features(const Data& X, Integer degree) {
  using Scalar = ScalarOf<Data>;
  const auto x = detail::read_rows(X);
  detail::check_not_empty(x.rows, x.cols, "X");
  detail::check_degree(degree, 1);
  const std::vector<detail::Monomial> terms = detail::monomials(x.cols, degree);
  detail::check_result_size(static_cast<double>(x.rows), static_cast<double>(terms.size()),
                            "the polynomial features");
  auto result = detail::allocate<Matrix<Scalar>>(x.rows, std::ssize(terms));
  const detail::Strided<Scalar> out = detail::view_of(result);
  const detail::Execution execution = detail::default_execution();
  const auto norm =
      detail::sum_over_rows(execution, out.rows, out.cols, [&](Index first, Index count) {
        constexpr Index block = 2048;
        detail::Work<Scalar> sum = 0;
        for (Index top = first; top < first + count; top += block) {
          const detail::Strided<Scalar> part =
              out.middle_rows(top, std::min(block, first + count - top));
          sum += detail::map_columns<detail::Map::copy>(
              execution.isa, x.middle_rows(top, part.rows), part.middle_cols(0, x.cols));
          sum += detail::multiply_columns(execution.isa, terms, x.cols, part);
        }
        return sum;
      });
  if (!detail::fits_in<Scalar>(norm)) detail::check_result(x, "X", out, "a polynomial feature");
  return result;
}

}  // namespace linreg
