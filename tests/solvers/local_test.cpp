#include "linreg/solvers/local.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"

namespace linreg::test::local_tests {

/// One local line, straight from the definition.
double by_definition(const Vec& x, const Vec& y, Index neighbours, double at) {
  Vec distances = (x.array() - at).abs();
  Vec sorted = distances;
  std::sort(sorted.begin(), sorted.end());
  distances /= sorted(neighbours - 1);
  Vec w = (distances.array() <= 0.999).select((1 - distances.array().cube()).cube(), 0);
  w /= w.sum();
  const Vec dx = x.array() - w.dot(x);
  const double variance = w.dot(dx.cwiseAbs2());
  const bool flat = std::sqrt(variance) <= 0.001 * (x.maxCoeff() - x.minCoeff());
  return w.dot(y) + (flat ? 0 : (at - w.dot(x)) * w.dot(dx.cwiseProduct(y)) / variance);
}

TEST_CASE("the fast local fit equals the definition, on even, skewed and clustered x") {
  Random random(1);
  const Vec even = random.uniforms(1500, 0, 1);
  const Vec clustered =
      (even.array() < 0.2)
          .select(0.01 * random.normal(1500), 1 + 0.003 * random.normal(1500).array());
  for (const Vec& x : {even, Vec((6 * even).array().exp()), clustered}) {
    Vec y = (3 * x).array().sin() + random.normal(1500).array();
    y(0) = 1e12;
    const Vec queries =
        columns({x.head(200), random.uniforms(200, x.minCoeff() - 0.05, x.maxCoeff())}).reshaped();
    for (const double span : {0.02, 0.3, 1.0}) {
      const auto model = fit_local(x, y, {.span = span, .robust_passes = 0});
      const Vec found = model.predict(queries);
      double worst = 0;
      for (Index i = 0; i < queries.size(); ++i) {
        const double truth = by_definition(x, y, model.neighbours(), queries(i));
        if (detail::is_nan(truth)) continue;  // no neighbour has any weight
        worst = std::max({worst, std::abs(found(i) - truth) / (1 + std::abs(truth)),
                          std::abs(model.predict(queries(i)) - truth) / (1 + std::abs(truth))});
      }
      CAPTURE(span, x(0));
      CHECK(worst < 1e-8);
    }
  }
}

TEST_CASE("a gross outlier at the rim of the window costs no digits") {
  const Vec x = ramp(1000);
  Vec y = Random(2).normal(1000);
  y(700) = 1e12;
  const auto model = fit_local(x, y, {.span = 0.6, .robust_passes = 0});
  const Vec queries = Vec::LinSpaced(60, 399.05, 405.05);
  const Vec found = model.predict(queries);
  for (Index i = 0; i < queries.size(); ++i) {
    const double truth = by_definition(x, y, model.neighbours(), queries(i));
    CHECK(std::abs(found(i) - truth) < 1e-9 * (1 + std::abs(truth)));
  }
}

TEST_CASE("a long step function is fitted exactly away from its step") {
  const Vec x = ramp(60'000);
  const Vec y = (x.array() < 30'000).cast<double>();
  const Vec f = fit_local(x, y, {.span = 0.2}).predict(x);
  CHECK(distance(f.head(23'000), y.head(23'000)) < 1e-12);
  CHECK(distance(f.tail(23'000), y.tail(23'000)) < 1e-12);
}

TEST_CASE("tied x are averaged, in any row order") {
  const Vec x = vec({0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2});
  const Vec y = vec({1, 2, 3, 4, 11, 12, 13, 14, 21, 22, 23, 24});
  const LocalOptions options{.span = 1.0 / 3, .robust_passes = 0};
  CHECK(fit_local(x, y, options).predict(vec({0, 1, 2, 0.5})) == vec({2.5, 12.5, 22.5, 7.5}));
  CHECK(fit_local(x.reverse(), y.reverse(), options).predict(vec({0, 1, 2, 0.5})) ==
        vec({2.5, 12.5, 22.5, 7.5}));
  CHECK(fit_local(vec({3}), vec({4})).predict(9) == 4);
}

TEST_CASE("robust passes stay symmetric when most residuals are zero") {
  const Vec x = ramp(16);
  const Vec f = fit_local(x, (x.array() < 8).select(Vec::Constant(16, 2), 5)).predict(x);
  CHECK(distance(f + f.reverse(), Vec::Constant(16, 7)) < 1e-10);
}

TEST_CASE("the units and offset of x do not change a local fit") {
  Random random(2);
  const Vec x = random.uniforms(400, 0, 1e5).array().round();
  const Vec y = (x / 1e4).array().sin() + random.normal(400).array().cube();
  const Vec plain = fit_local(x, y, {.span = 0.3}).predict(x);
  for (const Vec& other : {Vec(x.array() + 1.7e12), Vec(x * 1e-170), Vec(x * 1e160)}) {
    CHECK(distance(fit_local(other, y, {.span = 0.3}).predict(other), plain) < 1e-10);
  }
  check_throws([&] { fit_local(x, y, {.span = 0}); }, {"span"});
  check_throws([] { fit_local(vec({1, 2}), vec({1, nan})); }, {"y is NaN at row 1"});
}

}  // namespace linreg::test::local_tests
