#include <map>

#include "formula/try_formula.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/load.hpp"

namespace linreg::test::language_tests {

using Texts = std::vector<std::string>;

const Table& seeded() {
  static const Table table = read_table(project_file("tests/expected/formulas.csv"));
  return table;
}

std::map<std::string, Vec> from_r() { return keyed_numbers("tests/expected/formulas.txt"); }

TEST_CASE("formulas have the ranks, degrees of freedom and fitted values of R's") {
  Index count = 0;
  for (const auto& [text, expected] : from_r()) {
    if (text.starts_with('#')) continue;
    CAPTURE(text);
    const auto model = fit(seeded(), text);
    const Summary summary = summarize(model);
    const Vec fitted = model.predict(seeded());
    CHECK(summary.estimates.size() - std::ssize(model.report().dropped) ==
          std::lround(expected(0)));
    CHECK(summary.residual_df == expected(1));
    CHECK(std::abs(summary.r_squared - expected(2)) < 1e-10);
    CHECK(distance(fitted.head(12), expected.segment(3, 12)) < 1e-10);
    CHECK(relative_error(fitted.dot(ramp(72, 1)), expected(15)) < 1e-10);
    ++count;
  }
  CHECK(count > 70);
}

TEST_CASE("the statistics of a weighted formula are R's") {
  auto expected = from_r();
  const auto model = fit(seeded(), Formula("y ~ x * h + z", {.weights = "w"}));
  CHECK(model.names() == Texts{"x", "h=yes", "z", "x:h=yes"});
  const auto agrees = [&](const Vec& found, const char* key) {
    return worst_error(found, expected[key]) < 1e-9;
  };
  CHECK(agrees(summarize(model).estimates, "#estimates"));
  CHECK(agrees(summarize(model).standard_errors, "#classical"));
  CHECK(agrees(summarize(model, seeded(), HC3{}).standard_errors, "#hc3"));
  CHECK(agrees(summarize(model, seeded(), ClusteredBy{"nest"}).standard_errors, "#clustered"));
  CHECK(agrees(summarize(model, seeded(), ClusteredBy{"nest", "u"}).standard_errors, "#two_way"));
  CHECK(agrees(prediction_interval(model, seeded().take({0, 1, 2})).upper, "#upper"));
  CHECK(agrees(diagnose(model, seeded()).cooks_distance.head(3), "#cooks"));
  CHECK(agrees(diagnose(model, seeded()).residuals.head(3), "#residuals"));
  CHECK(f_test(fit(seeded(), "y ~ 1"), fit(seeded(), "y ~ f")).numerator_df == 2);
  check_throws([&] { summarize(model, seeded().take({0, 1}), HC1{}); }, {"training data"});
}

TEST_CASE("coefficients and levels have names") {
  const auto model =
      fit(seeded(), R"(Y ~ factor(f, base = "mid") + factor(k) + flag + I( x^2 ) + x^2)");
  CHECK(model.names() == Texts{"f=hi", "f=lo", "k=4", "k=10", "flag=TRUE", "I(x^2)", "x"});
  CHECK(model.levels("f") == Texts{"mid", "hi", "lo"});
  CHECK(model.coefficient("flag") == model.coefficients()(4));
  CHECK(model.coefficient("I(x ^ 2)") == model.coefficients()(5));
  CHECK(model.coefficient("(Intercept)") == model.intercept());
  check_throws([&] { model.coefficient("f=low"); }, {"did you mean \"f=lo\""});
  check_throws([&] { model.coefficient("f=mid"); }, {"base level"});
  CHECK(to_string(model).find("k=10") != std::string::npos);
  CHECK(summarize(model).notes.at(0).find("I(x^2)") != std::string::npos);
  CHECK(fit(seeded(), "y ~ f", {.intercept = false}).names().size() == 3);

  const std::string odd = "a `b` \\ (€)";
  const Table table = seeded().with(odd, seeded().column("x"));
  CHECK(fit(table, "y ~ " + Formula::quote(odd)).coefficient(odd) ==
        fit(table, "y ~ x").coefficient("x"));
}

TEST_CASE("a mistake in a formula is pointed at, with the nearest name") {
  const auto refuses = [](const char* text, std::initializer_list<std::string_view> parts) {
    CAPTURE(text);
    check_throws([&] { fit(seeded(), text); }, parts);
  };
  refuses("y ~ x + flg",
          {"character 9", "did you mean \"flag\"", "\n  y ~ x + flg\n          ^^^"});
  refuses("y ~ x - nst", {"\"nest\""});
  refuses("y ~ ploy(x, 2)", {"character 5", "did you mean \"poly\""});
  refuses("y ~ (x + z", {"character 5", "never closes"});
  refuses("y ~ x +", {"character 8", "it ends"});
  refuses("y ~ x z", {"character 7", "backticks"});
  refuses("y = x", {"~"});
  refuses("~ x", {"what to predict"});
  refuses("y ~ x / z", {"I()", "a + a:b"});
  refuses("y ~ ns(x, 3)", {"spline(x, count)"});
  refuses("y ~ 2 * x", {"I()"});
  refuses("y ~ 2nd", {"backticks"});
  refuses("y ~ \"x\"", {"a column is written x"});
  refuses("y ~ poly(x)", {"degree is missing"});
  refuses("y ~ poly(x, 1.5)", {"character 13", "whole number"});
  refuses("y ~ poly(x, 2, raw = 1)", {"not one of poly(x, degree)"});
  refuses("y ~ log(poly(x, 2))", {"only as a term"});
  refuses("y ~ lag(x)", {"option time"});
  refuses("y ~ factor(f, base = \"low\")", {"did you mean \"lo\""});
  refuses("y ~ x + y", {"left side"});
  refuses("y ~ 0", {"no terms"});
  refuses("f ~ x", {"line 2", "is not a number"});
  refuses("y ~ log(u)", {"line ", "log(u) is not a finite number"});
  refuses("y ~ month(x)", {"not a date"});
}

TEST_CASE("a formula past a limit is refused") {
  const auto repeated = [](const std::string& part, int count) {
    std::string text;
    while (count-- > 0) text += part;
    return text;
  };
  CHECK(fit(seeded(), "y ~ I(x" + repeated("+x", 5000) + ")").report().rank == 1);
  check_throws([&] { Formula("y ~ x" + repeated("+x", 50'000)); }, {"limit of 100000"});
  for (const char* opening : {"(", "-", "log(", "x^"})
    check_throws([&] { Formula("y ~ " + repeated(opening, 9000) + "x"); }, {"limit of 32"});
  std::string many = "x";
  for (int k = 0; k < 40; ++k) many += detail::concat(" * I(x + ", k, ")");
  check_throws([&] { fit(seeded(), "y ~ " + many); }, {"limit of 200000 terms"});
  check_throws([&] { fit(seeded(), "y ~ factor(x):factor(z):factor(y):factor(w)"); },
               {"limit of 1000000 columns"});
}

TEST_CASE("random formulas are fitted or refused, and print as they parse") {
  const Texts tokens{"x",     "f",  "g",    "t",     ".",       "1",    "0",     "2",
                     "+",     "+",  "-",    "*",     ":",       "^",    "(",     ")",
                     ",",     "I(", "log(", "poly(", "factor(", "lag(", "hour(", "`",
                     "\"a\"", "==", "=",    "/",     "|",       "|",    "~"};
  for (std::uint64_t seed = 0; seed < 3000; ++seed) {
    std::string text = "y ~ ";
    for (Index k = 0; k <= static_cast<Index>(seed % 7); ++k)
      text += tokens[static_cast<std::size_t>(detail::random_bits(seed, k) % tokens.size())] + " ";
    CAPTURE(text);
    REQUIRE(try_formula(text));
  }
}

}  // namespace linreg::test::language_tests
