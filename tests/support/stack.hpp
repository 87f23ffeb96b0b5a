// How much stack a call takes, by running it on a painted one.
#pragma once

#include <pthread.h>

#include <algorithm>
#include <cstddef>

namespace linreg::test {

/// In bytes; 0 if no thread could be started.
template <class Work>
std::ptrdiff_t stack_taken_by(const Work& work) {
  constexpr unsigned char paint = 0xA5;
  alignas(4096) static unsigned char stack[1 << 20];
  struct Job {
    const Work& work;
    std::ptrdiff_t taken = 0;
  } job{work};
  const auto measure = [](void* given) -> void* {
    Job& own = *static_cast<Job*>(given);
    const auto* const top = static_cast<const unsigned char*>(__builtin_frame_address(0));
    own.work();
    own.taken = top - std::find_if(stack, stack + sizeof stack,
                                   [](unsigned char byte) { return byte != paint; });
    return nullptr;
  };

  std::fill_n(stack, sizeof stack, paint);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack, sizeof stack);
  pthread_t thread{};
  if (pthread_create(&thread, &attributes, measure, &job) == 0) pthread_join(thread, nullptr);
  return job.taken;
}

}  // namespace linreg::test
