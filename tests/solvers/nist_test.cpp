#include "linreg/analysis/summary.hpp"
#include "linreg/preprocessing/polynomial_features.hpp"
#include "linreg/solvers/polynomial.hpp"
#include "support/catch.hpp"
#include "support/reference.hpp"

namespace linreg::test::nist_tests {

TEST_CASE("NIST's coefficients have 13 digits, and their statistics 9", "[reference]") {
  for (const std::string& name : nist_names) {
    const NistSet set(reference_file("nist/" + name + ".dat"));
    const Summary s = set.is_polynomial()
                          ? summarize(fit_polynomial(set.X, set.y, set.estimates.size() - 1))
                          : summarize(fit(set.X, set.y, {.intercept = set.intercept}));
    CAPTURE(name);
    CHECK(worst_error(s.estimates, set.estimates) < 1e-13);
    CHECK(relative_error(s.r_squared, set.r_squared) < 1e-9);
    if (set.residual_sd == 0) {
      CHECK(std::max(s.residual_sd, s.standard_errors.maxCoeff()) <=
            1e-14 * set.y.cwiseAbs().maxCoeff());
    } else {
      CHECK(relative_error(s.residual_sd, set.residual_sd) < 1e-9);
      CHECK(worst_error(s.standard_errors, set.standard_errors) < 1e-9);
    }
  }
}

TEST_CASE("Filip's rounded powers keep all columns and seven digits", "[reference]") {
  const NistSet set(reference_file("nist/Filip.dat"));
  const auto model = fit(polynomial_features(set.X, 10), set.y);
  CHECK(model.report().rank == 10);
  CHECK(worst_error(parameters(model), set.estimates) < 1e-7);
}

TEST_CASE("Longley a row at a time comes out as in memory", "[reference]") {
  const NistSet set(reference_file("nist/Longley.dat"));
  Moments<double> moments(6);
  for (Index i = 0; i < set.y.size(); ++i) moments.add(set.X.row(i), set.y(i));
  CHECK(worst_error(parameters(fit(moments)), parameters(fit(set.X, set.y))) < 1e-15);
  CHECK(worst_error(summarize(fit(moments)).standard_errors, set.standard_errors) < 1e-13);
}

}  // namespace linreg::test::nist_tests
