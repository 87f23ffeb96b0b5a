// fit_small, fit_groups and fit_each, against `fit` and against exact arithmetic.
#include <list>

#include "linreg/linreg.hpp"
#include "support/catch.hpp"
#include "support/exact.hpp"
#include "support/tables.hpp"

namespace linreg::test::small_tests {

constexpr std::uint64_t seeds = 150;

struct Problem {
  Mat X;
  Vec y;
  Vec w;
  std::optional<FitStatus> fault = std::nullopt;
};

/// Of every difficulty, with many near the edge of what plain doubles can do. One in four is bad.
Problem problem_for(std::uint64_t seed, Index cols, bool weighted) {
  Random random(seed);
  const auto pick = [&](Index k, std::uint64_t count) {
    return detail::random_bits(seed, 900 + k) % count;
  };
  const Index rows = cols + 1 +
                     static_cast<Index>(pick(0, 4) == 0    ? pick(1, 4)
                                        : pick(0, 50) == 1 ? 1500
                                                           : pick(1, 120));
  const double kappa =
      std::pow(10, static_cast<double>(pick(2, 3) == 0 ? pick(3, 80) : pick(3, 16)) / 10);
  Problem p{random.conditioned(rows, cols, kappa), {}, Vec::Ones(rows)};
  if (pick(4, 3) == 0) p.X.col(0) = (p.X.col(0).array() > 0).cast<double>();
  if (pick(5, 3) == 0) p.X.col(cols - 1).array() += std::pow(10, static_cast<double>(pick(6, 4)));
  p.y = p.X * random.normal(cols) +
        std::pow(10, -static_cast<double>(pick(7, 3) == 0 ? pick(8, 18) : 0)) * random.normal(rows);
  if (pick(9, 6) == 0) p.X.col(0) = ramp(rows, 1.7e9);
  if (pick(10, 8) == 0)
    p.X.col(cols - 1) = cols > 1 ? Vec(0.3 * p.X.col(0)) : Vec::Constant(rows, 0.1);
  if (pick(11, 10) == 0) p.X.col(0) *= pick(12, 2) == 0 ? 1e-200 : 1e200;
  if (weighted) p.w = random.uniforms(rows, -1, 1).array().exp().pow(pick(13, 5) == 0 ? 12 : 1);
  if (weighted && rows > cols + 4) {
    p.w(1) = 0;
    p.X(1, 0) = pick(14, 2) == 0 ? 1e300 : 0;
  }
  const auto spoil = [&](std::uint64_t which, FitStatus fault, const auto& change) {
    if (pick(15, 20) != which) return;
    change();
    p.fault = fault;
  };
  spoil(0, FitStatus::not_finite, [&] { p.X(rows - 1, 0) = nan; });
  spoil(1, FitStatus::not_finite, [&] { p.y(0) = inf; });
  if (!weighted) return p;
  spoil(2, FitStatus::negative_weight, [&] { p.w(rows - 1) = -1e-3; });
  spoil(3, FitStatus::no_rows, [&] { p.w.setZero(); });
  if (cols > 1) spoil(4, FitStatus::too_few_rows, [&] { p.w.tail(rows - 1).setZero(); });
  return p;
}

struct Found {
  FitStatus status;
  Vec parameters;
  double residual_sd;
  Vec errors = {};
};

Found found_in(const BatchFit<double>& fits, Index k) {
  const auto joined = [&](const Vec& first, const Mat& rest) {
    return Vec(columns({first.segment(k, 1), rest.row(k)}).transpose());
  };
  return {fits.status[static_cast<std::size_t>(k)], joined(fits.intercepts, fits.coefficients),
          fits.residual_sd(k),
          fits.intercept_errors.size() > 0 ? joined(fits.intercept_errors, fits.standard_errors)
                                           : Vec()};
}

void check_problem(const Problem& p, const Found& found, bool intercept = true) {
  if (p.fault) {
    REQUIRE(to_string(found.status) == to_string(*p.fault));
    REQUIRE(found.parameters.array().isNaN().all());
    return;
  }
  const auto model = fit(p.X, p.y, p.w, {.intercept = intercept});
  const std::vector<Index>& dropped = model.report().dropped;
  REQUIRE(to_string(found.status) ==
          to_string(dropped.empty() ? FitStatus::ok : FitStatus::dropped_column));
  std::vector<Index> kept;
  for (Index j = 0; j < p.X.cols(); ++j) {
    if (std::ranges::count(dropped, j) == 0) kept.push_back(j);
  }
  REQUIRE((found.parameters.tail(p.X.cols()).array() != 0).count() <= std::ssize(kept));
  if (kept.empty() || (p.y.array() == p.y(0)).all() || (!intercept && summarize(model).centred)) {
    REQUIRE(distance(found.parameters, parameters(model)) < 1e-9);
    return;
  }
  const Exact exact(p.X(Eigen::seqN(0, p.X.rows()), kept), p.y, p.w, intercept);
  const Vec own =
      columns({found.parameters.head(1), found.parameters.tail(p.X.cols())(kept).transpose()})
          .transpose();
  REQUIRE(exact.share_of_promise(own) <= 1);
  const Summary summary = summarize(model);
  REQUIRE(detail::is_nan(found.residual_sd) == detail::is_nan(summary.residual_sd));
  if (summary.residual_df == 0 || exact.condition > 1e8 ||
      exact.residual_sd < 1e-10 * exact.size() * std::sqrt(p.w.maxCoeff()))
    return;
  REQUIRE(relative_error(found.residual_sd, exact.residual_sd) < 1e-9);
  if (found.errors.size() == 0) return;
  REQUIRE(worst_error(found.errors.tail(p.X.cols())(kept), exact.standard_errors) < 1e-9);
  REQUIRE(found.errors.array().isNaN().count() == std::ssize(dropped) + (intercept ? 0 : 1));
  if (intercept) REQUIRE(relative_error(found.errors(0), summary.standard_errors(0)) < 1e-8);
}

template <int Cols, int Order>
void check_fit_small() {
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    const Problem p = problem_for(seed, Cols, seed % 2 == 0);
    const bool intercept = seed % 5 != 0;
    const Eigen::Matrix<double, Eigen::Dynamic, Cols, Order> X = p.X;
    for (const auto isa : instruction_sets()) {
      CAPTURE(Cols, seed, isa);
      const auto line = detail::fit_single<SmallFit<double, Cols>>(detail::caller_rows(X, p.y, p.w),
                                                                   intercept, isa);
      check_problem(
          p,
          {line.status, columns({vec({line.intercept}), line.coefficients.transpose()}).transpose(),
           line.residual_sd},
          intercept);
    }
  }
}

