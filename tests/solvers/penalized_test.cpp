#include "linreg/solvers/lasso.hpp"
#include "linreg/solvers/ridge.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/exact.hpp"
#include "support/problems.hpp"

namespace linreg::test::penalized_tests {

/// How far a fit is from the optimum of the elastic net, by its worst subgradient.
double violation(const Problem& problem, const LinearFunction<double>& model, double penalty,
                 const LassoOptions& options) {
  const Vec forces = problem.forces(problem.residuals(model));
  double worst = relative_error(forces(model.columns()), 0);
  for (Index j = 0; j < model.columns(); ++j) {
    const double beta = model.coefficients()(j);
    if (problem.sds(j) == 0) {
      worst = std::max(worst, std::abs(beta));
      continue;
    }
    const double unit = options.standardize ? problem.sds(j) : 1;
    const double strength =
        penalty *
        (options.penalty_factors.empty() ? 1
                                         : options.penalty_factors[static_cast<std::size_t>(j)]) *
        unit / problem.sds(j);
    const double rest = forces(j) - strength * (1 - options.l1_ratio) * beta * unit;
    const double l1 = strength * options.l1_ratio;
    worst =
        std::max(worst, beta == 0 ? std::abs(rest) - l1 : std::abs(rest - std::copysign(l1, beta)));
  }
  return worst;
}

TEST_CASE("ridge and lasso meet their optimality conditions, tall or wide") {
  for (std::uint64_t seed = 0; seed < 120; ++seed) {
    const Problem problem(seed, seed % 7 < 3 ? 25 : 150,
                          seed % 7 == 0   ? 300
                          : seed % 7 == 1 ? 60
                                          : 12);
    const double penalty = std::pow(10, Random(seed).uniform(-6, 0));
    LassoOptions options{.penalty = penalty,
                         .l1_ratio = 0,
                         .standardize = seed % 11 < 7,
                         .intercept = problem.intercept};
    CAPTURE(seed, penalty);
    const auto ridge = fit_ridge(
        problem.X, problem.y, problem.w,
        {.penalty = penalty, .standardize = options.standardize, .intercept = problem.intercept});
    CHECK(violation(problem, ridge, penalty, options) < 1e-9);
    if (seed % 13 < 4) {
      for (Index j = 0; j < problem.X.cols(); ++j)
        options.penalty_factors.push_back(j == 2 ? 0 : 1 + static_cast<double>(j % 3));
    }
    for (const double ratio : {1.0, 0.5}) {
      options.l1_ratio = ratio;
      CHECK(violation(problem, fit_lasso(problem.X, problem.y, problem.w, options), penalty,
                      options) < 1e-9);
    }
  }
}

TEST_CASE("ridge equals its closed form in high precision") {
  Random random(1);
  const Mat X = random.conditioned(80, 6, 1e7).array() + 100;
  const Vec y = random.normal(80);
  for (const double penalty : {1e-14, 1e-3, 50.0}) {
    const Exact exact(X, y, {}, true, penalty * Exact(X, y).sds.head(6).cwiseAbs2());
    CHECK(distance(fit_ridge(X, y, {.penalty = penalty}).coefficients(), exact.slopes) < 1e-13);
  }
}

TEST_CASE("ridge does not shrink the intercept, whatever the weights add up to") {
  const Vec x = vec({-1, 0, 1});
  const Vec y = 100 + 2 * x.array();
  const RidgeOptions options{.penalty = 2.0 / 3, .standardize = false};
  CHECK(worst_error(parameters(fit_ridge(x, y, options)), vec({100, 1})) < 1e-15);
  CHECK(worst_error(parameters(fit_ridge(x, y, Vec::Constant(3, 10), options)), vec({100, 1})) <
        1e-15);
  CHECK(fit_ridge(x.cast<float>(), y.cast<float>(), options).coefficients()(0) == 1.0F);
}

TEST_CASE(
    "ridge's leave-one-out errors are those of refitting with the scales and total penalty fixed") {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    const Problem problem(seed, 20, seed % 3 == 0 ? 140 : 5);
    const auto model = fit_ridge(problem.X, problem.y, problem.w,
                                 {.intercept = problem.intercept, .penalties = {1e-3, 3, 0.1}});
    const Mat Z =
        problem.X *
        (problem.sds.array() > 0).select(problem.sds.cwiseInverse(), 0).matrix().asDiagonal();
    for (Index k = 0; k < 3; ++k) {
      const double penalty = model.path().penalties(k);
      double error = 0;
      for (Index i = 0; i < 20; ++i) {
        const RidgeOptions options{.penalty = penalty / (1 - problem.shares(i)),
                                   .standardize = false,
                                   .intercept = problem.intercept};
        const auto refit = fit_ridge(without_row(Z, i), without_row(problem.y, i),
                                     without_row(problem.w, i), options);
        error += problem.shares(i) * std::pow(refit.predict(Z.row(i)) - problem.y(i), 2);
      }
      CAPTURE(seed, penalty);
      CHECK(relative_error(model.path().errors(k), error) < 1e-8);
      if (penalty != model.penalty()) continue;
      CHECK(model.path().errors(k) == model.path().errors.minCoeff());
      CHECK(distance(model.path().coefficients.col(k), model.coefficients()) < 1e-9);
    }
  }
}

