// fit_small in a program with no exceptions and no RTTI: it must not allocate, start a thread, or
// take 4 KB of stack. Exits with the number of its failed checks.
#include "linreg/solvers/small.hpp"

#include <pthread.h>

#include <algorithm>
#include <cstdio>

namespace freestanding {

using linreg::fit_small;
using linreg::FitStatus;

bool counting = false;
int allocations = 0;  // which starting a thread would make too
int failures = 0;

void check(bool holds, const char* fact) {
  if (!holds) std::fprintf(stderr, "it is not so that %s\n", fact);
  failures += holds ? 0 : 1;
}

Eigen::Matrix<double, 100, 8> easy;
Eigen::Matrix<double, 100, 8, Eigen::RowMajor> hard;
Eigen::Matrix<double, 100, 1> y;

[[gnu::noinline]] void fit_all() {
  const auto plain = fit_small(easy, y);
  const auto precise = fit_small(hard, y, y);
  const auto empty = fit_small(easy.topRows(0).leftCols<2>(), y.head(0));
  check(plain.status == FitStatus::ok && plain.predict(easy.row(0)) > 0, "easy rows are fitted");
  check(precise.status == FitStatus::dropped_column, "a repeated column is dropped");
  check(empty.status == FitStatus::no_rows, "no rows have a status");
}

constexpr unsigned char paint = 0xA5;
alignas(64) unsigned char stack[1 << 18];
std::ptrdiff_t stack_used = 0;

/// Runs on `stack`, and finds how far below its own frame the paint is gone.
void* measure(void* /*unused*/) {
  const auto* const top = static_cast<const unsigned char*>(__builtin_frame_address(0));
  counting = true;
  fit_all();
  counting = false;
  stack_used = top - std::find_if(stack, stack + sizeof stack,
                                  [](unsigned char byte) { return byte != paint; });
  return nullptr;
}

int run() {
  for (int i = 0; i < 100; ++i) {
    for (int j = 0; j < 8; ++j) easy(i, j) = (i * i * (j + 3) + j * i) % 101;
    y(i) = 1 + i % 7;
  }
  hard = easy.array() + 1.7e9;
  hard.col(7) = hard.col(2);
  fit_all();  // so that the dynamic linker's own stack does not count

  std::fill_n(stack, sizeof stack, paint);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack, sizeof stack);
  pthread_t thread{};
  check(pthread_create(&thread, &attributes, measure, nullptr) == 0 &&
            pthread_join(thread, nullptr) == 0,
        "the thread ran");
  std::printf("%td bytes of stack\n", stack_used);
  check(stack_used > 0 && stack_used < 4096, "it needs under 4 KB of stack");
  check(allocations == 0, "it allocates nothing");
  return failures;
}

}  // namespace freestanding

extern "C" void* __libc_malloc(std::size_t size);
extern "C" void* malloc(std::size_t size) noexcept {
  freestanding::allocations += freestanding::counting ? 1 : 0;
  return __libc_malloc(size);
}

int main() { return freestanding::run(); }
