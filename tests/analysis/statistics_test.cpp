#include <thread>
#include "linreg/linreg.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace linreg::test::statistics_tests {

using detail::is_nan;

bool mentions(const Summary& s, const std::string& text) {
  return to_string(s).find(text) != std::string::npos;
}

TEST_CASE("zero weights and redundant columns leave the statistics of the rest") {
  const Vec x = ramp(9, 1);
  const Vec y = vec({1, 3, 2, 5, 4, 6, 0, 0, 0});
  const Vec w = vec({1, 1, 1, 1, 1, 1, 0, 0, 0});
  Moments<double> moments(1);
  moments.add(small_x, small_y);
  const Summary redundant = summarize(fit(columns({small_x, 2 * small_x}), small_y), {"a", "b"});
  for (const Summary& s : {summarize(fit(x, y, w)), summarize(fit(moments)), redundant,
                           summarize(fit_polynomial(small_x, small_y, 1)),
                           summarize(fit(add_bias(small_x), small_y, {.intercept = false})),
                           summarize(fit(small_x, columns({small_x, small_y})))[1]}) {
    CHECK(worst_error(s.standard_errors.head(2), vec({0.903959543975, 0.232115382990})) < 1e-11);
    CHECK(relative_error(s.p_values(1), 0.0188454810496) < 1e-11);
    CHECK(relative_error(s.f_p_value, 0.0188454810496) < 1e-11);
    CHECK(relative_error(s.residual_sd, std::sqrt(132.0 / 35 / 4)) < 1e-14);
    CHECK(s.residual_df == 4);
  }
  CHECK(is_nan(redundant.standard_errors(2)));
  CHECK(mentions(redundant, "b was dropped"));
  CHECK(relative_error(summarize(fit(small_x * 1e-170, small_y * 1e100)).standard_errors(1),
                       0.232115382990e270) < 1e-11);
}

TEST_CASE("a statistic that does not exist is NaN, and the table says why") {
  const Summary constant = summarize(fit(ramp(7), Vec::Constant(7, 0.1)));
  CHECK(constant.estimates == vec({0.1, 0}));
  CHECK((is_nan(constant.r_squared) && is_nan(constant.p_values(1)) && is_nan(constant.f_p_value) &&
         mentions(constant, "y does not vary")));

  const auto two_points = fit(vec({1, 2}), vec({3, 7}));
  CHECK(two_points.coefficients()(0) == 4);
  CHECK((is_nan(summarize(two_points).standard_errors(1)) &&
         mentions(summarize(two_points), "no residual degrees of freedom")));
  CHECK(is_nan(prediction_interval(two_points, small_x).upper(0)));

  Moments<double> moments(1);
  moments.add(small_x, small_y);
  moments.decay(0.5);
  CHECK((is_nan(summarize(fit(moments)).standard_errors(1)) &&
         mentions(summarize(fit(moments)), "decay")));
  const auto wide = fit(Random(1).normal(3, 5), vec({1, 2, 4}));
  CHECK(mentions(summarize(wide), "least norm"));
  CHECK(is_nan(confidence_interval(wide, Mat::Ones(1, 5)).lower(0)));
}

TEST_CASE("R² through the origin is labelled uncentred") {
  const Summary s = summarize(fit(vec({1, 2, 3}), vec({11, 12, 13}), {.intercept = false}));
  CHECK(relative_error(s.estimates(0), 37.0 / 7) < 1e-15);
  CHECK(relative_error(s.r_squared, 1369.0 / 1519) < 1e-14);
  CHECK(mentions(s, "uncentred"));
}

TEST_CASE("a row of leverage 1 leaves undefined only the errors that rest on it") {
  const Mat X = columns({small_x, Vec::Unit(6, 5)});
  for (const bool reversed : {false, true}) {
    const Mat rows = reversed ? Mat(X.colwise().reverse()) : X;
    const Vec y = reversed ? Vec(small_y.reverse()) : small_y;
    const Summary s = summarize(fit(rows, y), rows, y, HC3{});
    CHECK(worst_error(s.standard_errors.head(2), vec({1.19097, 0.41527})) < 2e-5);
    CHECK((is_nan(s.standard_errors(2)) && mentions(s, "x1 rests on a row with leverage 1")));
    CHECK(is_nan(diagnose(fit(rows, y), rows, y).studentized(reversed ? 0 : 5)));
  }
}

TEST_CASE("only least-squares models have these statistics") {
  STATIC_REQUIRE(LeastSquaresModel<Pipeline<LinearModel<float>>>);
  STATIC_REQUIRE(!LeastSquaresModel<decltype(fit_lasso(small_x, small_y))>);
  STATIC_REQUIRE(!LeastSquaresModel<decltype(fit_quantile(small_x, small_y, 0.5))>);
  STATIC_REQUIRE(!LeastSquaresModel<Pipeline<PenalizedModel<double>>>);
}

