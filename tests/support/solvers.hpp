// Every solver behind one interface, for the laws. A new solver gets an entry here.
#pragma once

#include <cmath>
#include <optional>
#include <string>

#include "data.hpp"
#include "linreg/linreg.hpp"

namespace linreg::test {

/// What is unique about a fit, even where its coefficients are not.
struct Outcome {
  Vec residuals;  ///< or whatever else has the units of y and no origin
  double penalty = 1;
};

/// How a solver departs from the plain laws, with good reason.
struct Solver {
  std::string name;
  /// The chosen penalty goes with this power of the units of y. Unset, the objective mixes units.
  std::optional<int> penalty_power = 0;
  bool takes_threads = true;  ///< `Moments::add` has no such option
  bool ignores_order = true;  ///< folds and windows go by position
  bool takes_wide = true;
  bool reports_sigma = false;  ///< which is that of a row of weight 1
};

/// Row by row, which starts no threads. Rows of weight zero are not determined.
Outcome outcome_of(const auto& model, const Mat& X, const Vec& y, const Vec& w) {
  Outcome outcome{Vec::Zero(y.size())};
  for (Index i = 0; i < y.size(); ++i) {
    if (w(i) > 0) outcome.residuals(i) = y(i) - model.predict(X.row(i));
  }
  if constexpr (requires { model.penalty(); }) outcome.penalty = model.penalty();
  return outcome;
}

Moments<double> moments_of(const auto& X, const auto& y, const auto& w) {
  Moments<double> moments(X.cols());
  moments.add(X, y, w);
  return moments;
}

/// Calls `visit(solver, run)`, where `run(X, y, w, threads)` gives an `Outcome`.
void for_each_solver(const auto& visit) {
  const auto add = [&](const Solver& solver, const auto& model_of) {
    visit(solver, [&](const auto& X, const auto& y, const auto& w, int threads) {
      return outcome_of(model_of(X, y, w, threads), X, y, w);
    });
  };
  add({"fit"}, [](const auto& X, const auto& y, const auto& w, int threads) {
    return fit(X, y, w, {.threads = threads});
  });
  add({.name = "fit of moments", .takes_threads = false},
      [](const auto& X, const auto& y, const auto& w, int threads) {
        return fit(moments_of(X, y, w), {.threads = threads});
      });
  add({"ridge"}, [](const auto& X, const auto& y, const auto& w, int threads) {
    return fit_ridge(X, y, w, {.threads = threads});
  });
  add({.name = "ridge of moments", .takes_threads = false},
      [](const auto& X, const auto& y, const auto& w, int threads) {
        return fit_ridge(moments_of(X, y, w), {.threads = threads});
      });
  for (const double ratio : {0.0, 0.3, 1.0}) {
    const std::optional<int> power = ratio == 0.3 ? std::nullopt : std::optional<int>(ratio);
    const std::string name = "net with l1_ratio " + std::to_string(ratio);
    add({.name = name, .penalty_power = power, .ignores_order = false},
        [=](const auto& X, const auto& y, const auto& w, int threads) {
          return fit_lasso(X, y, w, {.l1_ratio = ratio, .path_length = 15, .threads = threads});
        });
    add({.name = name + " of moments", .penalty_power = power, .takes_threads = false},
        [=](const auto& X, const auto& y, const auto& w, int threads) {
          return fit_lasso(moments_of(X, y, w),
                           {.l1_ratio = ratio, .path_length = 15, .threads = threads});
        });
  }
  add({"bounded"}, [](const auto& X, const auto& y, const auto& w, int threads) {
    return fit_bounded(X, y, w, 0, unbounded, {.threads = threads});
  });
  for (const double penalty : {0.0, 0.1}) {
    add({"iterative at " + std::to_string(penalty)},
        [=](const auto& X, const auto& y, const auto& w, int threads) {
          return fit_iterative(X, y, w, {.penalty = penalty, .threads = threads});
        });
  }
  // Residuals beyond the bend need not be unique, nor need those of a quantile fit.
  visit(Solver{"Huber"}, [](const auto& X, const auto& y, const auto& w, int threads) {
    const auto model = fit_huber(X, y, w, {.threads = threads});
    const double bend = 1.345 * model.scale();
    return Outcome{outcome_of(model, X, y, w).residuals.cwiseMin(bend).cwiseMax(-bend)};
  });
  for (const double tau : {0.5, 0.9}) {
    visit(Solver{"quantile " + std::to_string(tau)}, [=](const auto& X, const auto& y,
                                                         const auto& w, int threads) {
      const Vec r = outcome_of(fit_quantile(X, y, w, tau, {.threads = threads}), X, y, w).residuals;
      return Outcome{
          Vec::Constant(r.size(), (tau * r).cwiseMax((tau - 1) * r).dot(Vec(w)) / Vec(w).sum())};
    });
  }
  visit(Solver{"descent"}, [](const auto& X, const auto& y, const auto& /*w*/, int threads) {
    const Mat A = columns({Vec::Ones(X.rows()), X});
    const Vec theta = gradient_descent(A, y, {.threads = threads}).theta;
    return Outcome{Vec(y) - A * theta};
  });
  visit(
      Solver{.name = "rolling", .ignores_order = false, .takes_wide = false, .reports_sigma = true},
      [](const auto& X, const auto& y, const auto& w, int threads) {
        return Outcome{fit_rolling(X, y, w, 40, {.threads = threads}).residual_sd};
      });
  visit(
      Solver{.name = "groups", .ignores_order = false, .takes_wide = false, .reports_sigma = true},
      [](const auto& X, const auto& y, const auto& w, int threads) {
        const auto groups =
            Vector<Index>::NullaryExpr(X.rows(), [](Index i) { return i % 2; }).eval();
        return Outcome{fit_groups(X, y, w, groups, {.threads = threads}).residual_sd};
      });
  // The factors come from columns, so that they move with their rows.
  visit(Solver{.name = "absorbed", .takes_wide = false}, [](const auto& X, const auto& y,
                                                            const auto& w, int threads) {
    // No value lies at an irrational share of the range, so rounding moves no row across the cut.
    const auto code = [&](Index j) {
      const Vec x = Mat(X).col(j);
      const double cut = std::lerp(x.minCoeff(), x.maxCoeff(), 1 / std::sqrt(5.0));
      return Vec((x.array() > cut).template cast<double>());
    };
    const std::array codes{code(0), code(1)};
    const auto model = fit_absorbed(X, y, w, Factors(codes[0], codes[1]), {.threads = threads});
    Vec residuals = Vec(y) - Mat(X) * model.coefficients();
    for (std::size_t k = 0; k < codes.size(); ++k)
      residuals -= model.effects(k)(codes[k].template cast<Index>());
    return Outcome{(Vec(w).array() == 0 || residuals.array().isNaN()).select(0, residuals)};
  });
  visit(Solver{"small"}, [](const auto& X, const auto& y, const auto& w, int /*threads*/) {
    const Eigen::MatrixX2d ends = columns({Mat(X).leftCols(1), Mat(X).rightCols(1)});
    return outcome_of(fit_small(ends, Vec(y), Vec(w)), ends, y, w);
  });
  visit(Solver{"polynomial"}, [](const auto& X, const auto& y, const auto& w, int threads) {
    const Vec x = Mat(X).col(0);
    const Index degree = select_degree(x, y, w, 9, {.threads = threads}).degree;
    const auto curve = fit_polynomial(x, y, w, degree + 7, {.threads = threads});
    const Vec fitted = x.unaryExpr([&](double at) { return curve.predict(at); });
    return Outcome{(Vec(w).array() > 0).select(Vec(y) - fitted, 0)};
  });
  visit(Solver{"smooth"}, [](const auto& X, const auto& y, const auto& w, int threads) {
    const Vec x = Mat(X).col(0);
    const auto curve = fit_smooth(x, y, w, {.threads = threads});
    const Vec fitted = x.unaryExpr([&](double at) { return curve.predict(at); });
    return Outcome{(Vec(w).array() > 0).select(Vec(y) - fitted, 0)};
  });
  visit(Solver{"local"}, [](const auto& X, const auto& y, const auto& /*w*/, int threads) {
    const auto curve = fit_local(Mat(X).col(0), y, {.span = 0.4, .threads = threads});
    const Index count = std::min<Index>(X.rows(), 100);  // each costs a pass
    return Outcome{Vec::NullaryExpr(count, [&](Index i) { return y(i) - curve.predict(X(i, 0)); })};
  });
}

}  // namespace linreg::test
