#include "linreg/solvers/rolling.hpp"
#include "linreg/analysis/summary.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"

namespace linreg::test::rolling_tests {

void check_windows(const Mat& X, const Vec& y, const Vec& w, Index window,
                   const RollingOptions& options = {}) {
  const auto rolling = fit_rolling(X, y, w, window, options);
  REQUIRE(rolling.intercepts.size() == X.rows() - window + 1);
  double worst = 0;
  for (Index i = 0; i < rolling.intercepts.size(); ++i) {
    const Index first = options.expanding ? 0 : i;
    const Index count = i + window - first;
    const auto fresh = fit(X.middleRows(first, count), y.segment(first, count),
                           w.segment(first, count), {.intercept = options.intercept});
    worst = std::max(
        worst,
        distance(columns({vec({rolling.intercepts(i)}), rolling.coefficients.row(i)}).transpose(),
                 parameters(fresh)));
    const double sd = detail::FitScale(fresh).residual_sd;
    if (!detail::is_nan(sd) || !detail::is_nan(rolling.residual_sd(i)))
      worst = std::max(worst, relative_error(rolling.residual_sd(i), sd));
  }
  CAPTURE(window, options.expanding, options.intercept);
  CHECK(worst < 1e-9);
}

TEST_CASE("every window equals a fresh fit of its rows") {
  Random random(1);
  const Index n = 700;
  const Vec y = random.normal(n);
  const Vec ones = Vec::Ones(n);
  Mat awkward = columns({ramp(n, 1.7e9), random.normal(n, 3)});
  awkward(100, 1) = 1e9;
  awkward(300, 2) = 1e150;
  awkward.col(2).segment(400, 100).setConstant(0.1);
  awkward.col(3).segment(520, 150) = 3 * awkward.col(1).segment(520, 150);
  Vec w = random.uniforms(n, 0.5, 2);
  w(50) = 0;
  w(200) = 1e20;
  for (const Mat& X : {random.normal(n, 3), random.conditioned(n, 4, 1e5), awkward}) {
    for (const Index window : {3, 40, 300}) {
      check_windows(X, y, ones, window);
      check_windows(X, y, w, window);
      check_windows(X, y, ones, window, {.intercept = false});
      check_windows(X, y, ones, window, {.expanding = true});
    }
  }
}

TEST_CASE("a spike does not outlive its window") {
  Vec x = ramp(30).unaryExpr([](double i) { return std::fmod(i, 5); });
  const Vec y = 3 + 2 * x.array();
  x(2) = 1e9;
  const auto rolling = fit_rolling(x, y, 6);
  CHECK(worst_error(rolling.intercepts.tail(22), Vec::Constant(22, 3)) < 1e-14);
  CHECK(worst_error(rolling.coefficients.bottomRows(22), Vec::Constant(22, 2)) < 1e-14);
  check_throws([&] { fit_rolling(x, y, 31); }, {"window", "30 rows"});
  CHECK(fit_rolling(x, y, Vec::Unit(30, 0), 6).status[1] == FitStatus::no_rows);
}

}  // namespace linreg::test::rolling_tests
