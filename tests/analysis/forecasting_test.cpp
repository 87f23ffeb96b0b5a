// Rolling origins, backtests, several quantiles, and their scores.
#include "linreg/linreg.hpp"
#include "support/catch.hpp"
#include "support/tables.hpp"

namespace linreg::test::forecasting_tests {

using Rows = std::vector<Index>;

TEST_CASE("a rolling origin trains on all rows before it, and tests its horizon") {
  const auto folds =
      rolling_origin_folds(10, {.first_window = 4, .horizon = 3, .step = 2, .gap = 1});
  REQUIRE(folds.size() == 3);
  CHECK(folds[0].train == Rows{0, 1, 2, 3});
  CHECK(folds[0].test == Rows{5, 6, 7});
  CHECK(folds[1].train.back() == 5);
  CHECK(folds[1].test == Rows{7, 8, 9});
  CHECK(folds[2].test == Rows{9});
  CHECK(rolling_origin_folds(10, {.first_window = 4, .horizon = 3}).size() == 2);
  constexpr Index huge = std::numeric_limits<Index>::max();
  CHECK(rolling_origin_folds(10, {.first_window = 4, .horizon = huge})[0].test.size() == 6);

  check_throws([] { rolling_origin_folds(10, {}); }, {"first_window"});
  check_throws([] { rolling_origin_folds(10, {.first_window = 4, .step = 0}); }, {"step"});
  check_throws([] { rolling_origin_folds(10, {.first_window = 4, .gap = 6}); },
               {"none of the 10 rows"});
}

TEST_CASE("a backtest is cross-validation on the same folds") {
  for (std::uint64_t seed = 0; seed < 14; ++seed) {
    const AwkwardTable table(seed, 90);
    CAPTURE(seed, table.kind);
    const RollingOrigin origin{.first_window = table.y.size() / 3,
                               .horizon = 5,
                               .step = 1 + static_cast<Index>(seed % 6),
                               .gap = static_cast<Index>(seed % 2)};
    const auto refit = [](const Mat& X, const Vec& y, const Vec& w) { return fit(X, y, w); };
    const CrossValidation slow = cross_validate(
        table.X, table.y, table.w, rolling_origin_folds(table.y.size(), origin), refit);
    const CrossValidation quick = backtest(table.X, table.y, table.w, origin);
    REQUIRE(quick.tested == slow.tested);
    CHECK(distance(quick.predictions(quick.tested), slow.predictions(slow.tested)) < 1e-9);
    CHECK(worst_error(vec({quick.rmse, quick.mae}), vec({slow.rmse, slow.mae})) < 1e-9);
    CHECK(backtest(table.X, table.y, table.w, origin, {.threads = 3}).rmse == quick.rmse);
  }
}

TEST_CASE("cross-validation from moments is that by refitting, on any folds") {
  const auto refit = [](const Mat& X, const Vec& y, const Vec& w) { return fit(X, y, w); };
  for (std::uint64_t seed = 0; seed < 15; ++seed) {
    AwkwardTable table(seed, seed == 14 ? 40'000 : 90);
    const Index rows = table.y.size();
    if (seed == 0) table.X(3, 0) = 1e14;
    std::vector<Split> overlapping = k_fold(rows, 3);
    overlapping[0].train.pop_back();
    for (const std::vector<Split>& folds :
         {k_fold(rows, 5), time_series_folds(rows, 3, 1), overlapping}) {
      CAPTURE(seed, table.kind, folds.size());
      const CrossValidation quick = cross_validate(table.X, table.y, table.w, folds);
      const CrossValidation slow = cross_validate(table.X, table.y, table.w, folds, refit);
      REQUIRE(quick.tested == slow.tested);
      CHECK(worst_error(quick.fold_rmse, slow.fold_rmse) < 1e-9);
      CHECK(cross_validate(table.X, table.y, table.w, folds, {.threads = 1}).rmse == quick.rmse);
    }
  }
  Vec x = ramp(30);
  x(17) = nan;
  check_throws([&] { cross_validate(x, ramp(30), k_fold(30, 3)); }, {"row 17"});
}

TEST_CASE("a backtest names a bad row by its number among all") {
  for (const Index row : {17, 29}) {
    Vec x = ramp(30);
    x(row) = nan;
    check_throws([&] { backtest(x, ramp(30), {.first_window = 10, .horizon = 5}); },
                 {"row " + std::to_string(row)});
  }
}

TEST_CASE("cross-validation scores the rows that it tested, and no others") {
  const AwkwardTable table(0);
  const Vec y = table.y.array() + 100;
  const CrossValidation found =
      backtest(table.X, y, {.first_window = 40, .horizon = 2, .step = 10});
  REQUIRE(found.tested == Rows{40, 41, 50, 51});
  const Vec predicted = found.predictions(found.tested);
  CHECK(worst_error(vec({found.rmse, found.mae, found.mape}),
                    vec({rmse(y(found.tested), predicted), mae(y(found.tested), predicted),
                         mape(y(found.tested), predicted)})) < 1e-14);
}

TEST_CASE("a whole weight in a score is that many rows, and a weight of zero hides anything") {
  const auto scores = [](const Vec& y, const Vec& predicted, const auto&... w) {
    return vec({mae(y, predicted, w...), rmse(y, predicted, w...), mape(y, predicted, w...),
                r_squared(y, predicted, w...), pinball_loss(y, predicted, w..., 0.9)});
  };
  const Vec repeated = scores(vec({1, 4, 4, 4, 6}), vec({2, 3, 3, 3, 9}));
  CHECK(relative_error(repeated(4), (0.1 + 3 * 0.9 + 0.3) / 5) < 1e-15);
  for (const double unit : {1.0, 1e-300, 1e300})
    CHECK(worst_error(scores(vec({1, 0, 4, 6}), vec({2, nan, 3, 9}), Vec(unit * vec({1, 0, 3, 1}))),
                      repeated) < 1e-14);
  CHECK(std::isnan(r_squared(vec({0.3, 0.1 + 0.2, 5}), vec({1, 2, 3}), vec({1, 2, 0}))));

  check_throws([] { mae(small_y, small_x, vec({1, 1})); }, {"weights", "2"});
  check_throws([] { mae(small_y, small_x, -small_x); }, {"row 0"});
  check_throws([] { mae(vec({1, 2}), vec({nan, nan}), vec({0, 1})); },
               {"predicted is NaN at row 1"});
  check_throws([] { pinball_loss(small_y, small_x, 90); }, {"the quantile"});
}

TEST_CASE("several quantiles are each one's fit, sorted so that they never cross") {
  for (std::uint64_t seed = 0; seed < 7; ++seed) {
    const AwkwardTable table(seed);
    CAPTURE(table.kind);
    const std::vector<double> taus{0.55, 0.1, 0.5, 0.9};
    const auto model = fit_quantiles(table.X, table.y, table.w, taus);
    const Mat far = 3 * table.X.colwise().reverse();
    const Mat found = model.predict(far);
    CHECK((found.col(1).array() <= found.col(2).array() &&
           found.col(2).array() <= found.col(0).array() &&
           found.col(0).array() <= found.col(3).array())
              .all());

    Mat alone(far.rows(), 4);
    double loss_saved = 0;
    for (Index k = 0; k < 4; ++k) {
      const double tau = detail::at(taus, k);
      alone.col(k) = fit_quantile(table.X, table.y, table.w, tau).predict(far);
      CHECK(detail::at(model.planes(), k).predict(far) == alone.col(k));
      loss_saved +=
          pinball_loss(table.y, alone.col(k), tau) - pinball_loss(table.y, found.col(k), tau);
    }
    CHECK(found.col(3) == alone.rowwise().maxCoeff());
    CHECK(loss_saved >= 0);
  }
  CHECK(fit_quantiles(small_x, small_y, {0.25, 0.75}).predict({3}).size() == 2);
  check_throws([] { fit_quantiles(small_x, small_y, {}); }, {"no quantiles"});
  check_throws([] { fit_quantiles(small_x, small_y, {0.5, 1}); }, {"the quantile"});
}

}  // namespace linreg::test::forecasting_tests
