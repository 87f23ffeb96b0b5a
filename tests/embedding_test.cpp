// linreg inside other people's programs: their threads, their forks and their Eigen settings. Each
// test runs in a child, which starts with one thread. CMake builds this with rows as Eigen's
// default.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <functional>

#include "support/catch.hpp"
#include "support/solvers.hpp"
#include "support/tables.hpp"

namespace linreg::test::embedding_tests {

/// Whether `fact()` holds in a child process, within a minute.
bool holds_in_child(const std::function<bool()>& fact) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(fact() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

Index thread_count() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

long peak_megabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss / 1024;
}

TEST_CASE("no solver starts a thread if it is told not to") {
  for (const auto& [rows, cols] : {std::pair<Index, Index>{30'000, 8}, {500, 150}, {60, 3000}}) {
    Random random(1);
    const Mat X = random.normal(rows, cols);
    const Vec y = X.col(0) + random.normal(rows);
    const Vec w = Vec::Ones(rows);
    for_each_solver([&](const Solver& solver, const auto& run) {
      if (!solver.takes_threads || (!solver.takes_wide && X.cols() > 20)) return;
      CAPTURE(solver.name, X.rows());
      CHECK(holds_in_child(
          [&] { return run(X, y, w, 1).residuals.allFinite() && thread_count() == 1; }));
    });
  }
}

#if defined(_OPENMP)
TEST_CASE("the child of a process with threads fits and predicts, on one") {
  Random random(2);
  const Mat X = random.normal(20'000, 8);
  const Vec y = random.normal(20'000);
  CHECK(holds_in_child([&] {
    const Vec fitted = fit(X, y, {.threads = 2}).predict(X);
    return thread_count() > 1 && holds_in_child([&] {
             const auto model = fit(X, y, {.threads = 2});
             return model.predict(X) == fitted && summarize(model, X, y, HC3{}).rows == X.rows() &&
                    thread_count() == 1;
           });
  }));
}

TEST_CASE("a team that is smaller than asked for needs no more memory") {
  // Overlapping columns make a large matrix out of little memory.
  const Vec values = Random(3).normal(140'000);
  const Eigen::Map<const Mat, 0, Eigen::OuterStride<>> X(values.data(), 131'072, 400,
                                                         Eigen::OuterStride<>(1));
  const auto is_frugal = [&] {
    const long before = peak_megabytes();
    Moments<double> moments(400);
    omp_set_num_threads(2);
#pragma omp parallel
#pragma omp single
    moments.add(X, values.tail(X.rows()));
    return peak_megabytes() - before < 30;  // all 32 partial sums would take 85
  };
  CHECK(holds_in_child(is_frugal));
}
#endif

}  // namespace linreg::test::embedding_tests