TEST_CASE("fit_small keeps the promise, or says what is wrong") {
  check_fit_small<1, Eigen::ColMajor>();
  check_fit_small<2, Eigen::RowMajor>();
  check_fit_small<8, Eigen::ColMajor>();
}

TEST_CASE("fit_small takes any dense data, and predicts about its centre") {
  const auto line = fit_small(std::array{1, 2, 3, 4, 5, 6}, std::vector<float>{1, 3, 2, 5, 4, 6});
  CHECK(relative_error(line.coefficients(0), 31.0 / 35) < 1e-15);
  CHECK(relative_error(line.residual_sd, std::sqrt(33.0 / 35)) < 1e-15);
  CHECK(line.rows == 6);
  const auto late = fit_small((small_x.array() + 1e15).matrix(), small_y);
  CHECK(relative_error(late.predict(1e15 + 1), line.predict({1})) < 1e-14);
  CHECK(detail::is_nan(line.predict({1, 2})));
  CHECK(fit_small(small_x, ramp(5)).status == FitStatus::mismatched_sizes);
  CHECK(fit_small(Vec(), Vec()).status == FitStatus::no_rows);
  CHECK(fit_small(small_x * 1e-300, small_y * 1e300).status == FitStatus::overflow);

  Eigen::Matrix<float, 6, 2> floats;
  floats << small_x.cast<float>() / 7, small_x.cast<float>() / 3;
  CHECK(fit_small(floats, small_y).status == FitStatus::dropped_column);
  const Eigen::MatrixX2d A = add_bias(small_x.array() + 1e12);
  CHECK(worst_error(fit_small(A, small_y, {.intercept = false}).coefficients,
                    normal_equation(A, small_y)) < 1e-14);
}

