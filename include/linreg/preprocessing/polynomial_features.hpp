// All products of the columns up to a degree. Each is an earlier product times one column, made a
// block of rows at a time, so the cost is that of writing the result.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <algorithm>
#include <vector>

#include "linreg/detail/data/checks.hpp"
#include "linreg/detail/data/input.hpp"
#include "linreg/detail/features/monomials.hpp"
#include "linreg/detail/kernels/elementwise.hpp"
#include "linreg/detail/simd/threads.hpp"

namespace linreg {

/// For columns a and b at degree 2: a, b, a², ab, b². That is scikit-learn's order, less its bias.
template <DenseData Data>
Matrix<ScalarOf<Data>> polynomial_features(const Data& X, Integer degree) {
  using Scalar = ScalarOf<Data>;
  const auto x = detail::read_rows(X);
  detail::check_not_empty(x.rows, x.cols, "X");

  const std::vector<detail::Monomial> terms = detail::monomials(x.cols, degree);
  detail::check_result_size(static_cast<double>(x.rows), static_cast<double>(terms.size()),
                            "the polynomial features");
  detail::check_degree(degree, 1);
  auto result = detail::allocate<Matrix<Scalar>>(x.rows, std::ssize(terms));
  const detail::Strided<Scalar> out = detail::view_of(result);
  const detail::Execution execution = detail::default_execution();
  const auto norm = detail::for_rows(execution, out.rows, out.cols, [&](Index first, Index count) {
    constexpr Index block = 2048;
    detail::Work<Scalar> sum = 0;
    for (Index top = first; top < first + count; top += block) {
      const detail::Strided<Scalar> part =
          out.middle_rows(top, std::min(block, first + count - top));
      sum += detail::map_columns<detail::Map::copy>(execution.isa, x.middle_rows(top, part.rows),
                                                    part.middle_cols(0, x.cols));
      sum += detail::multiply_columns(execution.isa, terms, x.cols, part);
    }
    return sum;
  });
  if (!detail::fits_in<Scalar>(norm)) detail::check_result(x, "X", out, "a polynomial feature");
  return result;
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
