// Missing values, new levels, dates and lags.
#include "linreg/io/json.hpp"
#include "support/catch.hpp"
#include "support/load.hpp"
#include "support/scratch.hpp"

namespace linreg::test::rows_tests {

using Texts = std::vector<std::string>;

const char* const gappy = "y,x,f\n1,1,a\n3,2,b\n2,NA,a\n6,4,b\nNA,5,c\n4,5,\n5,3,a\n9,6,b\n";

TEST_CASE("missing values are refused by line and column, dropped or imputed") {
  const Table table = table_of(gappy);
  check_throws([&] { fit(table, "x ~ 1"); }, {"line 4, column 1 (\"x\")", "option missing"});
  check_throws([&] { fit(table.with("y", ramp(8)), "y ~ f"); },
               {"line 7, column 2", "option missing"});

  const auto dropped = fit(table, Formula("y ~ x + f", {.missing = Missing::drop}));
  CHECK(dropped.coefficients() == fit(table.drop_missing(), "y ~ x + f").coefficients());
  CHECK(dropped.levels("f") == Texts{"a", "b"});
  CHECK(to_string(summarize(dropped)).find("Rows: 5 (3 left out") != std::string::npos);
  const auto gaps = [](const Vec& values) { return Vec(values.array().isNaN().cast<double>()); };
  CHECK(gaps(dropped.predict(table)) == vec({0, 0, 1, 0, 1, 1, 0, 0}));
  CHECK(gaps(diagnose(dropped, table).leverage) == vec({0, 0, 1, 0, 1, 1, 0, 0}));
  CHECK(gaps(confidence_interval(dropped, table.take({2})).upper) == vec({1}));
  CHECK(dropped.predict(table.take(std::vector<int>{})).size() == 0);
  check_throws([&] { dropped.with_missing(Missing::refuse).predict(table); }, {"line 4"});
  check_throws([&] { (void)dropped.with_missing(Missing::impute); }, {"no values to impute"});

  const auto imputed = fit(table, Formula("y ~ x + f", {.missing = Missing::impute}));
  CHECK(imputed.names() == Texts{"x", "f=b", "f=(missing)"});
  CHECK(imputed.rows_left_out() == 1);
  CHECK(imputed.matrix(table_of("f,x\nnew,NA\n,1\n")) == Mat{{3.5, 0, 0}, {1, 0, 1}});
  check_throws([&] { fit(table.take({2, 4}), dropped.formula()); }, {"all 2 rows lack"});
}

TEST_CASE("a column with no value among the training rows cannot matter") {
  const auto model =
      fit(table_of("y,x,pool\n1,1,\n2,3,\n4,4,\n"), Formula("y ~ .", {.missing = Missing::impute}));
  CHECK(model.predict(table_of("x,pool\n1,good\n")) == model.predict(table_of("x,pool\n1,\n")));
}

TEST_CASE("new rows are read by name and label, and a new level is never misread") {
  const Table table =
      table_of("y,k,f\n1,1,NA\n2,2,b\n4,10,c\n3,2,NA\n7,1,b\n5,10,b\n", {.not_missing = {"NA"}});
  const auto model = fit(table, "y ~ factor(k) + f");
  CHECK(model.predict(table_of("F;other;k\nc;x;10,0\nNA;x;2\n")) ==
        model.predict(table.take({2, 3})));
  CHECK(model.predict(Table().with("f", {"c"}).with("k", {"10"})) ==
        model.predict(table.take({2})));
  check_throws([&] { model.predict(table_of("k,f\n1,b\n1,cc\n")); },
               {"line 3, column 1", "did you mean \"c\"", "new_levels_as_base"});
  check_throws([&] { model.predict(table_of("k,f\n3,b\n")); }, {"line 2, column 0", "\"3\""});
  check_throws([&] { model.predict(table_of("k,f\n1,B\n")); }, {"differ only in case"});
  check_throws([&] { model.predict(table_of("k,g\n1,b\n")); }, {"no column is named \"f\""});
  const auto lenient = fit(table, Formula("y ~ factor(k) + f", {.new_levels_as_base = true}));
  CHECK(lenient.predict(table_of("k,f\n3,z\n")) == model.predict(table.take({0})));
}

TEST_CASE("calendar terms follow the written clock, and the trend the instant") {
  const Table table = table_of(
      "t,y\n2020-01-01T09:30+11:00,1\n2020-12-31 24:00,2\n1969-12-28 23:15,4\n2020-03-01,3\n");
  const auto model = fit(table,
                         "y ~ trend(t) + year(t) + time_of_day(t) + day_of_year(t) + I(hour(t)) + "
                         "I(weekday(t)) + I(month(t))");
  const Mat columns = model.matrix(table);
  CHECK(columns.col(0) == table.dates("t"));
  CHECK(columns.rightCols(6) == Mat{{2020, 9.5, 1, 9, 3, 1},
                                    {2021, 0, 1, 0, 5, 1},
                                    {1969, 23.25, 362, 23, 7, 12},
                                    {2020, 0, 61, 0, 7, 3}});
  const auto by_level = fit(table, "y ~ month(t) + weekday(t) + hour(t)");
  CHECK(by_level.levels("month(t)") == Texts{"Jan", "Mar", "Dec"});
  CHECK(by_level.levels("weekday(t)") == Texts{"Wed", "Fri", "Sun"});
  CHECK(by_level.levels("hour(t)") == Texts{"0", "9", "23"});
  CHECK(fit(seeded_load(96), "load ~ factor(time_of_day(time))").columns() == 47);
}

TEST_CASE("a lag looks back by time, through gaps, in any order and in both tables") {
  const Formula formula("y ~ lag(y, 1)", {.time = "t"});
  for (const Texts& times :
       std::vector<Texts>{{"0.1", "0.2", "0.3", "0.5", "0.6", "0.7", "0.8"},
                          {"2020-01-31", "2020-02-29", "2020-03-31", "2020-05-31", "2020-06-30",
                           "2020-07-31", "2020-08-31"},
                          {"2020-04-03T00:00+11", "2020-04-04T00:00+11", "2020-04-05T00:00+11",
                           "2020-04-07T00:00+10", "2020-04-08T00:00+10", "2020-04-09T00:00+10",
                           "2020-04-10T00:00+10"},
                          {"2020-04-05T02:00+11", "2020-04-05T02:30+11", "2020-04-05T02:00+10",
                           "2020-04-05T03:00+10", "2020-04-05T03:30+10", "2020-04-05T04:00+10",
                           "2020-04-05T04:30+10"}}) {
    CAPTURE(times[0]);
    std::string text = "t,y\n";
    for (const std::size_t k : {4U, 0U, 2U, 1U, 3U})
      text += detail::concat(times[k], ",", std::array{1, 3, 7, 4, 9}[k], "\n");
    const Table history = table_of(text);
    const auto model = fit(history, formula);
    CHECK(model.rows_left_out() == 2);
    CHECK(distance(parameters(model), vec({1, 2})) < 1e-14);
    CHECK(distance(model.predict(table_of("t\n" + times[5]), history), vec({19})) < 1e-14);
    const Table next = table_of("t,y\n" + times[6] + ",\n" + times[5] + ",5\n");
    CHECK(distance(model.predict(next, history), vec({11, 19})) < 1e-14);
    check_throws([&] { model.predict(next); }, {"line 3", "lag(y, 1)", "history"});
  }
  check_throws([&] { fit(table_of("t,y\n1,1\n2,2\n1,3\n"), formula); },
               {"line 4", "line 2", "one row for each time"});
}

TEST_CASE("cross-validation learns within each fold, and its errors name the caller's row") {
  const Table table = seeded_load(300);
  const std::vector<Split> folds = k_fold(300, 4);
  const CrossValidation found = cross_validate(table, "log(load) ~ spline(temperature, 4)", folds);
  const CrossValidation expected =
      cross_validate(table.column("temperature"), table.column("load").array().log().matrix(),
                     folds, [](const Mat& X, const Vec& y) {
                       const Features features(X, {spline(0, 4)});
                       return Pipeline(features, fit(features.transform(X), y));
                     });
  CHECK(distance(found.predictions, expected.predictions) < 1e-12);
  CHECK(relative_error(found.rmse, expected.rmse) < 1e-10);

  Texts kinds(300, "usual");
  kinds[271] = "rare";
  check_throws([&] { cross_validate(table.with("kind", kinds), "load ~ kind", folds); },
               {"row 271", "\"rare\""});
  const Formula lagged("load ~ kind + lag(load, 2)", {.missing = Missing::drop, .time = "time"});
  const CrossValidation partial = cross_validate(table.with("kind", kinds), lagged, folds);
  CHECK(partial.predictions.array().isNaN().count() == 3);
  CHECK(partial.rmse < 400);
}

TEST_CASE("a saved model predicts other files as it did before") {
  const ScratchFolder folder;
  const Table table = seeded_load(3000).with("kind", Texts(3000, "a"));
  const Table later = seeded_load(2000);
  const Formula formula(
      std::string(hong) +
          " + spline(lag(load, 48), 3) + hinge(temperature, 20) + fourier(time, 7, 2)",
      {.missing = Missing::impute, .time = "time"});
  const auto model = fit(table, formula);
  save(model, folder.path / "model.json");
  const auto loaded = load<decltype(model)>(folder.path / "model.json");
  CHECK(loaded.predict(later) == model.predict(later));
  CHECK(prediction_interval(loaded, later).upper == prediction_interval(model, later).upper);
  CHECK(to_string(summarize(loaded)) == to_string(summarize(model)));

  save(fit(table, "load ~ kind"), folder.path / "mean.json");
  const auto either =
      load_one_of<Features, FormulaModel<LinearModel<double>>>(folder.path / "mean.json");
  CHECK(relative_error(std::get<1>(either).predict(table)(0), table.column("load").mean()) < 1e-14);
  check_throws([&] { load<Features>(folder.path / "mean.json"); },
               {"FormulaModel<LinearModel<double>>"});
}

}  // namespace linreg::test::rows_tests
