#include "linreg/linreg.hpp"
#include "support/catch.hpp"
#include "support/exact.hpp"
#include "support/reference.hpp"

namespace linreg::test::against_peers_tests {

TEST_CASE("local fits agree with R's lowess", "[reference]") {
  const Table table = reference_table("tables/mcycle.csv");
  const Vec x = table.column("times");
  const Vec y = table.column("accel");
  CHECK((fit_local(x, y).predict(x) - expected("lowess.default")).cwiseAbs().maxCoeff() < 1e-7);
  CHECK((fit_local(x, y, {.span = 0.2}).predict(x) - expected("lowess.narrow"))
            .cwiseAbs()
            .maxCoeff() < 1e-7);
  CHECK((fit_local(x, y, {.span = 0.05, .robust_passes = 0}).predict(x) - expected("lowess.plain"))
            .cwiseAbs()
            .maxCoeff() < 1e-7);
}

TEST_CASE("the documented conversions reproduce glmnet and scikit-learn", "[reference]") {
  const Mat table = reference_table("tables/diabetes.tsv").matrix();
  const Mat X = table.leftCols(10);
  const Vec y = table.col(10);
  CHECK(worst_error(parameters(fit_lasso(X, y, {.penalty = 1.5})), expected("glmnet.lasso")) <
        1e-8);
  CHECK(worst_error(parameters(fit_lasso(
                        X, y, X.col(0),
                        {.penalty = 1.5, .penalty_factors = {0, 2, 1, 1, 1, 1, 1, 1, 1, 1}})),
                    expected("glmnet.factors")) < 1e-8);
  CHECK(relative_error(lasso_path(X, y).penalties(0), expected("glmnet.highest")(0)) < 1e-12);
  const double l1 = 1.5 * 0.4;
  const double l2 = 1.5 * (1 - 0.4) / Exact(X, y).y_sd();
  CHECK(worst_error(parameters(fit_lasso(X, y, {.penalty = l1 + l2, .l1_ratio = l1 / (l1 + l2)})),
                    expected("glmnet.net")) < 1e-8);
  CHECK(worst_error(parameters(fit_ridge(X, y, {.penalty = 300.0 / 442, .standardize = false})),
                    expected("sklearn.ridge")) < 1e-10);
  CHECK(worst_error(
            parameters(fit_lasso(X, y, {.penalty = 2, .l1_ratio = 0.7, .standardize = false})),
            expected("sklearn.net")) < 1e-9);
}

TEST_CASE("bounded, Huber and quantile fits agree with SciPy, statsmodels and quantreg",
          "[reference]") {
  const Mat table = reference_table("tables/diabetes.tsv").matrix();
  const Mat X = table.leftCols(10);
  const Vec y = table.col(10);
  CHECK(worst_error(parameters(fit_bounded(X, y, -1, 5)), expected("scipy.bounded")) < 1e-10);
  CHECK(worst_error(parameters(fit_bounded(X, y, 0, unbounded, {.intercept = false})),
                    expected("scipy.nnls")) < 1e-10);
  const auto huber = fit_huber(X, y);
  CHECK(worst_error(parameters(huber), expected("statsmodels.huber")) < 1e-8);
  CHECK(worst_error(vec({huber.scale(), huber.weights().sum()}),
                    expected("statsmodels.huber_scale")) < 1e-8);
  for (const double tau : {0.1, 0.5, 0.9})
    CHECK(worst_error(parameters(fit_quantile(X, y, tau)),
                      expected(detail::concat("quantile.", tau))) < 1e-9);
  CHECK(worst_error(parameters(fit_quantile(X, y, X.col(0), 0.75)), expected("quantile.weighted")) <
        1e-9);
}

TEST_CASE("a spline fits as R's ns does", "[reference]") {
  const Table table = reference_table("tables/mcycle.csv");
  const Vec x = table.column("times");
  const Features features(x, {spline(0, 6)});
  CHECK(worst_error(Pipeline(features, fit(features.transform(x), table.column("accel")))
                        .predict(vec({-5, 10, 20.5, 33, 70})),
                    expected("spline")) < 1e-11);
}

TEST_CASE("a chosen elastic net explains house prices in dollars", "[reference]") {
  const Table table = reference_table("models/ames.csv");
  const Mat X = table.matrix({"area", "Overall.Qual", "Year.Built", "Lot.Area"});
  const Vec price = table.column("price");
  for (const double ratio : {0.0, 0.5})
    CHECK(r_squared(price, fit_lasso(X, price, {.l1_ratio = ratio}).predict(X)) > 0.765);
}

TEST_CASE("an iterative fit of the diabetes data's cubic terms is that of fit", "[reference]") {
  const Mat table = reference_table("tables/diabetes.tsv").matrix();
  const Mat X = polynomial_features(table.leftCols(10), 3);
  const Vec y = table.col(10);
  CHECK(distance(fit_iterative(X, y).predict(X), fit(X, y).predict(X)) < 1e-7);
}

}  // namespace linreg::test::against_peers_tests
