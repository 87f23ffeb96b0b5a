// Times contestants on the same data, taking turns, and compares their answers.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <fstream>
#include <functional>
#include <iostream>
#include <string>
#include <thread>
#include <vector>

#include "../examples/support/random.hpp"
#include "linreg/detail/base/fail.hpp"

namespace bench {

using example::Random;
using linreg::Index;
using linreg::detail::concat;
using Mat = linreg::Matrix<double>;
using Vec = linreg::Vector<double>;
using RowMat = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

struct Timing {
  double seconds = 0;  ///< of one call
  Vec answer;
};

struct Contestant {
  std::string name;
  std::function<Timing()> turn;
  bool is_peer = false;
};

/// Keeps the compiler from discarding a result, or from hoisting its computation out of a loop.
void keep(const auto& result) { __asm__ volatile("" : : "r"(&result) : "memory"); }

inline double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// One turn is 30 ms of calls to wake the threads and the cores, and then as many as fill 30 ms
/// more. Only `work` is timed; `answer` turns its result into numbers to compare.
Contestant native(std::string name, const auto& work, const auto& answer) {
  return {std::move(name), [=] {
            auto start = std::chrono::steady_clock::now();
            const auto first = work();
            const double once = seconds_since(start);
            if (once > 0.25) return Timing{once, answer(first)};
            while (seconds_since(start) < 0.03) keep(work());
            double calls = 0;
            start = std::chrono::steady_clock::now();
            for (Index batch = 1; seconds_since(start) < 0.03;
                 batch += batch / 2 + (once < 1e-3 ? 1 : 0)) {
              for (Index call = 0; call < batch; ++call) keep(work());
              calls += static_cast<double>(batch);
            }
            return Timing{seconds_since(start) / calls, answer(first)};
          }};
}

/// The numbers of a result: a model's slopes, a scalar, or the last elements of a matrix.
inline constexpr auto numbers_of = []<class T>(const T& result) -> Vec {
  if constexpr (requires { result.coefficients(); }) {
    return result.coefficients().template cast<double>();
  } else if constexpr (std::is_arithmetic_v<T>) {
    return Vec::Constant(1, result);
  } else {
    return result.bottomRows(std::min<Index>(result.rows(), result.cols() == 1 ? 2000 : 2))
        .template cast<double>()
        .eval()
        .reshaped();
  }
};

Contestant native(std::string name, const auto& work) {
  return native(std::move(name), work, numbers_of);
}

struct Result {
  std::string name;
  double seconds;     ///< the median of the turns
  double difference;  ///< from the first contestant's answer, relative to its largest element; NaN
                      ///< if not comparable
};

inline std::vector<Result> race(const std::vector<Contestant>& contestants) {
  std::vector<std::vector<Timing>> turns(contestants.size());
  for (int round = 0; round < 5; ++round) {
    for (std::size_t k = 0; k < contestants.size(); ++k) {
      // The slowest take fewer turns.
      if (round > 0 && turns[k][0].seconds > (round < 3 ? 2.5 : 0.7)) continue;
      turns[k].push_back(contestants[k].turn());
      // Idle threads spin for a while, OpenBLAS's for 0.1 s, and would slow the next contestant.
      std::this_thread::sleep_for(std::chrono::milliseconds(contestants[k].is_peer ? 150 : 30));
    }
  }
  std::vector<Result> results;
  const Vec truth = turns[0][0].answer;
  for (std::size_t k = 0; k < contestants.size(); ++k) {
    std::ranges::sort(turns[k], {}, &Timing::seconds);
    const Timing& median = turns[k][turns[k].size() / 2];
    const bool comparable = truth.size() > 0 && median.answer.size() == truth.size();
    results.push_back(
        {contestants[k].name, median.seconds,
         comparable ? (median.answer - truth).cwiseAbs().maxCoeff() / truth.cwiseAbs().maxCoeff()
                    : std::nan("")});
  }
  return results;
}

inline std::string figure(double value) {
  return linreg::detail::number_text(value, value < 9.95 ? 2 : value < 999 ? 3 : 5);
}

inline std::string duration(double seconds) {
  const auto with = [](double value, const char* unit) {
    return linreg::detail::number_text(value, 3) + unit;
  };
  if (seconds < 0.999e-6) return with(seconds * 1e9, " ns");
  return seconds < 0.999e-3 ? with(seconds * 1e6, " µs")
         : seconds < 0.999  ? with(seconds * 1e3, " ms")
                            : with(seconds, " s");
}

inline std::string grouped(Index count) {
  return count < 1000 ? concat(count)
                      : grouped(count / 1000) + "," + concat(1000 + count % 1000).substr(1);
}
inline std::string shape(Index rows, Index cols) { return grouped(rows) + " × " + grouped(cols); }

/// A ratio beside the least (or the most) that it should be; a target of 0 is none.
inline std::string against(double ratio, double target, bool at_most = false) {
  const bool met = at_most ? ratio <= target : ratio >= target;
  return figure(ratio) + "×" +
         (target == 0 ? ""
                      : concat(" (", at_most ? "≤ " : "≥ ", target, met ? ")" : ", **missed**)"));
}

inline std::string agreement(const Result& result) {
  return std::isnan(result.difference) ? "" : linreg::detail::number_text(result.difference, 1);
}

inline void row(const std::vector<std::string>& cells) {
  for (const std::string& cell : cells) std::cout << "| " << cell << " ";
  std::cout << "|\n" << std::flush;
}

inline void table(const std::string& title, const std::vector<std::string>& headings) {
  std::cout << "\n### " << title << "\n\n";
  row(headings);
  row(std::vector<std::string>(headings.size(), "---"));
}

inline const Result& fastest(const std::vector<Result>& results, std::size_t first) {
  return *std::ranges::min_element(results.begin() + static_cast<Index>(first), results.end(), {},
                                   &Result::seconds);
}

inline void duel_table(const std::string& title) {
  table(title,
        {"Work", "linreg", "Best peer", "Its time", "Speed-up (target)", "Answers differ by"});
}

/// A row of a `duel_table`: the first contestant against the fastest of the others.
inline void duel(const std::string& work, double target,
                 const std::vector<Contestant>& contestants) {
  const std::vector<Result> results = race(contestants);
  const Result& peer = fastest(results, 1);
  row({work, duration(results[0].seconds), peer.name, duration(peer.seconds),
       against(peer.seconds / results[0].seconds, target), agreement(peer)});
}

struct Problem {
  Mat X;
  Vec y;

  /// With a condition number, the columns are correlated and their means far from zero.
  Problem(Index rows, Index cols, double kappa = 0) {
    Random random(static_cast<std::uint64_t>(rows + cols));
    X = kappa > 0 ? Mat(random.conditioned(rows, cols, kappa).array() + 1000)
                  : Mat(random.uniforms(rows * cols, -1, 1).reshaped(rows, cols));
    y = X * random.normal(cols);
    y += random.normal(rows);
  }
};

// The parts of the benchmark.
void fit_section();
void real_section();
void odd_shapes_section();
void hard_data_section();
void textbook_section();
void statistics_section();
void curves_section();
void objectives_section();
void costs_section();
void compile_section();
void scale_section();
void sparse_section();
void formulas_section();
void smooths_section();
void small_section();
void effects_section();
void files_section();
void memory_section();
void survey_section();
void accuracy_section();

}  // namespace bench
