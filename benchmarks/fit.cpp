// `fit` beside every peer, and beside the machine's limits.
#include <linreg/linreg.hpp>

#include "../examples/support/plot.hpp"
#include "peers.hpp"
#include "tables.hpp"

namespace bench {
namespace {

struct Case {
  Index rows;
  Index cols;
  double target;
};

Contestant limit(std::string name, const auto& work) {
  return native(std::move(name), work, [](double) { return Vec(); });
}

/// Returns the speed-up. `memory` holds as many doubles as X and y.
template <class Matrix>
double race_fit(const std::string& label, const Matrix& X, const Vec& y, const Vec& memory,
                double target) {
  const peers::Data data = data_of(X, y);
  const auto products = static_cast<double>(X.rows() * (X.cols() + 1) * (X.cols() + 2)) / 2;
  std::vector<Contestant> contestants{
      native("linreg", [&] { return linreg::fit(X, y); }),
      limit("read", [&] { return peers::read_once(memory.data(), memory.size()); }),
      limit("multiply", [&] { return peers::multiply_adds(products); }),
      compiled("Blocked Eigen", data, peers::eigen_blocked),
      compiled("Eigen", data, peers::eigen_normal_equation),
      compiled("dsyrk + dposv", data, peers::blas_normal_equation),
      onedal().with(typename Matrix::PlainObject(X), y).peer("oneDAL", "onedal"),
      python().with(typename Matrix::PlainObject(X), y).peer("NumPy", "numpy_normal_equation")};
  // These two are never near the best, so they run only where a target is set, and in one order.
  if (target > 0 && !Matrix::IsRowMajor) {
    contestants.push_back(compiled("dgels", data, peers::lapack_qr));
    contestants.push_back(python().peer("scikit-learn", "sklearn"));
  }
  const std::vector<Result> results = race(contestants);
  const Result& best = fastest(results, 3);
  std::vector<std::string> cells{label, duration(results[0].seconds),
                                 duration(std::max(results[1].seconds, results[2].seconds))};
  for (std::size_t k = 3; k < 10; ++k)
    cells.push_back(k >= results.size()    ? ""
                    : &results[k] == &best ? "*" + duration(best.seconds) + "*"
                                           : duration(results[k].seconds));
  cells.push_back(against(best.seconds / results[0].seconds, target));
  cells.push_back(agreement(best));
  row(cells);
  return best.seconds / results[0].seconds;
}

void fit_table(const std::string& title) {
  table(title + ", on " + std::string(linreg::instruction_set()),
        {"Shape", "linreg", "Floor", "Blocked Eigen", "Eigen", "dsyrk + dposv", "oneDAL", "NumPy",
         "dgels", "scikit-learn", "Speed-up (target)", "Answers differ by"});
}

Eigen::RowVector2d race_both_orders(const Case& size) {
  const NamedProblem problem = realistic(size.rows, size.cols, size.cols / 2);
  const Vec memory = Vec::Ones(size.rows * (size.cols + 1));
  const double by_columns =
      race_fit(shape(size.rows, size.cols), problem.X, problem.y, memory, size.target);
  return {by_columns, race_fit("by rows", RowMat(problem.X), problem.y, memory, size.target)};
}

}  // namespace

void fit_section() {
  fit_table("`fit`");
  Mat ratios(9, 2);
  std::string labels;
  Index k = 0;
  for (const Case& size : {Case{80, 2, 1},
                           {1000, 8, 1.3},
                           {10'000, 16, 2},
                           {10'000'000, 2, 2},
                           {4'000'000, 8, 2},
                           {1'000'000, 32, 2},
                           {250'000, 128, 1.3},
                           {50'000, 512, 1.3},
                           {20'000, 2000, 1.1}}) {
    labels +=
        concat(k > 0 ? ", \"" : "\"", grouped(size.rows), "\\n× ", grouped(size.cols), "\" ", k);
    ratios.row(k++) = race_both_orders(size);
  }
  const Vec places = Vec::LinSpaced(9, 0, 8);
  std::streambuf* const tables = std::cout.rdbuf(std::cerr.rdbuf());
  example::Gallery("pictures")
      .draw(concat("speed_", linreg::instruction_set()),
            example::Plot("fit against the fastest peer for each shape", "Rows × columns",
                          "Times as fast")
                .set("xtics (" + labels + ") font ',11'")
                .set("bmargin 5")
                .set("xlabel offset 0,-1")
                .set("xrange [-0.6:8.6]")
                .set("yrange [0:*]")
                .set("boxwidth 0.36")
                .set("arrow from graph 0, first 1 to graph 1, first 1 nohead front dt 2")
                .bars(places.array() - 0.18, ratios.col(0), "By columns")
                .bars(places.array() + 0.18, ratios.col(1), "By rows"));
  std::cout.rdbuf(tables);
}

void real_section() {
  table("`fit` on real tables, and on correlated columns beside independent ones",
        {"Data", "κ", "Method", "linreg", "Best peer", "Its time", "Speed-up (target)",
         "Over independent (target)"});
  const auto race_on = [](const NamedProblem& problem, double target, const Problem* easy) {
    const peers::Data data = data_of(problem.X, problem.y);
    std::vector<Contestant> contestants{
        native("linreg", [&] { return linreg::fit(problem.X, problem.y); })};
    if (easy != nullptr)
      contestants.push_back(native("", [&] { return linreg::fit(easy->X, easy->y); }));
    const std::size_t first_peer = contestants.size();
    contestants.push_back(compiled("Blocked Eigen", data, peers::eigen_blocked));
    contestants.push_back(compiled("dsyrk + dposv", data, peers::blas_normal_equation));
    const std::vector<Result> results = race(contestants);
    const Result& best = fastest(results, first_peer);
    const linreg::FitReport report = linreg::fit(problem.X, problem.y).report();
    const double most = problem.X.cols() >= 128 ? 1.35 : 0;
    row({problem.name, figure(report.condition), std::string(to_string(report.method)),
         duration(results[0].seconds), best.name, duration(best.seconds),
         against(best.seconds / results[0].seconds, target),
         easy == nullptr ? "" : against(results[0].seconds / results[1].seconds, most, true)});
  };
  for (const auto& [problem, target] : real_tables()) race_on(problem, target, nullptr);
  for (const Case& size :
       {Case{4'000'000, 8, 2}, {1'000'000, 32, 2}, {250'000, 128, 1.3}, {50'000, 512, 1.3}}) {
    const Problem easy(size.rows, size.cols);
    race_on(realistic(size.rows, size.cols, 0), size.target, &easy);
  }
}

void odd_shapes_section() {
  fit_table("`fit` on odd shapes");
  for (const Case& size :
       {Case{1 << 22, 3, 0}, {1 << 20, 13, 0}, {1 << 18, 47, 0}, {1 << 16, 200, 0}})
    race_both_orders(size);
  const Problem problem(600'000, 40);
  const Vec y = problem.y.head(500'001);
  const Vec memory = Vec::Ones(y.size() * 22);
  const RowMat by_rows = problem.X;
  race_fit("a 500,001 × 21 block", problem.X.block(0, 3, 500'001, 21), y, memory, 0);
  race_fit("by rows", by_rows.block(0, 3, 500'001, 21), y, memory, 0);
}

void hard_data_section() {
  table(
      "Correlated columns with means far from zero",
      {"Shape", "Easy", "κ = 1e3", "κ = 1e7", "Slow-down (target)", "dgels", "Speed-up (target)"});
  for (const Case& size : {Case{10'000, 16, 10},
                           {4'000'000, 2, 10},
                           {2'000'000, 8, 10},
                           {500'000, 32, 10},
                           {125'000, 128, 10},
                           {25'000, 512, 1},
                           {10'000, 2000, 1},
                           {20'000, 2000, 1}}) {
    const Problem easy(size.rows, size.cols);
    const Problem medium(size.rows, size.cols, 1e3);
    const Problem hard(size.rows, size.cols, 1e7);
    const auto fit_of = [](const Problem& problem) {
      return native("", [&] { return linreg::fit(problem.X, problem.y); });
    };
    const auto results = race({fit_of(easy), fit_of(medium), fit_of(hard),
                               compiled("dgels", data_of(hard.X, hard.y), peers::lapack_qr)});
    const double slower = std::max(results[1].seconds, results[2].seconds);
    row({shape(size.rows, size.cols), duration(results[0].seconds), duration(results[1].seconds),
         duration(results[2].seconds),
         against(slower / results[0].seconds, size.cols <= 128 ? 3 : 0, true),
         duration(results[3].seconds), against(results[3].seconds / slower, size.target)});
  }

  table("Variants, as multiples of the time of plain `fit`",
        {"Shape", "`fit`", "Weights", "`normal_equation`", "Float", "Four targets"});
  for (const Case& size :
       {Case{10'000, 16, 0}, {2'000'000, 8, 0}, {500'000, 32, 0}, {125'000, 128, 0}}) {
    const Problem problem(size.rows, size.cols);
    const Vec weights = Random(1).uniforms(size.rows, 0.5, 2);
    const Mat A = linreg::add_bias(problem.X);
    const Eigen::MatrixXf X = problem.X.cast<float>();
    const Eigen::VectorXf y = problem.y.cast<float>();
    const Mat Y = problem.y.replicate(1, 4);
    const auto results =
        race({native("", [&] { return linreg::fit(problem.X, problem.y); }),
              native("", [&] { return linreg::fit(problem.X, problem.y, weights); }),
              native("", [&] { return linreg::normal_equation(A, problem.y); }),
              native("", [&] { return linreg::fit(X, y); }),
              native("", [&] { return linreg::fit(problem.X, Y).intercept()(0); })});
    const auto ratio = [&](std::size_t k, double most) {
      return against(results[k].seconds / results[0].seconds, most, true);
    };
    row({shape(size.rows, size.cols), duration(results[0].seconds), ratio(1, 1.25), ratio(2, 1.25),
         ratio(3, 1), ratio(4, 0)});
  }
}

}  // namespace bench
