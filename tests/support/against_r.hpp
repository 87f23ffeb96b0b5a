// Compares all the statistics of a fit with what tests/expected/from_r.R found.
#pragma once

#include "catch.hpp"
#include "files.hpp"
#include "linreg/linreg.hpp"

namespace linreg::test {

/// `weights` is none or one vector.
void check_against_r(const std::string& key, const Mat& X, const Vec& y, bool intercept,
                     const auto&... weights) {
  const auto agrees = [&](const std::string& name, const Vec& found) {
    CAPTURE(key, name);
    CHECK(worst_error(found, expected(key + "." + name)) < 1e-8);
  };
  const auto model = fit(X, y, weights..., {.intercept = intercept});
  const Summary s = summarize(model, {.level = 0.9});
  agrees("estimates", s.estimates);
  agrees("errors", s.standard_errors);
  agrees("p", s.p_values);
  agrees("lower", s.lower);
  agrees("covariance", s.covariance.col(1));
  agrees("fit", vec({s.residual_sd, s.r_squared, s.adjusted_r_squared, s.f_statistic, s.f_p_value,
                     s.log_likelihood, s.aic, s.bic}));

  const auto robust = [&](const auto& kind) { return summarize(model, X, y, weights..., kind); };
  agrees("HC0", robust(HC0{}).standard_errors);
  agrees("HC1", robust(HC1{}).standard_errors);
  agrees("HC2", robust(HC2{}).standard_errors);
  agrees("HC3", robust(HC3{}).standard_errors);
  agrees("wald", vec({robust(HC3{}).f_statistic}));
  agrees("newey_west", robust(NeweyWest{.lags = 7}).standard_errors);
  const Vec groups = ramp(y.size()).unaryExpr([](double i) { return std::fmod(i, 13); });
  agrees("clustered", robust(Clustered{groups}).standard_errors);

  const Mat later = 1.1 * X.topRows(3);
  agrees("confidence", confidence_interval(model, later).upper);
  agrees("prediction", (sizeof...(weights) == 0 ? prediction_interval(model, later)
                                                : prediction_interval(model, later, ramp(3, 1)))
                           .lower);

  const Diagnostics d = diagnose(model, X, y, weights...);
  agrees("leverage", d.leverage.head(5));
  agrees("studentized", d.studentized.head(5));
  agrees("cook", d.cooks_distance.head(5));
  agrees("durbin_watson", vec({d.durbin_watson}));
  if (intercept) agrees("vif", d.vif);
  CHECK(distance(d.residuals, y - model.predict(X)) < 1e-12);
  const FTest nested = f_test(fit(X.col(0), y, weights..., {.intercept = intercept}), model);
  agrees("nested", vec({nested.f_statistic, nested.p_value}));
}

}  // namespace linreg::test
