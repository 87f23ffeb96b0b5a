// Every public function on shapes that nothing was tuned for, to show where one falls out of line.
#include <filesystem>
#include <linreg/io/json.hpp>
#include <linreg/linreg.hpp>

#include "peers.hpp"

namespace bench {
namespace {

using Times = std::vector<std::pair<std::string, double>>;

template <class Matrix>
Times survey(Index rows, Index cols) {
  using namespace linreg;
  using Scalar = typename Matrix::Scalar;
  using Column = Vector<Scalar>;
  const Problem problem(rows, cols);
  const Matrix X = problem.X.cast<Scalar>();
  const Column y = problem.y.cast<Scalar>();
  const Column w = Random(1).uniforms(rows, 0.5, 2).cast<Scalar>();
  const Column theta = Column::Ones(cols);
  const auto x = X.col(0);  // strided, if X lies by rows
  const Column rising = 3 * x + x.cwiseAbs2();
  const Clustered groups(Random(2).uniforms(rows, 0, 40).array().floor().eval());
  const auto model = fit(X, y);
  const auto weighted = fit(X, y, w);
  const Column fitted = model.predict(X);
  const auto curve = fit_polynomial(x, rising, 5);
  const auto local = fit_local(x, y);
  const auto smooth = fit_smooth(x, y);
  const StandardScaler scaler(X);
  const std::vector<Term> terms{spline(0, 5), fourier(1, 0.7, 2), hinge(2, 0.1),
                                interaction(column(0), column(2))};
  const Features features(X, terms);
  const Pipeline pipeline(features, fit(features.transform(X), y));
  Moments<Scalar> moments(cols);
  moments.add(X, y);
  const std::vector<Split> folds = k_fold(rows, 5);
  const std::filesystem::path file = scratch_folder() / "model.json";

  Times times;
  const auto time = [&](const char* name, const auto& work) {
    times.emplace_back(name, native("", work, [](const auto&) { return Vec(); }).turn().seconds);
  };
  const auto done = [](const auto& work) { return [=] { return work(), 0; }; };
  time("`fit`", [&] { return fit(X, y); });
  time("`predict`", [&] { return model.predict(X); });
  time("`predict`, one row", [&] { return model.predict(X.row(7)); });
  time("`Moments::add`", done([&] { moments.add(X, y); }));
  time("`Moments::add`, one row", done([&] { moments.add(X.row(7), y(7)); }));
  time("`Moments::merge`", done([&] { Moments<Scalar>(moments).merge(moments); }));
  time("`fit(moments)`", [&] { return fit(moments); });
  time("`fit_rolling`, window 100", [&] { return fit_rolling(X, y, 100); });
  const Eigen::VectorXi labels =
      Eigen::VectorXi::NullaryExpr(X.rows(), [](Index i) { return static_cast<int>(i / 75); });
  time("`fit_groups`, of 75 rows", [&] { return fit_groups(X, y, labels); });
  time("`fit_small`, 3 of the columns",
       [&] { return fit_small(X.template leftCols<3>(), y).intercept; });
  time("`savitzky_golay`, window 31", [&] { return savitzky_golay(y, 31, 3); });
  time("`fit_iterative`", [&] { return fit_iterative(X, y); });
  time("`fit_iterative`, weighted", [&] { return fit_iterative(X, y, w); });
  time("`gradient_descent`", [&] { return gradient_descent(X, y); });
  time("`loss_surface`", [&] { return loss_surface(X, y, theta, {0}, {1}); });
  time("`StandardScaler`", [&] { return StandardScaler(X); });
  time("`inverse_transform`", [&] { return scaler.inverse_transform(X); });
  time("`Features`, learning", [&] { return Features(X, terms); });
  time("`Pipeline::predict`", [&] { return pipeline.predict(X); });
  time("`Pipeline::predict`, one row", [&] { return pipeline.predict(X.row(7)); });
  time("`fit_polynomial`, degree 5", [&] { return fit_polynomial(x, y, 5); });
  time("Its `predict`", [&] { return curve.predict(x); });
  time("Its `inverse`", [&] { return curve.inverse(0.5); });
  time("`select_degree`, up to 5", [&] { return select_degree(x, y, 5); });
  time("`fit_local`", [&] { return fit_local(x, y); });
  time("Its `predict`", [&] { return local.predict(x); });
  time("`fit_smooth`", [&] { return fit_smooth(x, y); });
  time("Its `predict`", [&] { return smooth.predict(x); });
  time("`fit_ridge`, one penalty", [&] { return fit_ridge(X, y, {.penalty = 0.1}); });
  time("`fit_ridge`, choosing", [&] { return fit_ridge(X, y); });
  time("`lasso_path`", [&] { return lasso_path(X, y); });
  time("`fit_lasso`, choosing", [&] { return fit_lasso(X, y); });
  time("`fit_bounded`", [&] { return fit_bounded(X, y, 0, unbounded); });
  time("`fit_huber`", [&] { return fit_huber(X, y); });
  time("`fit_quantile`", [&] { return fit_quantile(X, y, 0.9); });
  time("`fit_quantiles`, three", [&] { return fit_quantiles(X, y, {0.1, 0.5, 0.9}); });
  time("`summarize`", [&] { return summarize(model); });
  time("`summarize`, HC3", [&] { return summarize(model, X, y, HC3{}); });
  time("`summarize`, Newey-West", [&] { return summarize(model, X, y, NeweyWest{}); });
  time("`summarize`, clustered", [&] { return summarize(model, X, y, groups); });
  time("`prediction_interval`", [&] { return prediction_interval(model, X); });
  time("`diagnose`", [&] { return diagnose(model, X, y); });
  time("`diagnose`, weighted", [&] { return diagnose(weighted, X, y, w); });
  time("`rmse`", [&] { return rmse(y, fitted); });
  time("`r_squared`", [&] { return r_squared(y, fitted); });
  time("`k_fold`", [&] { return k_fold(rows, 5); });
  time("`cross_validate`", [&] {
    return cross_validate(X, y, folds, [](const auto& A, const auto& b) { return fit(A, b); });
  });
  time("`backtest`, 5 origins",
       [&] { return backtest(X, y, {.first_window = rows / 2, .horizon = rows / 10 + 1}); });
  time("`save`", done([&] { save(model, file); }));
  time("`load`", [&] { return load<LinearModel<Scalar>>(file); });
  return times;
}

}  // namespace

void survey_section() {
  std::vector<std::string> headings{"Work"};
  std::vector<Times> columns;
  for (const auto& [rows, cols] : {std::pair<Index, Index>{150, 3}, {300'007, 11}, {5003, 59}}) {
    headings.insert(headings.end(), {shape(rows, cols), "by rows", "float"});
    columns.insert(columns.end(), {survey<Mat>(rows, cols), survey<RowMat>(rows, cols),
                                   survey<Eigen::MatrixXf>(rows, cols)});
  }
  table("Every function, in one turn each", headings);
  for (std::size_t k = 0; k < columns[0].size(); ++k) {
    std::vector<std::string> cells{columns[0][k].first};
    for (const Times& times : columns) cells.push_back(duration(times[k].second));
    row(cells);
  }
}

}  // namespace bench
