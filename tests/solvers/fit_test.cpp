#include "linreg/solvers/fit.hpp"
#include <Eigen/QR>
#include <span>
#include "linreg/preprocessing/bias.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"

namespace linreg::test::fit_tests {

const Vec small_fit = vec({2.0 / 5, 31.0 / 35});

TEST_CASE("any dense data is accepted") {
  const std::vector<int> x{1, 2, 3, 4, 5, 6};
  const std::vector<double> y(small_y.begin(), small_y.end());
  CHECK(worst_error(parameters(fit(x, std::span(y))), small_fit) < 1e-14);
  CHECK(worst_error(parameters(fit(small_x.transpose(), small_y.array())), small_fit) < 1e-14);
  CHECK(worst_error(
            parameters(fit(Eigen::Matrix<float, 6, 1>(1, 2, 3, 4, 5, 6), small_y + 0 * small_x)),
            small_fit) < 1e-14);
  const RowMat both = columns({small_y, small_x, small_y});
  CHECK(worst_error(parameters(fit(both.block(0, 1, 6, 1), both.col(2))), small_fit) < 1e-14);
  STATIC_REQUIRE(std::same_as<decltype(fit(x, x)), LinearModel<double>>);
  STATIC_REQUIRE(!std::is_constructible_v<FitOptions, int, int, int>);
}

TEST_CASE("a model predicts many rows or one") {
  const auto model = fit(columns({small_x, small_x.cwiseAbs2()}),
                         (1 + 2 * small_x.array() + 3 * small_x.array().square()).matrix());
  const Mat rows = columns({vec({10, 0}), vec({100, 1})});
  CHECK(worst_error(model.predict(rows), vec({321, 4})) < 1e-14);
  CHECK(relative_error(model.predict(rows.row(0)), 321) < 1e-14);
  CHECK(relative_error(model.predict({10, 100}), 321) < 1e-14);
  CHECK(relative_error(fit(small_x, small_y).predict(35), 31.4) < 1e-14);
  check_throws([&] { model.predict(small_x); }, {"X has 1 column,", "2"});
}

TEST_CASE("several targets are fitted as each would be alone") {
  Random random(1);
  const Mat X = random.normal(50, 3);
  const Mat Y = random.normal(50, GENERATE(4, 30'000));  // whose own products would take 7 GB
  const auto model = fit(X, Y);
  for (const Index k : {Index{0}, Y.cols() / 2, Y.cols() - 1}) {
    const auto alone = fit(X, Y.col(k));
    CHECK(distance(parameters(model.target(k)), parameters(alone)) < 1e-14);
    CHECK(distance(model.predict(X).col(k),
                   (X * model.coefficients().col(k)).array() + model.intercept()(k)) < 1e-14);
  }
}

TEST_CASE("units do not decide the rank") {
  const Vec u = vec({1, -1, 1, -1, 1, -1, 1, -1});
  const Vec v = vec({1, 1, -1, -1, 1, 1, -1, -1});
  const auto model = fit(columns({1e17 * u, v}), Vec((2 * u + 3 * v).array() + 1));
  CHECK(worst_error(parameters(model), vec({1, 2e-17, 3})) < 1e-15);
  CHECK(model.report().rank == 2);
}

TEST_CASE("a large offset costs no digits, in the fit or in its predictions") {
  const auto model = fit(ramp(6, 1.7e9), 3 + 2 * ramp(6).array());
  CHECK(parameters(model) == vec({-3399999997, 2}));
  CHECK(relative_error(fit(ramp(6, 1.7e9), small_y).predict(1.7e9), 9.0 / 7) < 1e-14);
}

TEST_CASE("a column that repeats earlier ones, exactly or up to rounding, is dropped") {
  const Mat twice = columns({small_x, 2 * small_x});
  for (const auto& model : {fit(twice, small_y), fit(twice, small_y, Vec::Ones(6))}) {
    CHECK(worst_error(parameters(model), vec({2.0 / 5, 31.0 / 35, 0})) < 1e-14);
    CHECK(model.report().dropped == std::vector<Index>{1});
  }
  for (const Index n : {12, 5000}) {
    Random random(2);
    const Vec celsius = random.uniforms(n, -5, 35);
    const Vec start = random.uniforms(n, 1.7e9, 1.7e9 + 1e5);
    const Vec y = random.normal(n);
    for (const Mat& X : {columns({celsius, 1.8 * celsius.array() + 32}),
                         columns({celsius.array() + 273.15, celsius}),
                         columns({start, start + celsius, celsius})}) {
      CHECK(fit(X, y).report().dropped == std::vector<Index>{X.cols() - 1});
      CHECK(fit(X * 1e-200, y).report().dropped == std::vector<Index>{X.cols() - 1});
    }
    const Vector<float> floats = celsius.cast<float>();
    Matrix<float> pair(n, 2);
    pair << floats, 1.8F * floats.array() + 32;
    CHECK(fit(pair, y).report().rank == 1);
  }
}

TEST_CASE("a full set of weighted indicators loses its last") {
  Random random(3);
  for (const Index levels : {3, 100}) {
    Mat X = Mat::Zero(20'000, levels);
    for (Index i = 0; i < X.rows(); ++i) X(i, i % levels) = 1;
    CHECK(fit(X, random.normal(20'000), Vec::Constant(20'000, 0.1)).report().dropped ==
          std::vector<Index>{levels - 1});
  }
}

TEST_CASE("a constant column is dropped, or is the intercept if there is none") {
  const Vec y = vec({.3, .1, .7, .2, .9, .4, .6});
  const auto model = fit(Vec::Constant(7, 0.1), y);
  CHECK(worst_error(parameters(model), vec({16.0 / 35, 0})) < 1e-15);
  CHECK(model.report().rank == 0);
  CHECK(
      worst_error(normal_equation(
                      columns({small_x, Vec::Zero(6), Vec::Constant(6, 4), Vec::Ones(6)}), small_y),
                  vec({31.0 / 35, 0, 0.1, 0})) < 1e-14);
}

TEST_CASE("float data is not summed in floats") {
  Matrix<float> X(20'000, 2);
  for (Index i = 0; i < X.rows(); ++i)
    X.row(i) << 1000.1F + 0.25F * static_cast<float>(i % 2), static_cast<float>(i % 3);
  CHECK(fit(X, 2 * (X.col(0).array() - 1000) + X.col(1).array()).coefficients() ==
        Eigen::Vector2f(2, 1));
}

TEST_CASE("squares that would overflow or vanish do not") {
  for (const double unit : {1e160, 1e-170, 1e300, 1e-300}) {
    CHECK(worst_error(parameters(fit(small_x * unit, small_y)), vec({2.0 / 5, 31.0 / 35 / unit})) <
          1e-14);
    CHECK(worst_error(parameters(fit(small_x, small_y * unit)), small_fit * unit) < 1e-14);
    CHECK(worst_error(parameters(fit(small_x, small_y, Vec::Constant(6, unit))), small_fit) <
          1e-14);
    Vec rare = Vec::Zero(1000);
    rare(1) = unit;
    CHECK(relative_error(fit(rare, rare).coefficients()(0), 1) < 1e-14);
  }
  check_throws([] { fit(small_x * 1e-300, small_y * 1e300); }, {"column 0", "overflows"});
}

TEST_CASE("weights are precisions, and a zero weight is the same as deleting the row") {
  CHECK(worst_error(parameters(fit(vec({0, 1, 2}), vec({0, 0, 3}), vec({1, 1, 4}))),
                    vec({-4.0 / 7, 12.0 / 7})) < 1e-14);
  const auto model = fit(vec({1, 2, 3, 4, 5, 6, 7, 1e300, 9}),
                         vec({1, 3, 2, 5, 4, 6, 0, 0, -1e300}), vec({1, 1, 1, 1, 1, 1, 0, 0, 0}));
  CHECK(worst_error(parameters(model), small_fit) < 1e-14);
}

TEST_CASE("the slopes of least norm are those of the pseudo-inverse") {
  struct Shape {
    Index rows, cols, rank;
  };
  for (const Shape shape : {Shape{30, 6, 3},
                            {5, 5, 5},
                            {6, 20, 6},
                            {8, 20, 4},
                            {12, 400, 12},
                            {12, 400, 7},
                            {1, 3, 1},
                            {1, 300, 1}}) {
    Random random(4);
    const Mat X = (4 * random.normal(shape.rows, shape.rank)).array().round().matrix() *
                  (4 * random.normal(shape.rank, shape.cols)).array().round().matrix();
    const Vec y = random.normal(shape.rows);
    Vec w = random.uniforms(shape.rows, 0.5, 2);
    if (shape.rows > 8) w(0) = 0;
    for (const bool intercept : {true, false}) {
      const Vec shares = intercept ? Vec(w / w.sum()) : Vec::Zero(shape.rows);
      const RowVector<double> mean = shares.transpose() * X;
      Eigen::CompleteOrthogonalDecomposition<Mat> solver;
      solver.setThreshold(1e-10).compute(w.cwiseSqrt().asDiagonal() * (X.rowwise() - mean));
      Vec truth(1 + shape.cols);
      truth.tail(shape.cols) =
          solver.solve(w.cwiseSqrt().cwiseProduct(Vec(y.array() - shares.dot(y))));
      truth(0) = shares.dot(y) - mean * truth.tail(shape.cols);
      const auto model =
          fit(X, y, w, {.intercept = intercept, .minimum_norm = shape.rows > shape.cols});
      CAPTURE(shape.rows, shape.cols, shape.rank, intercept);
      CHECK(distance(parameters(model), truth) < 1e-11);
      CHECK(distance(model.predict(X), (X * truth.tail(shape.cols)).array() + truth(0)) < 1e-11);
      CHECK(model.report().rank == solver.rank());
    }
  }
}

TEST_CASE("very wide data is solved in its smaller dimension, or refused if its units forbid") {
  Random random(5);
  Mat X = random.normal(20, 100'000);
  const Vec y = random.normal(20);
  X.col(7) = 1.7e9 + 1e4 * random.normal(20).array();
  const auto model = fit(X, y);
  CHECK(model.report().method == Method::dual);
  CHECK(distance(model.predict(X), y) < 1e-9);
  X.col(7) *= 1e12;
  check_throws([&] { fit(X, y); }, {"standardise"});
  X(3, 11) = nan;
  check_throws([&] { fit(X, y); }, {"row 3, column 11"});
}

TEST_CASE("bad input to fit is refused with its cause") {
  check_throws([] { fit(small_x, vec({1, 2})); }, {"X has 6 rows", "y has 2"});
  check_throws([] { fit(small_x, small_y, vec({1, 2})); }, {"weights has 2"});
  check_throws([] { fit(Mat(0, 3), Vec()); }, {"X is empty", "0 x 3"});
  check_throws([] { fit(Mat(6, 0), small_y); }, {"X is empty"});
  check_throws([] { fit(small_x, small_y, vec({1, 1, -1, 1, 1, 1})); }, {"negative", "row 2"});
  check_throws([] { fit(small_x, small_y, Vec::Zero(6)); }, {"no row has a positive weight"});
  check_throws([] { fit(small_x, small_y, Mat::Ones(6, 2)); }, {"weights must be a vector"});
  check_throws([] { fit(small_x, small_y, {.threads = 0}); }, {"threads"});
  check_throws([] { normal_equation(vec({1, nan}), vec({1, 2})); }, {"A is NaN at row 1"});
}

TEST_CASE("whole floats are exact, so a year's square is not taken for rounding") {
  const Vec years = ramp(6, 2015);
  const Matrix<float> X =
      columns({years, years.cwiseAbs2(), vec({.1, .7, .3, .2, .9, .4})}).cast<float>();
  const Vec expected = fit(X.cast<double>(), small_y).coefficients();
  CHECK(worst_error(fit(X, small_y).coefficients(), expected) < 1e-12);

  Moments<double> moments(3);
  moments.add(X.topRows(4), small_y.head(4));
  for (const Index i : {4, 5}) moments.add(X.row(i), small_y(i));
  CHECK(worst_error(fit(moments).coefficients(), expected) < 1e-12);

  const Matrix<float> rounded = columns({years, years / 3}).cast<float>();
  CHECK(fit(rounded, small_y).report().dropped == std::vector<Index>{1});
}

TEST_CASE("one fraction or huge number anywhere makes a column of floats inexact") {
  const auto check_layout = [](auto X) {
    X = Random(1)
            .uniforms(Index{1100} * 11, -9, 9)
            .array()
            .round()
            .reshaped(1100, 11)
            .cast<float>();
    X(1099, 0) = 0.5F;
    X(512, 3) = -8388607.5F;
    X(700, 4) = 8388607;
    X(0, 7) = -0x1p23F;
    X(1095, 9) = 1e-30F;
    X(513, 10) = 0.1F;
    Vec w = Vec::Constant(1100, 0.3);
    w(513) = 0;
    detail::with_dataset(X, w, w, [](const detail::Dataset& data) {
      const auto epsilons = detail::column_epsilons(data);
      for (Index j = 0; j < 11; ++j)
        CHECK((epsilons[1 + j] > 1e-10) == (j == 0 || j == 3 || j == 7 || j == 9));
      return 0;
    });
  };
  check_layout(Matrix<float>());
  check_layout(Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>());
}

TEST_CASE("one target of extreme size does not spoil the others") {
  Random random(11);
  const Mat X = random.normal(50, 3).array() + 2;
  for (const Index odd : {0, 150, 299}) {
    Mat Y = random.normal(50, 300);
    Y.col(odd) *= 1e-60;
    const Mat far = X.array() + 1e3;
    for (const Mat& rows : {X, far}) {
      const Mat together = fit(rows, Y).predict(rows);
      for (const Index k : {0, 1, 150, 298, 299})
        CHECK(distance(together.col(k), fit(rows, Y.col(k)).predict(rows)) < 1e-11);
    }
  }
}

}  // namespace linreg::test::fit_tests
