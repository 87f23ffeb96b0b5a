// What the operating system offers for memory and threads. Without it, linreg is only slower, but
// for one thing: a forked child must not use OpenMP.
#pragma once

#include <cstddef>
#include <cstdint>

#include "linreg/detail/platform/compiler.hpp"

#if defined(LINREG_POSIX)
#include <pthread.h>
#include <sys/mman.h>

#if __has_include(<sys/single_threaded.h>)
#define LINREG_KNOWS_OF_THREADS
#include <sys/single_threaded.h>
#endif
#endif

namespace linreg::detail {

template <class T>
T* align_up(T* pointer, std::size_t alignment) {
  return pointer + (-reinterpret_cast<std::uintptr_t>(pointer) % alignment) / sizeof(T);
}

/// Asks for huge pages behind fresh memory. Touching small ones takes longer than filling them.
inline void advise_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#if defined(LINREG_POSIX) && defined(MADV_HUGEPAGE)
  constexpr std::size_t huge_page = std::size_t{1} << 21;
  if (bytes < 2 * huge_page) return;
  char* const first = align_up(static_cast<char*>(memory), huge_page);
  const auto usable = static_cast<std::size_t>(static_cast<char*>(memory) + bytes - first);
  madvise(first, usable - usable % huge_page, MADV_HUGEPAGE);
#endif
}

/// Notices when the process is the child of a fork. The child has none of its parent's threads, but
/// GNU's OpenMP still waits for them, for ever.
class ForkWatch {
 public:
  /// Whether this process was forked from one that may have had threads.
  static bool lost_threads() { return watching_ && lost_threads_; }

 private:
  static bool may_have_threads() {
#if defined(LINREG_KNOWS_OF_THREADS)
    return __libc_single_threaded == 0;
#else
    return true;
#endif
  }

  static bool watch() {
#if defined(LINREG_POSIX) && defined(_OPENMP)
    return pthread_atfork(nullptr, nullptr, [] { lost_threads_ |= may_have_threads(); }) == 0;
#else
    return false;
#endif
  }

  /// Written only in a new child, which has one thread.
  static inline bool lost_threads_ = false;
  /// From the start of the program, since its own use of OpenMP leaves the same trap.
  static inline const bool watching_ = watch();
};

}  // namespace linreg::detail
