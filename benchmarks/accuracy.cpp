// Correct digits of the worst coefficient, with each library's default options.
#include <linreg/linreg.hpp>

#include "../tests/support/exact.hpp"
#include "../tests/support/reference.hpp"
#include "peers.hpp"

namespace bench {
namespace {

/// All get the same matrix X. `curve` is what `fit_polynomial` made of raw x, or is empty.
void compare(const std::string& name, const Vec& curve, const Mat& X, const Vec& y, bool intercept,
             const Vec& truth) {
  const auto digits = [&](const Vec& found) {
    const double error = linreg::test::worst_error(found, truth);
    return concat(std::floor(10 * std::clamp(-std::log10(error), 0.0, 15.0)) / 10 + 0.0);
  };
  const Mat A = intercept ? linreg::add_bias(X) : X;
  const Vec ours =
      linreg::test::parameters(linreg::fit(X, y, {.intercept = intercept})).tail(truth.size());
  row({name, curve.size() == 0 ? "" : digits(curve), digits(ours),
       digits(compiled("", data_of(A, y), peers::eigen_qr).turn().answer),
       digits(compiled("", data_of(A, y), peers::lapack_qr_of_design).turn().answer),
       digits(
           python().with(X, y).ask(concat("time sklearn_parameters ", intercept ? 1 : 0)).answer),
       digits(python().with(A, y).ask("time statsmodels_parameters").answer)});
}

}  // namespace

void accuracy_section() {
  table("Correct digits of the worst coefficient",
        {"Data", "`fit_polynomial`, from x", "`fit`", "Eigen's pivoted QR", "LAPACK's dgels",
         "scikit-learn", "statsmodels"});
  for (const std::string& name : std::string(LINREG_REFERENCE_DATA).empty()
                                     ? std::vector<std::string>()
                                     : linreg::test::nist_names) {
    const linreg::test::NistSet set(linreg::test::reference_file("nist/" + name + ".dat"));
    const Index count = set.estimates.size();
    const Mat X = set.is_polynomial() ? linreg::polynomial_features(set.X, count - 1) : set.X;
    const Vec curve = set.is_polynomial()
                          ? linreg::fit_polynomial(set.X, set.y, count - 1).coefficients()
                          : Vec();
    compare("NIST " + name, curve, X, set.y, set.intercept, set.estimates);
  }
  for (const int exponent : {1, 4, 8, 11}) {
    const Problem problem(2000, 10, std::pow(10, exponent));
    const linreg::test::Exact exact(problem.X, problem.y);
    Vec truth(11);
    truth << exact.intercept, exact.slopes;
    compare(concat("2,000 × 10, mean 1000, κ = 1e", exponent), {}, problem.X, problem.y, true,
            truth);
  }
}

}  // namespace bench
