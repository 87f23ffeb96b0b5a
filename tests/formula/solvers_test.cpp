// A formula gives each solver what its matrix would.
#include "support/catch.hpp"
#include "support/load.hpp"
#include "support/reference.hpp"
#include "support/tables.hpp"

namespace linreg::test::formula_solver_tests {

/// Timestamps, a rare level, a nearly constant category, ties, and weights with zeros.
Table awkward_table(std::uint64_t seed, Index rows, double unit = 1) {
  Random random(seed);
  const auto levels = [&](double count, double skew) {
    return Vec((count * random.uniforms(rows, 0, 1).array().pow(skew)).floor());
  };
  const Vec x = random.normal(rows);
  const Vec a = levels(40, 2);
  const Vec w = levels(6, 1) / 3;
  const Vec y = (x + a / 9 + random.normal(rows)).cwiseMax(0);
  return Table()
      .with("x", x * unit)
      .with("t", 1.7e9 + levels(500, 1).array())
      .with("a", a)
      .with("b", levels(1.01, 0.01).cwiseMin(1))
      .with("c", Vec(levels(200, 1).cwiseMin(1)))
      .with("w", w)
      .with("y", y);
}

const char* const awkward =
    "y ~ t + factor(a) * x + factor(b) + factor(c):t + factor(a):factor(c) + I(a)";

TEST_CASE("the pass by patterns gives the moments of the dense one, for any threads and units") {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    CAPTURE(seed);
    const Table table = awkward_table(seed, 9000, seed % 3 == 2 ? 1e-200 : 1);
    const Formula formula(awkward, {.weights = seed % 2 == 0 ? "" : "w"});
    const detail::Training training(detail::Access::state(table), formula, FitOptions{});
    REQUIRE(training.data().sparse_pass() != nullptr);

    const auto model = fit(table, formula, {.threads = 1});
    const Mat X = training.matrix().dense();
    const auto dense =
        training.with_weights([&](const auto& w) { return fit(X, training.frame().y, w); });
    CHECK(model.report().dropped == dense.report().dropped);
    CHECK(worst_error(summarize(model).standard_errors.head(40),
                      summarize(dense).standard_errors.head(40)) < 1e-9);
    CHECK(worst_error(model.coefficients(), dense.coefficients()) < 1e-9);
    CHECK(fit(table, formula, {.threads = 4}).coefficients() == model.coefficients());
  }
}

TEST_CASE("a formula's fit does not depend on the order of the rows, or on rows of no weight") {
  const Table table = awkward_table(1, 2000);
  const Formula formula("y ~ poly(x, 3) * factor(c) + spline(t, 4) + factor(a)", {.weights = "w"});
  const auto model = fit(table, formula);
  std::vector<Index> rows = shuffled_rows(2000);
  const Vec w = table.column("w");
  std::erase_if(rows, [&](Index i) { return w(i) == 0; });
  const auto other = fit(table.take(rows), formula);
  CHECK(other.names() == model.names());
  CHECK(distance(parameters(other), parameters(model)) < 1e-10);
  CHECK(model.rows_left_out() == 0);
  check_throws([&] { fit(table.with("w", -w), formula); }, {"\"w\"", "negative"});
}

TEST_CASE("every solver gives a formula the fit of its matrix") {
  Table table = awkward_table(2, 3000);
  table = table.with("w", table.column("w").array() + 1);
  const Formula formula("y ~ factor(a) * x + factor(c)", {.weights = "w"});
  const Mat X = fit(table, formula).matrix(table);
  const Vec y = table.column("y");
  const Vec w = table.column("w");
  const auto same = [&](const auto& named, const auto& plain) {
    return distance(named.predict(table), plain.predict(X)) < 1e-8;
  };
  CHECK(same(fit_ridge(table, formula), fit_ridge(X, y, w)));
  CHECK(same(fit_lasso(table, formula, {.l1_ratio = 0.5}), fit_lasso(X, y, w, {.l1_ratio = 0.5})));
  CHECK(same(fit_bounded(table, formula, 0, unbounded), fit_bounded(X, y, w, 0, unbounded)));
  CHECK(same(fit_huber(table, formula), fit_huber(X, y, w)));
  CHECK(same(fit_quantile(table, formula, 0.8), fit_quantile(X, y, w, 0.8)));
  CHECK(same(fit_iterative(table, formula), fit(X, y, w)));
  CHECK(distance(lasso_path(table, formula).coefficients, lasso_path(X, y, w).coefficients) < 1e-8);

  const Vec x = table.column("x");
  CHECK(fit_polynomial(table, "y ~ x", 3).predict(table) == fit_polynomial(x, y, 3).predict(x));
  CHECK(fit_local(table, "y ~ x").predict(table) == fit_local(x, y).predict(x));
  CHECK(fit_rolling(table, "y ~ x", 50).coefficients == fit_rolling(x, y, 50).coefficients);
  check_throws([&] { fit_local(table, "y ~ x + t"); }, {"one column"});

  const Table five = Table().with("y", {1, 2, 3, 4, 100});
  CHECK(relative_error(fit_quantile(five, "y ~ 1", 0.5).intercept(), 3) < 1e-10);
  CHECK(std::abs(fit_huber(five, "y ~ 1").intercept() - 3) < 0.2);
  check_throws([&] { fit_lasso(five, "y ~ 1"); }, {"needs a slope"});
}

