// One call of every public function, on a table with correlated columns, ties and dummies. The
// benchmark times them, and a test measures their stack. A new function gets a line here.
#pragma once

#include <filesystem>
#include <memory>
#include <sstream>

#include "data.hpp"
#include "linreg/formula.hpp"
#include "linreg/io/json.hpp"

namespace linreg::test {

/// With three columns or more.
template <class XMatrix>
class EveryCall {
 public:
  using Scalar = typename XMatrix::Scalar;
  using Column = Vector<Scalar>;

  EveryCall(Index rows, Index cols) {
    Random random(1);
    Mat values = random.normal(rows, cols);
    for (Index j = 1; j < cols; ++j) values.col(j) += values.col(j - 1) / 2;
    for (Index j = 3; j < cols; j += 2) values.col(j) = (values.col(j).array() > 1).cast<double>();
    values.col(2) = (4 * values.col(2)).array().round() + 40;
    X = values.cast<Scalar>();
    y = (values * random.normal(cols) + random.normal(rows)).cast<Scalar>();
    w = random.uniforms(rows, 0.5, 2).cast<Scalar>();
    labels = random.uniforms(rows, 0, static_cast<double>(rows) / 75).cast<int>();
    kinds = random.uniforms(rows, 0, 6).cast<int>();
  }

  // Each calls `visit(name, work)`.

  void fits(const auto& visit) const {
    const auto x = X.col(0);  // strided, if X lies by rows
    const Column theta = Column::Ones(X.cols());
    const Eigen::SparseMatrix<Scalar> sparse = X.sparseView();
    const auto moments = std::make_unique<Moments<Scalar>>(X.cols());
    moments->add(X, y);
    visit("`fit`", [&] { return fit(X, y); });
    visit("`fit`, sparse", [&] { return fit(sparse, y); });
    visit("`fit`, of least norm on few rows", [&] { return fit(X.topRows(2), y.head(2)); });
    visit("`Moments::add`", [&] { return moments->add(X, y), 0; });
    visit("`Moments::add`, one row", [&] { return moments->add(X.row(7), y(7)), 0; });
    visit("`Moments::merge`", [&] { return Moments<Scalar>(*moments).merge(*moments), 0; });
    visit("`fit(moments)`", [&] { return fit(*moments); });
    visit("`fit_rolling`, window 100", [&] { return fit_rolling(X, y, 100); });
    visit("`fit_groups`, of 75 rows", [&] { return fit_groups(X, y, labels); });
    visit("`fit_each`, on one column", [&] { return fit_each(x, X); });
    visit("`fit_small`, 3 of the columns",
          [&] { return fit_small(X.template leftCols<3>(), y).intercept; });
    visit("`savitzky_golay`, window 31", [&] { return savitzky_golay(y, 31, 3); });
    visit("`fit_iterative`", [&] { return fit_iterative(X, y); });
    visit("`fit_iterative`, weighted", [&] { return fit_iterative(X, y, w); });
    visit("`fit_iterative`, sparse", [&] { return fit_iterative(sparse, y); });
    visit("`gradient`", [&] { return gradient(X, y, theta); });
    visit("`gradient_descent`", [&] { return gradient_descent(X, y); });
    visit("`loss_surface`", [&] { return loss_surface(X, y, theta, {0}, {1}); });
    visit("`fit_ridge`, one penalty", [&] { return fit_ridge(X, y, {.penalty = 0.1}); });
    visit("`fit_ridge`, choosing", [&] { return fit_ridge(X, y); });
    visit("`lasso_path`", [&] { return lasso_path(X, y); });
    visit("`fit_lasso`, choosing", [&] { return fit_lasso(X, y); });
    visit("`fit_bounded`", [&] { return fit_bounded(X, y, 0, unbounded); });
    visit("`fit_huber`", [&] { return fit_huber(X, y); });
    visit("`fit_quantile`", [&] { return fit_quantile(X, y, 0.9); });
    visit("`fit_quantiles`, three", [&] { return fit_quantiles(X, y, {0.1, 0.5, 0.9}); });
    visit("`fit_absorbed`, two factors",
          [&] { return fit_absorbed(X, y, Factors(labels, kinds)); });
    const Eigen::VectorXi links = ramp(X.rows()).template cast<int>();
    const Factors chain((links / 8).eval(), ((links.array() + 4) / 8).matrix().eval());
    visit("The same, linked in one chain", [&] { return fit_absorbed(X, y, chain); });
  }

  void curves(const auto& visit) const {
    const auto x = X.col(0);
    const Column rising = 30 * x + x.cwiseAbs2();
    const auto curve = fit_polynomial(x, rising, 5);
    const auto local = fit_local(x, y);
    const auto smooth = fit_smooth(x, y);
    const StandardScaler scaler(X);
    const std::vector<Term> terms{spline(0, 5), fourier(1, 0.7, 2), hinge(2, 40),
                                  interaction(column(0), column(2))};
    const Features features(X, terms);
    const Pipeline pipeline(features, fit(features.transform(X), y));
    visit("`StandardScaler`", [&] { return StandardScaler(X); });
    visit("`inverse_transform`", [&] { return scaler.inverse_transform(X); });
    visit("`polynomial_features`, 3 columns",
          [&] { return polynomial_features(X.leftCols(3), 2); });
    visit("`Features`, learning", [&] { return Features(X, terms); });
    visit("`Pipeline::predict`", [&] { return pipeline.predict(X); });
    visit("`Pipeline::predict`, one row", [&] { return pipeline.predict(X.row(7)); });
    visit("`fit_polynomial`, degree 5", [&] { return fit_polynomial(x, y, 5); });
    visit("Its `predict`", [&] { return curve.predict(x); });
    visit("Its `inverse`", [&] { return curve.inverse(0.5); });
    visit("`select_degree`, up to 5", [&] { return select_degree(x, y, 5); });
    visit("`fit_local`", [&] { return fit_local(x, y); });
    visit("Its `predict`", [&] { return local.predict(x); });
    visit("`fit_smooth`", [&] { return fit_smooth(x, y); });
    visit("Its `predict`", [&] { return smooth.predict(x); });
  }

