// Smooth terms: against mgcv, by tests/expected/smooths.R; under the shared laws; and on odd data.
#include <sstream>

#include "linreg/formula.hpp"
#include "linreg/io/json.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/reference.hpp"
#include "support/scratch.hpp"
#include "support/tables.hpp"

namespace linreg::test::smooth_term_tests {

Table rows_between(const Table& table, Index first, Index last) {
  std::vector<Index> rows(static_cast<std::size_t>(last - first));
  std::iota(rows.begin(), rows.end(), first);
  return table.take(rows);
}

struct Seeded {
  Table all = read_table(project_file("tests/expected/smooths.csv"));
  Table train = rows_between(all, 0, 400);
  Table test = rows_between(all, 400, 700);
  Table rows = rows_between(test, 0, 10);
  std::map<std::string, Vec> mgcv = keyed_numbers("tests/expected/smooths.txt");

  Seeded() {
    Vec x = rows.column("x");
    x.head(2) = vec({-5, 6});
    rows = rows.with("x", x);
  }
};

/// mgcv stops its own search at about this.
constexpr double agreement = 1e-5;

Vec errors_of(const auto& interval, const Summary& summary) {
  return (interval.upper - interval.fitted) / t_quantile(0.975, summary.residual_df);
}

void check_same_fit(const auto& model, const auto& rows, const std::map<std::string, Vec>& mgcv,
                    const std::string& key) {
  const Summary summary = summarize(model);
  const auto interval = confidence_interval(model, rows);
  CHECK(worst_error(vec({summary.residual_sd, summary.residual_df}), mgcv.at(key + "; scale")) <
        agreement);
  CHECK(distance(interval.fitted, mgcv.at(key + "; predictions")) < agreement);
  CHECK(worst_error(errors_of(interval, summary), mgcv.at(key + "; errors")) < 10 * agreement);
}

TEST_CASE("smooths, their degrees of freedom and their bands are mgcv's, given the same knots") {
  const Seeded data;
  for (const Formula& formula :
       {Formula("y ~ smooth(x)"),
        Formula("y ~ smooth(x) + smooth(z) + smooth(idle) + smooth(hour, period = 24) + g + v",
                {.weights = "w"}),
        Formula("y ~ smooth(z) + smooth(x, by = g)"),
        Formula("y ~ smooth(hour, period = 24) + smooth(x, by = v)")}) {
    const std::string key = formula.text() + "; " + formula.options().weights;
    CAPTURE(key);
    const auto model = fit(data.train, formula);
    check_same_fit(model, data.rows, data.mgcv, key);

    const std::vector<SmoothTerm> terms = summarize(model).smooths;
    Vec df = Vec::NullaryExpr(std::ssize(terms),
                              [&](Index k) { return detail::at(terms, k).effective_df; });
    if (terms.back().name == "smooth(x):v") df(1) += 1;  // mgcv counts v itself with it
    CHECK(distance(df, data.mgcv.at(key + "; df")) < 10 * agreement);

    if (!data.mgcv.contains(key + "; curve")) continue;
    const SmoothCurve curve = smooth_curve(model, "smooth(x)", {.x = data.rows.column("x")});
    CHECK(distance(curve.fitted, data.mgcv.at(key + "; curve").head(10)) < agreement);
    CHECK(distance(errors_of(curve, summarize(model)), data.mgcv.at(key + "; curve").tail(10)) <
          agreement);
  }
  check_same_fit(fit(data.train, "y ~ smooth(x, z)"), rows_between(data.rows, 2, 10), data.mgcv,
                 "surface");
}

TEST_CASE("smooths predict new rows within 1% of bam with its own bases") {
  const Seeded data;
  int compared = 0;
  for (const auto& [key, error] : data.mgcv) {
    if (!key.ends_with("; held out")) continue;
    CAPTURE(key);
    const auto model = fit(data.train, key.substr(0, key.find(';')));
    CHECK(rmse(data.test.column("y"), model.predict(data.test)) < 1.01 * error(0));
    ++compared;
  }
  CHECK(compared == 4);
}

TEST_CASE("the motorcycle's curve is mgcv's", "[reference]") {
  const Table crash = read_table(reference_file("tables/mcycle.csv"));
  const auto mgcv = keyed_numbers("tests/expected/smooths_reference.txt");
  const Vec times = 5 * ramp(13);
  check_same_fit(fit(crash, "accel ~ smooth(times)"), Table().with("times", times), mgcv, "mcycle");
  check_same_fit(fit_smooth(crash.column("times"), crash.column("accel")), times, mgcv, "mcycle");

  std::vector<Split> folds(7);
  for (Index i = 0; i < crash.rows(); ++i) {
    for (Index k = 0; k < 7; ++k)
      ((i + 1) % 7 == k ? detail::at(folds, k).test : detail::at(folds, k).train).push_back(i);
  }
  CHECK(cross_validate(crash, "accel ~ smooth(times)", folds).rmse <
        1.01 * mgcv.at("mcycle; held out")(0));
}

/// Ties, a long tail, a level with one row, timestamps, and weights with zeros.
Table awkward_table(std::uint64_t seed, Index rows) {
  Random random(seed);
  const Vec x = (4 * random.normal(rows)).array().round() / 4;
  const Vec tail = (1024 * (2 * random.normal(rows)).array().exp()).round() / 1024;
  const Vec t = 1.7e9 + 3600 * ramp(rows).array();
  Vec g = (3 * random.uniforms(rows, 0, 1).array().square()).floor();
  Vec w = random.uniforms(rows, -0.2, 2).cwiseMax(0);
  g(5) = w(5) = 3;
  const Vec y = x.array().sin() * (1 + g.array()) + tail.array().log1p() +
                (ramp(rows).array() * 0.2618).cos() + random.normal(rows).array() / 2;
  return Table()
      .with("x", x)
      .with("tail", tail)
      .with("t", t)
      .with("g", g)
      .with("w", w)
      .with("y", y);
}

const std::array awkward_formulas{
    "y ~ smooth(x, by = factor(g)) + smooth(tail) + smooth(t, period = 86400) + smooth(t)",
    "y ~ x + smooth(x) + smooth(x, tail, knots = 5) + smooth(g)",
    "y ~ 0 + factor(g) + smooth(x) * factor(g) + smooth(tail, by = x)"};

TEST_CASE("smooth terms keep the laws of units, origins, row order, rounding and zero weights") {
  for (std::size_t seed = 0; seed < 9; ++seed) {
    CAPTURE(seed);
    const Table table = awkward_table(seed, 300);
    const Formula formula(awkward_formulas[seed % 3], {.weights = "w"});
    const Vec w = table.column("w");
    std::vector<Index> rows = shuffled_rows(300);
    std::erase_if(rows, [&](Index i) { return w(i) == 0; });
    const Vec base = fit(table, formula).predict(table.take(rows));
    const auto fitted_to = [&](const Table& other) {
      return fit(other, formula).predict(other.take(rows));
    };
    const auto changed = [&](const char* name, double origin, double unit) {
      return table.with(name, origin + unit * table.column(name).array());
    };
    constexpr double tolerance = 1e-7;
    CHECK(distance(fit(table.take(rows), formula).predict(table.take(rows)), base) < tolerance);
    CHECK(distance(fitted_to(changed("y", 1e6, 1)).array() - 1e6, base) < tolerance);
    CHECK(distance(fitted_to(changed("y", 0, 1e-200)) * 1e200, base) < tolerance);
    CHECK(distance(fitted_to(changed("tail", 1e4, 1)), base) < tolerance);
    CHECK(distance(fitted_to(changed("tail", 0, 1e150)), base) < tolerance);
    CHECK(distance(fitted_to(changed("x", 0, 1e-150)), base) < tolerance);
    CHECK(distance(fitted_to(changed("t", -1.7e9, 1)), base) < tolerance);
    CHECK(distance(fitted_to(changed("w", 0, 1e-9)), base) < tolerance);
    CHECK(distance(fitted_to(table.with("x", rounded_again(table.column("x"), seed))), base) <
          tolerance);
  }
}

TEST_CASE("on many rows, smooths are the same for any threads, and from moments in double words") {
  for (std::size_t seed = 0; seed < 3; ++seed) {
    CAPTURE(seed);
    const Table table = awkward_table(seed, 20'000);
    const Formula formula(
        seed == 2 ? "y ~ smooth(x) + smooth(tail) + smooth(t)" : awkward_formulas[seed % 3],
        {.weights = "w"});
    const auto model = fit(table, formula, {.threads = 1});
    CHECK(fit(table, formula, {.threads = 3}).coefficients() == model.coefficients());

    FormulaMoments moments(table, formula);
    moments.add(rows_between(table, 0, 3));
    moments.add(rows_between(table, 3, 20'000));
    CHECK(distance(fit(moments).predict(table), model.predict(table)) < 1e-7);
  }
}

TEST_CASE("a steep line in y costs a smooth no digits") {
  for (const Index rows : {200, 20'000}) {
    const Table table = awkward_table(1, rows);
    const Vec line = 1e9 * table.column("x");
    const auto plain = fit(table, "y ~ smooth(x)");
    const auto steep = fit(table.with("y", table.column("y") + line), "y ~ smooth(x)");
    CHECK(relative_error(steep.smooths()[0].effective_df, plain.smooths()[0].effective_df) < 1e-4);
    CHECK(relative_error(summarize(steep).residual_sd, summarize(plain).residual_sd) < 1e-6);
  }
}

TEST_CASE("a smooth works from a file in chunks, and is saved bit for bit") {
  const Seeded data;
  const Formula formula("y ~ x + smooth(x, by = g) + smooth(hour, z, period = 24, knots = 5)",
                        {.weights = "w"});
  const auto model = fit(data.all, formula);
  CHECK(
      distance(
          fit(TableReader(project_file("tests/expected/smooths.csv")), formula).predict(data.rows),
          model.predict(data.rows)) < 1e-8);

  const ScratchFolder folder;
  save(model, folder.path / "model.json");
  const auto loaded = load<decltype(model)>(folder.path / "model.json");
  CHECK(prediction_interval(loaded, data.rows).upper ==
        prediction_interval(model, data.rows).upper);
  CHECK(to_string(summarize(loaded)) == to_string(summarize(model)));
  CHECK(smooth_curve(loaded, "smooth(x):g=b").upper == smooth_curve(model, "smooth(x):g=b").upper);

  const auto wide = fit(rows_between(data.all, 0, 12), "y ~ smooth(x) + smooth(z)");
  save(wide, folder.path / "wide.json");
  CHECK(load<decltype(wide)>(folder.path / "wide.json").predict(data.rows) ==
        wide.predict(data.rows));
}

TEST_CASE("a smooth's curve is its share of the predictions, and a periodic one joins up") {
  const Seeded data;
  const auto model = fit(data.train, "y ~ smooth(hour, period = 24) + smooth(x, z)");
  const SmoothCurve day = smooth_curve(model, "smooth(hour,period=24)", {.points = 49});
  CHECK(day.x(48) == day.x(0) + 24);
  CHECK(std::abs(day.fitted(48) - day.fitted(0)) < 1e-12);
  CHECK(smooth_curve(model, "smooth(x, z)").z.size() == 1600);

  const auto shares = [&](const Table& rows) {
    return Vec(
        smooth_curve(model, "smooth(hour, period = 24)", {.x = rows.column("hour").array() - 48})
            .fitted +
        smooth_curve(model, "smooth(x, z)", {.x = rows.column("x"), .z = rows.column("z")}).fitted);
  };
  CHECK(distance(model.intercept() + shares(data.test).array(), model.predict(data.test)) < 1e-12);
  CHECK(std::abs(shares(data.train).mean()) < 1e-12);
}

TEST_CASE("a smooth of a constant, a dummy or a lone row is what the data can tell") {
  const Table table = awkward_table(2, 100);
  const Table odd = table.with("same", rounded_again(Vec::Constant(100, 0.3), 1))
                        .with("dummy", table.column("g").cwiseMin(1));
  const auto model = fit(odd, "y ~ smooth(same) + smooth(dummy)");
  CHECK(model.smooths()[0].effective_df == 0);
  CHECK(model.smooths()[1].effective_df == 1);
  CHECK(distance(model.predict(odd), fit(odd, "y ~ dummy").predict(odd)) < 1e-13);

  const auto by_level = fit(table, "y ~ smooth(x, by = factor(g))");
  const Table lone = table.take({5, 5}).with("x", {table.column("x")(5), 9});
  const Vec upper = confidence_interval(by_level, lone).upper;
  CHECK(upper(0) < 20);
  CHECK(upper(1) == inf);
}

TEST_CASE("a summary lists smooths by their degrees of freedom, and not by their columns") {
  const std::string text = to_string(summarize(fit(Seeded().train, "y ~ smooth(x, by = g)")));
  CHECK(text.find("smooth(x):g=c ") != std::string::npos);
  CHECK(text.find("Effective df") != std::string::npos);
  CHECK(text.find("smooth(x).1") == std::string::npos);
}

TEST_CASE("what cannot go with a smooth is refused, with the reason") {
  const Table table = Seeded().train;
  const auto refused = [&](const char* formula, const char* reason) {
    CAPTURE(formula);
    check_throws([&] { fit(table, formula); }, {reason});
  };
  refused("y ~ smooth(x, z, v)", "one column or two");
  refused("y ~ smooth(x, 3)", "from 4 to the limit of 320");
  refused("y ~ smooth(x, k = 10)", "smooth(x, knots, period, by");
  refused("y ~ smooth(x, period = 0)", "positive number");
  refused("y ~ smooth(x, period2 = 7)", "for a second column");
  refused("y ~ smooth(x, by = v + 1)", "by takes a column");
  refused("y ~ smooth(x):smooth(z)", "a surface is written smooth(x, z)");
  refused("y ~ smooth(x) - 1", "needs the intercept");
  refused("y ~ smooth(x) | g", "absorbed effects");
  refused("y ~ v | x ~ smooth(z)", "instruments");
  refused("y ~ log(smooth(x))", "only as a term");
  refused("y ~ smooth(x, z, 90)", "over the limit of 4000");
  refused("y ~ smooth(g)", "not a number");
  check_throws([&] { fit_lasso(table, "y ~ smooth(x)"); }, {"use spline(x, count)"});
  check_throws([&] { fit_ridge(FormulaMoments(table, "y ~ smooth(x)")); },
               {"use spline(x, count)"});

  const auto model = fit(table, "y ~ smooth(x)");
  check_throws([&] { anova(model); }, {"without smooth terms"});
  check_throws([&] { summarize(model, table, HC1{}); }, {"without smooth terms"});
  check_throws([&] { smooth_curve(model, "smooth(z)"); }, {"no smooth is named", "smooth(x)"});
}

}  // namespace linreg::test::smooth_term_tests
