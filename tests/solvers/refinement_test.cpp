// The promise on each side of the switches between plain sums, refinement and double words.
#include <map>

#include "linreg/analysis/summary.hpp"

#include "linreg/preprocessing/bias.hpp"
#include "linreg/solvers/bounded.hpp"
#include "linreg/solvers/fit.hpp"
#include "linreg/solvers/lasso.hpp"
#include "linreg/solvers/ridge.hpp"
#include "support/catch.hpp"
#include "support/exact.hpp"

namespace linreg::test::refinement_tests {

/// A family of problems that grow harder with their argument, from 0 to 1.
struct Family {
  std::uint64_t seed;

  struct Member {
    Mat X;
    Vec y;
    Vec w;
    bool weighted;
    bool intercept;

    LinearModel<double> fitted() const {
      return weighted ? fit(X, y, w, {.intercept = intercept})
                      : fit(X, y, {.intercept = intercept});
    }
  };

  Member operator()(double hardness) const {
    Random random(seed);
    const Index p = 2 + random.below(seed % 10 == 0 ? 78 : 12);
    const Index distinct = 2 * p + 10 + random.below(40);
    const Index times = seed % 4 == 1 ? 1 + random.below(2000 / p / p + 2) : 1;
    const auto along = [&](std::uint64_t kind, double easiest, double hardest) {
      const double share = seed % 3 == kind ? hardness : 0.1 * random.uniform();
      return std::pow(10, easiest + (hardest - easiest) * share);
    };
    const double kappa = along(0, 0, 5);
    const double offset = along(1, -1, 14);
    const double noise = along(2, 0.5, -12);
    Mat X = random.conditioned(distinct, p, kappa);
    X /= X.norm() / std::sqrt(static_cast<double>(X.size()));
    const Vec beta = random.normal(p);
    Vec y = X * beta + noise * random.normal(distinct);
    const Vec means = offset * random.normal(p);
    X.rowwise() += means.transpose();
    if (seed % 8 < 3) y.array() += means.dot(beta);  // which leaves a small intercept
    const bool weighted = seed % 5 == 0;
    const Vec w = random.uniforms(distinct, -3, 3).array().exp().pow(weighted ? 1 : 0);
    return {X.replicate(times, 1), y.replicate(times, 1), w.replicate(times, 1), weighted,
            seed % 7 != 0 || seed % 3 == 1};
  }
};

Method check_promise(const Family::Member& data) {
  const LinearModel<double> model = data.fitted();
  const Exact exact(data.X, data.y, data.w, data.intercept);
  CAPTURE(exact.condition, to_string(model.report().method));
  CHECK(exact.share_of_promise(parameters(model)) <= 1);
  const Summary s = summarize(model);
  CHECK(relative_error(s.residual_sd, exact.residual_sd) < 1e-9);
  CHECK(worst_error(s.standard_errors.tail(exact.slopes.size()), exact.standard_errors) < 1e-9);
  return model.report().method;
}

TEST_CASE("the promise holds just on each side of every switch between methods") {
  std::map<std::pair<Method, Method>, int> switches;
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    const Family family{seed};
    for (const Method left : {Method::plain, Method::refined}) {
      const auto is_before = [&](double hardness) {
        const Method method = family(hardness).fitted().report().method;
        return method == Method::plain || method == left;
      };
      double easy = 0;
      double hard = 1;
      if (!is_before(easy) || is_before(hard)) continue;
      for (int halving = 0; halving < 10; ++halving) {
        const double middle = (easy + hard) / 2;
        (is_before(middle) ? easy : hard) = middle;
      }
      if (!family(hard).fitted().report().dropped.empty()) continue;
      CAPTURE(seed, easy);
      ++switches[{check_promise(family(easy)), check_promise(family(hard))}];
    }
  }
  CHECK(switches[{Method::plain, Method::refined}] > 50);
  CHECK(switches[{Method::refined, Method::double_word}] > 50);
}

