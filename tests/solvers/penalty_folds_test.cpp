#include "linreg/linreg.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"

namespace linreg::test::penalty_folds_tests {

struct Sample {
  Mat X;
  Vec y;
  Vec w;

  Sample(Index rows, Index cols) {
    Random random(static_cast<std::uint64_t>(cols));
    X = random.normal(rows, cols);
    y = X.leftCols(3) * vec({2, -1, 0.5}) + 2 * random.normal(rows);
    w = random.uniforms(rows, 0.5, 2);
  }
};

/// The mean and the standard error of the folds' errors, by refitting each.
Vec by_refitting(const Sample& s, const std::vector<Split>& splits, const auto& fit_rows) {
  Vec errors(splits.size());
  Vec shares(splits.size());
  for (Index k = 0; const Split& split : splits) {
    const auto all = Eigen::seqN(0, s.X.cols());
    const auto model = fit_rows(s.X(split.train, all), s.y(split.train), s.w(split.train));
    const Vec residuals = s.y(split.test) - model.predict(s.X(split.test, all));
    shares(k) = s.w(split.test).sum();
    errors(k) = residuals.cwiseAbs2().dot(s.w(split.test)) / shares(k);
    ++k;
  }
  shares /= shares.sum();
  const double mean = errors.dot(shares);
  const double variance = (errors.array() - mean).square().matrix().dot(shares);
  return vec({mean, std::sqrt(variance / static_cast<double>(errors.size() - 1))});
}

TEST_CASE("the caller's folds give the errors, and their standard errors, that refitting does") {
  for (const Index cols : {6, 200}) {
    const Sample s(60, cols);
    for (const auto& splits : {k_fold(60, 4, {.seed = 3}), time_series_folds(60, 3, 2)}) {
      CAPTURE(cols, splits.size());
      const auto lasso =
          fit_lasso(s.X, s.y, s.w, {.penalties = {0.6, 0.3}, .splits = splits}).path();
      const Vec of_lasso = by_refitting(s, splits, [](const Mat& X, const Vec& y, const Vec& w) {
        return fit_lasso(X, y, w, {.penalty = 0.3});
      });
      CHECK(worst_error(vec({lasso.errors(1), lasso.standard_errors(1)}), of_lasso) < 1e-8);
      const auto ridge =
          fit_ridge(s.X, s.y, s.w, {.penalties = {0.6, 0.3}, .splits = splits}).path();
      const Vec of_ridge = by_refitting(s, splits, [](const Mat& X, const Vec& y, const Vec& w) {
        return fit_ridge(X, y, w, {.penalty = 0.3});
      });
      CHECK(worst_error(vec({ridge.errors(1), ridge.standard_errors(1)}), of_ridge) < 1e-8);
    }
  }
}

TEST_CASE("the standard error of leave-one-out is that of the rows' squared errors") {
  for (const Index cols : {6, 200}) {
    Sample s(30, cols);
    s.w.setOnes();
    // Leaving a row out keeps the penalty on the sum of squares, so that on their mean grows.
    const Vec expected =
        by_refitting(s, k_fold(30, 30), [](const Mat& X, const Vec& y, const Vec&) {
          return fit_ridge(X, y, {.penalty = 0.3 * 30 / 29, .standardize = false});
        });
    const auto path = fit_ridge(s.X, s.y, {.standardize = false, .penalties = {0.3}}).path();
    CHECK(worst_error(vec({path.errors(0), path.standard_errors(0)}), expected) < 1e-8);
  }
}

TEST_CASE("the one-standard-error rule takes the largest penalty within one of the best") {
  const Sample s(200, 20);
  for (const auto& model : {fit_lasso(s.X, s.y, {.one_standard_error = true}),
                            fit_ridge(s.X, s.y, {.one_standard_error = true})}) {
    const auto& path = model.path();
    Index best = 0;
    const double least = path.errors.minCoeff(&best);
    const auto within = path.errors.array() <= least + path.standard_errors(best);
    CHECK(model.penalty() == within.select(path.penalties, 0).maxCoeff());
    CHECK(model.penalty() > path.penalties(best));
  }
  Moments<double> moments(20);
  moments.add(s.X, s.y);
  check_throws([&] { fit_lasso(moments, {.one_standard_error = true}); }, {"need the rows"});
  check_throws([&] { fit_ridge(s.X, s.y, {.splits = {{{0, 1}, {200}}}}); }, {"row 200"});
  check_throws(
      [&] {
        fit_lasso(s.X, s.y, {.splits = {train_test_split(200, 0.2)}, .one_standard_error = true});
      },
      {"2 folds"});
}

}  // namespace linreg::test::penalty_folds_tests
