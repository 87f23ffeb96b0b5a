// Threads, through OpenMP where it is enabled. Callers cut their work into tasks by its shape
// alone, and combine them in a fixed order, so the thread count never changes a bit of a result.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <concepts>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "linreg/detail/base/fail.hpp"
#include "linreg/detail/base/view.hpp"
#include "linreg/detail/platform/system.hpp"
#include "linreg/detail/simd/dispatch.hpp"

#if defined(_OPENMP)
#include <omp.h>
#endif

namespace linreg::detail {

/// Where a computation runs. It has no default, so that no call can forget the caller's `threads`.
struct Execution {
  Execution(std::optional<int> most_threads, InstructionSet instructions = best_instruction_set())
      : threads(most_threads), isa(instructions) {}

  std::optional<int> threads;  ///< unset: OpenMP's default
  InstructionSet isa;          ///< tests set it to try each instruction set

  /// Starting and joining a team costs about as much as this many vectorized multiply-adds.
  static constexpr double work_per_thread = 1.5e5;

  /// How many threads to spend on `tasks` tasks that hold `work` multiply-adds in all.
  int team([[maybe_unused]] Index tasks, [[maybe_unused]] double work) const {
#if defined(_OPENMP)
    if (tasks < 2 || work < 2 * work_per_thread || ForkWatch::lost_threads()) return 1;
    const double limit = threads ? *threads : omp_get_max_threads();
    return static_cast<int>(std::min({limit, static_cast<double>(tasks), work / work_per_thread}));
#else
    return 1;
#endif
  }
};

/// For a call whose options have `threads`.
inline Execution execution_with(std::optional<int> threads) {
  if (threads && *threads < 1) fail("threads must be at least 1, but is ", *threads);
  return {threads};
}
/// For a call that has no such option.
inline Execution default_execution() { return {std::nullopt}; }
/// For work inside a task, or too small to share.
inline Execution one_thread() { return {1}; }

/// Reading one element from memory takes about as long as this many vectorized multiply-adds.
inline constexpr double work_per_element = 8;

inline double work_of_reading(Index rows, Index cols) {
  return work_per_element * static_cast<double>(rows) * static_cast<double>(cols);
}

#if defined(_OPENMP)
/// The tasks of one thread. It starts on its own, whose data may still be in its cache, and then
/// takes the next that is free.
class TaskQueue {
 public:
  explicit TaskQueue(std::atomic<Index>& taken) : taken_(taken) {}

  Index first() const { return omp_get_thread_num(); }
  /// Counts by the team that OpenMP gave, which may be smaller than the one that was asked for.
  Index next() const { return omp_get_num_threads() + taken_++; }

 private:
  std::atomic<Index>& taken_;
};

/// The library's one parallel region.
inline void run_team(int team, const void* work, void (*call)(const void*, TaskQueue)) {
  std::exception_ptr error;  // which would end the program if it left the region
  std::atomic<Index> taken = 0;
#pragma omp parallel num_threads(team)
  try {
    call(work, TaskQueue(taken));
  } catch (...) {
#pragma omp critical(linreg_exception)
    error = std::current_exception();
  }
  if (error) std::rethrow_exception(error);
}

/// Calls `work(queue)` on each thread.
template <std::invocable<TaskQueue> Body>
void run_team(int team, const Body& work) {
  run_team(team, &work,
           [](const void* erased, TaskQueue queue) { (*static_cast<const Body*>(erased))(queue); });
}
#endif

/// Calls `task(i)` for each i below `tasks`, in any order.
template <std::invocable<Index> Task>
void parallel_for([[maybe_unused]] int team, Index tasks, const Task& task) {
#if defined(_OPENMP)
  if (team > 1) {
    return run_team(team, [&](TaskQueue queue) {
      for (Index i = queue.first(); i < tasks; i = queue.next()) task(i);
    });
  }
#endif
  for (Index i = 0; i < tasks; ++i) task(i);
}

/// Gives each thread a state from `make()`, calls `task(state, i)` in parallel, and passes the
/// results to `merge` in order of i. No thread waits for its turn: a result that comes early is
/// left for whichever thread finishes the one before it.
void parallel_reduce([[maybe_unused]] int team, Index tasks, const auto& make, const auto& task,
                     const auto& merge) {
  // On the heap, since a state may be large and this frame stays under the team's.
  using State = decltype(make());
  const auto make_state = [&] { return std::unique_ptr<State>(new State(make())); };
#if defined(_OPENMP)
  if (team > 1) {
    using Result = decltype(task(std::declval<State&>(), tasks));
    std::vector<std::unique_ptr<Result>> early(static_cast<std::size_t>(tasks));
    auto next_to_merge = early.begin();
    std::mutex merging;
    run_team(team, [&](TaskQueue queue) {
      const auto state = make_state();
      for (Index i = queue.first(); i < tasks; i = queue.next()) {
        auto result = std::make_unique<Result>(task(*state, i));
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
  const auto state = make_state();
  for (Index i = 0; i < tasks; ++i) merge(task(*state, i));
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
  constexpr Index whole_lines = 64;  // so that no two runs write to one cache line
  return {rows, round_up(ceil_div(rows, static_cast<Index>(count)), whole_lines)};
}

/// The loop over rows. Calls `task(first, count)` on runs that together cover them, in parallel. A
/// row costs about as much as reading `cols` numbers. If the task returns something, the result is
/// the sum of those, in order.
template <std::invocable<Index, Index> Task>
auto for_rows(Execution execution, Index rows, Index cols, const Task& task) {
  using Part = decltype(task(rows, rows));
  const Partition runs = reading_tasks(rows, cols);
  if (runs.parts() == 1) return task(Index{0}, rows);
  const int team = execution.team(runs.parts(), work_of_reading(rows, cols));
  if constexpr (std::is_void_v<Part>) {
    parallel_for(team, runs.parts(), [&](Index run) { task(runs.first(run), runs.size(run)); });
  } else {
    std::vector<Part> parts(static_cast<std::size_t>(runs.parts()));
    parallel_for(team, runs.parts(), [&](Index run) {
      parts[static_cast<std::size_t>(run)] = task(runs.first(run), runs.size(run));
    });
    Part total = std::move(parts[0]);
    for (std::size_t run = 1; run < parts.size(); ++run) total += parts[run];
    return total;
  }
}

}  // namespace linreg::detail
