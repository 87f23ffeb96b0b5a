// Any Eigen expression is read as its copy is. Every public function reads through these.
#include "linreg/solvers/fit.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"

namespace linreg::test::expression_laws {

/// `in_place` says whether it must be read without a copy.
template <class Expression>
void check_read(const Expression& expression, bool in_place) {
  const auto input = detail::read_rows(expression);
  CHECK(detail::map_of(input) == Mat(expression));
  CHECK(detail::ReadableInPlace<Expression, double> == in_place);
}

TEMPLATE_TEST_CASE("any expression gives what its copy gives", "", Mat, RowMat) {
  TestType M = Random(1).normal(120, 6);
  const std::vector<Index> rows{7, 3, 3, 100};
  const auto all = Eigen::seqN(0, 6);
  using Strides = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;

  check_read(M, true);
  check_read(M.block(3, 1, 50, 4), true);
  check_read(M.col(2).tail(40), true);
  check_read(M.row(5).transpose(), true);
  check_read(M.transpose().middleRows(1, 2), true);
  check_read(M.array().col(4).matrix(), true);
  check_read(Eigen::Ref<const TestType>(M.middleRows(10, 30)), true);
  check_read(Eigen::Map<const TestType, 0, Strides>(M.data(), 5, 4, Strides(20, 3)), true);

  check_read(M(Eigen::seqN(0, 60, 2), all), false);
  check_read(M(Eigen::seqN(119, 60, -2), 2), false);
  check_read(M(rows, 2), false);
  check_read(M(rows, all).col(1), false);
  check_read(M.col(3).reshaped(40, 3), false);
  check_read(M.reshaped(240, 3), false);
  check_read(M.template reshaped<Eigen::RowMajor>(240, 3).transpose(), false);
  check_read(M.diagonal(1), false);
  check_read(M.reverse(), false);
  check_read(M.col(0).replicate(2, 2), false);
  check_read(M.array().square(), false);

  const auto model = fit(M.leftCols(4), M.col(4));
  const auto row = M.col(3).head(4).reshaped(Eigen::fix<1>, 4);
  CHECK(model.predict(row) == model.predict(RowVector<double>(row)));
}

}  // namespace linreg::test::expression_laws