/// Correlated numbers far from zero, and every level of a category, of which the last is redundant.
Mat table_with_dummies(Random& random, Index rows) {
  Mat X = Mat::Zero(rows, 24);
  X.leftCols(16) = random.conditioned(rows, 16, 50).array() * std::sqrt(rows) + 300;
  for (Index i = 0; i < rows; ++i) X(i, 16 + (i < 8 ? i : random.below(1 + random.below(8)))) = 1;
  return X;
}

TEST_CASE("refinement drops the columns that double words drop, and keeps those that they keep") {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Random random(seed);
    Mat X = table_with_dummies(random, 400);
    const double gap = seed % 4 == 0 ? 0 : std::pow(10, random.uniform(-15, -8));
    X.col(9) = 0.3 * X.col(2) - 1.7 * X.col(5) + gap * random.normal(400);
    const Vec y = X * random.normal(24) + random.normal(400);
    Moments<double> moments(24);
    moments.add(X, y);
    const auto precise = fit(moments);
    const auto model = fit(X, y);
    CAPTURE(seed, gap, to_string(model.report().method));
    REQUIRE(model.report().dropped == precise.report().dropped);
    if (model.report().dropped.size() == 1) continue;
    if (gap == 0) CHECK(model.report().method == Method::refined);
    CHECK((model.coefficients() - precise.coefficients()).norm() < 1e-13);
    CHECK(relative_error(model.intercept(), precise.intercept()) < 1e-12);
  }
}

