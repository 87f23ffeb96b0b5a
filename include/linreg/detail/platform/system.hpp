// Notices when the process is the child of a fork. The child has none of its parent's threads, but
// GNU's OpenMP still waits for them, for ever.
#pragma once

#if defined(_OPENMP) && (defined(__unix__) || defined(__APPLE__))
#define LINREG_WATCHES_FORKS
#include <pthread.h>

#if __has_include(<sys/single_threaded.h>)
#define LINREG_KNOWS_OF_THREADS
#include <sys/single_threaded.h>
#endif
#endif

namespace linreg::detail {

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
#if defined(LINREG_WATCHES_FORKS)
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