TEST_CASE("every group keeps the promise, whatever the others hold") {
  for (const auto& [cols, weighted] : {std::pair{1, true}, {4, false}, {7, true}, {17, true}}) {
    const bool intercept = cols != 7;
    std::vector<Problem> problems;
    Index total = 0;
    for (std::uint64_t seed = 0; seed < (cols > 8 ? 30 : seeds); ++seed)
      total += problems.emplace_back(problem_for(seed + 77, cols, weighted)).y.size();
    Problem all{Mat(total, cols), Vec(total), Vec(total)};
    std::vector<Index> groups;
    for (Index k = 0; const Problem& p : problems) {
      all.X.middleRows(std::ssize(groups), p.y.size()) = p.X;
      all.y.segment(std::ssize(groups), p.y.size()) = p.y;
      all.w.segment(std::ssize(groups), p.y.size()) = p.w;
      groups.insert(groups.end(), static_cast<std::size_t>(p.y.size()), k++);
    }
    const auto check_all = [&](const BatchFit<double>& fits) {
      for (Index k = 0; const Problem& p : problems) {
        CAPTURE(p.X.cols(), k);
        check_problem(p, found_in(fits, k++), intercept);
      }
    };
    for (const auto isa : instruction_sets()) {
      BatchFit<double> fits;
      const auto run = [&](const detail::Dataset& data) {
        detail::fit_listed_groups(data, detail::GroupLists::of(groups, std::ssize(problems)),
                                  {intercept, true, false}, {2, isa}, fits);
      };
      weighted ? detail::with_dataset(all.X, all.y, all.w, run)
               : detail::with_dataset(all.X, all.y, detail::Unweighted{}, run);
      CAPTURE(isa);
      check_all(fits);
    }
    const std::vector<Index> order = shuffled_rows(total);
    const Vector<Index> labels = Vector<Index>::Map(groups.data(), total)(order);
    const auto shuffled = [&](int threads) {
      return fit_groups(RowMat(rows_of(all.X, order)), all.y(order), all.w(order), labels,
                        {.intercept = intercept, .threads = threads});
    };
    check_all(shuffled(1));
    const Mat difference = shuffled(1).coefficients - shuffled(3).coefficients;
    CHECK((difference.array() == 0 || difference.array().isNaN()).all());
  }
}

TEST_CASE("labels may be of any type that can be sorted") {
  const Vec x = vec({1, 1, 2, 2, 3, 3, 9});
  const Vec y = vec({1, 5, 2, 3, 3, 1, 0});
  const auto check = [&](const auto& labels, const auto& expected) {
    const auto fits = fit_groups(x, y, labels);
    CHECK(fits.labels == expected);
    CHECK(fits.coefficients.topRows(2) == vec({-2, 1}));
    CHECK(fits.status[2] == FitStatus::too_few_rows);
    CHECK(fits.rows == Vector<Index>{{3, 3, 1}});
  };
  check(std::vector<const char*>{"b", "a", "b", "a", "b", "a", "c"},
        std::vector<std::string>{"a", "b", "c"});
  check(std::list<int>{0, -5, 0, -5, 0, -5, 2}, std::vector<int>{-5, 0, 2});
  constexpr long long least = std::numeric_limits<long long>::min();
  check(std::vector<long long>{0, least, 0, least, 0, least, -(least + 1)},
        std::vector<long long>{least, 0, -(least + 1)});
  check(vec({0.3, 0.1, 0.1 + 0.2, 0.1, 0.3, 0.1, 1}), std::vector<double>{0.1, 0.3, 1});
  const std::pair a(1, 1), b(1, 2), c(2, 0);
  check(std::vector{b, a, b, a, b, a, c}, std::vector{a, b, c});
  check_throws([&] { fit_groups(x, y, std::vector<int>{1, 2}); }, {"7 rows", "groups has 2"});
}

