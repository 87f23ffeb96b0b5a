#include "linreg/detail/least_squares/elimination.hpp"

#include "support/catch.hpp"
#include "support/files.hpp"

namespace linreg::test::elimination_tests {

using namespace detail;

TEMPLATE_TEST_CASE("elimination solves G·x = b around its block edges", "", double, DoubleWord) {
  for (const Index size : {1, 2, 8, 9, 31, 32, 33, 63, 64, 65, 130, 200}) {
    Random random(7);
    const Mat A = random.normal(2 * size + 3, size);
    const Mat G = A.transpose() * A;
    const Vec b = random.normal(size);
    for (const InstructionSet isa : instruction_sets()) {
      WordMatrix gram(size, size, true);
      WordMatrix x(1, size, true);
      for (Index i = 0; i < size; ++i) {
        x.set(0, i, b(i));
        for (Index j = i; j < size; ++j) gram.set(i, j, G(i, j));
      }
      Elimination<TestType>(gram, 0, size, Buffer<>(size, 0.0).data(), {2, isa})
          .template solve<TestType>(x.row(0), size);
      double worst = 0;
      for (Index i = 0; i < size; ++i) {
        DoubleWord residual = b(i);
        for (Index j = 0; j < size; ++j)
          residual -= x.at<DoubleWord>(0, j) * G(std::min(i, j), std::max(i, j));
        worst = std::max(worst, relative_error(residual.high, 0));
      }
      CAPTURE(size, name_of(isa));
      CHECK(worst < (std::same_as<TestType, double> ? 1e-13 : 1e-29));
    }
  }
}

}  // namespace linreg::test::elimination_tests
