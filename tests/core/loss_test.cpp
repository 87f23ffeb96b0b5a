#include "linreg/core/loss.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"

namespace linreg::test::loss_tests {

TEMPLATE_TEST_CASE("the textbook's steps equal their formulas", "", float, double, long double) {
  const double tolerance = std::same_as<TestType, float> ? 2e-7 : 1e-13;
  for (const Index n : {1, 47, 48, 100'000}) {
    Random random(1);
    const Matrix<TestType> A = random.normal(n, 3).cast<TestType>();
    const Vector<TestType> y = random.normal(n).cast<TestType>();
    const Vector<TestType> theta = random.normal(3).cast<TestType>();
    const Mat a = A.template cast<double>();
    const Vec fitted = a * theta.template cast<double>();
    const Vec r = fitted - y.template cast<double>();
    const auto m = static_cast<double>(n);
    CHECK(relative_error(static_cast<double>(dot(y, y)), y.template cast<double>().squaredNorm()) <
          tolerance);
    CHECK(relative_error(static_cast<double>(dot(A.row(0), theta)), fitted(0)) < tolerance);
    CHECK(distance(predict(A, theta).template cast<double>(), fitted) < tolerance);
    CHECK(relative_error(static_cast<double>(loss(A, y, theta)), r.squaredNorm() / (2 * m)) <
          tolerance);
    CHECK(distance(gradient(A, y, theta).template cast<double>(), a.transpose() * r / m) <
          tolerance);
  }
}

TEST_CASE("the textbook's steps refuse bad input") {
  const Mat A = Mat::Ones(2, 2);
  check_throws([] { dot(small_x, vec({1})); }, {"u has 6", "v has 1"});
  check_throws([] { dot(Vec(), Vec()); }, {"empty"});
  check_throws([] { dot(vec({0, 0}), vec({1, inf})); }, {"v is infinite", "row 1"});
  check_throws([] { dot(vec({1e200}), vec({1e200})); }, {"overflows"});
  check_throws([&] { predict(A, small_x); }, {"2 columns", "theta has 6"});
  check_throws([&] { predict(A, vec({1, nan})); }, {"theta is NaN"});
  check_throws([&] { loss(A, vec({1, nan}), vec({1, 1})); }, {"y is NaN at row 1"});
  check_throws([&] { gradient(A * nan, vec({1, 1}), vec({0, 0})); }, {"A is NaN at row 0"});
}

}  // namespace linreg::test::loss_tests
