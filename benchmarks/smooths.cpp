// Smooths against mgcv, and the forecasters' tools against refitting.
#include <linreg/formula.hpp>

#include "peers.hpp"

namespace bench {
namespace {

/// Four columns of different shapes, and a category of seven levels.
struct Curves {
  Mat X;
  Vec y;

  Curves(Index rows, std::uint64_t seed) : X(rows, 5) {
    Random random(seed);
    X << random.uniforms(rows, 0, 1), random.normal(rows),
        -random.uniforms(rows, 1e-300, 1).array().log(), random.uniforms(rows, 0, 1),
        random.uniforms(rows, 0, 7).array().floor();
    y = (6 * X.col(0).array()).sin() + (2 * X.col(1).array()).cos() + X.col(2).array().sqrt() +
        X.col(4).array() / 5 + random.normal(rows).array() / 2;
  }

  linreg::Table table() const {
    return linreg::Table()
        .with("a", X.col(0))
        .with("b", X.col(1))
        .with("c", X.col(2))
        .with("d", X.col(3))
        .with("g", X.col(4))
        .with("y", y);
  }
};

}  // namespace

void smooths_section() {
  table("Four smooths of 20 knots and a category",
        {"Rows", "linreg", "Best peer", "Its time", "Speed-up (target)",
         "Held-out RMSE, over bam's (target)"});
  const Curves held_out(20'000, 1);
  for (const auto& [rows, target] :
       {std::pair<Index, double>{1000, 0}, {100'000, 4}, {1'000'000, 10}}) {
    const Curves data(rows, 2);
    const linreg::Table table = data.table();
    const auto fit = [&] {
      return linreg::fit(table, "y ~ smooth(a) + smooth(b) + smooth(c) + smooth(d) + factor(g)");
    };
    r().with(data.X, data.y).share("held_out", held_out.X);
    const auto results = race({native("", fit), r().peer("bam, discrete, cubic", "smooths cr"),
                               r().peer("bam, discrete, thin plate", "smooths tp")});
    const Result& peer = fastest(results, 1);
    const double error = linreg::rmse(held_out.y, fit().predict(held_out.table())) /
                         linreg::rmse(held_out.y, r().ask("time smooths tp predict").answer);
    row({grouped(rows), duration(results[0].seconds), peer.name, duration(peer.seconds),
         against(peer.seconds / results[0].seconds, target),
         linreg::detail::number_text(error, 4) +
             (error <= 1.01 ? " (≤ 1.01)" : " (≤ 1.01, **missed**)")});
  }

  table("A backtest on the second half of the rows",
        {"Shape", "Origins", "`backtest`", "Over one pass to the moments", "Refitting",
         "Answers differ by"});
  for (const Index cols : {8, 64}) {
    const Problem problem(200'000, cols, 100);
    for (const Index origins : {12, 100}) {
      const linreg::RollingOrigin origin{.first_window = 100'000, .horizon = 100'000 / origins + 1};
      const auto folds = linreg::rolling_origin_folds(200'000, origin);
      const auto pass = [&] {
        linreg::Moments<double> moments(cols);
        moments.add(problem.X, problem.y);
        return moments.total_weight();
      };
      const auto fit = [](const Mat& X, const Vec& y) { return linreg::fit(X, y); };
      const auto results =
          race({native("", [&] { return linreg::backtest(problem.X, problem.y, origin).rmse; }),
                native("", pass), native("", [&] {
                  return linreg::cross_validate(problem.X, problem.y, folds, fit).rmse;
                })});
      row({shape(200'000, cols), concat(origins), duration(results[0].seconds),
           against(results[0].seconds / results[1].seconds, 0), duration(results[2].seconds),
           agreement(results[2])});
    }
  }
}

}  // namespace bench