TEST_CASE("a weighted model needs weights again") {
  const auto model = fit(small_x, small_y, Vec::Constant(6, 1e8));
  check_throws([&] { prediction_interval(model, small_x); }, {"weights"});
  check_throws([&] { diagnose(model, small_x, small_y); }, {"weights"});
  check_throws([&] { summarize(model, small_x, small_y, HC1{}); }, {"weights"});
  check_throws([&] { diagnose(fit(small_x, small_y), small_x.head(4), small_y.head(4)); },
               {"6 rows", "4"});
  CHECK(worst_error(prediction_interval(model, small_x, Vec::Constant(6, 1e8)).upper,
                    prediction_interval(fit(small_x, small_y), small_x).upper) < 1e-13);
}

TEST_CASE("rows other than the training data are refused, and those of a hard fit are not") {
  Random random(9);
  const Mat X = random.normal(50, 2);
  const Vec y = X.col(0) * 3 + random.normal(50);
  const auto model = fit(X, y);
  const Mat swapped = X.rowwise().reverse();
  const Vec w = random.uniforms(50, 1, 3);
  check_throws([&] { summarize(model, swapped, y, HC3{}); }, {"was fitted to"});
  check_throws([&] { summarize(model, X, 2 * y, NeweyWest{}); }, {"was fitted to"});
  check_throws([&] { diagnose(model, X, y, w); }, {"was fitted to"});

  for (const double kappa : {1.0, 1e5, 1e10}) {
    const Mat hard = random.conditioned(50, 5, kappa).array() + 1e12 / (kappa * kappa);
    for (const double noise : {0.0, 1e-9, 1.0}) {
      const Vec target = hard * random.normal(5) + noise * y;
      const Eigen::VectorXf narrow = target.cast<float>();
      CHECK(std::abs(diagnose(fit(hard, target), hard, target).leverage.sum() - 6) < 1e-3);
      CHECK_NOTHROW(diagnose(fit(hard, narrow, w, {.intercept = false}), hard, narrow, w));
    }
  }
  CHECK(prediction_interval(model, {1, 2}).upper ==
        prediction_interval(model, Eigen::RowVector2d(1, 2)).upper);
}

TEST_CASE("known variances are not rescaled by the residuals") {
  const auto model = fit(small_x, small_y, Vec::Constant(6, 4));
  const Summary s = summarize(model, KnownVariance{});
  CHECK(relative_error(s.standard_errors(1), 0.5 / std::sqrt(17.5)) < 1e-14);
  CHECK(relative_error(s.chi_squared, 4 * 132.0 / 35) < 1e-14);
  CHECK(relative_error(s.chi_squared_p_value,
                       std::exp(-s.chi_squared / 2) * (1 + s.chi_squared / 2)) < 1e-12);
  CHECK(relative_error(s.upper(1) - s.estimates(1), 1.959963984540054 * s.standard_errors(1)) <
        1e-12);
  CHECK(relative_error(confidence_interval(model, vec({3.5}), 0.95, KnownVariance{}).upper(0),
                       3.5 + 1.959963984540054 * 0.5 / std::sqrt(6)) < 1e-12);
}

TEST_CASE("a polynomial's statistics are those of its powers") {
  Random random(2);
  const Vec x = random.uniforms(300, 1, 3);
  const Vec y = random.normal(300);
  const Mat powers = polynomial_features(x, 3);
  for (const bool intercept : {true, false}) {
    const auto curve = fit_polynomial(x, y, 3, {.intercept = intercept});
    const auto model = fit(powers, y, {.intercept = intercept});
    CHECK(worst_error(summarize(curve).covariance, summarize(model).covariance) < 1e-10);
    CHECK(worst_error(summarize(curve, x, y, HC2{}).standard_errors,
                      summarize(model, powers, y, HC2{}).standard_errors) < 1e-10);
    CHECK(distance(prediction_interval(curve, x).lower, prediction_interval(model, powers).lower) <
          1e-11);
    CHECK(distance(diagnose(curve, x, y).cooks_distance,
                   diagnose(model, powers, y).cooks_distance) < 1e-10);
  }
}

