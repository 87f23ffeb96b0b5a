// Noisy points on a known cubic. Too low a degree cannot follow them; the right one can, and so
// can a local regression that knows nothing of the degree.
#include <linreg/linreg.hpp>

#include "support/program.hpp"
#include "support/random.hpp"

using Eigen::VectorXd;
using example::text;

int main(int argc, char** argv) {
  CLI::App app("Polynomials and a local regression through a noisy cubic");
  example::Folders folders;
  folders.add_pictures_option(app);
  return example::run(app, argc, argv, [&] {
    const VectorXd x = VectorXd::LinSpaced(34, 0, 9.9);
    const VectorXd y = ((1.1 * x.array() - 10) * x.array().square() + x.array()).matrix() +
                       example::Random(1).uniforms(34, -10, 10);
    const VectorXd grid = VectorXd::LinSpaced(121, -1, 11);
    example::Plot plot("Fits to a noisy cubic", "x", "y");
    plot.points(x, y, "Data").set("xrange [-1:11]");

    example::heading("Synthetic data: y = 1.1x^3 - 10x^2 + x, plus uniform noise of SD 5.8");
    for (const int degree : {1, 2, 3}) {
      const auto curve = linreg::fit_polynomial(x, y, degree);
      const std::string name = "Degree " + std::to_string(degree);
      example::show(name + ", RMSE " + text(linreg::rmse(y, curve.predict(x)), 3),
                    text(curve.coefficients(), 3));
      plot.line(grid, curve.predict(grid), name);
    }
    const auto local = linreg::fit_local(x, y, {.span = 0.25});
    std::cout << "  Local regression, RMSE " << text(linreg::rmse(y, local.predict(x)), 3) << "\n";
    example::Gallery(folders.pictures)
        .draw("cubic", plot.line(grid, local.predict(grid), "Local regression"));
  });
}
