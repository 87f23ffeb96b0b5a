// What every solver must do with units, origins, row order, rounding, expressions and threads.
#include <functional>

#include "support/catch.hpp"
#include "support/solvers.hpp"
#include "support/tables.hpp"

namespace linreg::test::solver_laws {

constexpr std::uint64_t seeds = 28;  // each kind of table twice with weights, and twice without

using Run = std::function<Outcome(const Mat&, const Vec&, const Vec&, int)>;

/// One solver on one table, with what it finds there.
struct Trial {
  const Solver& solver;
  const Run& run;
  const AwkwardTable& table;
  Outcome base = run(table.X, table.y, table.w, 1);

  /// `unit` is what y was multiplied by.
  void check_same(const Outcome& found, double unit = 1) const {
    constexpr double tolerance = 1e-7;  // LOWESS promises 1e-8 of each of the two
    CHECK((found.residuals / unit - base.residuals).cwiseAbs().maxCoeff() <
          tolerance * table.y.cwiseAbs().maxCoeff());
    // Where the penalty no longer acts, rounding may pick either of two neighbours.
    const double penalty = found.penalty / std::pow(unit, solver.penalty_power.value_or(0));
    CHECK((relative_error(penalty, base.penalty) < 1e-6 || std::max(penalty, base.penalty) < 1e-8));
  }
};

void for_each_trial(const std::function<void(const Trial&)>& law) {
  for_each_solver([&](const Solver& solver, const Run& run) {
    for (std::uint64_t seed = 0; seed < seeds; ++seed) {
      const AwkwardTable table(seed);
      if (!solver.takes_wide && table.X.cols() > 20) continue;
      CAPTURE(solver.name, table.kind, seed);
      CHECK_NOTHROW(law({solver, run, table}));
    }
  });
}

TEST_CASE("the origin and the unit of y change a fit only as they should") {
  for_each_trial([](const Trial& trial) {
    const AwkwardTable& table = trial.table;
    trial.check_same(trial.run(table.X, table.y.array() + 1e6, table.w, 1));
    for (const double unit : {1e-9, 3e7}) {
      if (trial.solver.penalty_power)
        trial.check_same(trial.run(table.X, unit * table.y, table.w, 1), unit);
    }
  });
}

TEST_CASE("the origins and units of the columns, and the unit of the weights, change no fit") {
  for_each_trial([](const Trial& trial) {
    const AwkwardTable& table = trial.table;
    const Vec units = Random(1).uniforms(table.X.cols(), -4, 4).unaryExpr([](double e) {
      return std::pow(10, e);
    });
    trial.check_same(trial.run(table.X * units.asDiagonal(), table.y, table.w, 1));
    trial.check_same(trial.run(table.X.array() + 1e4, table.y, table.w, 1));
    const Outcome heavier = trial.run(table.X, table.y, 1e6 * table.w, 1);
    trial.check_same(heavier, trial.solver.reports_sigma ? 1e3 : 1);
  });
}

TEST_CASE("the order of the rows changes no fit") {
  for_each_trial([](const Trial& trial) {
    if (!trial.solver.ignores_order) return;
    const AwkwardTable& table = trial.table;
    const std::vector<Index> order = shuffled_rows(table.y.size());
    Outcome found = trial.run(rows_of(table.X, order), table.y(order), table.w(order), 1);
    found.residuals(order) = Vec(found.residuals);
    trial.check_same(found);
  });
}

TEST_CASE("values that differ by rounding act as equal ones") {
  for_each_trial([](const Trial& trial) {
    const AwkwardTable& table = trial.table;
    const Mat X = columns({table.X.array() + 1000.1, Vec::Constant(table.y.size(), 0.3)});
    const Trial tied{trial.solver, trial.run, table, trial.run(X, table.y, table.w, 1)};
    tied.check_same(trial.run(rounded_again(X, 1), table.y, table.w, 1));
    trial.check_same(trial.run(table.X, rounded_again(table.y.array() + 0.3, 2), table.w, 1));
  });
}

TEST_CASE("every solver takes expressions as it takes their copies") {
  const AwkwardTable table(1, 120);
  const RowMat by_rows = columns({table.X, table.y, table.w});
  const Index p = table.X.cols();
  const auto even = Eigen::seqN(0, 60, 2);
  const auto X = by_rows(even, Eigen::seqN(0, p));
  const auto y = by_rows(even, p);
  const auto w = by_rows(even, p + 1);
  for_each_solver([&](const Solver& solver, const auto& run) {
    CAPTURE(solver.name);
    CHECK(distance(run(X, y, w, 1).residuals, run(Mat(X), Vec(y), Vec(w), 1).residuals) < 1e-12);
  });
}

TEST_CASE("the number of threads changes no bit of any fit") {
  Random random(1);
  AwkwardTable wide(6);
  wide.X = random.normal(40, 3000);
  wide.y = wide.X.col(0) + random.normal(40);
  wide.w.setOnes(40);
  for (const AwkwardTable& table : {AwkwardTable(1, 30'000), wide}) {
    for_each_solver([&](const Solver& solver, const Run& run) {
      const bool is_wide = table.X.cols() > table.X.rows();
      if (is_wide && (!solver.takes_wide || !solver.takes_threads)) return;
      CAPTURE(solver.name, table.kind);
      CHECK(run(table.X, table.y, table.w, 1).residuals ==
            run(table.X, table.y, table.w, 3).residuals);
    });
  }
}

TEST_CASE("a fit that was cut short says that it converged just if it is right") {
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    const AwkwardTable table(seed);
    const Mat A = add_bias(table.X);
    const Vec roots = table.w.cwiseSqrt();
    const auto check = [&](bool converged, const Vec& fitted, const Vec& best, double right,
                           double wrong) {
      const double error = (fitted - best).norm() / table.y.norm();
      CAPTURE(error);
      CHECK((converged ? error < wrong : error > right));
    };
    const Vec unweighted = A * normal_equation(A, table.y);
    const Vec weighted = roots.cwiseProduct(fit(table.X, table.y, table.w).predict(table.X));
    const auto huber = fit_huber(table.X, table.y, table.w);
    for (const Index iterations : {0, 1, 2, 3, 5, 8, 13, 21, 34, 55, 200}) {
      CAPTURE(table.kind, seed, iterations);
      const auto descent = gradient_descent(A, table.y, {.iterations = iterations});
      check(descent.converged, A * descent.theta, unweighted, 1e-14, 1e-10);
      const auto iterative = fit_iterative(table.X, table.y, table.w, {.iterations = iterations});
      check(iterative.converged(), roots.cwiseProduct(iterative.predict(table.X)), weighted, 1e-14,
            1e-10);
      const auto robust = fit_huber(table.X, table.y, table.w, {.iterations = iterations});
      CHECK(robust.converged() == (iterations >= huber.iterations()));
    }
  }
}

TEST_CASE("a converged Huber fit solves its equations, or is their limit") {
  for (std::uint64_t seed = 0; seed < 5 * seeds; ++seed) {
    const AwkwardTable table(seed);
    const auto model = fit_huber(table.X, table.y, table.w);
    const Vec r = table.y - model.predict(table.X);
    const Vec shares = table.w / table.w.sum();
    const double median = detail::weighted_quantile(r.size(), r.cwiseAbs().eval(), shares, 0.5);
    CAPTURE(table.kind, seed, model.scale(), model.iterations());
    CHECK(model.iterations() < 100);
    CHECK(std::abs(median - 0.6744897501960817 * model.scale()) < 1e-9 * table.y.norm());
    if (model.scale() > 0) {
      const Vec clipped = (r / (1.345 * model.scale())).cwiseMin(1).cwiseMax(-1);
      const Vec slopes = add_bias(StandardScaler(table.X).transform(table.X)).transpose() *
                         shares.cwiseProduct(clipped);
      CHECK(slopes.cwiseAbs().maxCoeff() < 1e-8);
    } else {
      const Vec least = table.y - fit_quantile(table.X, table.y, table.w, 0.5).predict(table.X);
      CHECK(std::abs((r.cwiseAbs() - least.cwiseAbs()).dot(shares)) < 1e-9 * table.y.norm());
    }
  }
}

}  // namespace linreg::test::solver_laws
