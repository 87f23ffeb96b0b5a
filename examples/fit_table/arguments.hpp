// What fit_table can be asked to do.
#pragma once

#include <filesystem>
#include <linreg/formula/language.hpp>
#include <optional>
#include <string>
#include <vector>

#include "../support/table_options.hpp"

namespace fit_table {

struct Arguments {
  std::filesystem::path file;
  std::string formula;
  std::string target;
  std::vector<std::string> features;
  std::vector<std::string> categories;
  std::string weights;
  linreg::Index degree = 1;
  std::string method = "ols";
  std::optional<double> penalty;
  double quantile = 0.5;
  std::string errors = "classical";
  std::vector<std::string> clusters;
  std::string time;
  bool drop_missing = false;
  bool impute = false;
  bool new_levels_as_base = false;
  std::filesystem::path save;
  std::filesystem::path model;
  std::filesystem::path pictures;
  linreg::TableOptions format;

  void declare(CLI::App& app) {
    const auto list = [&](const char* name, std::vector<std::string>& names, const char* help) {
      return app.add_option(name, names, help)->delimiter(',')->allow_extra_args(false);
    };
    app.add_option("file", file, "A table: CSV, TSV or columns between spaces")->required();
    CLI::Option* const saved = app.add_option(
        "--model", model, "Fit nothing: print this saved model's predictions for the file, as CSV");
    CLI::Option* const whole = app.add_option(
        "--formula", formula, "The model in R's notation, as in 'log(wage) ~ educ * race'");
    for (CLI::Option* option :
         {app.add_option("--target", target,
                         "The column to predict, by name or by position from 0"),
          list("--features", features,
               "The columns to predict it from, as A,B; by default, all others but labels"),
          list("--categories", categories, "Columns to use as categories, as those of text are"),
          app.add_option("--degree", degree,
                         "Use all products of the numeric features up to this degree")
              ->check(CLI::PositiveNumber)}) {
      option->excludes(saved, whole);
    }
    for (CLI::Option* option :
         {whole,
          app.add_option("--time", time, "The column whose steps the formula's lags count")
              ->needs(whole),
          app.add_option("--errors", errors, "The kind of standard errors")
              ->transform(CLI::IsMember({"classical", "hc0", "hc1", "hc2", "hc3", "newey-west"},
                                        CLI::ignore_case))
              ->capture_default_str(),
          list("--cluster", clusters, "Cluster the standard errors by this column, or by two")
              ->excludes("--errors"),
          app.add_flag("--impute", impute,
                       "Fill in missing values, and levels that a saved model does not know"),
          app.add_flag("--new-levels-as-base,--new_levels_as_base", new_levels_as_base,
                       "Let a saved model take a level that it does not know for the base"),
          app.add_option("--method", method, "How to fit")
              ->check(CLI::IsMember({"ols", "ridge", "lasso", "nonnegative", "huber", "quantile"}))
              ->capture_default_str(),
          app.add_option("--penalty", penalty,
                         "For ridge or lasso; by default, chosen by cross-validation"),
          app.add_option("--quantile", quantile, "For the quantile method")->capture_default_str(),
          app.add_option("--save", save, "Save the model to this JSON file"),
          app.add_option("--pictures,--plots", pictures,
                         "Draw the fit, its residuals and their Q-Q plot into this folder")}) {
      option->excludes(saved);
    }
    app.add_option("--weights", weights,
                   "A column of weights: 1 / variance, up to a common factor");
    app.add_flag("--drop-missing,--drop_missing", drop_missing,
                 "Leave out rows that lack a column in use")
        ->excludes("--impute");
    example::add_table_options(app, format);
    app.footer(
        "Examples:\n  fit_table wine.csv --target quality --save wine.json\n  fit_table "
        "new_wine.csv --model wine.json > predictions.csv");
  }

  /// Robust errors need a second look at the rows, and so do effects and instruments.
  bool needs_rows() const {
    return errors != "classical" || !clusters.empty() ||
           (!formula.empty() && linreg::Formula(formula, {.time = time}).has_bars());
  }

  void check(const CLI::App& app) const {
    if (target.empty() && formula.empty() && model.empty())
      throw linreg::InvalidInput(
          "give --target or --formula to fit a model, or --model to use one");
    if ((errors != "classical" || !clusters.empty()) && method != "ols")
      throw linreg::InvalidInput("only --method ols has standard errors");
    if (clusters.size() > 2) throw linreg::InvalidInput("--cluster takes one column or two");
    if (penalty && method != "ridge" && method != "lasso")
      throw linreg::InvalidInput("--penalty needs --method ridge or lasso");
    if (app.count("--quantile") > 0 && method != "quantile")
      throw linreg::InvalidInput("--quantile needs --method quantile");
    std::error_code absent;
    if (std::filesystem::equivalent(file, save, absent))
      throw linreg::InvalidInput("--save would overwrite the data file");
  }
};

}  // namespace fit_table