TEST_CASE("the lasso does not stop early on nearly equal columns") {
  const Vec a = vec({-3, -1, 1, 3});
  const Vec b = a + 0.01 * vec({1, -1, -1, 1});
  CHECK(
      worst_error(
          fit_lasso(columns({a, b}), a + b, {.penalty = 1e-6, .standardize = false}).coefficients(),
          vec({1 - 2e-7, 1})) < 1e-10);
}

TEST_CASE("the lasso's path starts at zero, and its errors are those of refitting each fold") {
  for (const std::uint64_t seed : {0U, 2U, 4U, 6U, 10U}) {
    Problem problem(seed, 40, seed % 3 == 0 ? 150 : 8);
    problem.X.col(3) = Vec::Unit(40, 5);  // constant in one fold's training rows
    if (seed > 4) problem.w = ramp(40, 1);
    const LassoOptions options{.l1_ratio = seed == 2 ? 0.6 : 1,
                               .intercept = problem.intercept,
                               .path_length = 12,
                               .folds = 3,
                               .seed = 9};
    const auto model = fit_lasso(problem.X, problem.y, problem.w, options);
    const PenaltyPath<double>& path = model.path();
    CAPTURE(seed);
    CHECK(path.coefficients.col(0).isZero(0));
    CHECK_FALSE(path.coefficients.col(1).isZero(0));
    CHECK(distance(lasso_path(problem.X, problem.y, problem.w, options).coefficients,
                   path.coefficients.leftCols(12)) < 1e-8);
    for (const Index k : {0, 5, 11}) {
      LassoOptions fixed = options;
      fixed.penalty = path.penalties(k);
      double error = 0;
      for (const Split& split : k_fold(40, 3, {.seed = 9})) {
        const auto refit = fit_lasso(problem.X(split.train, Eigen::seqN(0, problem.X.cols())),
                                     problem.y(split.train), problem.w(split.train), fixed);
        error += problem.residuals(refit)(split.test).cwiseAbs2().dot(problem.w(split.test));
      }
      CHECK(relative_error(path.errors(k), error / problem.w.sum()) < 1e-8);
    }
  }
}

TEST_CASE("moments give the same penalised fits, and choose a penalty by GCV") {
  const Problem problem(0, 400, 6);
  Moments<double> moments(6);
  moments.add(problem.X, problem.y);
  CHECK(distance(parameters(fit_lasso(moments, {.penalty = 0.01})),
                 parameters(fit_lasso(problem.X, problem.y, {.penalty = 0.01}))) < 1e-12);
  CHECK(distance(parameters(fit_ridge(moments, {.penalty = 0.01})),
                 parameters(fit_ridge(problem.X, problem.y, {.penalty = 0.01}))) < 1e-12);
  CHECK(worst_error(fit_ridge(moments).path().errors,
                    fit_ridge(problem.X, problem.y).path().errors) < 0.01);
  const auto lasso = fit_lasso(moments);
  const auto used = static_cast<double>((lasso.coefficients().array() != 0).count() + 1);
  CHECK(relative_error(lasso.path().errors.minCoeff(),
                       problem.residuals(lasso).squaredNorm() / 400 / std::pow(1 - used / 400, 2)) <
        1e-10);
  moments.decay(0.5);
  check_throws([&] { fit_ridge(moments); }, {"decayed"});
}

TEST_CASE("units do not change a standardised fit, and a constant y gets no slopes") {
  const Problem problem(0, 60, 4);
  const Vec units = vec({1e150, 1e-150, 1, 1e9});
  const Mat X = problem.X * units.asDiagonal();
  CHECK(distance(fit_lasso(X, problem.y).coefficients().cwiseProduct(units),
                 fit_lasso(problem.X, problem.y).coefficients()) < 1e-8);
  CHECK(distance(fit_ridge(X, problem.y).coefficients().cwiseProduct(units),
                 fit_ridge(problem.X, problem.y).coefficients()) < 1e-8);
  CHECK(parameters(fit_lasso(X, Vec::Constant(60, 0.1))) == vec({0.1, 0, 0, 0, 0}));
  CHECK(parameters(fit_ridge(X, Vec::Constant(60, 0.1))) == vec({0.1, 0, 0, 0, 0}));
  check_throws([] { fit_ridge(small_x, small_y, {.penalty = -1}); }, {"penalty"});
  check_throws([] { fit_lasso(small_x, small_y, {.l1_ratio = 2}); }, {"l1_ratio"});
  check_throws([] { fit_lasso(small_x, small_y, {.folds = 7}); }, {"7 folds"});
  check_throws([] { fit_lasso(vec({1, 2, 3, 4, nan, 6}), small_y); }, {"X is NaN at row 4"});
}

