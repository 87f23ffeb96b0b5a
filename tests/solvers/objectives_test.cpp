#include <Eigen/LU>
#include "linreg/solvers/bounded.hpp"
#include "linreg/solvers/huber.hpp"
#include "linreg/solvers/quantile.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/problems.hpp"

namespace linreg::test::objectives_tests {

TEST_CASE("a bounded fit is pressed only against its bounds") {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    const Problem problem(seed, seed % 9 == 0 ? 8 : 80, 10);
    Random random(seed);
    Vec lower = random.uniforms(10, -1, 0.3);
    Vec upper = lower + random.uniforms(10, -0.1, 2).cwiseMax(0);
    lower(4) = -unbounded;
    upper(5) = unbounded;
    const auto model = fit_bounded(problem.X, problem.y, problem.w, lower, upper,
                                   {.intercept = problem.intercept});
    const Vec forces = problem.forces(problem.residuals(model));
    CAPTURE(seed);
    CHECK(std::abs(forces(10)) < 1e-9);
    CHECK(distance(Vec(problem.X * model.coefficients()).array() + model.intercept(),
                   model.predict(problem.X)) < 1e-12);
    for (Index j = 0; j < 10; ++j) {
      const double slope = model.coefficients()(j);
      CHECK((slope >= lower(j) && slope <= upper(j)));
      CHECK((std::abs(forces(j)) < 1e-9 || slope == (forces(j) > 0 ? upper(j) : lower(j))));
    }
  }
}

TEST_CASE("bounds that do not bind leave the accuracy of fit") {
  Random random(1);
  const Mat X = random.conditioned(50, 5, 1e7);
  const Vec y = random.normal(50);
  Moments<double> moments(5);
  moments.add(X, y);
  CHECK(worst_error(parameters(fit_bounded(moments, -unbounded, unbounded)),
                    parameters(fit(X, y))) < 1e-13);
  CHECK(fit_bounded(small_x.cast<float>(), small_y.cast<float>(), 0, 0.5).intercept() == 1.75F);
  check_throws([&] { fit_bounded(X, y, 1, 0); }, {"column 0"});
  check_throws([&] { fit_bounded(X, y, {0, 0}, 1); }, {"lower has 2"});
}

TEST_CASE("a Huber fit solves its estimating equations") {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Problem problem(seed, 120, 5);
    problem.y.head(8) *= seed % 7 == 0 ? 1e13 : 30;
    const auto model = fit_huber(problem.X, problem.y, problem.w, {.intercept = problem.intercept});
    const Vec r = problem.residuals(model);
    const double bend = 1.345 * model.scale();
    CAPTURE(seed);
    CHECK(problem.forces(r.cwiseMin(bend).cwiseMax(-bend)).cwiseAbs().maxCoeff() < 1e-9 * bend);
    const double median = 0.6744897501960817 * model.scale();
    CHECK((r.array().abs() < median * (1 - 1e-9)).cast<double>().matrix().dot(problem.shares) <=
          0.5 + 1e-12);
    CHECK((r.array().abs() > median * (1 + 1e-9)).cast<double>().matrix().dot(problem.shares) <=
          0.5 + 1e-12);
    CHECK(distance(model.weights(), (bend / r.array().abs()).min(1)) < 1e-8);
  }
}

TEST_CASE("a Huber fit finds a line that most points lie on exactly") {
  Vec y = 1 + 2 * ramp(20).array();
  CHECK(worst_error(parameters(fit_huber(ramp(20), y)), vec({1, 2})) < 1e-14);
  y(4) = 500;
  CHECK(worst_error(parameters(fit_huber(ramp(20), y)), vec({1, 2})) < 1e-10);
  CHECK(fit_huber(ramp(20).cast<float>(), y.cast<float>()).coefficients()(0) == 2.0F);
  CHECK_FALSE(fit_huber(ramp(20), y, {.iterations = 1}).converged());
}

double pinball(const Vec& r, const Vec& w, double tau) {
  return w.dot((tau * r).cwiseMax((tau - 1) * r));
}

TEST_CASE("a quantile fit is as good as the best line through any two points, ties and all") {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Random random(seed);
    const Index n = 3 + random.below(30);
    const Vec x = (2 * random.normal(n)).array().round();
    const Vec y = (x + random.normal(n)).array().round();
    const Vec w = seed % 2 == 0 ? Vec::Ones(n) : random.uniforms(n, 0.1, 3);
    const double tau = seed % 3 == 0 ? 0.5 : random.uniform(0.01, 0.99);
    double best = inf;
    for (Index i = 0; i < n; ++i) {
      for (Index k = 0; k < n; ++k) {
        const double slope = x(i) == x(k) ? 0 : (y(k) - y(i)) / (x(k) - x(i));
        best = std::min(best, pinball(y.array() - y(i) - slope * (x.array() - x(i)), w, tau));
      }
    }
    CAPTURE(seed);
    CHECK(pinball(y - fit_quantile(x, y, w, tau).predict(x), w, tau) <= best + 1e-12);
  }
}

TEST_CASE("a quantile fit has a dual certificate") {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    Problem problem(seed, seed % 4 == 3 ? 20'000 : 300, 7);
    if (seed % 7 == 0) problem.y.head(5) *= 1e12;
    const double tau = Random(seed).uniform(0.02, 0.98);
    const Vec r = problem.residuals(
        fit_quantile(problem.X, problem.y, problem.w, tau, {.intercept = problem.intercept}));
    const auto exact = r.array().abs() < 1e-9 && problem.w.array() > 0;
    // The rows on the plane must balance the rest, with pulls between τ − 1 and τ.
    Mat on_plane(8, 0);
    for (Index i = 0; i < r.size(); ++i) {
      if (exact(i)) on_plane = columns({on_plane, problem.forces(Vec::Unit(r.size(), i))});
    }
    const Vec rest = problem.forces(exact.select(0, tau - (r.array() < 0).cast<double>()));
    const Vec pulls = on_plane.fullPivLu().solve(-rest);
    CAPTURE(seed, tau);
    const Vec balance = on_plane * pulls;
    CHECK((balance + rest).norm() < 1e-12);
    CHECK(pulls.maxCoeff() <= tau + 1e-7);
    CHECK(pulls.minCoeff() >= tau - 1 - 1e-7);
  }
}

TEST_CASE("a quantile fit copes with masses of ties, and with nothing to fit") {
  Random random(2);
  const Mat X = random.normal(30'000, 3).array().round();
  const Vec y = (X * vec({1, 2, 0}) + 0.4 * random.normal(30'000)).array().round();
  CHECK(distance(parameters(fit_quantile(X, y, 0.5)), vec({0, 1, 2, 0})) < 1e-12);
  CHECK(distance(parameters(fit_quantile(X, y, 0.95)), vec({1, 1, 2, 0})) < 1e-12);
  CHECK(distance(parameters(fit_quantile(X, Vec::Constant(30'000, 4), 0.9)), vec({4, 0, 0, 0})) <
        1e-14);
  CHECK(fit_quantile(small_x.cast<float>(), 2 * small_x.cast<float>(), 0.3).coefficients()(0) ==
        2.0F);
  check_throws([] { fit_quantile(small_x, small_y, 1); }, {"quantile"});
}

}  // namespace linreg::test::objectives_tests
