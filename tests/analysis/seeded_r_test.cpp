// R's results on data of our own, so that these run without the outside data.
#include "support/against_r.hpp"

namespace linreg::test::seeded_r_tests {

TEST_CASE("the statistics of seeded data agree with R's lm and sandwich") {
  const Mat data = expected("seeded.data").reshaped(Eigen::AutoSize, 6);
  check_against_r("seeded", data.leftCols(4), data.col(4), true);
  check_against_r("seeded_weighted", data.leftCols(4), data.col(4), true, Vec(data.col(5)));
  check_against_r("seeded_origin", data.leftCols(4), data.col(4), false);
}

TEST_CASE("the documented conversion reproduces glmnet without an intercept") {
  const Mat data = expected("seeded.data").reshaped(Eigen::AutoSize, 6);
  const Vec y = data.col(4);
  const Vec w = data.col(5);
  Moments<double> moments(4);
  moments.add(data.leftCols(4), y, w);
  const Vec sds = moments.covariance().diagonal().head(4).cwiseSqrt();
  const double l1 = 0.3 * 0.4;
  const double l2 = 0.3 * (1 - 0.4) / std::sqrt(y.cwiseAbs2().dot(w) / w.sum());
  const auto model = fit_lasso(
      data.leftCols(4) * sds.cwiseInverse().asDiagonal(), y, w,
      {.penalty = l1 + l2, .l1_ratio = l1 / (l1 + l2), .standardize = false, .intercept = false});
  CHECK(worst_error(model.coefficients().cwiseQuotient(sds),
                    expected("seeded.net_origin").tail(4)) < 1e-8);
}

}  // namespace linreg::test::seeded_r_tests