TEST_CASE("a model of just an intercept predicts it, whatever was computed before") {
  const Table table = awkward_table(4, 1500);
  const Vec y = table.column("y");
  const auto earlier = fit(table, "y ~ x");
  const auto check_level = [&](const auto& model, double level) {
    CHECK(relative_error(model.intercept(), level) < 1e-12);
    CHECK(earlier.predict(table).norm() > 1);
    CHECK(model.predict(table) == Vec::Constant(y.size(), model.intercept()));
  };
  check_level(fit(table, "y ~ 1"), y.mean());

  check_level(fit_huber(table, "y ~ 1", {.threshold = 100}), y.mean());
  check_level(fit_quantile(table, "y ~ 1", 1 - 1e-4), y.maxCoeff());
  const Vec residuals = diagnose(fit(table, "y ~ 1"), table).residuals;
  CHECK(distance(residuals, Vec(y.array() - y.mean())) < 1e-12);
}

TEST_CASE("a formula with more columns than rows is fitted as its matrix is") {
  const Table table = awkward_table(3, 60);
  const char* const wide = "y ~ factor(t) * poly(x, 3)";
  const auto model = fit(table, wide);
  const Mat X = model.matrix(table);
  CHECK(distance(model.predict(table), fit(X, table.column("y")).predict(X)) < 1e-9);
  CHECK(distance(fit_lasso(table, wide).predict(table),
                 fit_lasso(X, table.column("y")).predict(X)) < 1e-8);
}

TEST_CASE("the caller's folds count the table's rows, whatever is left out") {
  const Table table = awkward_table(4, 90);
  Vec x = table.column("x");
  x.head(10).fill(nan);
  const Formula formula("y ~ x + t + a", {.missing = Missing::drop});
  const Split in_table{{0, 1, 20, 21, 22, 23, 24, 25}, {2, 80, 81}};
  const Split in_rest{{10, 11, 12, 13, 14, 15}, {70, 71}};
  CHECK(fit_ridge(table.with("x", x), formula, {.splits = {in_table}}).path().errors ==
        fit_ridge(table.with("x", x).drop_missing(), formula, {.splits = {in_rest}}).path().errors);
}

TEST_CASE("moments take levels in any chunk, and merge") {
  const Table table = awkward_table(5, 3000);
  const Formula formula("y ~ factor(a) * poly(x, 2) + factor(c):t", {.weights = "w"});
  const Vec a = table.column("a");
  std::array<std::vector<Index>, 3> parts;  // the base level comes last
  for (Index i = 0; i < 3000; ++i) parts[a(i) > 20 ? 0 : a(i) > 3 ? 1 : 2].push_back(i);
  FormulaMoments moments(table, formula);
  FormulaMoments other = moments;
  moments.add(table.take(parts[0]));
  other.add(table.take(parts[1]));
  other.add(table.take(parts[2]));
  moments.merge(other);
  const auto whole = fit(table, formula);
  CHECK(fit(moments).names() == whole.names());
  CHECK(worst_error(parameters(fit(moments)), parameters(whole)) < 1e-9);
  CHECK(distance(parameters(fit_ridge(moments, {.penalty = 0.1})),
                 parameters(fit_ridge(table, formula, {.penalty = 0.1}))) < 1e-9);
  CHECK(distance(fit_lasso(moments, {.penalty = 0.01}).coefficients(),
                 fit_lasso(table, formula, {.penalty = 0.01}).coefficients()) < 1e-6);
  CHECK(fit_bounded(moments, 0, 1).coefficients().minCoeff() == 0);

  const Index rows = moments.rows();
  check_throws([&] { moments.add(table.with("x", Vec::Constant(3000, nan))); }, {"missing"});
  check_throws([&] { moments.merge(FormulaMoments(table.take(parts[0]), formula)); },
               {"same sample"});
  CHECK(moments.rows() == rows);
}

