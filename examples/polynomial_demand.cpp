// Demand levels off on the hottest days, so a parabola fits it better than a line. A high degree
// fits the training days better still, and predicts new ones far worse. A smooth needs no degree.
#include <linreg/io/table.hpp>
#include <linreg/linreg.hpp>

#include "support/program.hpp"

using Eigen::VectorXd;
using example::heading;
using example::show;
using example::text;

int main(int argc, char** argv) {
  CLI::App app("Polynomials of peak demand on temperature, from a line to an overfit");
  example::Folders folders;
  folders.add_options(app);
  linreg::Index degree = 73;
  app.add_option("--degree", degree, "The degree of the overfitted curve")
      ->check(CLI::NonNegativeNumber)
      ->capture_default_str();
  return example::run(app, argc, argv, [&] {
    const linreg::Table table = linreg::read_table(folders.announce("data1.txt"));
    const VectorXd x = table.column(0);
    const VectorXd y = table.column(1);
    const auto line = linreg::fit_polynomial(x, y, 1);
    const auto parabola = linreg::fit_polynomial(x, y, 2);
    const VectorXd grid = VectorXd::LinSpaced(3000, x.minCoeff(), x.maxCoeff());
    example::Gallery gallery(folders.pictures);
    const auto days = [&](const std::string& title) {
      return example::Plot(title, "High temperature (°C)", "Peak demand (GW)").points(x, y, "Days");
    };

    heading("A line and a parabola, in ascending powers");
    show("degree 1", text(line.coefficients(), 10));
    show("degree 2", text(parabola.coefficients(), 10));
    const VectorXd coarse = VectorXd::LinSpaced(60, x.minCoeff(), x.maxCoeff());
    gallery.draw("parabola", days("Demand levels off in the heat")
                                 .line(coarse, line.predict(coarse), "Degree 1")
                                 .line(coarse, parabola.predict(coarse), "Degree 2"));

    heading("The residual sum of squares only ever falls");
    const auto residual_sum = [&](linreg::Index asked) {
      return (linreg::fit_polynomial(x, y, asked).predict(x) - y).squaredNorm();
    };
    for (const int asked : {2, 10, 30, 50, 73, 79, 193})
      show("degree " + std::to_string(asked), text(residual_sum(asked), 12));

    const auto wild = linreg::fit_polynomial(x, y, degree);
    heading("Degree " + std::to_string(degree));
    show("degree used", std::to_string(wild.degree()));
    show("residual sum of squares", text(residual_sum(degree), 12));
    show("largest value between the days",
         text(wild.predict(grid).cwiseAbs().maxCoeff(), 3) + " GW");
    gallery.draw("overfit", days("Degree " + std::to_string(wild.degree()) + " chases the noise")
                                .set("yrange [0:7]")
                                .set("key opaque")
                                .line(grid, wild.predict(grid).cwiseMax(-1).cwiseMin(8), "Fit"));

    heading("A smooth chooses its own flexibility");
    const auto smooth = linreg::fit_smooth(x, y);
    const auto band = linreg::confidence_interval(smooth, coarse);
    show("effective degrees of freedom", text(smooth.effective_df(), 3));
    show("residual sum of squares", text((smooth.predict(x) - y).squaredNorm()));
    gallery.draw("smooth", days("A smooth follows the trend, and not the noise")
                               .band(coarse, band.lower, band.upper, "95% band")
                               .line(coarse, band.fitted, "Smooth")
                               .line(coarse, parabola.predict(coarse), "Degree 2"));

    heading("On held-out days, high degrees do worse");
    constexpr int highest = 25;
    const linreg::DegreeSelection selection = linreg::select_degree(x, y, highest);
    const VectorXd training = VectorXd::NullaryExpr(highest + 1, [&](linreg::Index k) {
      return residual_sum(k) / static_cast<double>(x.size());
    });
    show("best degree by leave-one-out", std::to_string(selection.degree));
    show("its mean squared error", text(selection.errors(selection.degree)));
    const auto smooth_of = [](const VectorXd& highs, const VectorXd& loads) {
      return linreg::fit_smooth(highs, loads);
    };
    const double smooth_error =
        linreg::cross_validate(
            x, y, linreg::k_fold(x.size(), std::min<linreg::Index>(x.size(), 100)), smooth_of)
            .rmse;
    show("the smooth's", text(smooth_error * smooth_error));
    const VectorXd degrees = VectorXd::LinSpaced(highest + 1, 0, highest);
    gallery.draw("degree_errors",
                 example::Plot("Training error misleads", "Degree", "Mean squared error (GW²)")
                     .set("logscale y")
                     .path(degrees, training, "Training")
                     .path(degrees, selection.errors, "Held out"));
  });
}