TEST_CASE("robust errors equal their formulas across blocks, threads and zero weights") {
  Random random(3);
  const Index n = 30'000;
  const Mat X = random.normal(n, 2);
  const Vec y = random.normal(n).cwiseProduct(X.col(0));
  const Vec w = random.uniforms(n, -0.5, 2).cwiseMax(0);
  const auto model = fit(X, y, w);
  std::vector<Index> kept;
  for (Index i = 0; i < n; ++i) {
    if (w(i) > 0) kept.push_back(i);
  }
  const Mat A = add_bias(X);
  const Mat all_scores = w.cwiseProduct(y - model.predict(X)).asDiagonal() * A;
  const Mat scores = all_scores(kept, Eigen::seqN(0, A.cols()));
  const Mat bread = (A.transpose() * w.asDiagonal() * A).inverse();
  for (const Index lags : {0, 5, 1500}) {
    Mat meat = scores.transpose() * scores;
    for (Index lag = 1; lag <= lags; ++lag) {
      const Mat cross = scores.topRows(scores.rows() - lag)
                            .transpose()
                            .lazyProduct(scores.bottomRows(scores.rows() - lag));
      meat += (1 - static_cast<double>(lag) / static_cast<double>(lags + 1)) *
              (cross + cross.transpose());
    }
    CHECK(distance(summarize(model, X, y, w, NeweyWest{.lags = lags}).covariance,
                   bread * meat * bread) < 1e-11);
    if (lags == 0)
      CHECK(distance(summarize(model, X, y, w, HC0{}).covariance, bread * meat * bread) < 1e-11);
  }
}

TEST_CASE("95% intervals cover 95%") {
  Random random(4);
  const Mat X = random.normal(8, 2);
  const Mat at = random.normal(1, 2);
  const Vec beta = vec({1, -2});
  const double mean = (at * beta)(0);
  constexpr int trials = 4000;
  Vec covered = Vec::Zero(3);
  for (int trial = 0; trial < trials; ++trial) {
    const auto model = fit(X, X * beta + random.normal(8));
    const Summary s = summarize(model);
    const auto holds = [](const auto& limits, Index k, double value) {
      return limits.lower(k) <= value && value <= limits.upper(k) ? 1.0 : 0.0;
    };
    covered += vec({holds(s, 1, 1), holds(confidence_interval(model, at), 0, mean),
                    holds(prediction_interval(model, at), 0, mean + random.normal())});
  }
  CHECK((covered.array() / trials - 0.95).abs().maxCoeff() < 3 * std::sqrt(0.95 * 0.05 / trials));
}

#if !defined(__EMSCRIPTEN__)  // which has no threads by default
TEST_CASE("one model serves concurrent callers") {
  const auto model = fit(small_x, small_y);
  const auto report = [&] {
    return to_string(summarize(model, small_x, small_y, HC3{})) +
           detail::number_text(prediction_interval(model, small_x).upper(0));
  };
  std::vector<std::string> results(4);
  std::vector<std::thread> threads;
  threads.reserve(results.size());
  for (std::string& result : results) threads.emplace_back([&] { result = report(); });
  for (std::thread& thread : threads) thread.join();
  CHECK(results == std::vector<std::string>(4, report()));
}
#endif

TEST_CASE("metrics follow their definitions") {
  const Vec y = vec({1, 2, 4});
  const Vec predicted = vec({2, 2, 2});
  CHECK(relative_error(rmse(y, predicted), std::sqrt(5.0 / 3)) < 1e-15);
  CHECK(relative_error(rmse(y * 1e200, predicted * 1e200), 1e200 * std::sqrt(5.0 / 3)) < 1e-15);
  CHECK(mae(y, predicted) == 1);
  CHECK(mape(y, predicted) == 0.5);
  CHECK(relative_error(r_squared(y, predicted), -1.0 / 14) < 1e-13);
  CHECK((is_nan(r_squared(predicted, y)) && is_nan(mape(vec({0, 1, 2}), y))));
  check_throws([&] { rmse(y, vec({1, nan, 2})); }, {"predicted is NaN at row 1"});
}

TEST_CASE("cross-validation with a fold for each row gives the leave-one-out error") {
  Random random(5);
  const Mat X = random.normal(15, 2);
  const Vec y = random.normal(15);
  const Vec w = random.uniforms(15, 1, 3);
  const auto least_squares = [](const auto&... data) { return fit(data...); };
  CHECK(relative_error(std::pow(cross_validate(X, y, k_fold(15, 15), least_squares).rmse, 2),
                       diagnose(fit(X, y), X, y).leave_one_out_error) < 1e-12);
  CHECK(relative_error(std::pow(cross_validate(X, y, w, k_fold(15, 15), least_squares).rmse, 2),
                       diagnose(fit(X, y, w), X, y, w).leave_one_out_error) < 1e-12);
  const auto forward =
      cross_validate(X.col(0), y, time_series_folds(15, 2),
                     [](const Mat& x, const Vec& t) { return fit_polynomial(x, t, 2); });
  CHECK((is_nan(forward.predictions(4)) && !is_nan(forward.predictions(5))));
  check_throws([&] { cross_validate(X, y, k_fold(20, 2), least_squares); }, {"15 rows"});
}