  void statistics(const auto& visit, const std::filesystem::path& file) const {
    const auto model = fit(X, y);
    const auto weighted = fit(X, y, w);
    const Summary summary = summarize(model);
    const Column fitted = model.predict(X);
    const Clustered groups(kinds);
    const std::vector<Split> folds = k_fold(X.rows(), 5);
    const auto refit = [](const auto& rows, const auto& targets) { return fit(rows, targets); };
    visit("`predict`", [&] { return model.predict(X); });
    visit("`predict`, one row", [&] { return model.predict(X.row(7)); });
    visit("`summarize`", [&] { return summarize(model); });
    visit("`summarize`, HC3", [&] { return summarize(model, X, y, HC3{}); });
    visit("`summarize`, Newey-West", [&] { return summarize(model, X, y, NeweyWest{}); });
    visit("`summarize`, clustered", [&] { return summarize(model, X, y, groups); });
    visit("`prediction_interval`", [&] { return prediction_interval(model, X); });
    visit("`diagnose`", [&] { return diagnose(model, X, y); });
    visit("`diagnose`, weighted", [&] { return diagnose(weighted, X, y, w); });
    visit("`anova`", [&] { return anova(model); });
    visit("`wald_test`", [&] { return wald_test(summary, {"x0", "x1"}); });
    visit("`breusch_pagan`", [&] { return breusch_pagan(model, X, y); });
    visit("`breusch_godfrey`", [&] { return breusch_godfrey(model, X, y, 3); });
    visit("`normal_quantile_plot`", [&] { return normal_quantile_plot(y); });
    visit("`rmse`", [&] { return rmse(y, fitted); });
    visit("`r_squared`, weighted", [&] { return r_squared(y, fitted, w); });
    visit("`k_fold`", [&] { return k_fold(X.rows(), 5); });
    visit("`cross_validate`, refitting", [&] { return cross_validate(X, y, folds, refit); });
    visit("`cross_validate`, least squares", [&] { return cross_validate(X, y, folds); });
    visit("`backtest`, 5 origins", [&] {
      return backtest(X, y, {.first_window = X.rows() / 2, .horizon = X.rows() / 10 + 1});
    });
    visit("`save`", [&] { return save(model, file), 0; });
    visit("`load`", [&] { return load<LinearModel<Scalar>>(file); });
  }

  void formulas(const auto& visit, const std::filesystem::path& file) const {
    std::string text = "y,a,b,c,kind,label\n";
    for (Index i = 0; i < X.rows(); ++i)
      text += detail::concat(y(i), ",", X(i, 0), ",", X(i, 1), ",", X(i, 2), ",k", kinds(i), ",",
                             labels(i), "\n");
    const auto read = [&](const auto& use) {
      std::istringstream in(text);
      return use(TableReader(in));
    };
    const Table table = read([](TableReader reader) { return reader.rest(); });
    const char* const formula = "y ~ poly(a, 2) * kind + b + log(c)";
    const auto model = fit(table, formula);
    const auto smooth = fit(table, "y ~ smooth(a) + smooth(b, c)");
    const std::vector<Split> folds = k_fold(X.rows(), 5);
    std::string nested = "y ~ I(a";
    for (int depth = 0; depth < 30; ++depth) nested += " + a / 9 * (1";
    nested.append(31, ')');
    visit("`read_table`, 6 columns",
          [&] { return read([](TableReader reader) { return reader.rest(); }); });
    visit("A formula's `fit`", [&] { return fit(table, formula); });
    visit("From a reader",
          [&] { return read([&](TableReader reader) { return fit(reader, formula); }); });
    visit("Deeply nested", [&] { return fit(table, nested); });
    visit("With effects and an instrument",
          [&] { return fit(table, "y ~ a | kind + label | b ~ c"); });
    visit("With a smooth and a surface",
          [&] { return fit(table, "y ~ smooth(a) + smooth(b, c)"); });
    visit("`smooth_curve`", [&] { return smooth_curve(smooth, "smooth(a)"); });
    visit("A formula's `fit_lasso`", [&] { return fit_lasso(table, formula); });
    visit("A formula's `predict`", [&] { return model.predict(table); });
    visit("Its `prediction_interval`", [&] { return prediction_interval(model, table); });
    visit("Its clustered `summarize`",
          [&] { return summarize(model, table, ClusteredBy{"label"}); });
    visit("Its `cross_validate`", [&] { return cross_validate(table, formula, folds); });
    visit("Its `backtest`", [&] {
      return backtest(table, formula, {.first_window = X.rows() / 2, .horizon = X.rows() / 10 + 1});
    });
    visit("Its `save` and `load`", [&] { return save(model, file), load<decltype(model)>(file); });
  }

  /// `file` is for saving to.
  void all(const auto& visit, const std::filesystem::path& file) const {
    fits(visit);
    curves(visit);
    statistics(visit, file);
    formulas(visit, file);
  }

 private:
  XMatrix X;
  Column y;
  Column w;
  Eigen::VectorXi labels;
  Eigen::VectorXi kinds;
};

}  // namespace linreg::test
