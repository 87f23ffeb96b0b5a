#include "linreg/analysis/intervals.hpp"
#include "linreg/analysis/summary.hpp"
#include "linreg/preprocessing/polynomial_features.hpp"
#include "linreg/solvers/fit.hpp"
#include "linreg/solvers/polynomial.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"

namespace linreg::test::features_tests {

TEST_CASE("each term makes the columns that its names say") {
  const Mat X = columns({vec({10, 20, 30, 20}), vec({0, 1, 2, 1})});
  const Features features(
      X,
      {column(0), polynomial({0, 1}, 2), hinge(0, 18.0), hinge(0, 18.0, Side::below),
       fourier(1, 8, 2), one_hot(1, {"a", "b", "c"}), interaction(column(0), one_hot(1))},
      {"t", "k"});
  CHECK(features.names() ==
        std::vector<std::string>{"t", "z(t)", "z(k)", "z(t)^2", "z(t)*z(k)", "z(k)^2",
                                 "hinge(t above 18)", "hinge(t below 18)", "sin1(k/8)", "cos1(k/8)",
                                 "sin2(k/8)", "cos2(k/8)", "k=b", "k=c", "t:k=1", "t:k=2"});
  // By the training rows' means and SDs, not by this row's own.
  const double z = std::numbers::sqrt2;
  CHECK(distance(features.transform(Eigen::RowVector2d(15, 2)).transpose(),
                 vec({15, -z / 2, z, 0.5, -1, 2, 0, 3, 1, 0, 0, -1, 0, 1, 0, 15})) < 1e-15);
  check_throws([&] { features.transform(columns({vec({1, 2}), vec({1, 7})})); },
               {"row 1", "k = 7", "category"});
  check_throws([&] { features.transform(Eigen::RowVector2d(nan, 1)); }, {"row 0, column 0"});
  check_throws([&] { features.transform(Eigen::RowVector2d(1e200, 1)); }, {"z(t)^2 overflows"});
  check_throws([&] { Features(X, {column(2)}); }, {"column 2"});
  check_throws([&] { Features(X, {spline(0, 3)}); }, {"4 distinct values"});
  check_throws([&] { Features(X, {interaction(fourier(0, 7, 900), fourier(1, 7, 900))}); },
               {"limit"});
}

TEST_CASE("a timestamp keeps its phase") {
  const Features features(vec({0}), {fourier(0, 86400, 1)});
  CHECK(distance(features.transform(vec({86400e6 + 21600})).transpose(), vec({1, 0})) < 1e-15);
}

TEST_CASE("a spline holds every straight line, is straight beyond its knots, and survives ties") {
  Vec x = Random(1).uniforms(200, 0, 10);
  x.head(120).setZero();
  const Features features(x, {spline(0, 5)});
  const Pipeline line(features, fit(features.transform(x), 3 - 2 * x.array()));
  CHECK(distance(line.predict(vec({-7, 0.3, 4, 25})), vec({17, 2.4, -5, -47})) < 1e-13);
  const Mat beyond = features.transform(vec({11, 12, 13}));
  CHECK(distance(beyond.row(0) + beyond.row(2), 2 * beyond.row(1)) < 1e-13);
}

TEST_CASE("a cubic in calendar years and temperature fits to full accuracy, from raw rows") {
  Random random(2);
  const Mat X = columns({random.uniforms(300, 1990, 2025), random.uniforms(300, -5, 35)});
  const auto truth = [](const Mat& rows) {
    return Vec((rows.col(0).array() - 2007).cube() +
               (rows.col(0).array() - 2000) * rows.col(1).array().square());
  };
  const Features features(X, {polynomial({0, 1}, 3)}, {"year", "temperature"});
  const Pipeline exact(features, fit(features.transform(X), truth(X)));
  const Mat later = columns({vec({2026, 2030}), vec({10, 40})});
  CHECK(worst_error(exact.predict(later), truth(later)) < 1e-13);
  CHECK(relative_error(exact.predict({2026, 10}), truth(later)(0)) < 1e-13);

  const Pipeline noisy(features, fit(features.transform(X), random.normal(300)));
  CHECK(prediction_interval(noisy, later).upper ==
        prediction_interval(noisy.model(), features.transform(later)).upper);
  CHECK(to_string(summarize(noisy)).find("z(year)^2*z(temperature)") != std::string::npos);
  check_throws([&] { Pipeline(features, fit(X, X.col(0))); }, {"2 columns", "9"});
}

Pipeline<LinearModel<double>> fit_terms(const Mat& X, const Vec& y,
                                        const std::vector<Term>& terms) {
  const Features features(X, terms);
  return {features, fit(features.transform(X), y)};
}

TEST_CASE("a harmonic that the rows cannot show is dropped, and the real ones are kept") {
  const auto model = fit_terms(ramp(8), vec({5, 1, 4, 2, 7, 1, 6, 2}), {fourier(0, 4, 2)});
  CHECK(model.model().report().dropped == std::vector<Index>{2});
  CHECK(distance(parameters(model.model()), vec({3.5, -0.5, 0.5, 0, 2})) < 1e-15);
  CHECK(relative_error(model.predict({0.5}), 3.5) < 1e-15);
  CHECK(confidence_interval(model, {0.5}).upper(0) == inf);
  CHECK(confidence_interval(model, {9}).upper(0) < 10);
}

TEST_CASE("twelve months give eleven seasonal columns, however time is written") {
  const Vec y = Random(3).normal(600);
  for (const double start : {0.0, 0.5, 1990 * 12.0, 1990 * 12 + 0.3, 2000 * std::numbers::pi}) {
    for (const double month : {1.0, 1.0 / 12, 30.4375, std::numbers::pi / 6, 2'629'800.0}) {
      for (const Index harmonics : {6, 7, 30}) {
        const Vec t = ramp(600, start) * month;
        const auto model = fit_terms(t, y, {fourier(0, 12 * month, harmonics)});
        CAPTURE(start, month, harmonics);
        CHECK(model.model().report().rank == 11);
        CHECK(model.model().coefficients().cwiseAbs().maxCoeff() < 2);
      }
    }
  }
  const Vector<float> years = (ramp(600, 1990 * 12) / 12).cast<float>();
  const auto in_floats = fit(Features(years, {fourier(0, 1, 8)}).transform(years), y);
  CHECK(in_floats.report().rank == 11);
  CHECK(in_floats.coefficients().cwiseAbs().maxCoeff() < 2);
}

TEST_CASE("weekly harmonics that are also daily ones are dropped") {
  const Vec days = ramp(2000) / 24 + Vec::Constant(2000, 19'000);
  const auto model = fit_terms(days, Random(4).normal(2000), {fourier(0, 1, 8), fourier(0, 7, 60)});
  CHECK(model.model().report().rank == 120);
}

TEST_CASE("values that differ by rounding are one knot, one level, and on the hinge") {
  const double odd = 0.1 + 0.2;
  const Vec x = vec({0, 0.1, 0.3, 0.3, odd, odd, 0.6, 0.8, 1});
  const Vec line = 1 + 2 * x.array();
  CHECK(distance(fit_terms(x, line, {spline(0, 4)}).predict(x), line) < 1e-14);
  CHECK(Features(x.head(6), {one_hot(0)}).names() == std::vector<std::string>{"x0=0.1", "x0=0.3"});
  CHECK(Features(x.head(6), {hinge(0, 0.3)}).transform(x.head(6)).isZero(0));
  CHECK(Features(vec({0, odd - 0.3, 1}), {one_hot(0)}).columns() == 1);
  CHECK(Features(vec({4e15, 4e15 + 1, 4e15 + 2}), {one_hot(0)}).columns() == 2);
  CHECK(Features(vec({0, 1, 1e30}), {one_hot(0)}).columns() == 2);
  CHECK(Features(vec({1e-20, 1e-19, 1}), {one_hot(0)}).columns() == 2);
}

TEST_CASE("labels name codes, or levels in their order, or are refused") {
  const std::vector<std::string> labels{"Jan", "Feb", "Mar"};
  const std::vector<std::string> named{"x0=Feb", "x0=Mar"};
  CHECK(Features(vec({0, 1, 2}), {one_hot(0, labels)}).names() == named);
  CHECK(Features(vec({1, 2, 3}), {one_hot(0, labels)}).names() == named);
  CHECK(Features(vec({0, 2}), {one_hot(0, labels)}).names() == std::vector<std::string>{"x0=Mar"});
  check_throws([&] { Features(vec({1, 3}), {one_hot(0, labels)}); }, {"2 levels", "3 labels"});
}

TEST_CASE("a degree over the limit is refused") {
  check_throws([] { Features(small_x, {polynomial(0, 1001)}); }, {"limit of 1000"});
  check_throws([] { polynomial_features(small_x / 7, 1001); }, {"limit of 1000"});
  check_throws([] { fit_polynomial(small_x, small_y, 1001); }, {"limit of 1000"});
}

}  // namespace linreg::test::features_tests
