#include <atomic>
#include "linreg/solvers/fit.hpp"
#include "linreg/solvers/polynomial.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"

namespace linreg::test::allocation_tests {

std::atomic<std::size_t> bytes_asked = 0;

std::size_t bytes_for(const auto& work) {
  const std::size_t before = bytes_asked;
  work();
  return bytes_asked - before;
}

TEST_CASE("what a real-time loop calls allocates nothing") {
  Random random(1);
  const Mat X = random.normal(200, 50);
  const Vec y = random.normal(200);
  const auto model = fit(X, y);
  const auto curve = fit_polynomial(ramp(50), ramp(50).cwiseSqrt(), 5);
  Moments<double> moments(50);
  double sum = 0;
  CHECK(bytes_for([&] { sum += model.predict(X).sum(); }) > 0);
  CHECK(bytes_for([&] {
          sum += model.predict(X.row(3)) + curve.predict(21.5) + curve.derivative(21.5) +
                 curve.inverse(3.0);
        }) == 0);
  CHECK(bytes_for([&] {
          for (Index i = 0; i < 200; ++i) {
            moments.add(X.row(i), y(i), 2);
            moments.decay(0.99);
          }
        }) == 0);
  CHECK(detail::is_finite(sum));
}

TEST_CASE("fit copies no rows, in either storage order") {
  Random random(2);
  const Mat X = random.normal(1'000'000, 4);
  const RowMat by_rows = X;
  const Vec y = random.normal(1'000'000);
  const Vec w = y.cwiseAbs();
  constexpr std::size_t a_small_share_of_one_column = 500'000;
  CHECK(bytes_for([&] { fit(X.rightCols(3), y, w, {.threads = 2}); }) <
        a_small_share_of_one_column);
  CHECK(bytes_for([&] { fit(by_rows, by_rows.col(0), {.threads = 2}); }) <
        a_small_share_of_one_column);
}

}  // namespace linreg::test::allocation_tests

// Eigen and operator new both end up in malloc, which glibc lets a program replace.
extern "C" void* __libc_malloc(std::size_t size);
extern "C" void* malloc(std::size_t size) noexcept {
  linreg::test::allocation_tests::bytes_asked += size;
  return __libc_malloc(size);
}
