#include "linreg/detail/math/double_word.hpp"
#include "support/catch.hpp"
#include "support/exact.hpp"

namespace linreg::test::double_word_tests {

using detail::DoubleWord;

Quad value_of(DoubleWord x) { return Quad{x.high} + Quad{x.low}; }
double error_of(DoubleWord x, Quad truth) {
  return std::abs(static_cast<double>((value_of(x) - truth) / truth));
}

TEST_CASE("sums and products of doubles are exact, with and without a fused operation") {
  Random random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    const double a = random.normal() * 1e300;
    const double b = random.normal() * 1e-9;
    const double c = random.normal();
    const double product = detail::rounded(a * b);
    REQUIRE(error_of(detail::two_sum(b, c), Quad{b} + Quad{c}) == 0);
    REQUIRE(error_of(detail::two_product(a, b), Quad{a} * Quad{b}) == 0);
    REQUIRE(error_of({product, detail::dekker_product_error(a, b, product)}, Quad{a} * Quad{b}) ==
            0);
  }
}

TEST_CASE("double-word arithmetic keeps 31 digits") {
  Random random(2);
  for (int trial = 0; trial < 2000; ++trial) {
    const DoubleWord a = DoubleWord(random.uniform(1, 9)) / 7;
    const DoubleWord b = DoubleWord(random.uniform(1, 9)) / 3;
    REQUIRE(error_of(a + b, value_of(a) + value_of(b)) < 1e-31);
    REQUIRE(error_of(a * b, value_of(a) * value_of(b)) < 1e-31);
    REQUIRE(error_of(a / b, value_of(a) / value_of(b)) < 1e-31);
  }
}

}  // namespace linreg::test::double_word_tests
