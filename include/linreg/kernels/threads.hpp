// Threads, through OpenMP where it is enabled. Callers cut their work into tasks by its shape
// alone, and combine them in a fixed order, so the thread count never changes a bit of a result.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "linreg/base/errors.hpp"
#include "linreg/kernels/dispatch.hpp"
#include "linreg/kernels/view.hpp"

#if defined(_OPENMP)
#include <omp.h>
#endif

namespace linreg::detail {

/// Where a computation runs. Tests set `isa` to try each instruction set.
struct Execution {
  std::optional<int> threads = std::nullopt;  ///< unset: OpenMP's default
  InstructionSet isa = best_instruction_set();

  /// Starting and joining a team costs about as much as this many vectorized multiply-adds.
  static constexpr double work_per_thread = 1.5e5;

  /// How many threads to spend on `tasks` tasks that hold `work` multiply-adds in all.
  int team([[maybe_unused]] Index tasks, [[maybe_unused]] double work) const {
#if defined(_OPENMP)
    if (tasks < 2 || work < 2 * work_per_thread) return 1;
    const double limit = threads ? *threads : omp_get_max_threads();
    return static_cast<int>(std::min({limit, static_cast<double>(tasks), work / work_per_thread}));
#else
    return 1;
#endif
  }
};

inline Execution execution_with(std::optional<int> threads) {
  if (threads && *threads < 1) fail("threads must be at least 1, but is ", *threads);
  return {threads};
}

/// Reading one element from memory takes about as long as this many vectorized multiply-adds.
inline constexpr double work_per_element = 8;

inline double work_of_reading(Index rows, Index cols) {
  return work_per_element * static_cast<double>(rows) * static_cast<double>(cols);
}

#if defined(_OPENMP)
/// The library's one parallel region. Each thread starts on its own task, and then takes the next.
inline void run_team(int team, Index tasks, const void* task, void (*call)(const void*, Index)) {
  std::exception_ptr error;  // which would end the program if it left the region
  std::atomic<Index> next = team;
#pragma omp parallel for schedule(static, 1) num_threads(team)
  for (int thread = 0; thread < team; ++thread) {
    try {
      for (Index i = thread; i < tasks; i = next++) call(task, i);
    } catch (...) {
#pragma omp critical(linreg_exception)
      error = std::current_exception();
    }
  }
  if (error) std::rethrow_exception(error);
}
#endif

/// Calls `task(i)` for each i below `tasks`, in any order.
template <class Task>
void parallel_for([[maybe_unused]] int team, Index tasks, const Task& task) {
#if defined(_OPENMP)
  if (team > 1)
    return run_team(team, tasks, &task,
                    [](const void* erased, Index i) { (*static_cast<const Task*>(erased))(i); });
#endif
  for (Index i = 0; i < tasks; ++i) task(i);
}

/// Gives each thread a state from `make()`, calls `task(state, i)` in parallel, and passes the
/// results to `merge` in order of i. No thread waits for its turn: a result that comes early is
/// left for whichever thread finishes the one before it.
void parallel_reduce([[maybe_unused]] int team, Index tasks, const auto& make, const auto& task,
                     const auto& merge) {
#if defined(_OPENMP)
  if (team > 1) {
    using Result = decltype(task(std::declval<decltype(make())&>(), tasks));
    std::vector<std::unique_ptr<Result>> early(static_cast<std::size_t>(tasks));
    auto next_to_merge = early.begin();
    std::atomic<Index> next_to_start = team;
    std::mutex merging;
    parallel_for(team, team, [&](Index first) {
      auto state = make();
      for (Index i = first; i < tasks; i = next_to_start++) {
        auto result = std::make_unique<Result>(task(state, i));
        const std::lock_guard lock(merging);
        early[static_cast<std::size_t>(i)] = std::move(result);
        for (; next_to_merge != early.end() && *next_to_merge; ++next_to_merge) {
          merge(*std::exchange(*next_to_merge, nullptr));
        }
      }
    });
    return;
  }
#endif
  auto state = make();
  for (Index i = 0; i < tasks; ++i) merge(task(state, i));
}

/// `count` items cut into runs of `length`, of which the last may be shorter.
struct Partition {
  Index count = 0;
  Index length = 1;

  Index parts() const { return count <= length ? 1 : ceil_div(count, length); }
  Index first(Index part) const { return part * length; }
  Index size(Index part) const { return std::min(length, count - first(part)); }
};

inline constexpr Index most_reading_tasks = 32;

/// The rows of a matrix, cut up for work that is bound by reading it.
inline Partition reading_tasks(Index rows, Index cols) {
  const double wanted = work_of_reading(rows, cols) / (2 * Execution::work_per_thread);
  if (wanted < 2) return {rows, rows};
  const auto count =
      std::bit_floor(static_cast<unsigned>(std::min(wanted, double{most_reading_tasks})));
  return {rows, round_up(ceil_div(rows, count), 64)};
}

/// Calls `task(first, count)` on runs of rows that together cover a rows × cols matrix.
void for_rows(Execution execution, Index rows, Index cols, const auto& task) {
  const Partition runs = reading_tasks(rows, cols);
  parallel_for(execution.team(runs.parts(), work_of_reading(rows, cols)), runs.parts(),
               [&](Index run) { task(runs.first(run), runs.size(run)); });
}

/// The sum of `task(first, count)` over the same runs, in their order.
auto sum_over_rows(Execution execution, Index rows, Index cols, const auto& task) {
  const Partition runs = reading_tasks(rows, cols);
  if (runs.parts() == 1) return task(Index{0}, rows);
  std::vector<decltype(task(rows, rows))> parts(static_cast<std::size_t>(runs.parts()));
  for_rows(execution, rows, cols, [&](Index first, Index count) {
    parts[static_cast<std::size_t>(first / runs.length)] = task(first, count);
  });
  auto total = std::move(parts[0]);
  for (std::size_t run = 1; run < parts.size(); ++run) total += parts[run];
  return total;
}

}  // namespace linreg::detail
