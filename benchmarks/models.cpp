// Statistics, curves and the other objectives.
#include <linreg/linreg.hpp>

#include "peers.hpp"

namespace bench {

void statistics_section() {
  duel_table("Statistics, at 1,000,000 × 16");
  const Problem problem(1'000'000, 16);
  const Mat& X = problem.X;
  const Vec& y = problem.y;
  const auto model = linreg::fit(X, y);
  const auto against_statsmodels = [&, &peers = python().with(X, y)](const char* work,
                                                                     double target,
                                                                     const char* call, auto ours) {
    duel(work, target, {native("linreg", ours), peers.peer("statsmodels", call)});
  };
  against_statsmodels("`fit` and `summarize`", 50, "summary",
                      [&] { return linreg::summarize(linreg::fit(X, y)).standard_errors; });
  against_statsmodels("HC3", 10, "hc3", [&] {
    return linreg::summarize(model, X, y, linreg::HC3{}).standard_errors;
  });
  against_statsmodels("Newey-West, 7 lags", 10, "newey_west 7", [&] {
    return linreg::summarize(model, X, y, linreg::NeweyWest{.lags = 7}).standard_errors;
  });
  against_statsmodels("`diagnose`", 10, "influence",
                      [&] { return std::move(linreg::diagnose(model, X, y).cooks_distance); });
  against_statsmodels("`prediction_interval`", 0, "prediction_interval",
                      [&] { return std::move(linreg::prediction_interval(model, X).upper); });
}

void curves_section() {
  duel_table("Curves and features");
  Random random(1);
  const Vec x = random.uniforms(1'000'000, 0, 10);
  const Vec y = x.array().sin() + random.normal(x.size()).array();
  const auto polynomial =
      native("`fit_polynomial`", [&] { return linreg::fit_polynomial(x, y, 8); });
  duel("`fit_polynomial`, 1,000,000 points, degree 8", 20,
       {polynomial, python().with(x, y).peer("NumPy", "numpy_polynomial 8")});
  duel("`select_degree` up to 8, on the same", 0,
       {native("linreg", [&] { return linreg::select_degree(x, y, 8).errors(0); }), polynomial});

  const auto local = [&](Index count) {
    return native("", [&, count] {
      return linreg::fit_local(x.head(count), y.head(count), {.span = 0.3}).predict(x.head(count));
    });
  };
  duel("`fit_local`, 20,000 points, span 0.3, 3 passes", 50,
       {local(20'000),
        python().with(x.head(20'000), y.head(20'000)).peer("statsmodels", "lowess 0.3 3")});

  const auto transform = [&](const char* work, const Mat& X, const linreg::Term& term, int kind) {
    const linreg::Features features(X, {term});
    duel(work, 3,
         {native("linreg", [&] { return features.transform(X); }),
          python().with(X, y).peer("scikit-learn", concat("transformer ", kind))});
  };
  transform("Cubic in 3 columns, 1,000,000 rows", random.normal(x.size(), 3),
            linreg::polynomial({0, 1, 2}, 3), 0);
  transform("Spline of 6 columns", x, linreg::spline(0, 6), 1);
  transform("One-hot of 10 levels", x.array().floor(), linreg::one_hot(0), 2);

  table("`fit_local` at ten times the points", {"Points", "Time", "Growth (target)"});
  const auto results = race({local(1000), local(10'000), local(100'000), local(1'000'000)});
  for (std::size_t k = 0; k < results.size(); ++k) {
    row({grouped(std::lround(std::pow(10, k + 3))), duration(results[k].seconds),
         k == 0 ? "" : against(results[k].seconds / results[k - 1].seconds, 15, true)});
  }
}

void objectives_section() {
  duel_table("Other objectives");
  const Problem tall(100'000, 100);
  const Vec penalties = linreg::fit_ridge(tall.X, tall.y, {.standardize = false}).path().penalties;
  python().with(tall.X, tall.y).share("penalties", penalties);
  duel("`fit_ridge`, 100,000 × 100, 50 penalties", 20,
       {native("linreg", [&] { return linreg::fit_ridge(tall.X, tall.y, {.standardize = false}); }),
        python().peer("RidgeCV", "ridge")});
  duel("`fit_lasso`, 100,000 × 100, 5 folds", 10,
       {native("linreg", [&] { return linreg::fit_lasso(tall.X, tall.y, {.standardize = false}); }),
        python().peer("LassoCV", "lasso")});
  duel("`fit_bounded`, 100,000 × 100", 10,
       {native("linreg",
               [&] {
                 return linreg::fit_bounded(tall.X, tall.y, 0, linreg::unbounded,
                                            {.intercept = false});
               }),
        python().peer("SciPy's nnls", "nnls")});

  Problem wide(500, 10'000);
  wide.y = wide.X.leftCols(30) * Random(1).normal(30) + Random(2).normal(500);
  for (const Problem* problem : {&tall, &std::as_const(wide)}) {
    r().with(problem->X, problem->y)
        .share("penalties", linreg::lasso_path(problem->X, problem->y).penalties);
    duel("`lasso_path`, " + shape(problem->X.rows(), problem->X.cols()), 2,
         {native(
              "linreg", [&] { return linreg::lasso_path(problem->X, problem->y); },
              [](const auto& path) { return Vec(path.coefficients.rightCols(1)); }),
          r().peer("glmnet", "lasso_path")});
  }

  Problem spoilt(100'000, 16);
  spoilt.y.head(5000) += 20 * Random(3).normal(5000);
  duel("`fit_huber`, 100,000 × 16", 5,
       {native("linreg", [&] { return linreg::fit_huber(spoilt.X, spoilt.y); }),
        python().with(spoilt.X, spoilt.y).peer("RLM", "rlm"),
        python().peer("HuberRegressor", "huber")});
  duel("`fit_quantile` at 0.9, 100,000 × 16", 2,
       {native("linreg", [&] { return linreg::fit_quantile(spoilt.X, spoilt.y, 0.9); }),
        r().with(spoilt.X, spoilt.y).peer("quantreg, fn", "quantile 0.9 fn"),
        r().peer("quantreg, pfn", "quantile 0.9 pfn"),
        r().peer("quantreg, pfnb", "quantile 0.9 pfnb")});
}

}  // namespace bench