TEST_CASE("a huge group among small ones is fitted as by fit") {
  Random random(3);
  const Mat X = random.normal(70'010, 2);
  Vec y = random.normal(70'010);
  std::vector<int> groups(70'010, 1);
  std::fill_n(groups.begin(), 10, 0);
  y(500) = nan;
  CHECK(fit_groups(X, y, groups).status == std::vector{FitStatus::ok, FitStatus::not_finite});
  const auto fits = fit_groups(X, y, groups, {.skip_missing = true});
  CHECK(distance(fits.coefficients.row(1).transpose(), fit(without_row(X, 500).bottomRows(69'999),
                                                           without_row(y, 500).col(0).tail(69'999))
                                                           .coefficients()) < 1e-12);
}

TEST_CASE("each series is fitted on its own rows") {
  Random random(4);
  Mat X = columns(
      {ramp(36, 1.7e9), random.normal(36, 2), (ramp(36).array() > 32).cast<double>().matrix()});
  Mat Y = (random.uniforms(Index{36} * 150, 0, 1).reshaped(36, 150).array() < 0.3)
              .select(nan, random.normal(36, 150));
  Y.col(5).fill(nan);
  Y.col(6).tail(34).fill(nan);
  Y(3, 7) = inf;
  Vec w = random.uniforms(36, 1, 2);
  for (int round = 0; round < 3; ++round) {
    if (round == 2) X(0, 1) = w(1) = nan;
    const BatchOptions options{.skip_missing = true, .standard_errors = true};
    const auto fits = round == 0 ? fit_each(X, Y, options) : fit_each(X, RowMat(Y), w, options);
    for (Index k = 0; k < Y.cols(); ++k) {
      CAPTURE(round, k);
      std::vector<Index> rows;
      for (Index i = round == 2 ? 2 : 0; i < 36; ++i) {
        if (!detail::is_nan(Y(i, k))) rows.push_back(i);
      }
      Problem p{rows_of(X, rows), Vec(Y.col(k))(rows),
                round == 0 ? Vec::Ones(std::ssize(rows)).eval() : w(rows).eval()};
      if (rows.size() < 5) p.fault = rows.empty() ? FitStatus::no_rows : FitStatus::too_few_rows;
      if (k == 7) p.fault = FitStatus::not_finite;
      check_problem(p, found_in(fits, k));
      if (k != 7) CHECK(fits.rows(k) == std::ssize(rows));
    }
  }
  CHECK(fit_each(X.col(0), Y).status[0] == FitStatus::not_finite);
}

TEST_CASE("every window keeps the promise, by rows and by time, with gaps") {
  Random random(5);
  const Index n = 260;
  Mat X = columns({ramp(n, 1.7e9), random.conditioned(n, 2, 1e7), random.normal(n)});
  X.col(3).segment(60, 70).setZero();
  X(150, 3) = 1e-200;
  X(20, 1) = 1e12;
  Vec y = X.col(1) + random.normal(n);
  Vec w = random.uniforms(n, 0.5, 2);
  w.segment(200, 30).setZero();
  y(90) = X(95, 2) = nan;
  Vec times = random.uniforms(n, 0, 2).array().floor();
  std::partial_sum(times.begin(), times.end(), times.begin());
  const detail::Windows by_time{n, 0, false, detail::span_starts(detail::const_view_of(times), 12)};
  for (const detail::Windows& windows :
       {detail::windows_of_length(25, n, false), by_time, detail::windows_of_length(9, n, true)}) {
    for (const auto isa : instruction_sets()) {
      const auto fits = detail::with_dataset(X, y, w, [&](const detail::Dataset& data) {
        return detail::roll_over<double>(data, windows, {true, true, true}, {2, isa});
      });
      for (Index k = 0; k < windows.count; ++k) {
        CAPTURE(windows.offset, isa, k);
        std::vector<Index> rows;
        for (Index i = 0; i < windows.end(k); ++i) {
          const bool inside =
              windows.offset == 0 ? times(i) > times(k) - 12 : windows.expanding || i >= k;
          if (inside && w(i) > 0 && i != 90 && i != 95) rows.push_back(i);
        }
        REQUIRE(fits.rows(k) == std::ssize(rows));
        Problem p{rows_of(X, rows), y(rows), w(rows)};
        if (rows.empty()) p.fault = FitStatus::no_rows;
        if (rows.empty() || rows.size() > 4) check_problem(p, found_in(fits, k));
      }
    }
  }
  CHECK(fit_rolling(X.col(0), X.col(3), TimeSpan(ramp(n) / 10, 0.3))
            .rows.tail(n - 2)
            .cwiseEqual(3)
            .all());
  check_throws([&] { fit_rolling(X, y, 25); }, {"y is NaN at row 90"});
  check_throws([&] { TimeSpan(vec({1, 3, 2}), 1); }, {"row 2"});
}

TEST_CASE("a Savitzky-Golay filter gives each window's polynomial, at the edges too") {
  const Vec y = Random(6).normal(70).array() + 1e9;
  for (const auto& [window, degree] :
       {std::pair<Index, Index>{1, 0}, {5, 2}, {31, 4}, {21, 20}, {69, 9}}) {
    const Vec smooth = savitzky_golay(y, window, degree);
    const Vec slope = savitzky_golay(y, window, degree, {.derivative = 1, .spacing = 0.25});
    for (Index i = 0; i < 70 && degree > 0; ++i) {
      const Index first = std::clamp<Index>(i - window / 2, 0, 70 - window);
      const auto curve = fit_polynomial(ramp(window, static_cast<double>(first)) / 4,
                                        y.segment(first, window).array() - 1e9, degree);
      CAPTURE(window, i);
      REQUIRE(std::abs(smooth(i) - 1e9 - curve.predict(static_cast<double>(i) / 4)) < 2e-7);
      REQUIRE(std::abs(slope(i) - curve.derivative(static_cast<double>(i) / 4)) <
              1e-10 * slope.cwiseAbs().maxCoeff());
    }
    if (degree == 0) CHECK(smooth == y);
  }
  const Eigen::VectorXf cubic = ramp(20).array().cube().cast<float>();
  CHECK(distance(savitzky_golay(cubic, 7, 3, {.derivative = 2}).cast<double>(), 6 * ramp(20)) <
        1e-6);
  CHECK(savitzky_golay(y, 5, 1, {.derivative = 2}).isZero(0));
  check_throws([&] { savitzky_golay(y, 4, 2); }, {"odd"});
  check_throws([&] { savitzky_golay(y, 5, 5); }, {"degree"});
  check_throws([&] { savitzky_golay(vec({1, 2, 3, nan, 5}), 3, 1); }, {"row 3"});
}

}  // namespace linreg::test::small_tests
