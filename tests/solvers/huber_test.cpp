#include "linreg/solvers/huber.hpp"

#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/problems.hpp"

namespace linreg::test::huber_tests {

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

}  // namespace linreg::test::huber_tests
