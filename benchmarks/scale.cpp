// Streams, rolling windows, wide problems, files, and how time and memory grow.
#include <Eigen/SparseCore>
#include <linreg/io/table.hpp>
#include <linreg/linreg.hpp>

#include "memory.hpp"
#include "peers.hpp"
#include "tables.hpp"

namespace bench {
namespace {

constexpr Index chunk = 10'000;

linreg::LinearModel<double> fit_in_chunks(const auto& X, const Vec& y) {
  linreg::Moments<double> moments(X.cols());
  for (Index first = 0; first < X.rows(); first += chunk)
    moments.add(X.middleRows(first, chunk), y.segment(first, chunk));
  return linreg::fit(moments);
}

/// All threads convert a text that is in memory already, and keep nothing.
double sum_of_numbers(const std::string& text) {
  return linreg::detail::for_rows(
      linreg::detail::default_execution(), std::ssize(text), 1, [&](Index first, Index count) {
        const char* const end = text.data() + first + count;
        double sum = 0;
        double value = 0;
        for (const char* at = std::find(text.data() + first, end, '\n'); at + 1 < end; sum += value)
          at = std::from_chars(at + 1, end, value).ptr;
        return sum;
      });
}

}  // namespace

void scale_section() {
  table(
      "`Moments` in chunks of 10,000 rows, stored by rows",
      {"Shape", "Streamed", "Over `fit` in memory (target)", "oneDAL", "GSL", "Speed-up (target)"});
  for (const Index cols : {2, 8, 32, 128}) {
    const Problem problem(cols > 32 ? 200'000 : 1'000'000, cols);
    const RowMat X = problem.X;
    const auto results =
        race({native("", [&] { return fit_in_chunks(X, problem.y); }),
              native("", [&] { return linreg::fit(X, problem.y); }),
              onedal().with(X, problem.y).peer("", concat("onedal_streamed ", chunk)),
              compiled("", data_of(X, problem.y), [](peers::Data data, double* slopes) {
                peers::gsl_streamed(data, chunk, slopes);
              })});
    if (std::max(results[2].difference, results[3].difference) > 1e-9)
      throw linreg::Error("the streamed fits disagree");
    row({shape(X.rows(), cols), duration(results[0].seconds),
         against(results[0].seconds / results[1].seconds, 3, true), duration(results[2].seconds),
         duration(results[3].seconds),
         against(fastest(results, 2).seconds / results[0].seconds, cols <= 32 ? 2 : 0)});
  }

  duel_table("Rolling and wide");
  const Problem series(100'000, 8);
  const auto rolling = [&](Index window) {
    return native(
        "window 250", [&, window] { return linreg::fit_rolling(series.X, series.y, window); },
        [](const auto& fits) { return Vec(fits.coefficients.bottomRows(1).transpose()); });
  };
  duel("`fit_rolling`, 100,000 × 8, window 250", 20,
       {rolling(250), python().with(series.X, series.y).peer("RollingOLS", "rolling 250")});
  duel("The same with window 10,000", 0,
       {{"linreg", [&] { return Timing{rolling(10'000).turn().seconds, {}}; }}, rolling(250)});

  const Problem wide(200, 100'000);
  duel("`fit`, 200 × 100,000", 3,
       {native("linreg", [&] { return linreg::fit(wide.X, wide.y); }),
        compiled("dgelsd", data_of(wide.X, wide.y), peers::lapack_svd)});
}

void files_section() {
  table("Files", {"`read_table`, 1,000,000 × 8", "linreg", "`from_chars` alone", "polars",
                  "Speed-up (target)", "Answers differ by"});
  const Problem problem(1'000'000, 8);
  const std::filesystem::path file = scratch_folder() / "table.csv";
  for (const int digits : {17, 6}) {
    std::string text = "a,b,c,d,e,f,g,h\n";
    for (Index k = 0; k < problem.X.size(); ++k)
      text += linreg::detail::number_text(problem.X(k), digits) + (k % 8 == 7 ? "\n" : ",");
    std::ofstream(file) << text;
    const auto results =
        race({native(
                  "linreg", [&] { return linreg::read_table(file); },
                  [](const linreg::Table& read) { return Vec(read.column("h").tail(2000)); }),
              native("", [&] { return sum_of_numbers(text); }),
              python().with(Vec::Ones(1).eval(), Vec::Ones(1)).peer("polars", "read_csv")});
    row({concat(digits, " digits"), duration(results[0].seconds), duration(results[1].seconds),
         duration(results[2].seconds), against(results[2].seconds / results[0].seconds, 1.5),
         agreement(results[2])});
  }
}

void memory_section() {
  table("Time, and peak memory beyond the input, in one call",
        {"Work", "200,000 rows", "2,000,000 rows"});
  const Problem problem(2'000'000, 8);
  const auto grow = [&](const char* work, const auto& run) {
    const auto at = [&](Index rows) {
      const Vec y = problem.y.head(rows);
      return cost_of([&] { return run(problem.X.topRows(rows), y); });
    };
    at(200'000);
    row({work, at(200'000), at(2'000'000)});
  };
  grow("`fit`, 8 columns", [](const auto& X, const Vec& y) { return linreg::fit(X, y); });
  grow("`Moments`, in chunks", [](const auto& X, const Vec& y) { return fit_in_chunks(X, y); });
  grow("`Moments`, a row at a time", [](const auto& X, const Vec& y) {
    linreg::Moments<double> moments(8);
    for (Index i = 0; i < y.size(); ++i) moments.add(X.row(i), y(i));
    return moments;
  });
  grow("`fit_rolling`, window 250, with its result",
       [](const auto& X, const Vec& y) { return linreg::fit_rolling(X, y, 250); });
  grow("`fit_ridge`", [](const auto& X, const Vec& y) { return linreg::fit_ridge(X, y); });
  grow("`fit_lasso`", [](const auto& X, const Vec& y) { return linreg::fit_lasso(X, y); });
  grow("`fit_huber`", [](const auto& X, const Vec& y) { return linreg::fit_huber(X, y); });
  grow("`fit_quantile`",
       [](const auto& X, const Vec& y) { return linreg::fit_quantile(X, y, 0.9); });
  const auto sparse = [](Index rows) {
    const SparseProblem made(rows, 50'000, 10);
    return cost_of([&] { return linreg::fit_iterative(made.X, made.y); });
  };
  row({"`fit_iterative`, 50,000 sparse columns", sparse(200'000), sparse(2'000'000)});
  const auto wide = [](Index cols) {
    const Problem made(50, cols);
    return cost_of([&] { return linreg::fit(made.X, made.y); });
  };
  row({"`fit` of 50 rows, with that many columns", wide(200'000), wide(2'000'000)});

  const std::string billion = cost_of([] {
    Random random(1);
    linreg::Moments<double> moments(2);
    Mat X(chunk, 2);
    for (Index first = 0; first < 1'000'000'000; first += chunk) {
      for (double& x : X.reshaped()) x = random.uniform();
      moments.add(X, 3 * X.col(0) - X.col(1));
    }
    if ((linreg::fit(moments).coefficients() - Eigen::Vector2d(3, -1)).norm() > 1e-12)
      throw linreg::Error("the billion rows were fitted wrongly");
    return moments;
  });
  std::cout << "\nGenerating a billion rows of 2 columns and streaming them through `Moments`: "
            << billion << " (target: under 50 MB).\n";
}

}  // namespace bench
