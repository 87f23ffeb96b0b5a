// A grid operator wants tomorrow's peak demand, from the forecast high temperature and the city's
// population. This walks from one step of gradient descent to a forecast with an interval.
#include <linreg/io/table.hpp>
#include <linreg/linreg.hpp>

#include "support/program.hpp"

namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;
using example::heading;
using example::Plot;
using example::show;
using example::text;

const Eigen::Vector3d start(0.5488135039273248, 0.7151893663724195, 0.6027633760716439);
const Eigen::RowVector2d tomorrow(40, 3.3);

linreg::Descent<double> descend(const MatrixXd& A, const VectorXd& y, double rate) {
  auto run = linreg::gradient_descent(
      A, y, start.head(A.cols()), {.learning_rate = rate, .iterations = 100, .keep_history = true});
  show("theta after 100 steps of " + text(rate), text(run.theta, 8));
  show("last loss", text(run.loss_history(99), 8));
  return run;
}

Plot loss_curve(const std::string& title, const linreg::Descent<double>& run) {
  return Plot(title, "Updates", "Loss J")
      .set("logscale y")
      .line(VectorXd::LinSpaced(100, 0, 99), run.loss_history, "");
}

Plot descent_path(Plot plot, const MatrixXd& A, const VectorXd& y,
                  const linreg::Descent<double>& run, linreg::Axis first, linreg::Axis second) {
  const auto surface = linreg::loss_surface(A, y, run.theta, first, second);
  MatrixXd path(101, A.cols());
  path << start.head(A.cols()).transpose(), run.theta_history;
  return plot.set("size square")
      .set("key outside right")
      .set("yrange [" + text(second.from) + ":" + text(second.to) + "]")
      .contours(surface.first, surface.second, surface.loss, "Contours of J")
      .path(path.col(first.parameter), path.col(second.parameter), "Path of θ");
}

Plot demand_plot(const std::string& title, const VectorXd& temperature, const VectorXd& demand) {
  return Plot(title, "High temperature (°C)", "Peak demand (GW)")
      .points(temperature, demand, "Days");
}

void on_temperature(const VectorXd& temperature, const VectorXd& y, example::Gallery& gallery) {
  heading("Demand on temperature, at the starting theta");
  const MatrixXd A = linreg::add_bias(temperature);
  const VectorXd slope = linreg::gradient(A, y, start.head(2));
  show("first predictions", text(linreg::predict(A, start.head(2)).head(5), 8));
  show("loss", text(linreg::loss(A, y, start.head(2)), 10));
  show("gradient", text(slope, 10));
  show("theta after one step of 0.0001", text(start.head(2) - 1e-4 * slope, 8));
  gallery.draw("demand", demand_plot("Peak demand and temperature", temperature, y));

  heading("Gradient descent on temperature");
  const auto run = descend(A, y, 1e-4);
  const Eigen::Vector2d ends(8, 45);
  gallery.draw("descent_loss", loss_curve("Descent on temperature", run));
  gallery.draw("descent_line",
               demand_plot("The line after 100 steps", temperature, y)
                   .line(ends, linreg::predict(linreg::add_bias(ends), run.theta), "Descent"));
  gallery.draw("descent_path", descent_path({"Raw units make a narrow valley", "θ0 (intercept)",
                                             "θ1 (temperature)"},
                                            A, y, run, {0, 0, 1, 61}, {1, 0, 1, 61}));

  heading("The same line in one call");
  const auto line = linreg::fit(temperature, y);
  show("intercept and slope", text(Eigen::Vector2d(line.intercept(), line.coefficients()(0)), 8));
  show("demand at 8 and 45 C", text(line.predict(ends)));
  gallery.draw(
      "line",
      demand_plot("The least-squares line", temperature, y).line(ends, line.predict(ends), "Fit"));
}

void on_both(const MatrixXd& X, const VectorXd& y, example::Gallery& gallery) {
  heading("Gradient descent on temperature and population");
  gallery.draw("descent_both_loss",
               loss_curve("Descent on both columns", descend(linreg::add_bias(X), y, 1e-4)));

  heading("The same on z-scores, which allow a step 1000 times as long");
  const linreg::StandardScaler scaler(X);
  const MatrixXd A = linreg::add_bias(scaler.transform(X));
  show("means", text(scaler.mean()));
  show("SDs", text(scaler.scale()));
  const auto run = descend(A, y, 0.1);
  gallery.draw("scaled_loss", loss_curve("Descent on z-scores", run));
  gallery.draw("scaled_path",
               descent_path({"Z-scores make a round bowl", "θ1 (temperature)", "θ2 (population)"},
                            A, y, run, {1, 0, 1.4, 61}, {2, -0.6, 0.8, 61}));

  heading("The normal equation goes straight to where descent was heading");
  const VectorXd theta = linreg::normal_equation(A, y);
  show("theta on z-scores", text(theta, 8));
  show("theta in raw units", text(linreg::normal_equation(linreg::add_bias(X), y), 8));
  show("forecast for 40 C and 3.3 million",
       text(linreg::predict(linreg::add_bias(scaler.transform(tomorrow)), theta)(0), 10) + " GW");
}

// The tutorial that these experiments come from prints other figures. This is how they arise.
void three_mistakes(const MatrixXd& X, const VectorXd& y) {
  heading("The tutorial's first mistake: one mean and SD for both columns");
  const linreg::StandardScaler pooled(X.reshaped());
  const MatrixXd A = linreg::add_bias(pooled.transform(X.reshaped()).reshaped(X.rows(), 2));
  const VectorXd theta = linreg::normal_equation(A, y);
  show("pooled mean and SD", text(Eigen::Vector2d(pooled.mean()(0), pooled.scale()(0))));
  show("theta by the normal equation", text(theta, 9));

  heading("Its second: the rate of 0.1 is never passed on, so descent stops far short");
  descend(A, y, 1e-4);

  heading("Its third: tomorrow's row is scaled by its own mean and SD");
  const VectorXd own = linreg::StandardScaler(tomorrow).transform(tomorrow.transpose());
  show("the wrong forecast",
       text(linreg::predict(linreg::add_bias(own.transpose()), theta)(0), 3) + " GW");
}

void forecast(const MatrixXd& X, const VectorXd& y) {
  heading("What the data can and cannot tell\n");
  const auto model = linreg::fit(X, y);
  const auto interval = linreg::prediction_interval(model, tomorrow, 0.95);
  std::cout << linreg::summarize(model, {"temperature", "population"})
            << "\nForecast for 40 C and 3.3 million people: " << text(interval.fitted(0), 3)
            << " GW (95% interval " << text(interval.lower(0), 3) << " to "
            << text(interval.upper(0), 3)
            << ").\nThat extrapolates: the data's populations run from "
            << text(X.col(1).minCoeff(), 3) << " to " << text(X.col(1).maxCoeff(), 3)
            << " million.\nInstruction set: " << linreg::instruction_set() << "\n";
}

}  // namespace

int main(int argc, char** argv) {
  CLI::App app("Peak electricity demand from temperature and population, step by step");
  example::Folders folders;
  folders.add_options(app);
  return example::run(app, argc, argv, [&] {
    const linreg::Table table = linreg::read_table(folders.announce("data.txt"));
    const MatrixXd X = table.matrix({0, 1});
    const VectorXd demand = table.column(2);
    example::Gallery gallery(folders.pictures);
    on_temperature(X.col(0), demand, gallery);
    on_both(X, demand, gallery);
    three_mistakes(X, demand);
    forecast(X, demand);
  });
}
