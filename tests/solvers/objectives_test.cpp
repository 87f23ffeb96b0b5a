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

TEST_CASE("where Huber's scale falls to zero, the fit is the limit") {
  const auto three = fit_huber(vec({1, 2, 3}), vec({0, 9, 0}));
  CHECK((parameters(three).norm() < 1e-13 && three.scale() == 0 && three.iterations() < 15));
  CHECK(three.weights() == vec({1, 0, 1}));

  Random random(3);
  const Mat X = random.normal(5000, 4);
  const Vec y =
      (random.uniforms(5000, 0, 1).array() < 0.7).select(0, random.normal(5000).cwiseAbs());
  const auto mostly_zero = fit_huber(X, y);
  CHECK((parameters(mostly_zero).norm() < 1e-13 && mostly_zero.iterations() < 25));

  const Vec level = vec({0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1});
  for (const double shift : {0.0, 5.0, 1e6}) {
    const Vec target = vec({0, 0, 0, 0, 0, 0, 0, 9, 10, 11, 12, 100}).array() + shift;
    CHECK(worst_error(parameters(fit_huber(level, target)), vec({shift, 11})) < 1e-12);
  }
}

TEST_CASE("a quantile fit finds each level's own quantile, under weights from 1e-12 to 1e12") {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    constexpr Index n = 60;
    const Vec level = (random.uniforms(n, 0, 1).array().cube() * 8).floor();
    const Mat X = Mat::NullaryExpr(
        n, 7, [&](Index i, Index j) { return level(i) == static_cast<double>(j + 1) ? 1.0 : 0.0; });
    const Vec y = random.normal(n);
    const Vec w = (std::log(10) * random.uniforms(n, -12, 12)).array().exp();
    const double tau = random.uniform(0.05, 0.95);
    const Vec fitted = fit_quantile(X, y, w, tau).predict(X);
    CAPTURE(seed);
    for (Index i = 0; i < n; ++i) {
      const Vec own = (level.array() == level(i)).select(w, 0);
      CHECK(std::abs(fitted(i) - detail::weighted_quantile(n, y, own, tau)) < 1e-9);
    }
  }
}

TEST_CASE("bounded and quantile fits take more columns than their moments could") {
  Random random(4);
  const Mat X = random.normal(8, 25'000);
  const Vec y = random.normal(8);
  const auto non_negative = fit_bounded(X, y, 0, unbounded);
  CHECK(non_negative.coefficients().minCoeff() == 0);
  CHECK(distance(non_negative.predict(X), y) < 1e-12);
  CHECK(distance(fit_quantile(X, y, 0.3).predict(X), y) < 1e-11);
}

TEST_CASE("a wide bounded fit is that of its moments") {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    const Problem problem(seed, 15, 150);
    const Vec lower = Random(seed).uniforms(150, -0.003, 0.001);
    const Vec upper = lower.array() + 0.004;
    Moments<double> moments(150);
    moments.add(problem.X, problem.y, problem.w);
    const BoundedOptions options{.intercept = problem.intercept};
    const auto model = fit_bounded(problem.X, problem.y, problem.w, lower, upper, options);
    CAPTURE(seed);
    CHECK(distance(problem.residuals(model).cwiseProduct(problem.w),
                   problem.residuals(fit_bounded(moments, lower, upper, options))
                       .cwiseProduct(problem.w)) < 1e-9);
    CHECK(distance(Vec(problem.X * model.coefficients()).array() + model.intercept(),
                   model.predict(problem.X)) < 1e-12);
  }
}

TEST_CASE("empty braces after the bounds are options") {
  const Vec lower = Vec::Constant(1, 0);
  const Vec upper = Vec::Constant(1, 0.5);
  CHECK(parameters(fit_bounded(small_x, small_y, lower, upper, {})) == vec({1.75, 0.5}));
}

}  // namespace linreg::test::objectives_tests