TEST_CASE("a refined fit is the same for any threads, storage and instruction set") {
  Random random(1);
  const Mat X = table_with_dummies(random, 30'011);
  const Vec y = X * random.normal(24) + random.normal(X.rows());
  Vec w = random.uniforms(X.rows(), 0.1, 3);
  const auto model = fit(X, y, {.threads = 1});
  REQUIRE(model.report().method == Method::refined);
  CHECK(parameters(fit(X, y, {.threads = 3})) == parameters(model));
  CHECK(parameters(fit(X, y, w, {.threads = 3})) == parameters(fit(X, y, w, {.threads = 1})));
  CHECK(worst_error(fit(RowMat(X), y).coefficients().head(23), model.coefficients().head(23)) <
        1e-15);
  for (const auto isa : instruction_sets()) {
    const detail::Solution solution =
        detail::with_dataset(X, y, detail::Unweighted{}, [&](const detail::Dataset& data) {
          return detail::solve(data, {.intercept = true}, {2, isa});
        });
    CHECK(solution.report.method == Method::refined);
    CHECK(relative_error(solution.slope(0, 3).high, model.coefficients()(3)) < 1e-15);
  }
}

TEST_CASE("refinement serves several targets and a column of ones, and ignores deleted rows") {
  Random random(2);
  Mat X = table_with_dummies(random, 900).leftCols(23);
  const Mat Y = X * random.normal(23, 2) + random.normal(900, 2);
  const Exact exact(X, Y.col(1));
  const auto both = fit(X, Y);
  CHECK(both.report().method == Method::refined);
  CHECK(worst_error(both.coefficients().col(1), exact.slopes) < 1e-14);
  CHECK(exact.share_of_promise(normal_equation(add_bias(X), Y.col(1))) < 0.01);

  Vec w = Vec::Ones(900);
  w(899) = 0;
  X.row(899).setConstant(1e200);
  const auto model = fit(X, Y.col(0), w);
  CHECK(model.report().method == Method::refined);
  CHECK(Exact(X.topRows(899), Y.col(0).head(899)).share_of_promise(parameters(model)) < 0.01);
}

TEST_CASE("ridge from plain sums keeps the promise of ridge from double words") {
  for (std::uint64_t seed = 0; seed < 1500; ++seed) {
    Random random(seed);
    const auto data = Family{seed}(random.uniform(0, 0.7));
    const RidgeOptions options{.penalty = std::pow(10, random.uniform(-14, 4)),
                               .standardize = seed % 2 == 0,
                               .intercept = data.intercept};
    Moments<double> moments(data.X.cols());
    moments.add(data.X, data.y, data.w);
    const auto precise = fit_ridge(moments, options);
    const auto model = data.weighted ? fit_ridge(data.X, data.y, data.w, options)
                                     : fit_ridge(data.X, data.y, options);
    const Vec sd = moments.covariance().diagonal().cwiseSqrt();
    const auto sizes = [&](const Vec& slopes) {
      return slopes.cwiseProduct(sd.head(slopes.size())).cwiseAbs().maxCoeff();
    };
    const double y_sd = sd(data.X.cols());
    const double y_size = data.intercept ? y_sd : std::hypot(y_sd, moments.mean()(data.X.cols()));
    CAPTURE(seed);
    CHECK(sizes(model.coefficients() - precise.coefficients()) <=
          1e-12 * std::max(y_size, sizes(precise.coefficients())));
    CHECK(std::abs(model.intercept() - precise.intercept()) <=
          1e-12 * std::max(y_size, std::abs(precise.intercept())));
  }
}

TEST_CASE(
    "the lasso from plain sums is that from double words, on repeated and redundant columns") {
  for (std::uint64_t seed = 0; seed < 16; ++seed) {
    Random random(seed);
    const Index distinct = seed % 2 == 0 ? 40 : 20'000;
    Mat few = table_with_dummies(random, distinct);
    few.col(9) = 0.3 * few.col(2) - 1.7 * few.col(5);
    few.col(10) = 0.1 * few.col(17);
    const Mat X = few.replicate(20'000 / distinct, 1);
    const Vec y = X * random.normal(24) + random.normal(20'000);
    const Vec w = random.uniforms(distinct, 0.5, 2)
                      .array()
                      .pow(seed % 3 == 0)
                      .replicate(20'000 / distinct, 1);
    Moments<double> moments(24);
    moments.add(X, y, w);
    const auto chosen = fit_lasso(X, y, w);
    for (const double penalty : {chosen.penalty(), 1e-2, 1e-9, 0.0}) {
      CAPTURE(seed, penalty);
      const Vec precise = fit_lasso(moments, {.penalty = penalty}).predict(few);
      const auto model =
          penalty == chosen.penalty() ? chosen : fit_lasso(X, y, w, {.penalty = penalty});
      CHECK((model.predict(few) - precise).cwiseAbs().maxCoeff() < 1e-9);
    }
  }
}

TEST_CASE("slopes of given signs from plain sums keep the promise") {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    Random random(seed);
    const Mat X = table_with_dummies(random, 10'000).leftCols(23);
    Vec y = X * random.normal(23) + random.normal(10'000);
    if (seed == 3 && y.mean() < 0) y = -y;  // or, with no intercept, no slope would be free
    Moments<double> moments(23);
    moments.add(X, y);
    const Vec lower = Vec::Zero(23);
    const Vec upper = Vec::Constant(23, inf);
    const auto precise = fit_bounded(moments, lower, upper, {.intercept = seed != 3});
    const auto model = fit_bounded(X, y, lower, upper, {.intercept = seed != 3});
    CAPTURE(seed);
    CHECK(((model.coefficients().array() == 0) == (precise.coefficients().array() == 0)).all());
    CHECK(std::abs(model.intercept() - precise.intercept()) <=
          1e-12 * std::abs(precise.intercept()));

    std::vector<Index> free_columns;
    for (Index j = 0; j < X.cols(); ++j) {
      if (precise.coefficients()(j) > 0) free_columns.push_back(j);
    }
    const Exact exact(X(Eigen::indexing::all, free_columns), y, {}, seed != 3);
    const LinearFunction<double> free(model.intercept(), Vec(model.coefficients()(free_columns)));
    CHECK(exact.share_of_promise(parameters(free)) <= 1);
  }
}

}  // namespace linreg::test::refinement_tests
