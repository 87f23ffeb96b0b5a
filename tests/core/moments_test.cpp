#include "linreg/solvers/fit.hpp"
#include "support/catch.hpp"
#include "support/exact.hpp"

namespace linreg::test::moments_tests {

TEST_CASE("drifting timestamps, a row at a time, come out as in memory") {
  Random random(1);
  const Mat X = columns({1.7e9 + 60.5 * ramp(5000).array(), random.normal(5000)});
  const Vec y = X * vec({1e-3, 2}) + random.normal(5000);
  Moments<double> moments(2);
  for (Index i = 0; i < X.rows(); ++i) moments.add(X.row(i), y(i));
  CHECK(Exact(X, y).share_of_promise(parameters(fit(moments))) < 0.01);
  CHECK(moments.rows() == 5000);
  CHECK(worst_error(moments.mean(), columns({X, y}).colwise().mean().transpose()) < 1e-12);
  CHECK(relative_error(moments.covariance()(1, 1),
                       (X.col(1).array() - X.col(1).mean()).square().mean()) < 1e-13);
}

TEST_CASE("rows of any magnitude can follow each other") {
  const Vec x = vec({0, 1e-170, 3e-170, 1, 1e160, 3e160, 2e160});
  const Vec y = vec({1, 2, 3, 4, 8, 6, 7});
  Moments<double> moments(1);
  for (Index i = 0; i < x.size(); ++i) {
    moments.add(x(i), y(i));
    if (i > 0)
      CHECK(worst_error(parameters(fit(moments)), parameters(fit(x.head(i + 1), y.head(i + 1)))) <
            1e-14);
  }
}

TEST_CASE("decay is the same as weights that fall with age") {
  Random random(2);
  const Mat X = random.normal(300, 3).array() + 100;
  const Vec y = random.normal(300);
  Moments<double> moments(3);
  for (Index i = 0; i < 300; ++i) {
    moments.decay(0.9);
    moments.add(X.row(i), y(i));
  }
  const Vec w = (ramp(300).reverse() * std::log(0.9)).array().exp();
  CHECK(worst_error(parameters(fit(moments)), parameters(fit(X, y, w))) < 1e-11);
  CHECK(relative_error(moments.total_weight(), w.sum()) < 1e-13);
}

TEST_CASE("forgetting does not wind up") {
  for (const Index idle : {8000, 40'000}) {
    for (const bool excited_before : {false, true}) {
      Moments<double> moments(1);
      if (excited_before) moments.add(5, -1);
      for (Index i = 0; i < idle + 3; ++i) {
        moments.decay(0.9);
        const auto x = static_cast<double>(std::max<Index>(i + 1 - idle, 0));
        moments.add(x, 2 * x);
      }
      CHECK(relative_error(fit(moments, {.intercept = false}).coefficients()(0), 2) < 1e-14);
    }
  }
}

TEST_CASE("moments of several targets fit them all") {
  Random random(3);
  const Mat X = random.normal(40, 2);
  const Mat Y = random.normal(40, 3);
  Moments<double> moments(2, 3);
  moments.add(X.topRows(39), Y.topRows(39));
  moments.add(X.row(39), Y.row(39));
  CHECK(distance(fit_targets(moments).coefficients(), fit(X, Y).coefficients()) < 1e-14);
  check_throws([&] { fit(moments); }, {"fit_targets"});
}

TEST_CASE("a refused chunk leaves the moments as they were") {
  Moments<double> moments(1);
  check_throws([&] { fit(moments); }, {"nothing to fit"});
  moments.add(small_x, small_y);
  const Vec before = parameters(fit(moments));
  check_throws([&] { moments.add(vec({1, nan}), vec({1, 2})); }, {"X is NaN at row 1"});
  check_throws([&] { moments.add(1, inf); }, {"y is infinite"});
  check_throws([&] { moments.add(1, 1, -2); }, {"negative"});
  check_throws([&] { moments.add(Mat::Ones(2, 2), vec({1, 2})); }, {"X has 2 columns"});
  check_throws([&] { moments.merge(Moments<double>(2)); }, {"2 columns"});
  check_throws([&] { moments.decay(1.5); }, {"decay"});
  moments.add(Mat(0, 1), Vec());
  moments.add(small_y, small_x, Vec::Zero(6));
  moments.merge(Moments<double>(1));
  CHECK(parameters(fit(moments)) == before);
  CHECK(moments.rows() == 6);
  moments.merge(moments);
  CHECK(moments.rows() == 12);
}

}  // namespace linreg::test::moments_tests
