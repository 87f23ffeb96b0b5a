#include <Eigen/SparseCore>
#include <sstream>

#include "linreg/linreg.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"

namespace linreg::test::models_tests {

const Mat X = columns({vec({1, 0, 3, 0, 5, 6}), vec({0, 2, 0, 1, 0, 7})});

std::string printed(const auto& model) { return (std::ostringstream() << model).str(); }

void check_alike(const auto& model) {
  const Vec dense = model.predict(X);
  const Eigen::SparseMatrix<double> by_columns = X.sparseView();
  const Eigen::SparseMatrix<double, Eigen::RowMajor> by_rows = by_columns;
  CHECK(distance(model.predict(by_columns), dense) < 1e-14);
  CHECK(distance(model.predict(by_rows.middleRows(2, 3)), dense.segment(2, 3)) < 1e-14);
  CHECK(distance(model.predict(by_rows.row(5)), dense.tail(1)) < 1e-14);
  CHECK(relative_error(model.predict({6, 7}), dense(5)) < 1e-14);
  CHECK(relative_error(model.predict(X.row(5)), dense(5)) < 1e-14);
  CHECK((model.converged() && model.iterations() >= 0));
  CHECK(printed(model).find("\nx1 ") != std::string::npos);
}

TEST_CASE("every linear model predicts in every form, tells its convergence, and prints") {
  check_alike(fit(X, small_y));
  check_alike(fit_ridge(X, small_y));
  check_alike(fit_lasso(X, small_y, {.penalty = 0.1}));
  check_alike(fit_bounded(X, small_y, 0, 1));
  check_alike(fit_huber(X, small_y));
  check_alike(fit_quantile(X, small_y, 0.5));
  check_alike(fit_iterative(X, small_y));
  check_alike(Pipeline(Features(X, {column(0), column(1)}), fit(X, small_y)));

  const auto both = fit(X, columns({small_y, small_x}));
  CHECK(distance(both.predict(Eigen::SparseMatrix<double>(X.sparseView())), both.predict(X)) <
        1e-14);
  CHECK(distance(both.predict({6, 7}), both.predict(X).bottomRows(1)) < 1e-14);
  CHECK(distance(fit(small_x, columns({small_x, 2 * small_x})).predict(4), Mat{{4, 8}}) < 1e-14);
  CHECK(printed(both).find("y1") != std::string::npos);

  const LinearFunction<double> cut_short = fit_iterative(X, small_y, {.iterations = 1});
  CHECK((!cut_short.converged() && cut_short.iterations() == 1));
  CHECK(printed(cut_short).find("Not converged") != std::string::npos);
}

TEST_CASE("a function can be made of known coefficients") {
  const LinearFunction function(1, {2, -0.5});
  CHECK(function.predict({3, 4}) == 5);
  CHECK(LinearFunction(1, std::vector<float>{2}).predict(3) == 7.0F);
  CHECK(to_string(function, {"height", "âge"}) ==
        "             Estimate\n"
        "(Intercept)         1\n"
        "height              2\n"
        "âge              -0.5\n");
  CHECK(printed(fit_polynomial(ramp(5), (ramp(5).array() + 3).square(), 2)) ==
        "             Estimate\n"
        "(Intercept)         9\n"
        "x                   6\n"
        "x^2                 1\n");
  check_throws([] { LinearFunction(0, {1, nan}); }, {"coefficients is NaN"});
  check_throws([&] { to_string(function, {"one"}); }, {"1 names for 2"});
}

TEST_CASE("every form of summarize takes names in the same way") {
  const auto model = fit(X, small_y);
  const Vec w = ramp(6, 1);
  const std::vector<std::string> names{"a", "b"};
  for (const Summary& s :
       {summarize(model, {"a", "b"}), summarize(model, names),
        summarize(model, {names[0], names[1]}), summarize(model, {.names = {"a", "b"}}),
        summarize(model, KnownVariance{}, {"a", "b"}),
        summarize(model, X, small_y, HC1{}, {"a", "b"}), summarize(model, X, small_y, HC1{}, names),
        summarize(fit(X, small_y, w), X, small_y, w, HC1{}, {"a", "b"}),
        summarize(fit(X, columns({small_y, w})), {"a", "b"})[1]})
    CHECK(s.names == std::vector<std::string>{"(Intercept)", "a", "b"});
  CHECK(summarize(model, {}).names[1] == "x0");
}

TEST_CASE("a pipeline tells the levels of its categories, and learned terms can be reused") {
  const Vec codes = vec({0, 1, 2, 0, 1, 2});
  const Features features(columns({small_x, codes}), {spline(0, 2), one_hot(1, {"a", "b", "c"})});
  const Pipeline pipeline(features, LinearFunction(0, {1, 1, 1, 1}));
  CHECK(pipeline.levels(0).empty());
  CHECK(pipeline.levels(1) == std::vector<std::string>{"a", "b", "c"});
  CHECK(Features(features.terms(), features.input_names()).names() == features.names());
  check_throws([] { Features(std::vector{spline(0, 2)}, {"x"}); }, {"not learned"});
}

/// Stands for a table that another header teaches `fit` to take with a formula.
struct Frame {};
int fit(const Frame& /*table*/, const std::string& /*formula*/) { return 1; }

TEST_CASE("fit's explanations of misuse leave room for other overloads") {
  using linreg::fit;
  using models_tests::fit;
  CHECK(fit(Frame{}, "y ~ x") == 1);
}

}  // namespace linreg::test::models_tests
