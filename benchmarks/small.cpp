// Many small fits: tiny, grouped, by series, rolling and filtered.
#include <linreg/linreg.hpp>

#include "peers.hpp"

namespace bench {
namespace {

constexpr auto last_slopes = [](const auto& fits) {
  return Vec(fits.coefficients.col(3).tail(2000));
};

/// Correlated columns, with means a few SDs from zero.
Problem sensor_problem(Index rows, Index cols) {
  Problem problem(rows, cols);
  for (Index j = 1; j < cols; ++j) problem.X.col(j) += 0.7 * problem.X.col(j - 1);
  problem.X.array() += 3;
  return problem;
}

Contestant by_hand(Index problems, const auto& solve) {
  Contestant peer = native(
      "By hand",
      [=] {
        Mat slopes = linreg::detail::allocate<Mat>(problems, 4);
        solve(slopes.data());
        return slopes;
      },
      [](const Mat& slopes) { return Vec(slopes.col(3).tail(2000)); });
  peer.is_peer = true;
  return peer;
}

/// Over different problems, so that those which need double words count at their true share.
template <int N, int P>
void race_small() {
  constexpr Index problems = 200;
  const Problem all = sensor_problem(N * problems, P);
  Mat x(N, P * problems);
  for (Index k = 0; k < problems; ++k) x.middleCols(k * P, P) = all.X.middleRows(k * N, N);
  const auto peer = [&](bool by_qr) {
    return native("", [&, by_qr] {
      Vec slopes(problems);
      peers::small_fits(N, P, x.data(), all.y.data(), problems, by_qr, slopes.data());
      return slopes;
    });
  };
  const auto ours = [&] {
    Vec slopes(problems);
    for (Index k = 0; k < problems; ++k)
      slopes(k) =
          linreg::fit_small(Eigen::Matrix<double, N, P>::Map(&x(0, k * P)), all.y.segment<N>(k * N))
              .coefficients(P - 1);
    return slopes;
  };
  const auto results = race({native("linreg", ours), peer(true), peer(false)});
  const auto each = [&](std::size_t k) { return duration(results[k].seconds / problems); };
  row({shape(N, P), each(0), each(1), against(results[1].seconds / results[0].seconds, 2), each(2),
       against(results[2].seconds / results[0].seconds, N >= 50 ? 1 : 0), agreement(results[1])});
}

void race_groups() {
  constexpr Index groups = 100'000;
  const Problem problem = sensor_problem(50 * groups, 4);
  const Eigen::VectorXi sorted =
      Eigen::VectorXi::NullaryExpr(50 * groups, [](Index i) { return static_cast<int>(i / 50); });
  const auto ours = [&](const Mat& X, const Eigen::VectorXi& labels) {
    return native("linreg", [&] { return linreg::fit_groups(X, problem.y, labels); }, last_slopes);
  };
  const auto peer = [&](const Mat& X) {
    return by_hand(groups,
                   [&](double* slopes) { peers::group_fits(data_of(X, problem.y), 50, slopes); });
  };
  duel("`fit_groups`, 100,000 groups of 50 × 4", 2, {ours(problem.X, sorted), peer(problem.X)});
  Mat timed = problem.X;
  timed.col(0) = Vec::LinSpaced(timed.rows(), 1.7e9, 1.7e9 + static_cast<double>(timed.rows() - 1));
  duel("With timestamps, which spoil the peer's answers", 0, {ours(timed, sorted), peer(timed)});

  const Eigen::VectorXi shuffled =
      (Random(1).uniforms(50 * groups, 0, 1).array().square() * groups).cast<int>();
  r().with(problem.X, problem.y).share("labels", Vec(shuffled.cast<double>()));
  duel("With shuffled labels and uneven sizes", 5,
       {ours(problem.X, shuffled), r().peer("data.table", "groups")});
}

}  // namespace

void small_section() {
  table("`fit_small`", {"Shape", "linreg", "Pivoted QR", "Speed-up (target)", "Normal equation",
                        "Speed-up (target)", "Answers differ by"});
  race_small<5, 2>();
  race_small<20, 3>();
  race_small<50, 2>();
  race_small<50, 4>();
  race_small<100, 8>();

  duel_table("Batches of small fits");
  race_groups();

  constexpr Index many = 1'000'000;
  const Problem season = sensor_problem(36, 4);
  Random random(2);
  const Mat Y = (random.uniforms(36 * many, 0, 1).reshaped(36, many).array() < 0.2)
                    .select(std::nan(""), random.normal(36, many).colwise() + season.y);
  duel("`fit_each`, 1,000,000 series of 36 × 4, 20% missing", 2,
       {native(
            "linreg", [&] { return linreg::fit_each(season.X, Y, {.skip_missing = true}); },
            last_slopes),
        by_hand(many, [&](double* slopes) {
          peers::series_fits({season.X.data(), 36, 4, false, 36, Y.data()}, many, slopes);
        })});

  const Problem series = sensor_problem(many, 4);
  duel("`fit_rolling`, 1,000,000 × 4, window 250", 2,
       {native(
            "linreg", [&] { return linreg::fit_rolling(series.X, series.y, 250); }, last_slopes),
        by_hand(many - 249, [&](double* slopes) {
          peers::rolling_fits(data_of(series.X, series.y), 250, slopes);
        })});

  const Vec signal = random.normal(10 * many);
  duel("`savitzky_golay`, 10,000,000 points, window 31", 3,
       {native("linreg", [&] { return linreg::savitzky_golay(signal, 31, 3); }),
        python().with(Vec::Ones(1).eval(), signal).peer("SciPy", "savitzky_golay 31 3")});
}

}  // namespace bench
