// `fit_smooth`, and the basis and the penalty that all smooths share.
#include "linreg/linreg.hpp"
#include "support/catch.hpp"
#include "support/tables.hpp"

namespace linreg::test::smooth_tests {

double value_of(const detail::BSplines& splines, const Vec& coefficients, double x) {
  const auto [places, values] = splines.values_at(x);
  double sum = 0;
  for (std::size_t k = 0; k < values.size(); ++k) sum += values[k] * coefficients(places[k]);
  return sum;
}

TEST_CASE("the shapes of a smooth are orthogonal in the integral of their curvatures") {
  for (const bool periodic : {false, true}) {
    const std::vector<double> knots = periodic ? std::vector<double>{0, 0.2, 0.4, 0.6, 0.8, 1}
                                               : std::vector<double>{0, 0.01, 0.05, 0.3, 0.4, 1};
    const detail::BSplines splines(knots, periodic);
    const auto [shapes, penalties] = detail::roughness_of<double>(splines);
    constexpr Index steps = 20'000;
    constexpr double h = 1.0 / steps;
    const Mat curvatures =
        Mat::NullaryExpr(steps, shapes.cols(), [&, &all = shapes](Index i, Index j) {
          const double x = (static_cast<double>(i) + 0.5) * h;
          const auto f = [&](double at) { return value_of(splines, all.col(j), at); };
          return (f(x + h) - 2 * f(x) + f(x - h)) / h / h;
        });
    const Mat integrals = curvatures.transpose() * curvatures * h;
    const double factor = integrals.trace() / penalties.sum();
    CHECK(distance(integrals, Mat(factor * penalties.col(0).asDiagonal())) < 1e-4);
    CHECK(worst_error(integrals.diagonal().tail(4), factor * penalties.bottomRows(4)) < 1e-4);
    CHECK(std::abs(value_of(splines, Vec::Ones(splines.size()), 0.37) - 1) < 1e-15);
  }
}

TEST_CASE("a smooth finds a line, and goes on as one beyond the data") {
  const Vec x = ramp(50);
  const auto line = fit_smooth(x, 3 + 2 * x.array());
  CHECK(line.effective_df() < 1 + 1e-9);
  CHECK(relative_error(line.predict(1000), 2003) < 1e-13);
  CHECK(fit_smooth(x, Vec::Constant(50, 7)).predict(-3) == 7);

  const auto curve = fit_smooth(x, (x / 8).array().sin() + Random(1).normal(50).array() / 10);
  const double slope = (curve.predict(49) - curve.predict(49 - 1e-6)) / 1e-6;
  CHECK(relative_error(curve.predict(149), curve.predict(49) + 100 * slope) < 1e-6);
  CHECK(curve.predict(x)(7) == curve.predict(7));
}

TEST_CASE("a smooth takes more knots if it needs them, unless their number is given") {
  Random random(2);
  const Vec x = random.uniforms(3000, 0, 1);
  const Vec truth = (90 * x).array().sin();
  const Vec y = truth + random.normal(3000) / 5;
  CHECK(rmse(truth, fit_smooth(x, y).predict(x)) < 0.05);
  CHECK(fit_smooth(x, y, {.knots = 10}).knots().size() == 10);
  CHECK(fit_smooth(x, Vec(y - truth)).knots().size() == 20);
  const auto wave = fit_smooth(x, y, {.period = 2 * std::numbers::pi / 90});
  CHECK(std::abs(wave.predict(10) - std::sin(900)) < 0.05);
}

TEST_CASE("a long tail or an outlier in x leaves a smooth accurate") {
  Random random(3);
  Vec x = random.normal(4000);
  const Vec truth = (3 * x).array().sin();
  const Vec y = truth + random.normal(4000) / 4;
  CHECK(rmse(truth, fit_smooth(x, y, {.knots = 20}).predict(x)) < 0.03);
  for (const double far : {1e3, 1e6, 1e12}) {
    CAPTURE(far);
    x(0) = far;
    CHECK(rmse(truth.tail(3999), fit_smooth(x, y, {.knots = 20}).predict(x.tail(3999))) < 0.04);
  }
}

TEST_CASE("a smooth's intervals cover as often as they say") {
  double of_mean = 0;
  double of_new = 0;
  constexpr int trials = 100;
  for (std::uint64_t seed = 0; seed < trials; ++seed) {
    Random random(seed);
    const Vec x = random.uniforms(200, 0, 1);
    const Vec truth = (7 * x).array().sin();
    const auto curve = fit_smooth(x, truth + random.normal(200) / 3);
    const auto share_inside = [](const Interval<double>& band, const Vec& y) {
      return (y.array() > band.lower.array() && y.array() < band.upper.array())
          .cast<double>()
          .mean();
    };
    of_mean += share_inside(confidence_interval(curve, x), truth) / trials;
    of_new += share_inside(prediction_interval(curve, x), truth + random.normal(200) / 3) / trials;
  }
  CHECK(std::abs(of_mean - 0.96) < 0.02);
  CHECK(std::abs(of_new - 0.95) < 0.01);
}

TEST_CASE("a smooth takes very few rows, and floats") {
  CHECK(fit_smooth(vec({2}), vec({5})).predict(9) == 5);
  CHECK(relative_error(fit_smooth(vec({1, 2}), vec({1, 3})).predict(4), 7) < 1e-14);
  CHECK(std::abs(fit_smooth(vec({1, 2, 3}), vec({1, 3, 2})).predict(2) - 2.5) < 0.5);
  const Vec x = ramp(30);
  const Vec y = (x / 5).array().cos() + Random(1).normal(30).array() / 10;
  const Vector<float> found = fit_smooth(x.cast<float>(), y.cast<float>()).predict(x.cast<float>());
  CHECK(distance(found.cast<double>(), fit_smooth(x, y).predict(x)) < 1e-6);
}

TEST_CASE("a smooth refuses bad input, and names the cause") {
  const Vec x = ramp(6);
  check_throws([&] { fit_smooth(vec({1, 2, nan, 4, 5, 6}), small_y); }, {"NaN at row 2"});
  check_throws([&] { fit_smooth(x, small_y, vec({1, 1, -1, 1, 1, 1})); }, {"row 2"});
  check_throws([&] { fit_smooth(x, small_y, Vec::Zero(6)); }, {"weight"});
  check_throws([&] { fit_smooth(x, small_y.head(5)); }, {"6", "5"});
  check_throws([&] { fit_smooth(x, small_y, {.knots = 1'000'000}); }, {"limit of 320"});
  check_throws([&] { fit_smooth(x, small_y, {.period = -1}); }, {"period must be positive"});
  check_throws([&] { fit_smooth(Vec(1e20 + 1e6 * x.array()), small_y, {.period = 1}); },
               {"shift or rescale"});
  check_throws([&] { fit_smooth(x, small_y).predict(vec({1, inf})); }, {"infinite", "row 1"});
}

}  // namespace linreg::test::smooth_tests
