// Two cures for a model with too many terms: ridge shrinks them all, and the lasso picks a few.
#include <linreg/io/table.hpp>
#include <linreg/linreg.hpp>

#include "support/program.hpp"

using Eigen::MatrixXd;
using Eigen::VectorXd;
using example::show;
using example::text;

int main(int argc, char** argv) {
  CLI::App app("A ridge penalty tames an overfitted polynomial, and a lasso path picks its terms");
  example::Folders folders;
  folders.add_options(app);
  return example::run(app, argc, argv, [&] {
    const linreg::Table table = linreg::read_table(folders.announce("data1.txt"));
    const VectorXd x = table.column(0);
    const VectorXd y = table.column(1);
    example::Gallery gallery(folders.pictures);

    example::heading("Degree 25, without and with a ridge penalty");
    const auto plain = [](const MatrixXd& rows, const VectorXd& demand) {
      return linreg::fit_polynomial(rows, demand, 25);
    };
    const auto ridge = [](const MatrixXd& rows, const VectorXd& demand) {
      const linreg::Features powers(rows, {linreg::polynomial(0, 25)});
      return linreg::Pipeline(powers, linreg::fit_ridge(powers.transform(rows), demand));
    };
    const auto folds = linreg::k_fold(x.size(), 10);
    show("penalty chosen by leave-one-out", text(ridge(x, y).model().penalty(), 3));
    show("10-fold RMSE without it",
         text(linreg::cross_validate(x, y, folds, plain).rmse, 3) + " GW");
    show("10-fold RMSE with it", text(linreg::cross_validate(x, y, folds, ridge).rmse, 3) + " GW");
    const VectorXd grid = VectorXd::LinSpaced(600, x.minCoeff(), x.maxCoeff());
    gallery.draw("ridge", example::Plot("A ridge penalty tames degree 25", "High temperature (°C)",
                                        "Peak demand (GW)")
                              .set("yrange [0:7]")
                              .points(x, y, "Days")
                              .line(grid, plain(x, y).predict(grid), "Least squares")
                              .line(grid, ridge(x, y).predict(grid), "Ridge"));

    example::heading("The lasso on six powers");
    const linreg::Features powers(x, {linreg::polynomial(0, 6)}, {"t"});
    const auto lasso = linreg::fit_lasso(powers.transform(x), y);
    show("penalty chosen by 5 folds", text(lasso.penalty(), 3));
    example::Plot path("The lasso lets terms in one by one", "Penalty", "Coefficient");
    path.set("logscale x").set("xrange [*:*] reverse").set("key outside right");
    for (linreg::Index j = 0; j < powers.columns(); ++j) {
      const std::string& name = powers.names()[static_cast<std::size_t>(j)];
      show(name, text(lasso.coefficients()(j), 3));
      path.line(lasso.path().penalties, lasso.path().coefficients.row(j), name);
    }
    gallery.draw("lasso_path", path);
  });
}
