// Every call must work on a stack of 48 KB. WebAssembly has no threads here, so there the program
// is linked with such a stack, and stops if it overflows.
#include <cstdio>
#include <functional>

#include "support/every_call.hpp"
#include "support/scratch.hpp"
#if !defined(__EMSCRIPTEN__)
#include "support/stack.hpp"
#endif

int main() {
  using namespace linreg::test;
  // The rest is for the caller, the thread's own data and a signal handler.
  constexpr std::ptrdiff_t most_bytes = 40 << 10;
  const ScratchFolder folder;
  std::ptrdiff_t deepest = 0;
  const auto measure = [&]([[maybe_unused]] const char* name, const std::function<void()>& work) {
#if defined(__EMSCRIPTEN__)
    work();
#else
    const std::ptrdiff_t bytes = stack_taken_by(work);
    if (bytes > most_bytes) std::printf("%s takes %td bytes\n", name, bytes);
    deepest = bytes == 0 ? 2 * most_bytes : std::max(deepest, bytes);
#endif
  };
  // Eigen puts temporaries of up to 128 KB on the stack, so the sizes between matter too.
  for (const auto& [rows, cols] : {std::pair(150, 3), {12'000, 11}, {500, 120}})
    EveryCall<Mat>(rows, cols).all(measure, folder.path / "model.json");
  EveryCall<Mat>(110, 300).fits(measure);
  std::printf("The deepest call that was measured takes %td bytes\n", deepest);
  return deepest <= most_bytes ? 0 : 1;
}