TEST_CASE("a variance that the residuals cannot measure is undefined, not zero") {
  const Vec x = vec({0, 0, 0, 1, 1, 1});
  const Vec y = vec({1, 2, 4, 2, 3, 4.5});
  const Summary by_x = summarize(fit(x, y), x, y, Clustered{x});
  CHECK((is_nan(by_x.p_values(0)) && is_nan(by_x.standard_errors(1)) && is_nan(by_x.f_p_value)));
  CHECK(mentions(by_x, "x0 rests on what one cluster alone determines"));

  const Mat lone = columns({small_x, Vec::Unit(6, 5)});
  const auto model = fit(lone, small_y);
  for (const Summary& s :
       {summarize(model, lone, small_y, HC0{}), summarize(model, lone, small_y, HC1{}),
        summarize(model, lone, small_y, NeweyWest{.lags = 1})})
    CHECK((s.standard_errors(1) > 0.05 && is_nan(s.p_values(2)) && is_nan(s.f_statistic)));

  const Vec flat_group = vec({5, 5, 5, 2, 3, 4.5});
  const Summary flat = summarize(fit(x, flat_group), x, flat_group, HC3{});
  CHECK((is_nan(flat.p_values(0)) && flat.standard_errors(1) > 0.5 && mentions(flat, "all zero")));
}

TEST_CASE("dummies of the clusters have no clustered errors, and other slopes keep theirs") {
  for (const Index length : {3, 40}) {  // fewer rows in a cluster than columns, and more
    constexpr Index units = 12;
    Random random(5);
    const Vec unit = (ramp(units * length) / static_cast<double>(length)).array().floor();
    const Vec x = random.normal(unit.size());
    const Vec y = random.normal(unit.size());
    const Mat X = columns({x, Features(unit, {one_hot(0)}).transform(unit)});
    const auto model = fit(X, y);
    const Summary s = summarize(model, X, y, Clustered{unit});

    const Vec within = x - fit(X.rightCols(units - 1), x).predict(X.rightCols(units - 1));
    const Vec scores = within.cwiseProduct(y - model.predict(X)) / within.squaredNorm();
    const auto n = static_cast<double>(y.size());
    const double factor = units / (units - 1.0) * (n - 1) / (n - units - 1);
    CHECK(relative_error(
              s.standard_errors(1),
              std::sqrt(factor) * scores.reshaped(length, units).colwise().sum().norm()) < 1e-10);
    CHECK(s.standard_errors.unaryExpr([](double error) { return is_nan(error); }).count() == units);
    CHECK(is_nan(s.f_p_value));
  }
}

TEST_CASE("an interval is unbounded where the data says nothing") {
  const Interval<double> known = confidence_interval(fit(small_x, small_y), {3});
  for (const double factor : {0.0, 2.0, 0.1}) {
    for (const double shift : {0.0, 1e9}) {
      const Mat X = columns({small_x, (factor * small_x).array() + shift});
      const auto with_intercept = fit(X, small_y);
      const auto with_ones = fit(add_bias(X), small_y, {.intercept = false});
      const Mat rows{{3, 3 * factor + shift}, {3, 3 * factor + shift + 0.01}};
      for (const Interval<double>& found : {confidence_interval(with_intercept, rows),
                                            confidence_interval(with_ones, add_bias(rows))}) {
        CAPTURE(factor, shift);
        CHECK(relative_error(found.lower(0), known.lower(0)) < 1e-12);
        CHECK((found.lower(1) == -inf && found.upper(1) == inf));
      }
    }
  }
  const auto curve = fit_polynomial(vec({0, 0, 1, 1, 2, 2}), small_y, 4);
  CHECK(prediction_interval(curve, {2}).upper(0) < 20);
  CHECK(prediction_interval(curve, {1.5}).upper(0) == inf);
}

TEST_CASE("the summary of a very wide fit holds nothing of size columns squared") {
  Random random(6);
  const Summary s = summarize(fit(random.normal(5, 3000), random.normal(5)));
  CHECK(s.covariance.size() == 0);
  CHECK(is_nan(s.standard_errors(3000)));
}

TEST_CASE("a Q-Q plot pairs the sorted values with R's normal scores") {
  const QuantilePlot plot = normal_quantile_plot(vec({3, nan, 1, 2}));
  CHECK(plot.sample == vec({1, 2, 3}));
  CHECK(distance(plot.normal, vec({-0.8694237732888861, 0, 0.8694237732888861})) < 1e-12);
  CHECK(relative_error(normal_quantile_plot(ramp(20)).normal(19), 1.959963984540054) < 1e-12);
}

}  // namespace linreg::test::statistics_tests
