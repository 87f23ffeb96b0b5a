// The forecasters' tools, on tables.
#include "linreg/formula.hpp"
#include "linreg/io/json.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"
#include "support/tables.hpp"

namespace linreg::test::table_backtest_tests {

/// With gaps in time and in x, and a level that first appears at row 131.
Table series() {
  Random random(5);
  constexpr Index rows = 200;
  Vec t = ramp(rows);
  t.tail(90).array() += 3;
  Vec x = (3 * random.uniforms(rows, 0, 1)).array().floor() + random.uniforms(rows, 0, 1).array();
  Vec g = (3 * random.uniforms(rows, 0, 1)).array().floor();
  g(131) = g(170) = -1;
  const Vec y = x.array().sin() + g.array() + random.normal(rows).array() / 4;
  x(20) = x(150) = nan;
  return Table().with("t", t).with("x", x).with("g", g).with("y", y).with(
      "w", random.uniforms(rows, -0.2, 2).cwiseMax(0));
}

TEST_CASE("a table's backtest is cross-validation on the same folds") {
  const Table table = series();
  for (const bool as_base : {false, true}) {
    for (const Index step : {1, 7}) {
      const Formula formula(
          "y ~ poly(x, 2) * factor(g) + lag(y) + t",
          {.weights = "w", .missing = Missing::drop, .new_levels_as_base = as_base, .time = "t"});
      const RollingOrigin origin{.first_window = 80, .horizon = 4, .step = step, .gap = 1};
      const CrossValidation slow = cross_validate(table.with("g", table.column("g").cwiseAbs()),
                                                  formula, rolling_origin_folds(200, origin));
      const CrossValidation quick =
          backtest(table.with("g", table.column("g").cwiseAbs()), formula, origin);
      REQUIRE(quick.tested == slow.tested);
      CHECK(distance(quick.predictions(quick.tested), slow.predictions(slow.tested)) < 1e-10);

      const Formula additive("y ~ x + factor(g)", formula.options());
      CHECK(relative_error(
                backtest(table, additive, origin).rmse,
                cross_validate(table, additive, rolling_origin_folds(200, origin)).rmse) < 1e-10);
    }
  }
  check_throws([&] { backtest(table, "y ~ factor(g)", {.first_window = 80}); },
               {"row 131", "not one of the known levels"});
}

TEST_CASE("a backtest of smooths learns its knots in the first window, and its penalties anew") {
  const Table table = series();
  const Formula formula("y ~ smooth(x) + g", {.missing = Missing::drop});
  const std::vector<Split> folds = rolling_origin_folds(200, {.first_window = 100, .horizon = 50});
  const CrossValidation found = backtest(table, formula, {.first_window = 100, .horizon = 50});
  for (const Split& fold : folds) {
    FormulaMoments moments(table.take(folds[0].train), formula);
    moments.add(table.take(fold.train));
    CHECK(relative_error(fit(moments).predict(table.take({fold.test.back()}))(0),
                         found.predictions(fold.test.back())) < 1e-8);
  }
}

TEST_CASE("a formula's quantiles are those of its matrix, and are saved") {
  const Table table = series();
  const auto model = fit_quantiles(
      table, Formula("y ~ spline(x, 3) + factor(g)", {.missing = Missing::drop}), {0.1, 0.5, 0.9});
  const Mat found = model.predict(table);
  CHECK(found.row(20).array().isNaN().all());
  CHECK(model.predict(table.take({20})).cols() == 3);
  const Table complete = table.drop_missing();
  const Mat X = model.matrix(complete);
  CHECK(distance(model.predict(complete),
                 fit_quantiles(X, complete.column("y"), {0.1, 0.5, 0.9}).predict(X)) < 1e-10);
  CHECK(to_string(model).find("g=2") != std::string::npos);

  const ScratchFolder folder;
  save(model, folder.path / "quantiles.json");
  CHECK(load<decltype(model)>(folder.path / "quantiles.json").predict(complete) ==
        model.predict(complete));
}

}  // namespace linreg::test::table_backtest_tests
