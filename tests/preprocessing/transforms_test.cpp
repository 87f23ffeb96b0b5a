#include "linreg/preprocessing/bias.hpp"
#include "linreg/preprocessing/polynomial_features.hpp"
#include "linreg/preprocessing/scaler.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace linreg::test::transforms_tests {

TEMPLATE_TEST_CASE("the scaler and the bias column work in either storage order", "", Mat, RowMat) {
  for (const Index n : {9, 50'000}) {
    const TestType X = Random(1).normal(n, 3).array() + 1e6;
    const StandardScaler scaler(X);
    const TestType Z = scaler.transform(X);
    CHECK(Z.colwise().mean().cwiseAbs().maxCoeff() < 1e-9);
    CHECK(worst_error(Z.colwise().squaredNorm(), Mat::Constant(1, 3, static_cast<double>(n))) <
          1e-13);
    CHECK(worst_error(scaler.inverse_transform(Z), X) < 3e-16);
    CHECK(scaler.transform(X.row(4)) == Z.row(4));
    CHECK(Mat(add_bias(X)) == columns({Vec::Ones(n), X}));
  }
}

TEST_CASE("the scaler copes with constants, extremes and outliers") {
  const Vec constant = Vec::Constant(7, 0.1);
  CHECK(StandardScaler(constant).transform(constant).isZero(0));
  CHECK(StandardScaler(Vec::Zero(3)).scale()(0) == 1);
  for (const double unit : {1e160, 1e-170}) {
    const Vec x = vec({1, 2, 3}) * unit;
    CHECK(distance(StandardScaler(x).transform(x), vec({-std::sqrt(1.5), 0, std::sqrt(1.5)})) <
          1e-15);
  }
  Vector<float> spiky = Vector<float>::Zero(6000);
  spiky(1000) = spiky(3000) = 3000;
  CHECK(relative_error(StandardScaler(spiky).scale()(0), std::sqrt(2999.0)) < 1e-15);
  check_throws([] { StandardScaler(columns({small_x, vec({1, 2, nan, 4, 5, 6})})); },
               {"row 2, column 1"});
  check_throws([] { StandardScaler(small_x).transform(Mat::Ones(2, 2)); }, {"X has 2 columns"});
  check_throws([] { add_bias(vec({1, inf})); }, {"row 1"});
}

TEST_CASE("polynomial features come in scikit-learn's order") {
  CHECK(Vec(polynomial_features(Eigen::RowVector3i(2, 3, 5), 3).transpose()) ==
        expected("sklearn.powers"));
  const RowMat X = Random(2).normal(30'000, 2);
  CHECK(polynomial_features(X, 2) ==
        columns({X, X.col(0).cwiseAbs2(), X.col(0).cwiseProduct(X.col(1)), X.col(1).cwiseAbs2()}));
}

TEST_CASE("polynomial features that cannot be made are refused at once") {
  check_throws([] { polynomial_features(Mat::Ones(2, 100), 50); }, {"limit of 1000000"});
  check_throws([] { polynomial_features(small_x, std::numeric_limits<Index>::max()); }, {"limit"});
  check_throws([] { polynomial_features(Vec::Ones(100'000), 900'000); }, {"2^32"});
  check_throws([] { polynomial_features(vec({1, 1e200}), 2); }, {"overflows at row 1, column 1"});
  check_throws([] { polynomial_features(Vector<float>::Constant(2, 1e20F), 2); }, {"overflows"});
  check_throws([] { polynomial_features(small_x, 0); }, {"degree"});
}

TEST_CASE("a column that varies only by rounding has scale 1, and becomes zeros") {
  const Vec x = vec({0.3, 0.1 + 0.2, 0.3, 0.1 + 0.2});
  const StandardScaler scaler(x);
  CHECK(scaler.scale()(0) == 1);
  CHECK(scaler.transform(x).isZero(0));
  CHECK(relative_error(scaler.transform(vec({0.31}))(0), 0.01) < 1e-13);
  CHECK(StandardScaler(vec({8e6, 8e6 + 1}).cast<float>()).scale()(0) == 0.5);
}

}  // namespace linreg::test::transforms_tests
