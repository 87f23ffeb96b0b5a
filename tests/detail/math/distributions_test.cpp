#include "linreg/detail/math/distributions.hpp"

#include "support/catch.hpp"
#include "support/files.hpp"

namespace linreg::test::distributions_tests {

using namespace detail;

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

}  // namespace linreg::test::distributions_tests
