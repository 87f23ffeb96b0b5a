#include "linreg/solvers/quantile.hpp"

#include <Eigen/LU>
#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/problems.hpp"
#include "support/tables.hpp"

namespace linreg::test::quantile_tests {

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

TEST_CASE("a quantile fit finds each level's own quantile, under weights from 1e-12 to 1e12") {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    constexpr Index n = 60;
    const Vec level = (random.uniforms(n, 0, 1).array().cube() * 8).floor();
    const Mat X = indicators(level, 7);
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

}  // namespace linreg::test::quantile_tests
