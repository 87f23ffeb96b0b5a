// fit_small in a program with no exceptions and no RTTI: it must not allocate, start a thread, or
// take 4 KB of stack. Exits with the number of its failed checks.
#include "linreg/solvers/small.hpp"

#include <cstdio>

#include "support/stack.hpp"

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

int run() {
  for (int i = 0; i < 100; ++i) {
    for (int j = 0; j < 8; ++j) easy(i, j) = (i * i * (j + 3) + j * i) % 101;
    y(i) = 1 + i % 7;
  }
  hard = easy.array() + 1.7e9;
  hard.col(7) = hard.col(2);
  fit_all();  // so that the dynamic linker's own stack does not count

  const std::ptrdiff_t stack_used = linreg::test::stack_taken_by([] {
    counting = true;
    fit_all();
    counting = false;
  });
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
