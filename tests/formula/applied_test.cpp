// Effects, instruments and tests, against fixest, lm, lmtest and car.
#include "linreg/io/json.hpp"
#include "support/catch.hpp"
#include "support/load.hpp"
#include "support/reference.hpp"
#include "support/scratch.hpp"
#include "support/tables.hpp"

namespace linreg::test::applied_tests {

const Table& panel() {
  static const Table table = read_table(project_file("tests/expected/panels.csv"));
  return table;
}

Vec joined(const Vec& a, const Vec& b) {
  return columns({a.transpose(), b.transpose()}).transpose();
}

/// Of the coefficients that were not dropped, as R lists them.
Vec of_kept(const Summary& s, const Vec& values) {
  std::vector<Index> kept;
  for (Index j = 0; j < values.size(); ++j) {
    if (std::ranges::count(s.dropped, j) == 0) kept.push_back(j);
  }
  return values(kept);
}

/// What linreg finds for a key of tests/expected/panels.R.
Vec found_for(const Table& table, const Formula& formula, const std::string& what) {
  const auto model = fit(table, formula);
  const Summary s = summarize(model);
  if (what == "fit")
    return joined(vec({static_cast<double>(s.rows), s.r_squared}), of_kept(s, s.estimates));
  if (what == "first stage")
    return Vec::NullaryExpr(std::ssize(s.first_stage),
                            [&](Index k) { return detail::at(s.first_stage, k).f_statistic; });
  if (what == "sargan") return vec({s.sargan.statistic, s.sargan.p_value});
  if (what.starts_with("breusch")) {
    const ChiSquaredTest test =
        what.ends_with("pagan") ? breusch_pagan(model, table) : breusch_godfrey(model, table, 3);
    return vec({test.statistic, test.p_value});
  }
  if (what == "sequential" || what == "by term") {
    const Anova sums = anova(model, {.sequential = what == "sequential"});
    return joined(joined(sums.df, sums.sums_of_squares), sums.p_values);
  }
  ClusteredBy by;
  std::istringstream(what.substr(3)) >> by.first >> by.second;
  const Summary robust = what == "classical" ? s
                         : what == "hc1"     ? summarize(model, table, HC1{})
                                             : summarize(model, table, by);
  return joined(of_kept(robust, robust.standard_errors), of_kept(robust, robust.p_values).tail(1));
}

void check_key(const Table& table, const std::string& key, const Vec& expected) {
  const std::size_t first = key.find("; ");
  const std::size_t last = key.rfind("; ");
  const Formula formula(key.substr(0, first), {.weights = key.substr(first + 2, last - first - 2),
                                               .missing = Missing::drop});
  const std::string what = key.substr(last + 2);
  // fixest's weighted Sargan statistic changes with the units of the weights.
  if (what == "sargan" && !formula.options().weights.empty()) return;
  const Vec found = found_for(table, formula, what);
  CAPTURE(key, found.transpose(), expected.transpose());
  REQUIRE(found.size() == expected.size());
  for (Index k = 0; k < found.size(); ++k) {
    // With instruments, fixest's R² is that of the second stage.
    if (what == "fit" && k == 1 && std::ranges::count(key, '~') == 2) continue;
    CHECK((detail::is_nan(expected(k)) ? detail::is_nan(found(k))
                                       : relative_error(found(k), expected(k)) < 1e-6));
  }
}

TEST_CASE(
    "estimates, errors and tests are R's on a panel that is unbalanced, disconnected and nested") {
  const auto expected = keyed_numbers("tests/expected/panels.txt");
  CHECK(expected.size() > 150);
  for (const auto& [key, numbers] : expected) {
    if (!key.starts_with('#')) check_key(panel(), key, numbers);
  }
}

TEST_CASE("they are R's on wages, road deaths and working wives", "[reference]") {
  const auto expected = keyed_numbers("tests/expected/panels_reference.txt");
  CHECK(expected.size() > 15);
  for (const auto& [key, numbers] : expected) {
    const std::size_t colon = key.find(": ");
    check_key(reference_table("models/" + key.substr(0, colon)), key.substr(colon + 2), numbers);
  }
}

TEST_CASE("Wald tests take terms and restrictions, under the summary's errors") {
  auto expected = keyed_numbers("tests/expected/panels.txt");
  const auto model = fit(panel(), "y ~ x * kind + e");
  const Summary s = summarize(model);
  const auto numbers = [](const FTest& test) { return vec({test.f_statistic, test.p_value}); };
  CHECK(worst_error(numbers(wald_test(summarize(model, panel(), HC3{}), "x:kind")),
                    expected["#robust term"]) < 1e-9);
  const Mat R{{0, 1, 0, 0, 1, 0, 0}, {0, 0, 1, -1, 0, 0, 0}, {0, 2, 0, 0, 2, 0, 0}};
  CHECK(worst_error(numbers(wald_test(s, R, vec({-1, 0, -2}))), expected["#restrictions"]) < 1e-9);
  check_throws([&] { wald_test(s, R, vec({-1, 0, 5})); }, {"restriction 2 contradicts"});
  CHECK(relative_error(wald_test(s, {"x", "kind", "e", "x:kind"}).f_statistic, s.f_statistic) <
        1e-12);
  check_throws([&] { wald_test(s, "knid"); }, {"did you mean \"kind\""});

  const Estimate slope = linear_combination(s, {{"x", 1}, {"x:kind=b", 1}});
  const Summary rebased = summarize(fit(panel(), "y ~ x * factor(kind, base = \"b\") + e"));
  CHECK(worst_error(vec({slope.value, slope.standard_error, slope.p_value, slope.upper}),
                    vec({rebased.estimates(1), rebased.standard_errors(1), rebased.p_values(1),
                         rebased.upper(1)})) < 1e-11);
  check_throws(
      [&] { linear_combination(summarize(fit(panel(), "y ~ x + I(2 * x)")), vec({0, 0, 1})); },
      {"dropped"});
}

TEST_CASE("term by term, a column counts even where the fit dropped it for another") {
  const Anova table =
      anova(fit(panel(), "y ~ factor(worker) + factor(region) + x"), {.sequential = false});
  CHECK(table.df == vec({63, 0, 1}));
  const FTest nested =
      f_test(fit(panel(), "y ~ factor(region) + x"), fit(panel(), "y ~ factor(worker) + x"));
  CHECK(relative_error(table.f_statistics(0), nested.f_statistic) < 1e-10);
  const auto plain = fit(panel().matrix({"x", "z1", "z2"}), panel().column("y"));
  CHECK(anova(plain, {.terms = {"x", "z", "z"}}).df == vec({1, 2}));
  CHECK(to_string(table).find("Residuals") != std::string::npos);
}

TEST_CASE("absorbed effects are those of dummies, and are named, read, saved and used to predict") {
  const auto model =
      fit(panel(), Formula("y ~ x + born + I(x + year) | worker + firm + year", {.weights = "w"}));
  const auto dummies = fit(
      panel(), Formula("y ~ x + factor(worker) + factor(firm) + factor(year)", {.weights = "w"}));
  CHECK(model.report().dropped == std::vector<Index>{1, 2});
  CHECK(to_string(summarize(model)).find("born was dropped: it is absorbed") != std::string::npos);
  CHECK(distance(model.predict(panel()), dummies.predict(panel())) < 1e-11);
  CHECK(model.levels("year")[1] == "2002");
  CHECK(relative_error(model.effects("year")(1), dummies.coefficient("year=2002")) < 1e-9);

  const ScratchFolder folder;
  const auto both = fit(panel(), "y ~ x | worker | e ~ z1 + z2");
  save(both, folder.path / "model.json");
  const auto loaded = load<decltype(both)>(folder.path / "model.json");
  CHECK(loaded.predict(table_of("e,x,worker\n1,2,3\n")) ==
        both.predict(table_of("worker,x,e\n3,2,1\n")));
  CHECK(to_string(summarize(loaded, panel(), ClusteredBy{"firm"})) ==
        to_string(summarize(both, panel(), ClusteredBy{"firm"})));
  check_throws([&] { both.predict(table_of("worker,x,e\n300,2,1\n")); },
               {"\"300\" is not one of the known"});
  check_throws([&] { summarize(both, panel().with("y", panel().column("x")), HC1{}); },
               {"not the rows"});
  check_throws([&] { summarize(both, panel(), HC3{}); }, {"use HC1"});
  check_throws([&] { prediction_interval(both, panel()); }, {"absorbed effects"});
  check_throws([&] { diagnose(both, panel()); }, {"without absorbed effects"});
  check_throws([&] { fit_lasso(panel(), both.formula()); }, {"only fit(table, formula)"});
  CHECK(distance(fit(panel(), "y ~ 1 | worker").predict(panel()),
                 fit(panel(), "y ~ factor(worker)").predict(panel())) < 1e-13);
}

TEST_CASE("too few instruments are an error") {
  check_throws([] { fit(panel(), "y ~ x | e + e2 ~ z1"); },
               {"too few instruments", "2 endogenous", "1 adds"});
  check_throws([] { fit(panel(), "y ~ x | e ~ I(2 * x)"); }, {"too few instruments"});
  check_throws([] { fit(panel(), "y ~ x | worker | e ~ born"); }, {"too few instruments"});
  check_throws([] { fit(panel(), "y ~ x + e | e ~ z1"); }, {"character 13", "not earlier"});
  check_throws([] { fit(panel(), "y ~ x | e ~ z1 | worker"); }, {"instruments come last"});
}

TEST_CASE("matrices give the fits that formulas do") {
  const Mat X = panel().matrix({"e", "x"});
  const Vec y = panel().column("y");
  const Vec worker = panel().column("worker");
  const Factors factors(worker, panel().column("year"));
  const auto model = fit_two_stage(X, y, panel().column("w"),
                                   Instruments({0}, panel().matrix({"z1", "z2"})), factors);
  const auto named = fit(panel(), Formula("y ~ x | worker + year | e ~ z1 + z2", {.weights = "w"}));
  CHECK(worst_error(summarize(model, Clustered(worker)).standard_errors.reverse(),
                    summarize(named, panel(), ClusteredBy{"worker"}).standard_errors) < 1e-10);
  CHECK(distance(model.predict(X, factors), named.predict(panel())) < 1e-12);
  CHECK(detail::is_nan(model.effects(0)(0)));
  check_throws([&] { model.predict(X); }, {"2 factors"});
  check_throws([&] { model.predict(X, Factors(worker, worker)); }, {"row 0", "factor 1"});
  check_throws([&] { Factors(vec({0, 1.5})); }, {"whole numbers", "row 1"});

  const ScratchFolder folder;
  save(model, folder.path / "model.json");
  CHECK(load<decltype(model)>(folder.path / "model.json").predict(X, factors) ==
        model.predict(X, factors));
  const auto plain = fit(X, y);
  CHECK(relative_error(breusch_pagan(plain, X, y).statistic,
                       breusch_pagan(fit(panel(), "y ~ e + x"), panel()).statistic) < 1e-14);
  CHECK(relative_error(breusch_godfrey(plain, X, y, 2).p_value,
                       breusch_godfrey(fit(panel(), "y ~ e + x"), panel(), 2).p_value) < 1e-10);
}

TEST_CASE("every way of solving for the effects finds slopes that were planted") {
  struct Shape {
    Index workers, firms, stay;
    double moves, reach;
  };
  // Dense; a long chain; well connected but large; and too many pairs to form.
  for (const Shape shape : {Shape{2000, 200, 8, 1, 200}, Shape{20'000, 4000, 6, 0.1, 1.5},
                            Shape{4000, 2500, 8, 1, 2500}, Shape{300, 280, 500, 1, 280}}) {
    const Index n = shape.workers * shape.stay;
    Random random(static_cast<std::uint64_t>(n));
    const Vec chance = random.uniforms(n, 0, 1);
    const Vec jump = random.uniforms(n, 0, shape.reach).array().round();
    Vector<Index> worker(n);
    Vector<Index> firm(n);
    for (Index i = 0; i < n; ++i) {
      worker(i) = i / shape.stay;
      const Index moved = chance(i) < shape.moves ? std::lround(jump(i)) : 0;
      firm(i) = (worker(i) * shape.firms / shape.workers + moved) % shape.firms;
    }
    const Vec of_firm = (ramp(shape.firms) / 100 + random.normal(shape.firms))(firm);
    const Vec of_worker = random.normal(shape.workers)(worker);
    const Mat X = columns({1e-150 * (random.normal(n) + of_firm), of_firm - of_worker,
                           (random.normal(n) + of_worker).array() + 1.7e9});
    const Vec y =
        2e150 * X.col(0) + 3 * (X.col(2).array() - 1.7e9).matrix() + of_firm + 5 * of_worker;
    const Vec w = random.uniforms(n, 0.5, 2);
    CAPTURE(shape.firms);
    const auto model = fit_absorbed(X, y, w, Factors(worker, firm), {.threads = 1});
    CHECK(model.report().dropped == std::vector<Index>{1});
    CHECK(worst_error(model.coefficients(), vec({2e150, 0, 3})) < 1e-10);
    CHECK((model.predict(X, Factors(worker, firm)) - y).cwiseAbs().maxCoeff() < 1e-4);
    CHECK(fit_absorbed(X, y, w, Factors(worker, firm), {.threads = 3}).coefficients() ==
          model.coefficients());
    const std::vector<Index> order = shuffled_rows(n);
    const auto shuffled =
        fit_absorbed(rows_of(X, order), y(order), w(order), Factors(firm(order), worker(order)));
    CHECK(worst_error(shuffled.coefficients(), model.coefficients()) < 1e-10);
  }
}

TEST_CASE("tails and quantiles are R's, and undo each other far out") {
  CHECK(worst_error(vec({normal_quantile(0.975), t_quantile(0.025, 5), f_quantile(0.95, 3, 10),
                         chi_squared_quantile(0.05, 4), chi_squared_tail(3.841458820694124, 1)}),
                    vec({1.959963984540054, -2.570581835636314, 3.708264819046845,
                         0.7107230213973241, 0.05})) < 1e-12);
  for (const double p : {1e-200, 1e-12, 0.3, 0.5, 0.9}) {
    CAPTURE(p);
    CHECK(relative_error(normal_tail(-normal_quantile(p)), p) < 1e-10);
    CHECK(relative_error(t_tail(-t_quantile(p, 7.5), 7.5), p) < 1e-10);
    CHECK(relative_error(f_tail(1 / f_quantile(p, 4, 9), 9, 4), p) < 1e-10);
    CHECK(relative_error(-std::expm1(-chi_squared_quantile(p, 2) / 2), p) < 1e-10);
  }
  CHECK(normal_quantile(0) == -inf);
  check_throws([] { t_quantile(1.5, 3); }, {"probability"});
}

TEST_CASE("models print side by side, and names stay text in Markdown") {
  const Table table = panel().with("a|*b*", panel().column("x"));
  const std::vector summaries{summarize(fit(table, "y ~ `a|*b*`")),
                              summarize(fit(table, "y ~ `a|*b*` + born | worker | e ~ z1"))};
  const std::string text = side_by_side(summaries, {.titles = {"OLS", "IV"}});
  for (const char* part : {"OLS", "a|*b*", "dropped", "Within R-squared", "First-stage F"})
    CHECK(text.find(part) != std::string::npos);
  CHECK(text.find("(" + detail::number_text(summaries[1].standard_errors(2), 4) + ")") !=
        std::string::npos);
  const std::string markdown = side_by_side(summaries, {.markdown = true});
  CHECK(markdown.starts_with("|  | (1) | (2) |\n|---|--:|--:|\n"));
  CHECK(markdown.find(R"(| a\|\*b\* |)") != std::string::npos);
}

}  // namespace linreg::test::applied_tests
