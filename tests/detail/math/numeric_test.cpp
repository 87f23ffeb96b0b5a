#include "linreg/detail/least_squares/elimination.hpp"
#include "linreg/detail/math/distributions.hpp"
#include "linreg/detail/math/order_statistics.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace linreg::test::numeric_tests {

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
      Elimination<TestType>(gram, 0, size, Buffer<>(size, 0.0).data(), {2, isa}).solve(x.row(0));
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

TEST_CASE("a tail probability does not round to zero") {
  CHECK(relative_error(t_two_sided(20.0, 50.0), 1.65485219474396e-25) < 1e-12);
}

TEST_CASE("tails and critical values agree with SciPy from 1 to 1e9 degrees of freedom") {
  for (const double df : {1.0, 2.5, 30.0, 1e4, 9e5, 2e6, 1e9}) {
    const Vec found = vec({t_two_sided(0.01, df), t_two_sided(-1.0, df), t_two_sided(2.5, df),
                           t_two_sided(8.0, df), t_critical(0.5, df), t_critical(0.95, df),
                           t_critical(0.999999, df)});
    CAPTURE(df);
    CHECK(worst_error(found, expected(concat("t.", static_cast<Index>(df)))) < 1e-8);
  }
  CHECK(worst_error(vec({f_tail(3.0, 5.0, 20.0), f_tail(0.4, 7.0, 1e3), f_tail(2.0, 16.0, 1e9),
                         f_tail(1.1, 1e3, unlimited_df)}),
                    expected("f")) < 1e-8);
}

TEST_CASE("a weighted quantile is that of the values repeated by their weights") {
  Random random(8);
  for (const Index count : {1, 2, 5, 100, 5000, 30'001}) {
    const Vec values =
        count == 5000 ? Vec(random.normal(count).array().round()) : random.normal(count);
    Vec weights = random.uniforms(count, 0, 4).array().floor();
    weights(0) = count == 30'001 ? 20'000 : 2;
    std::vector<double> repeated;
    for (Index i = 0; i < count; ++i)
      repeated.insert(repeated.end(), static_cast<std::size_t>(weights(i)), values(i));
    std::sort(repeated.begin(), repeated.end());
    const double median =
        repeated[(repeated.size() - 1) / 2] / 2 + repeated[repeated.size() / 2] / 2;
    CHECK(weighted_quantile(count, values, weights, 0.5) == median);
    CHECK(weighted_quantile(count, values, weights, 0.0123457) ==
          repeated[static_cast<std::size_t>(0.0123457 * weights.sum())]);
  }
}

TEST_CASE("tails near the mean keep their digits at millions of degrees of freedom") {
  for (const double df : {4e6, 1e9}) {
    const auto tail_at = [df](double z, double denominator_df) {
      return f_tail(1 + z * std::sqrt(2 / df + 2 / denominator_df), df, denominator_df);
    };
    const Vec found = vec({tail_at(-0.01, unlimited_df), tail_at(0.01, unlimited_df),
                           tail_at(6, unlimited_df), tail_at(-0.01, 2 * df), tail_at(3, 2 * df)});
    CHECK(worst_error(found, expected(concat("large.", static_cast<Index>(df)))) < 1e-8);
  }
}

}  // namespace linreg::test::numeric_tests
