// Fixed effects of workers, firms and years, with errors clustered by worker.
#include "linreg/formula.hpp"
#include "memory.hpp"
#include "peers.hpp"

namespace bench {
namespace {

struct PanelShape {
  std::string name;
  Index cols;
  Index firms;
  bool local;  ///< whether workers move rarely, and only to a neighbouring firm
  bool years;
  double target;
};

/// Each worker has ten rows. The columns are correlated with the effects.
struct Panel {
  Mat X;
  Vec y;
  Mat labels;

  Panel(const PanelShape& shape, Index rows) : labels(rows, shape.years ? 3 : 2) {
    Random random(static_cast<std::uint64_t>(shape.firms));
    const auto firms = static_cast<double>(shape.firms);
    const Vec anywhere = random.uniforms(rows, 0, firms).array().floor();
    const Vec move = random.uniforms(rows, 0, 1);
    for (Index i = 0; i < rows; ++i) {
      const Index worker = i / 10;
      const double step = move(i) < 0.01 ? -1 : move(i) < 0.02 ? 1 : 0;
      labels(i, 0) = static_cast<double>(worker);
      labels(i, 1) = shape.local && i % 10 > 0 ? std::clamp(labels(i - 1, 1) + step, 0.0, firms - 1)
                                               : anywhere(i);
    }
    if (shape.years) labels.col(2) = random.uniforms(rows, 0, 50).array().floor();
    const Vec effects = (1000 * labels).array().sin().rowwise().sum();
    X = random.normal(rows, shape.cols).colwise() + 0.5 * effects;
    y = X.rowwise().sum() + effects + random.normal(rows);
  }

  linreg::Summary from_matrices() const {
    const linreg::Factors factors =
        labels.cols() == 3 ? linreg::Factors(labels.col(0), labels.col(1), labels.col(2))
                           : linreg::Factors(labels.col(0), labels.col(1));
    return summarize(fit_absorbed(X, y, factors), linreg::Clustered(labels.col(0)));
  }
};

Vec slopes_and_errors(const linreg::Summary& summary) {
  Vec both(2 * summary.estimates.size());
  both << summary.estimates, summary.standard_errors;
  return both;
}

void race_panel(const PanelShape& shape) {
  const Panel panel(shape, 1'000'000);
  linreg::Table table = linreg::Table().with("y", panel.y);
  for (Index j = 0; j < shape.cols; ++j) table = table.with(concat("x", j), panel.X.col(j));
  for (Index k = 0; k < panel.labels.cols(); ++k)
    table = table.with(concat("f", k), panel.labels.col(k));
  const auto from_table = [&] {
    const auto model = linreg::fit(table, shape.years ? "y ~ . | f0 + f1 + f2" : "y ~ . | f0 + f1");
    return summarize(model, table, linreg::ClusteredBy{"f0"});
  };
  r().with(panel.X, panel.y).share("labels", panel.labels);
  const auto results =
      race({native(
                "matrices", [&] { return panel.from_matrices(); }, slopes_and_errors),
            native("formula", from_table, slopes_and_errors),
            r().peer("fixest", concat("effects ", panel.labels.cols()))});
  const auto ours = [&](std::size_t k) {
    return duration(results[k].seconds) + ", " +
           against(results[2].seconds / results[k].seconds, shape.target);
  };
  PanelShape larger = shape;
  larger.firms *= 10;
  const Panel tenfold(larger, 10'000'000);
  row({shape.name, duration(results[2].seconds), ours(0), ours(1), agreement(results[2]),
       cost_of([&] { return panel.from_matrices(); }),
       cost_of([&] { return tenfold.from_matrices(); })});
}

}  // namespace

void effects_section() {
  table("Absorbed effects: 1,000,000 rows, 100,000 workers, clustered errors",
        {"Panel", "fixest", "Matrices (target)", "Formula (target)", "Answers differ by",
         "One call", "With ten times the rows and levels"});
  race_panel({"5 columns, 1,000 firms at random, 50 years", 5, 1000, false, true, 4});
  race_panel({"Without years", 5, 1000, false, false, 4});
  race_panel({"Rare moves to neighbouring firms, 50 years", 5, 1000, true, true, 20});
  race_panel({"Without years", 5, 1000, true, false, 20});
  race_panel({"2 columns, 30,000 firms, rare moves", 2, 30'000, true, false, 5});
}

}  // namespace bench
