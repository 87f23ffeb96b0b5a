#include "linreg/solvers/iterative.hpp"
#include <Eigen/SparseCore>
#include "linreg/preprocessing/polynomial_features.hpp"
#include "linreg/solvers/fit.hpp"
#include "linreg/solvers/ridge.hpp"
#include "support/catch.hpp"
#include "support/problems.hpp"

namespace linreg::test::iterative_tests {

TEST_CASE("the matrix-free fit agrees with the direct ones") {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    const Problem problem(seed, 200, 8);
    CAPTURE(seed);
    const auto plain =
        fit_iterative(problem.X, problem.y, problem.w, {.intercept = problem.intercept});
    CHECK(distance(plain.predict(problem.X),
                   fit(problem.X, problem.y, problem.w, {.intercept = problem.intercept})
                       .predict(problem.X)) < 1e-7);
    const bool standardize = seed % 7 < 4;
    const auto ridge = fit_iterative(
        RowMat(problem.X), problem.y, problem.w,
        {.penalty = 0.05, .standardize = standardize, .intercept = problem.intercept});
    CHECK(distance(parameters(ridge), parameters(fit_ridge(problem.X, problem.y, problem.w,
                                                           {.penalty = 0.05,
                                                            .standardize = standardize,
                                                            .intercept = problem.intercept}))) <
          1e-9);
  }
  const Mat twice = columns({small_x, 2 * small_x});
  CHECK(distance(fit_iterative(twice, small_y).predict(twice), 0.4 + 31.0 / 35 * small_x.array()) <
        1e-13);
  CHECK(worst_error(parameters(fit_iterative(small_x * 1e160, small_y)), vec({0.4, 31e-160 / 35})) <
        1e-13);
}

TEST_CASE("sparse input gives the dense answer, in either order and with any thread count") {
  Random random(1);
  Mat X = random.normal(9000, 60);
  X = (X.array().abs() > 1.5).select(X, 0);
  X.col(0) = ramp(9000, 1.7e9);
  X.col(1).setZero();
  const Vec y = X.rightCols(50) * random.normal(50) + random.normal(9000);
  const Vec w = random.uniforms(9000, 0, 2);
  const auto direct = fit(X, y, w);
  Eigen::SparseMatrix<double> by_columns = X.sparseView();
  const Eigen::SparseMatrix<double, Eigen::RowMajor> by_rows = by_columns;
  by_columns.reserve(Eigen::VectorXi::Constant(60, 3));
  const auto model = fit_iterative(by_columns, y, w);
  CHECK(distance(model.coefficients(), direct.coefficients()) < 1e-10);
  CHECK(distance(model.predict(by_rows), direct.predict(X)) < 1e-9);
  CHECK(distance(fit_iterative(by_rows, y, w).coefficients(), direct.coefficients()) < 1e-10);
  CHECK(fit_iterative(by_columns, y, w, {.threads = 1}).coefficients() == model.coefficients());
  CHECK_FALSE(fit_iterative(by_rows, y, {.iterations = 1}).converged());
  by_columns.coeffRef(5, 7) = nan;
  check_throws([&] { fit_iterative(by_columns, y); }, {"row 5, column 7"});
}

TEST_CASE("columns too nearly dependent for iterations get the direct fit's answer") {
  const Vec years = ramp(71, 1950);
  const Mat powers = polynomial_features(years, 5);
  const Vec y = 100 + 10 * ((years.array() - 1985) / 7).sin();
  const Vec best = fit(powers, y).predict(powers);
  const Eigen::SparseMatrix<double> sparse = powers.sparseView();
  for (const auto& model : {fit_iterative(powers, y), fit_iterative(sparse, y)}) {
    CHECK(model.converged());
    CHECK(distance(model.predict(powers), best) < 1e-9);
  }
  for (Index iterations = 1; iterations < 60; ++iterations) {
    const auto model = fit_iterative(powers, y, {.iterations = iterations});
    CHECK(model.converged() == (distance(model.predict(powers), best) < 1e-9));
  }
  const Vec shared = fit_iterative(columns({powers, 8 * years}), y).coefficients();
  CHECK(relative_error(shared(0), 8 * shared(5)) < 1e-9);
}

TEST_CASE("sparse vectors, blocks and expressions are fitted as their copies are") {
  const Eigen::SparseMatrix<double> X = columns({small_y.reverse(), small_x}).sparseView();
  const Eigen::SparseVector<double> column = X.col(1);
  const Eigen::SparseVector<double, Eigen::RowMajor> row = column.transpose();
  for (const auto& model : {fit_iterative(column, small_y), fit_iterative(row, small_y),
                            fit_iterative(X.rightCols(1), small_y),
                            fit_iterative(X.col(1), small_y), fit_iterative(1.0 * column, small_y)})
    CHECK(worst_error(parameters(model), vec({0.4, 31.0 / 35})) < 1e-13);
}

}  // namespace linreg::test::iterative_tests
