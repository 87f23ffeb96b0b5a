#include "linreg/analysis/select_degree.hpp"
#include "linreg/preprocessing/polynomial_features.hpp"
#include "support/catch.hpp"
#include "support/exact.hpp"

namespace linreg::test::polynomial_tests {

TEST_CASE("coefficients are in the caller's units, however far x is from zero") {
  const Vec years = ramp(21, 2000);
  const Vec y = (years.array() - 2010).cube();
  const auto cubic = fit_polynomial(years, y, 3);
  CHECK(cubic.coefficients() == vec({-8120601000, 12120300, -6030, 1}));
  CHECK(distance(cubic.predict(years), y) < 1e-27);
  CHECK(worst_error(fit_polynomial(ramp(5, 10), 1 + 2 * ramp(5, 10).array(), 1).coefficients(),
                    vec({1, 2})) < 1e-15);
  CHECK(fit_polynomial(small_x, small_y, 0).predict(9) == 3.5);
  CHECK(relative_error(fit_polynomial(small_x * 1e160, small_y, 3).predict(2.5e160),
                       fit_polynomial(small_x, small_y, 3).predict(2.5)) < 1e-14);
}

TEST_CASE("a polynomial is the least-squares fit on the powers, weighted or through the origin") {
  for (const Index n : {30, 20'000}) {
    Random random(1);
    Vec x = (random.uniforms(n, -20, 40)).array().round();  // whose powers are exact
    const Vec y = random.normal(n);
    Vec w = random.uniforms(n, 0.1, 2);
    w(3) = 0;
    for (const bool intercept : {true, false}) {
      const Exact exact(polynomial_features(x, 7), y, w, intercept);
      Vec far = x;
      far(3) = 1e300;
      const auto curve = fit_polynomial(far, y, w, 7, {.intercept = intercept});
      CHECK(worst_error(curve.coefficients().tail(7), exact.slopes) < 1e-14);
      CHECK(relative_error(curve.predict(0), exact.intercept) < 1e-12);
      CHECK(curve.range().upper <= 40);
    }
  }
}

/// Lagrange's formula, whose terms are products and so each have 33 digits.
double interpolate(const Vec& x, const Vec& y, double at) {
  Quad sum = 0;
  for (Index i = 0; i < x.size(); ++i) {
    Quad term = y(i);
    for (Index k = 0; k < x.size(); ++k)
      term *= k == i ? 1 : (Quad{at} - x(k)) / (Quad{x(i)} - x(k));
    sum += term;
  }
  return static_cast<double>(sum);
}

TEST_CASE("past what the points support it interpolates, and is accurate between them") {
  for (const Index n : {12, 80, 194}) {
    Random random(2);
    const Vec x = random.uniforms(n, 10, 40);
    const Vec y = random.normal(n);
    const auto curve = fit_polynomial(x.replicate(2, 1), y.replicate(2, 1).col(0), 1000);
    CHECK(curve.degree() == n - 1);
    CHECK_FALSE(curve.monotonic());
    CHECK(distance(curve.predict(x), y) < 1e-12);
    for (const double at : random.uniforms(20, 10, 40))
      CHECK(relative_error(curve.predict(at), interpolate(x, y, at)) < 1e-9);
  }
}

TEST_CASE("a few odd points that a sample misses still get their degrees") {
  Vec x = ramp(30'000).unaryExpr([](double i) { return std::fmod(i, 3); });
  x.head(3) << 0.5, 1.25, 1.5;
  const Vec y = x.array().exp();
  const auto curve = fit_polynomial(x, y, 9);
  CHECK(curve.degree() == 5);
  CHECK(distance(curve.predict(x), y) < 1e-14);
}

TEST_CASE("a calibration curve has a derivative and an inverse") {
  const Vec x = ramp(21, -10) / 5;
  for (const double sign : {1.0, -1.0}) {
    const auto curve = fit_polynomial(x, sign * x.array().cube(), 3);
    CHECK(relative_error(curve.derivative(1.5), sign * 6.75) < 1e-14);
    CHECK(relative_error(curve.inverse(sign * 3.375), 1.5) < 1e-14);
    CHECK(relative_error(curve.inverse(sign * 8), 2) < 1e-14);
    CHECK(std::abs(curve.inverse(0)) < 1e-4);
    check_throws([&] { curve.inverse(9); }, {"outside"});
  }
  const auto dipping = fit_polynomial(x, (x.array() - 0.377).cube() - 1e-6 * x.array(), 3);
  check_throws([&] { dipping.inverse(1); }, {"not monotonic", "-2", "2"});
  CHECK(fit_polynomial(x.cast<float>(), x.cast<float>(), 2).inverse(0.5F) == 0.5F);
}

TEST_CASE("select_degree's errors are those of refitting without each row") {
  Random random(3);
  const Vec x = random.uniforms(25, 2000, 2020);
  const Vec y = 0.02 * (x.array() - 2008).cube() + random.normal(25).array();
  const Vec w = random.uniforms(25, 0.5, 2);
  for (const bool intercept : {true, false}) {
    const DegreeSelection selection = select_degree(x, y, w, 30, {.intercept = intercept});
    for (Index degree = intercept ? 0 : 1; degree <= 8; ++degree) {
      double sum = 0;
      for (Index i = 0; i < 25; ++i) {
        const auto curve = fit_polynomial(without_row(x, i), without_row(y, i), without_row(w, i),
                                          degree, {.intercept = intercept});
        sum += w(i) * std::pow(curve.predict(x(i)) - y(i), 2);
      }
      CHECK(relative_error(selection.errors(degree), sum / w.sum()) < 1e-9);
    }
    CHECK(selection.errors(selection.degree) == selection.errors.minCoeff());
    CHECK(selection.errors.tail(6).minCoeff() == inf);
  }
  CHECK(select_degree(ramp(30), ramp(30).cwiseAbs2(), 9).degree == 2);
}

TEST_CASE("bad input to fit_polynomial is refused with its cause") {
  check_throws([] { fit_polynomial(small_x, small_y, -1); }, {"degree"});
  check_throws([] { fit_polynomial(vec({1, nan}), vec({1, 2}), 1); }, {"x is NaN at row 1"});
  check_throws([] { fit_polynomial(vec({1, 2}), vec({1, inf}), 1); }, {"y is infinite", "row 1"});
  check_throws([] { fit_polynomial(ramp(2000), ramp(2000), 1500); }, {"limit of 1000"});
  check_throws([] { fit_polynomial(small_x, small_y, 5).predict(vec({1, 1e100})); },
               {"overflows at row 1"});
  check_throws([] { fit_polynomial(small_x * 1e-170, small_y, 3).coefficients(); },
               {"overflows, though predict works"});
}

TEST_CASE("x that differ by rounding are one point") {
  const Vec x = vec({0.3, 0.1 + 0.2, 0.3, 0.1 + 0.2});
  const Vec y = vec({1, 2, 1, 2});
  CHECK(fit_polynomial(x, y, 1).predict(0.31) == 1.5);
  CHECK(select_degree(x, y, 2).degree == 0);
}

}  // namespace linreg::test::polynomial_tests
