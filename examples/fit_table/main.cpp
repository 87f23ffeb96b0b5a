// Fits any table from the command line, and predicts other tables from the saved model.
//
// Least squares streams a file into moments, so its memory does not grow with the rows. The other
// methods, robust errors, a pipe, and categories with very many levels hold the rows in memory.
#include "../support/program.hpp"
#include "columns.hpp"
#include "predict.hpp"

namespace fit_table {
namespace {

using linreg::Formula;
using linreg::Table;
using LeastSquares = linreg::FormulaModel<linreg::LinearModel<double>>;
using Function = linreg::FormulaModel<linreg::LinearFunction<double>>;

/// Past this many columns, a direct fit and its summary take minutes and gigabytes.
constexpr Index most_direct_columns = 2000;

struct Fitted {
  Eigen::VectorXd observed;
  Eigen::VectorXd fitted;

  /// At those of the rows that the model can use.
  Fitted(const auto& model, const Table& rows) {
    const Eigen::VectorXd y = model.response(rows);
    const Eigen::VectorXd values = model.fitted(rows);
    std::vector<Index> usable;
    for (Index i = 0; i < y.size(); ++i) {
      if (!std::isnan(y(i) + values(i))) usable.push_back(i);
    }
    observed = y(usable);
    fitted = values(usable);
  }
};

void draw(const Fitted& rows, const std::string& target, const Arguments& arguments) {
  constexpr Index most_points = 5000;
  const Index count = std::min(rows.fitted.size(), most_points);
  if (count == 0) return;
  const Eigen::VectorXd y = rows.observed.head(count);
  const Eigen::VectorXd fitted = rows.fitted.head(count);
  const std::string label = count == most_points ? "The first 5000 rows" : "Rows";
  const Eigen::Vector2d ends(fitted.minCoeff(), fitted.maxCoeff());
  example::Gallery gallery(arguments.pictures);
  gallery.draw("fit", example::Plot("Observed and fitted", "Fitted", target)
                          .points(fitted, y, label)
                          .line(ends, ends, "A perfect fit"));
  gallery.draw("residuals", example::Plot("Residuals", "Fitted " + target, "Observed less fitted")
                                .points(fitted, y - fitted, label));
  const auto [normal, residuals] = linreg::normal_quantile_plot(y - fitted);
  const auto line = linreg::fit_quantile(normal, residuals, 0.5);
  gallery.draw(
      "qq", example::Plot("Residuals against a normal distribution", "Normal quantile", "Residual")
                .points(normal, residuals, label)
                .line(normal, line.predict(normal), "Normal residuals"));
}

void deliver(const auto& model, const Table& rows, const Arguments& arguments) {
  if (model.rows_left_out() > 0)
    std::cout << "Dropped " << model.rows_left_out() << " rows with missing values.\n";
  if (!arguments.save.empty()) {
    linreg::save(model, arguments.save);
    std::cout << "Saved " << arguments.save.string() << "\n";
  }
  const std::string& text = arguments.formula;
  if (!arguments.pictures.empty())
    draw({model, rows}, text.empty() ? arguments.target : text.substr(0, text.find('~')),
         arguments);
}

linreg::Summary summary_of(const LeastSquares& model, const Table& table,
                           const Arguments& arguments) {
  const auto cluster = [&](std::size_t k) {
    return k < arguments.clusters.size()
               ? table.names()[static_cast<std::size_t>(find_column(table, arguments.clusters[k]))]
               : "";
  };
  if (!arguments.clusters.empty())
    return linreg::summarize(model, table, linreg::ClusteredBy{cluster(0), cluster(1)});
  if (arguments.errors == "hc0") return linreg::summarize(model, table, linreg::HC0{});
  if (arguments.errors == "hc1") return linreg::summarize(model, table, linreg::HC1{});
  if (arguments.errors == "hc2") return linreg::summarize(model, table, linreg::HC2{});
  if (arguments.errors == "hc3") return linreg::summarize(model, table, linreg::HC3{});
  if (arguments.errors == "newey-west") return linreg::summarize(model, table, linreg::NeweyWest{});
  return linreg::summarize(model);
}

Function fit_by_other_method(const Table& table, const Formula& formula,
                             const Arguments& arguments) {
  const auto penalized = [](const auto& model) {
    example::show("penalty", example::text(model.penalty()));
    return Function(model);
  };
  if (arguments.method == "ridge")
    return penalized(linreg::fit_ridge(table, formula, {.penalty = arguments.penalty}));
  if (arguments.method == "lasso")
    return penalized(linreg::fit_lasso(table, formula, {.penalty = arguments.penalty}));
  if (arguments.method == "nonnegative")
    return linreg::fit_bounded(table, formula, 0, linreg::unbounded);
  if (arguments.method == "huber") return Function(linreg::fit_huber(table, formula));
  if (arguments.method == "quantile")
    return linreg::fit_quantile(table, formula, arguments.quantile);
  std::cout << "With over " << most_direct_columns
            << " columns, the fit is iterative and has no standard errors.\n";
  return Function(linreg::fit_iterative(table, formula));
}

void fit_in_memory(const Table& table, const Formula& formula, const Arguments& arguments) {
  if (arguments.method == "ols" &&
      (arguments.needs_rows() ||
       std::ssize(linreg::column_names(table, formula)) <= most_direct_columns)) {
    const LeastSquares model = linreg::fit(table, formula);
    std::cout << summary_of(model, table, arguments);
    return deliver(model, table, arguments);
  }
  const Function model = fit_by_other_method(table, formula, arguments);
  const Fitted rows(model, table);
  std::cout << "Method: " << arguments.method << ", on " << rows.fitted.size() << " rows\n"
            << model;
  example::show("RMSE on these rows", example::text(linreg::rmse(rows.observed, rows.fitted)));
  deliver(model, table, arguments);
}

/// Nothing if the formula turns out to have too many columns.
std::optional<LeastSquares> fit_streamed(const Formula& formula, const Arguments& arguments) {
  linreg::TableReader reader(arguments.file, arguments.format);
  const ProgressBar bar(arguments.file, reader);
  try {
    return linreg::fit(linreg::FormulaMoments(
        reader, formula, {.most_columns = most_direct_columns, .progress = [&] { bar.draw(); }}));
  } catch (const linreg::TooManyColumns&) {
    return std::nullopt;
  }
}

void fit(const Arguments& arguments) {
  // A pipe cannot be read twice.
  const bool streams = arguments.method == "ols" && !arguments.needs_rows() &&
                       arguments.time.empty() && std::filesystem::is_regular_file(arguments.file);
  linreg::TableReader reader(arguments.file, arguments.format);
  const Table head = streams ? reader.next().value_or(Table()) : reader.rest();
  if (head.rows() == 0) throw linreg::InvalidInput(arguments.file.string() + " has no rows");
  ColumnChoice choice(arguments, head);
  const Formula formula = choice.formula();
  if (const auto model =
          streams && !choice.needs_copies() ? fit_streamed(formula, arguments) : std::nullopt) {
    std::cout << linreg::summarize(*model);
    return deliver(*model, head, arguments);
  }
  fit_in_memory(
      choice.with_copies(streams ? linreg::read_table(arguments.file, arguments.format) : head),
      formula, arguments);
}

}  // namespace
}  // namespace fit_table

int main(int argc, char** argv) {
  CLI::App app(
      "Fits a regression to a table and prints its summary, or predicts a table from a saved "
      "model");
  fit_table::Arguments arguments;
  arguments.declare(app);
  return example::run(app, argc, argv, [&] {
    arguments.check(app);
    try {
      arguments.model.empty() ? fit_table::fit(arguments) : fit_table::predict(arguments);
    } catch (const linreg::InvalidInput& error) {
      const std::string message = error.what();
      if (message.find("Missing::drop") == std::string::npos) throw;
      throw linreg::InvalidInput(
          message + "\nHere those options are --drop-missing, --impute and --new-levels-as-base.");
    }
  });
}
