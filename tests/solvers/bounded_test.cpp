#include "linreg/solvers/bounded.hpp"
#include "linreg/solvers/fit.hpp"
#include "linreg/solvers/quantile.hpp"

#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/problems.hpp"

namespace linreg::test::bounded_tests {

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

}  // namespace linreg::test::bounded_tests
