#include "linreg/analysis/summary.hpp"
#include "linreg/preprocessing/bias.hpp"
#include "linreg/solvers/fit.hpp"
#include "linreg/solvers/groups.hpp"
#include "linreg/solvers/rolling.hpp"
#include "linreg/solvers/small.hpp"
#include "support/catch.hpp"
#include "support/exact.hpp"

namespace linreg::test::accuracy_tests {

/// Parts 1 and 2 of the promise.
void check_promise(const LinearModel<double>& model, const Exact& exact) {
  CAPTURE(exact.condition, to_string(model.report().method));
  REQUIRE(model.report().dropped.empty());
  CHECK(exact.share_of_promise(parameters(model)) <= 1);
  if (exact.condition > 1e8) return;
  const Summary s = summarize(model);
  if (exact.residual_sd > 1e-10 * exact.size()) {
    CHECK(relative_error(s.residual_sd, exact.residual_sd) < 1e-9);
    CHECK(worst_error(s.standard_errors.tail(exact.slopes.size()), exact.standard_errors) < 1e-9);
  } else {
    CHECK(std::abs(s.residual_sd - exact.residual_sd) <= 1e-14 * exact.size());
  }
}

LinearModel<double> fit_in_pieces(const Mat& X, const Vec& y, const Vec& w, bool intercept,
                                  Random& random) {
  std::vector<Moments<double>> parts(3, Moments<double>(X.cols()));
  for (Index first = 0; first < X.rows();) {
    const Index count =
        std::min(X.rows() - first, random.below(3) == 0 ? 1 : random.below(X.rows() / 2));
    parts[static_cast<std::size_t>(random.below(3))].add(
        X.middleRows(first, count), y.segment(first, count), w.segment(first, count));
    first += count;
  }
  parts[1].merge(parts[2]);
  parts[0].merge(parts[1]);
  return fit(parts[0], {.intercept = intercept});
}

TEST_CASE("the promise holds over conditions, residuals, offsets, scales and weights") {
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    Random random(seed);
    const Index p = 1 + random.below(seed % 10 == 0 ? 40 : 9);
    const Index n = 2 * p + 10 + random.below(seed % 7 == 0 ? 1500 : 100);
    const double kappa = std::pow(10, random.uniform(0, seed % 2 == 0 ? 2 : 13));
    const bool intercept = seed % 5 != 0;
    Mat X = random.conditioned(n, p, kappa);
    const Vec beta = seed % 3 == 0 ? random.normal(p) : Vec(Exact(X, random.normal(n)).slopes);
    Vec y = X * beta;
    y += y.norm() * std::pow(10, random.uniform(seed % 4 == 0 ? -17 : -3, 0)) * random.normal(n);
    // An offset must leave the columns enough digits to differ.
    const double offset =
        intercept && seed % 3 != 1 ? std::pow(10, random.uniform(-1, 12 - std::log10(kappa))) : 0;
    const Vec means = offset * random.normal(p);
    X.rowwise() += means.transpose();
    if (seed % 8 < 4) y.array() += means.dot(beta);  // which leaves a small intercept
    if (seed % 6 == 0) {
      X *= random.uniforms(p, -345, 345).array().exp().matrix().asDiagonal();
      y *= std::pow(10, random.uniform(-100, 100));
    }
    const bool weighted = seed % 4 == 1 || seed % 11 == 0;
    const Vec w = weighted
                      ? Vec(random.uniforms(n, -4, 4).array().exp() * (seed % 3 == 0 ? 1e-140 : 1))
                      : Vec::Ones(n);

    CAPTURE(seed, n, p, kappa, offset);
    const Exact exact(X, y, w, intercept);
    check_promise(weighted ? fit(X, y, w, {.intercept = intercept})
                           : fit(RowMat(X), y, {.intercept = intercept}),
                  exact);
    check_promise(fit_in_pieces(X, y, w, intercept, random), exact);
    if (intercept && !weighted) CHECK(exact.share_of_promise(normal_equation(add_bias(X), y)) <= 1);
  }
}

TEST_CASE("the promise holds up to 300 columns") {
  for (const auto& [p, kappa] : {std::pair<Index, double>{90, 3}, {90, 1e8}, {300, 1e5}}) {
    Random random(1);
    const Mat X = random.conditioned(p + 100, p, kappa).array() + 30;
    const Vec y = X * random.normal(p) + random.normal(p + 100);
    check_promise(fit(X, y), Exact(X, y));
  }
}

TEST_CASE("the promise holds where values repeat, so that rounding errors add up") {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    Random random(seed);
    const Index p = 2 + random.below(2);
    const Mat few = random.conditioned(8, p, std::pow(10, random.uniform(0.3, 1.6)));
    const Vec values = few * random.normal(p) + random.normal(8);
    const Index times = 1024 * (1 + random.below(40));
    const auto model = fit(few.replicate(times, 1), Vec(values.replicate(times, 1)));
    CAPTURE(seed, to_string(model.report().method));
    CHECK(Exact(few, values).share_of_promise(parameters(model)) <= 1);
  }
}

TEST_CASE("sorted rows, outliers and lopsided weights cannot spoil the origin") {
  Random random(2);
  const Index n = 6000;
  Mat X = columns({ramp(n).array().square().square(), random.normal(n).array() + 1e6});
  const Vec y = X * vec({1e-14, 2}) + random.normal(n);
  check_promise(fit(X, y), Exact(X, y));
  Vec w = Vec::Constant(n, 1e-20);
  w.segment(1000, 20).setOnes();
  check_promise(fit(X, y, w), Exact(X, y, w));
  for (const Index row : {Index{0}, n / 64, n / 8}) {
    X(row, 1) = 1e14;
    check_promise(fit(X, y), Exact(X, y));
  }
}