TEST_CASE("a chosen elastic net fits as well in any units of y") {
  Random random(7);
  const Mat X = random.conditioned(300, 4, 5);
  const Vec y = X * vec({2, -1, 1, 0.5}) + random.normal(300);
  const double best = (y - fit(X, y).predict(X)).norm();
  for (const double unit : {1e-30, 1e-6, 1.0, 1e5, 1e30}) {
    for (const double ratio : {0.0, 0.01, 0.5, 1.0}) {
      CAPTURE(unit, ratio);
      CHECK((y - fit_lasso(X, unit * y, {.l1_ratio = ratio}).predict(X) / unit).norm() <
            1.01 * best);
    }
  }
}

TEST_CASE("the search for a penalty goes past the end of its grid") {
  const auto wave = [](double period) {
    return Vec(ramp(40).unaryExpr(
        [=](double i) { return std::fmod(i, 2 * period) < period ? 1.0 : -1.0; }));
  };
  const Mat X = columns({wave(1), wave(2)});
  for (const double strong : {200.0, 1e5}) {
    const Vec y = X * vec({strong, 1}) + 0.01 * wave(4);
    CHECK(std::abs(fit_lasso(X, y, {.penalty_factors = {1 / strong, 1}}).coefficients()(1) - 1) <
          0.01);
    CHECK(std::abs(fit_lasso(X, y).coefficients()(1) - 1) < 0.01);
  }
  CHECK(worst_error(fit_ridge(X, X * vec({200, 1}) + 1e-9 * wave(4)).coefficients(),
                    vec({200, 1})) < 1e-10);

  Random random(8);
  const Mat graded = random.normal(200, 3) * vec({1e9, 1, 1e-2}).asDiagonal();
  const Vec slopes = vec({1e-9, 1, 100});
  const Vec y = graded * slopes + 0.01 * random.normal(200);
  CHECK(worst_error(fit_ridge(graded, y, {.standardize = false}).coefficients(), slopes) < 0.01);
  CHECK(worst_error(fit_lasso(graded, y, {.standardize = false}).coefficients(), slopes) < 0.01);
}

TEST_CASE("a penalty chosen from moments is about as good as one chosen from the rows") {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    const Index p = 98 + static_cast<Index>(seed % 4);
    Random random(seed);
    const Mat X = random.uniforms(1100 * p, -1, 1).reshaped(1100, p);
    const Vec y = X.leftCols(5).rowwise().sum() + random.uniforms(1100, -2, 2);
    Moments<double> moments(p);
    moments.add(X.topRows(100), y.head(100));
    const auto held_out = [&](const auto& model) {
      return (y - model.predict(X)).tail(1000).norm();
    };
    CAPTURE(seed);
    CHECK(held_out(fit_ridge(moments)) < 1.15 * held_out(fit_ridge(X.topRows(100), y.head(100))));
    for (const double ratio : {0.0, 0.5, 1.0}) {
      const LassoOptions options{.l1_ratio = ratio, .path_length = 40};
      CAPTURE(ratio);
      CHECK(held_out(fit_lasso(moments, options)) <
            1.15 * held_out(fit_lasso(X.topRows(100), y.head(100), options)));
    }
  }
}

TEST_CASE("the leave-one-out error keeps its digits at a row of leverage 1 and a tiny penalty") {
  const Mat X = columns({small_x, Vec::Unit(6, 5)});
  const Vec errors = fit_ridge(X, small_y, {.penalties = {1e-9, 1e-15, 1e-30}}).path().errors;
  CHECK(std::abs(errors(1) - 1.5696) < 1e-4);
  CHECK(worst_error(errors, Vec::Constant(3, errors(0))) < 1e-7);

  Random random(9);
  const Vec wide =
      fit_ridge(random.normal(20, 200), random.normal(20), {.penalties = {1e-9, 1e-18}})
          .path()
          .errors;
  CHECK(relative_error(wide(1), wide(0)) < 1e-7);
}

TEST_CASE("a wide elastic net with more non-zeros than rows is optimal") {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const Problem problem(seed, 30, 700);
    LassoOptions options{.l1_ratio = seed % 3 == 0 ? 0 : 0.02,
                         .standardize = seed < 9,
                         .intercept = problem.intercept};
    options.penalty = std::pow(10, Random(seed).uniform(-5, 0));
    if (seed % 4 == 2) {
      options.penalty_factors.assign(700, 1);
      options.penalty_factors[0] = options.penalty_factors[5] = options.penalty_factors[699] = 0;
    }
    const auto model = fit_lasso(problem.X, problem.y, problem.w, options);
    CAPTURE(seed);
    CHECK((model.coefficients().array() != 0).count() > 60);
    CHECK(violation(problem, model, *options.penalty, options) < 1e-9);
  }
}

}  // namespace linreg::test::penalized_tests
