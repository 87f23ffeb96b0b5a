#include "linreg/core/loss.hpp"
#include "linreg/preprocessing/bias.hpp"
#include "linreg/solvers/fit.hpp"
#include "linreg/solvers/gradient_descent.hpp"
#include "linreg/solvers/loss_surface.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"

namespace linreg::test::descent_tests {

TEST_CASE("descent takes the textbook's steps, from the moments or from the data") {
  for (const Index p : {3, 400}) {
    Random random(1);
    const Mat A = add_bias(random.normal(200, p));
    const Vec y = random.normal(200);
    Vec theta = random.normal(p + 1);
    const DescentOptions options{.learning_rate = 0.05, .iterations = 12, .keep_history = true};
    CHECK(detail::moments_are_cheaper(200, p + 1, options.iterations) == (p == 3));
    const auto run = gradient_descent(A, y, theta, options);
    REQUIRE(run.iterations == 12);
    for (Index k = 0; k < 12; ++k) {
      CHECK(relative_error(run.loss_history(k), loss(A, y, theta)) < 1e-13);
      theta -= 0.05 / 200 * A.transpose() * (A * theta - y);
      CHECK(distance(run.theta_history.row(k).transpose(), theta) < 1e-13);
    }
    CHECK(distance(run.theta, theta) < 1e-13);
    CHECK_FALSE(run.converged);
  }
}

TEST_CASE("a recorded loss is never negative, even at an exact fit") {
  const Mat A = add_bias(small_x / 7);
  const auto run = gradient_descent(A, A * vec({0.3, 0.7}),
                                    {.learning_rate = 1, .iterations = 3000, .keep_history = true});
  CHECK(run.loss_history.minCoeff() >= 0);
  CHECK(run.loss_history(2999) < 1e-30);
  CHECK(run.converged);
}

TEST_CASE("an unstable rate throws and names the bound, and no rate finds the answer") {
  const Mat A = add_bias(100 * ramp(5, 1));
  const Vec y = A * vec({1, 2});
  check_throws<NotConverged>([&] { gradient_descent(A, y, {.learning_rate = 0.01}); },
                             {"1.818e-05"});
  check_throws<NotConverged>(
      [&] { gradient_descent(A, y, {.learning_rate = 1.9e-5, .iterations = 1}); }, {"1.818e-05"});
  check_throws<NotConverged>([&] { gradient_descent(A, y, {.learning_rate = 1e-12}); },
                             {"did not converge"});
  CHECK(worst_error(gradient_descent(A, y).theta, vec({1, 2})) < 1e-12);
}

TEST_CASE("with no rate, descent reaches the least-squares fit of hard data") {
  Random random(2);
  const Vec y = random.normal(60);
  for (const Mat& A :
       {add_bias(Mat(random.conditioned(60, 6, 1e5).array() + 1e3)), add_bias(ramp(60, 1.7e9)),
        add_bias(1e160 * random.normal(60, 2)), random.normal(60, 4)}) {
    const auto run = gradient_descent(A, y);
    CHECK(run.converged);
    CHECK(worst_error(run.theta, normal_equation(A, y)) < 1e-7);
  }
  CHECK(worst_error(gradient_descent(add_bias(small_x), small_y * 1e-170).theta,
                    vec({0.4e-170, 31e-170 / 35})) < 1e-10);
  const Mat twice = add_bias(columns({small_x, 2 * small_x}));
  CHECK(distance(twice * gradient_descent(twice, small_y).theta,
                 0.4 + 31.0 / 35 * small_x.array()) < 1e-10);
  const Mat wide = random.normal(60, 500);
  CHECK(distance(wide * gradient_descent(wide, y).theta, y) < 1e-10);
}

TEST_CASE("the caller can stop a descent") {
  const auto run = gradient_descent(
      add_bias(small_x), small_y,
      {.learning_rate = 0.01, .progress = [](Index done, double) { return done < 5; }});
  CHECK(run.iterations == 5);
  CHECK_FALSE(run.converged);
  check_throws([] { gradient_descent(small_x, small_y, {.learning_rate = -1}); },
               {"learning_rate"});
  check_throws([] { gradient_descent(small_x, small_y, vec({1, 2})); }, {"start has 2"});
}

TEST_CASE("the loss surface is the loss at each point of the grid") {
  const Mat A = add_bias(columns({small_x, small_y.reverse()}));
  const auto surface = loss_surface(A, small_y, vec({0, 0.5, 0}), {2, -1, 1, 3}, {0, 0, 3, 4});
  CHECK(surface.second == ramp(4));
  CHECK(relative_error(surface.loss(0, 2), loss(A, small_y, vec({2, 0.5, -1}))) < 1e-14);
  check_throws([&] { loss_surface(A, small_y, vec({0, 0, 0}), {0}, {3}); }, {"parameter 3"});
}

TEST_CASE("the loss surface keeps its digits at the bottom of a steep valley, in any units") {
  const Vec x = ramp(50) + Vec::Constant(50, 1000);
  const Vec noise = Random(1).normal(50).array().sign() * 0x1p-20;
  const Vec y = 3 * x + noise;
  for (const double unit : {1.0, 0x1p-600, 0x1p600}) {
    const auto surface = loss_surface(add_bias(unit * x), y, vec({0, 0}),
                                      {1, 1027 / unit, -1021 / unit, 5}, {0, -1, 1, 3});
    for (Index i = 0; i < 5; ++i) {
      for (Index j = 0; j < 3; ++j) {
        const Vec residuals = (surface.first(i) * unit * x - y).array() + surface.second(j);
        CHECK(relative_error(surface.loss(i, j), residuals.squaredNorm() / 100) < 1e-13);
      }
    }
  }
}

TEST_CASE("descent says that it converged exactly when it has") {
  const Mat hourly = add_bias(3600 * ramp(5) + Vec::Constant(5, 1.7e9));
  const Vec y = vec({1, 3, 2, 5, 4});
  CHECK(worst_error(gradient_descent(hourly, y).theta, normal_equation(hourly, y)) < 1e-13);
  CHECK_FALSE(gradient_descent(hourly, y, {.learning_rate = 3e-19, .iterations = 500}).converged);

  Random random(3);
  const Mat A = add_bias(random.normal(20'000, 200));
  const Vec target = A * random.normal(201) + random.normal(20'000);
  const Vec best = normal_equation(A, target);
  for (const Index iterations : {3, 8, 20, 30}) {
    const auto run = gradient_descent(A, target, {.iterations = iterations});
    CHECK(run.converged == (iterations >= 20));
    CHECK(run.converged == (distance(run.theta, best) < 1e-12));
  }
  CHECK(gradient_descent(A, target, best, {.learning_rate = 0.1, .iterations = 0}).converged);
}

TEST_CASE("descent does not fit the rounding between columns that repeat each other") {
  Random random(4);
  const Vec seconds = random.uniforms(40, 1.7e9, 1.7e9 + 1e5);
  const Mat others = random.normal(40, 12);
  const Vec y = random.normal(40);
  const Mat A = add_bias(columns({seconds, others, seconds / 3600, 0.1 * others.col(0)}));
  const auto run = gradient_descent(A, y, {.keep_history = true});
  CHECK(run.converged);
  CHECK(distance(A * run.theta, A * normal_equation(A, y)) < 1e-8);
  CHECK(run.theta_history.bottomRows(1).transpose() == run.theta);
}

}  // namespace linreg::test::descent_tests
