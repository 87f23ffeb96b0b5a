// Shapes and options at which a method could cost far more than its neighbours.
#include <linreg/linreg.hpp>

#include "memory.hpp"
#include "peers.hpp"

namespace bench {

void costs_section() {
  table("Awkward shapes and options",
        {"Work", "Time, memory", "Compared with", "Its time", "Ratio (target)"});
  const auto compare = [](const std::string& work, const auto& call, const Contestant& other,
                          double most) {
    const std::string cost = cost_of(call);
    const auto results = race({native(work, call, [](const auto&) { return Vec(); }), other});
    row({work, duration(results[0].seconds) + cost.substr(cost.find(',')), other.name,
         duration(results[1].seconds),
         against(results[0].seconds / results[1].seconds, most, true)});
  };

  Problem wide(100, 5000);
  wide.y = wide.X.leftCols(10).rowwise().sum() + Random(1).normal(100);
  const Mat& X = wide.X;
  const Vec& y = wide.y;
  compare(
      "`fit_bounded`, 100 × 5,000",
      [&] { return linreg::fit_bounded(X, y, 0, linreg::unbounded, {.intercept = false}); },
      python().with(X, y).peer("SciPy's nnls", "nnls"), 1);
  compare(
      "`fit_lasso` with `l1_ratio` 0.05, 100 × 5,000",
      [&] { return linreg::fit_lasso(X, y, {.l1_ratio = 0.05}); },
      native("the lasso", [&] { return linreg::fit_lasso(X, y); }), 5);
  compare(
      "`fit_quantile`, 100 × 5,000", [&] { return linreg::fit_quantile(X, y, 0.5); },
      native("`fit`", [&] { return linreg::fit(X, y); }), 5);

  const Problem wider(50, 10'000);
  const auto model = linreg::fit(wider.X, wider.y);
  compare(
      "`summarize`, 50 × 10,000", [&] { return linreg::summarize(model); },
      native("`fit`", [&] { return linreg::fit(wider.X, wider.y); }), 5);

  const Problem square(1000, 2100);
  compare(
      "`fit_ridge`, 1,000 × 1,999",
      [&] { return linreg::fit_ridge(square.X.leftCols(1999), square.y); },
      native("2,100 columns", [&] { return linreg::fit_ridge(square.X, square.y); }), 1.25);

  const Problem tall(100'000, 16);
  const Vec mostly_zero =
      (Random(2).uniforms(100'000, 0, 1).array() < 0.7).select(0, tall.y.cwiseAbs());
  compare(
      "`fit_huber`, 100,000 × 16, y 70% zeros",
      [&] { return linreg::fit_huber(tall.X, mostly_zero); },
      native("an ordinary y", [&] { return linreg::fit_huber(tall.X, tall.y); }), 3);

  const auto refusal = [](const std::string& work, const auto& call) {
    row({work, cost_of([&] {
           try {
             call();
           } catch (const linreg::InvalidInput&) {
             return true;
           }
           throw linreg::Error(work + " was not refused");
         }),
         "", "", ""});
  };
  refusal("Refusing `k_fold(40000, 40000)`", [] { linreg::k_fold(40'000, 40'000); });
  refusal("Refusing degree 1,001", [&] { linreg::fit_polynomial(tall.X.col(0), tall.y, 1001); });
}

}  // namespace bench