TEST_CASE("plain doubles are used for easy data and only for that") {
  Random random(3);
  const Mat X = random.normal(20'000, 6);
  const Vec fitted = X * random.normal(6);
  const Vec y = fitted + random.normal(20'000);
  CHECK(fit(X, y).report().method == Method::plain);
  CHECK(fit(add_bias(X), y, {.intercept = false}).report().method == Method::plain);
  const Mat wide = random.normal(300, 200);
  CHECK(fit(wide, wide * random.normal(200) + random.normal(300)).report().method == Method::plain);
  CHECK(fit(X, fitted).report().method == Method::double_word);
  const FitReport hard = fit(random.conditioned(20'000, 6, 1e6), y).report();
  CHECK(hard.method == Method::double_word);
  CHECK(std::abs(std::log10(hard.condition) - 6) < 1);
}

TEST_CASE("float answers are the exact ones rounded, and long double ones have its digits") {
  Random random(4);
  const Mat X = (random.conditioned(500, 4, 1e3).array() + 50).cast<float>().cast<double>();
  const Vec y = (X * random.normal(4) + random.normal(500)).cast<float>().cast<double>();
  const Exact exact(X, y);
  CHECK(fit(X.cast<float>(), y.cast<float>()).coefficients() == exact.slopes.cast<float>());
  const Vector<long double> x = ramp(9).cast<long double>() / 3;
  CHECK(std::abs(fit(x, x / 7).coefficients()(0) * 7 - 1) < std::max(1e-18L, 9 * LDBL_EPSILON));
}

TEST_CASE("the thread count changes no bit") {
  for (const auto& [n, p] :
       {std::pair<Index, Index>{200'003, 3}, {9000, 80}, {700, 400}, {40, 3000}}) {
    Random random(5);
    const Mat X = random.normal(n, p);
    for (const double noise : {1.0, 0.0}) {
      const Vec y = X * random.normal(p) + noise * random.normal(n);
      const Vec alone = parameters(fit(X, y, {.threads = 1}));
      for (const int threads : {2, 3, 7})
        CHECK(parameters(fit(X, y, {.threads = threads})) == alone);
    }
  }
}

TEST_CASE("units, shifts, row order and storage order change only what they should") {
  Random random(6);
  const Mat X =
      (random.conditioned(300, 5, 1e4) * 0x1p20).array().round();  // so that shifts are exact
  const Vec y = X * random.normal(5) + 1e4 * random.normal(300);
  const Vec slopes = fit(X, y).coefficients();
  const Vec units = vec({0x1p-500, 1, 0x1p500, 0x1p-30, 4});
  CHECK(worst_error(fit(X * units.asDiagonal(), y).coefficients().cwiseProduct(units), slopes) <
        1e-14);
  CHECK(worst_error(fit(X.array() + 0x1p45, y).coefficients(), slopes) < 1e-14);
  CHECK(worst_error(fit(X.colwise().reverse(), y.reverse()).coefficients(), slopes) < 1e-14);
  CHECK(fit(RowMat(X), y).coefficients() == slopes);
}

TEST_CASE("NaN and infinity are named wherever they are") {
  for (const Index n : {5, 3000}) {
    for (const double bad : {nan, inf, -inf}) {
      const Mat good = Random(7).normal(n, 4).cwiseAbs();
      const auto spoilt = [&](Index col) {
        Mat data = good;
        data(3, col) = bad;
        return fit(data.leftCols(2), data.col(2), data.col(3));
      };
      const char* const what = detail::is_nan(bad) ? "NaN" : "infinite";
      check_throws([&] { spoilt(1); }, {"X is", what, "row 3, column 1"});
      check_throws([&] { spoilt(2); }, {"y is", what, "row 3"});
      check_throws([&] { spoilt(3); }, {"weights is", what, "row 3"});
      check_throws([&] { fit(good, good.col(0)).predict(good * bad); },
                   {"X is", "row 0, column 0"});
    }
  }
}

TEST_CASE("small fits keep the promise and find NaN, under any flags") {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    Random random(seed);
    Eigen::MatrixX3d X = random.conditioned(60, 3, std::pow(10, static_cast<double>(seed) / 5));
    if (seed % 3 == 0) X.col(0) = ramp(60, 1.7e9);
    Vec y = X * random.normal(3) + random.normal(60);
    const Exact exact(X.bottomRows(40), y.tail(40));
    const auto keeps = [&](double intercept, const Vec& slopes) {
      return exact.share_of_promise(columns({vec({intercept}), slopes.transpose()}).transpose()) <=
             1;
    };
    CAPTURE(seed);
    const auto line = fit_small(X.bottomRows(40), y.tail(40));
    CHECK(keeps(line.intercept, line.coefficients));
    const auto windows = fit_rolling(X, y, 40);
    CHECK(keeps(windows.intercepts(20), windows.coefficients.row(20)));
    y.head(20).fill(nan);
    const auto series = fit_each(X, y, {.skip_missing = true});
    CHECK(keeps(series.intercepts(0), series.coefficients.row(0)));
    CHECK(fit_each(X, y).status[0] == FitStatus::not_finite);
    CHECK(fit_small(X, y).status == FitStatus::not_finite);
  }
}

}  // namespace linreg::test::accuracy_tests