/// A stream that cannot go back.
struct Pipe : std::streambuf {
  explicit Pipe(std::string& text) { setg(text.data(), text.data(), text.data() + text.size()); }
};

TEST_CASE("a reader gives the fit of the whole table") {
  // Three chunks, in order of time, with the base level only at the end.
  std::string text = "t,kind,x,y,padding\n";
  const std::string padding(900, '_');
  constexpr Index rows = 20'000;
  const Vec noise = Random(1).normal(rows);
  for (Index i = 0; i < rows; ++i) {
    text += detail::concat(i, ",",
                           i > 19'900   ? "a"
                           : i % 3 == 0 ? "b"
                                        : "c",
                           ",", i % 50 == 0 ? "NA" : detail::concat(i / 7), ",",
                           noise(i) + std::sqrt(i), ",", padding, "\n");
  }
  const Table table = table_of(text);
  for (const Formula& formula :
       {Formula("y ~ kind * x", {.missing = Missing::drop}),
        Formula("y ~ kind:poly(x, 2) + spline(t, 5)", {.missing = Missing::impute}),
        Formula("y ~ kind + lag(y, 100)", {.time = "t"})}) {
    CAPTURE(formula.text());
    std::istringstream in(text);
    const auto streamed = fit(TableReader(in), formula);
    const auto whole = fit(table, formula);
    CHECK(streamed.names() == whole.names());
    CHECK(streamed.rows_left_out() == whole.rows_left_out());
    CHECK(worst_error(parameters(streamed), parameters(whole)) < 1e-9);
  }
  const auto from_pipe = [&](const char* formula) {
    Pipe pipe(text);
    std::istream in(&pipe);
    return fit(TableReader(in), formula);
  };
  CHECK(distance(from_pipe("y ~ kind + poly(t, 3)").predict(table),
                 fit(table, "y ~ kind + poly(t, 3)").predict(table)) < 1e-10);
  check_throws([&] { from_pipe("y ~ spline(t, 3)"); }, {"two passes"});
}

TEST_CASE("Hong's model scores on Victoria's demand as it does in R", "[reference]") {
  const Table table = reference_table("demand/vic_elec.csv");
  const Split split = train_test_split(table.rows(), 17520.0 / static_cast<double>(table.rows()),
                                       {.shuffle = false});
  // The times are in UTC, so the local day comes from the column of dates.
  const auto model = fit(table.take(split.train),
                         "Demand ~ trend(Time) + weekday(Date) * hour(Time) + poly(Temperature, 3) "
                         "* (month(Date) + hour(Time))");
  const Table test = table.take(split.test);
  CHECK(model.columns() == 284);
  CHECK(std::abs(mape(test.column("Demand"), model.predict(test)) - 0.053) < 0.003);
}

TEST_CASE("a lasso on all of raw Ames is cross-validated, gaps and rare levels included",
          "[reference]") {
  const Table table = reference_table("models/ames.csv");
  const Formula formula("log(price) ~ .", {.missing = Missing::impute});
  const CrossValidation scores =
      cross_validate(table, formula, k_fold(table.rows(), 3),
                     [](const Table& rows, const Formula& own) { return fit_lasso(rows, own); });
  CHECK(scores.predictions.allFinite());
  CHECK(scores.rmse < 0.15);
}

TEST_CASE("a formula is fitted by group") {
  const Table table = table_of("y,x,site\n1,1,10\n3,2,9\n3,2,10\n2,1,9\n5,3,10\nNA,1,11\n7,NA,9\n");
  const FormulaGroupFit fits =
      fit_groups(table, Formula("y ~ x", {.missing = Missing::drop}), "site");
  CHECK(fits.labels == std::vector<std::string>{"9", "10", "11"});
  CHECK(fits.names == std::vector<std::string>{"x"});
  CHECK(fits.coefficients.topRows(2) == vec({1, 2}));
  CHECK(fits.status[2] == FitStatus::no_rows);
}

}  // namespace linreg::test::formula_solver_tests
