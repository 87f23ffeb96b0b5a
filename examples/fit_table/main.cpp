// Fits any table from the command line, and predicts other tables from the saved model.
//
// Least squares streams the file into moments, so its memory does not grow with the rows.
// Categories need their levels first, which takes one more pass. The other methods hold the rows in
// memory.
#include "../support/program.hpp"
#include "predict.hpp"

namespace fit_table {
namespace {

linreg::Features features_for(const Layout& layout, const Matrix& x, Index degree) {
  std::vector<linreg::Term> terms;
  std::vector<Index> numeric;
  linreg::Names names;
  Index most_labels = 0;
  for (const Input& input : layout.inputs) {
    const Index j = std::ssize(names);
    names.push_back(input.name);
    most_labels = std::max(most_labels, std::ssize(input.labels));
    if (!input.is_category) numeric.push_back(j);
    if (input.is_category || degree == 1)
      terms.push_back(input.is_category ? linreg::one_hot(j, input.labels) : linreg::column(j));
  }
  if (degree > 1 && !numeric.empty())
    terms.insert(terms.begin(), linreg::polynomial(numeric, degree));
  // The rows at hand set the centres and scales. They may lack some levels, so all are written in.
  Matrix sample = x.replicate(1 + std::max<Index>(most_labels - 1, 0) / x.rows(), 1);
  for (Index j = 0; j < sample.cols(); ++j) {
    const auto count = std::ssize(layout.inputs[static_cast<std::size_t>(j)].labels);
    for (Index code = 0; code < count; ++code) sample(code, j) = static_cast<double>(code);
  }
  return {sample, terms, names};
}

/// Calls `visit(rows)` on each chunk that has any, and returns how many rows were dropped. An empty
/// layout is chosen on the way.
Index for_each_rows(const Arguments& arguments, Layout& layout, const auto& visit) {
  Index dropped = 0;
  Index kept = 0;
  for_each_chunk(arguments, [&](const linreg::Table& chunk) {
    if (layout.inputs.empty()) layout = choose_layout(arguments, chunk);
    const linreg::Table table =
        arguments.drop_missing ? chunk.drop_missing(layout.positions()) : chunk;
    dropped += table.dropped_rows();
    kept += table.rows();
    layout.learn_labels(table);
    if (table.rows() > 0) visit(layout.numbers(table));
  });
  if (kept == 0) throw linreg::InvalidInput("every row lacks a column in use");
  return dropped;
}

void append(Rows& all, const Rows& more) {
  const auto extend = [](auto& to, const auto& from) {
    to.conservativeResize(to.rows() + from.rows(), from.cols());
    to.bottomRows(from.rows()) = from;
  };
  extend(all.x, more.x);
  extend(all.y, more.y);
  extend(all.weights, more.weights);
}

template <class Model>
void deliver(const linreg::Pipeline<Model>& pipeline, const Rows& rows,
             const Arguments& arguments) {
  if (!arguments.save.empty()) {
    linreg::save(pipeline, arguments.save);
    std::cout << "Saved " << arguments.save.string() << "\n";
  }
  if (arguments.pictures.empty()) return;
  constexpr Index most_points = 5000;
  const Index count = std::min(rows.y.size(), most_points);
  const Vector y = rows.y.head(count);
  const Vector fitted = pipeline.predict(Matrix(rows.x.topRows(count)));
  const std::string label = count == most_points ? "The first 5000 rows" : "Rows";
  const Eigen::Vector2d ends(fitted.minCoeff(), fitted.maxCoeff());
  example::Gallery gallery(arguments.pictures);
  gallery.draw("fit", example::Plot("Observed and fitted", "Fitted", arguments.target)
                          .points(fitted, y, label)
                          .line(ends, ends, "A perfect fit"));
  gallery.draw("residuals",
               example::Plot("Residuals", "Fitted " + arguments.target, "Observed less fitted")
                   .points(fitted, y - fitted, label));
}

linreg::LinearFunction<double> fit_in_memory(const Matrix& X, const Vector& y,
                                             const Vector& weights, const Arguments& arguments) {
  const auto penalized = [](const linreg::PenalizedModel<double>& model) {
    example::show("penalty", example::text(model.penalty()));
    return linreg::LinearFunction<double>(model);
  };
  if (arguments.method == "ridge")
    return penalized(linreg::fit_ridge(X, y, weights, {.penalty = arguments.penalty}));
  if (arguments.method == "lasso")
    return penalized(linreg::fit_lasso(X, y, weights, {.penalty = arguments.penalty}));
  if (arguments.method == "nonnegative")
    return linreg::fit_bounded(X, y, weights, 0, linreg::unbounded);
  if (arguments.method == "huber") return linreg::fit_huber(X, y, weights);
  return linreg::fit_quantile(X, y, weights, arguments.quantile);
}

void fit_by_other_method(const Arguments& arguments, Rows rows, const Layout& layout) {
  const linreg::Features features = features_for(layout, rows.x, arguments.degree);
  if (!layout.weights) rows.weights.setOnes(rows.y.size());
  std::cout << "Method: " << arguments.method << ", on " << rows.y.size() << " rows\n";
  const linreg::Pipeline pipeline(
      features, fit_in_memory(features.transform(rows.x), rows.y, rows.weights, arguments));
  std::cout << pipeline;
  example::show("RMSE on these rows",
                example::text(linreg::rmse(rows.y, pipeline.predict(rows.x))));
  deliver(pipeline, rows, arguments);
}

/// Least squares, a chunk at a time.
struct Stream {
  Rows head;
  linreg::Features features;
  linreg::Moments<double> moments{features.columns()};

  void add(const Rows& rows) {
    constexpr Index block = 4096;  // since features can be far wider than the file
    for (Index first = 0; first < rows.y.size(); first += block) {
      const Index count = std::min(block, rows.y.size() - first);
      const Matrix X = features.transform(rows.x.middleRows(first, count));
      rows.weights.size() > 0
          ? moments.add(X, rows.y.segment(first, count), rows.weights.segment(first, count))
          : moments.add(X, rows.y.segment(first, count));
    }
  }
};

void fit(const Arguments& arguments) {
  Layout layout;
  std::unique_ptr<Stream> stream;
  Rows all;
  // A pipe cannot be read twice.
  const bool streams =
      arguments.method == "ols" &&
      (arguments.categories.empty() || std::filesystem::is_regular_file(arguments.file));
  if (streams && !arguments.categories.empty())
    for_each_rows(arguments, layout, [](const Rows&) {});
  const auto add = [&](const Rows& rows) {
    if (!stream)
      stream =
          std::make_unique<Stream>(Stream{rows, features_for(layout, rows.x, arguments.degree)});
    stream->add(rows);
  };
  const Index dropped = for_each_rows(
      arguments, layout, [&](const Rows& rows) { streams ? add(rows) : append(all, rows); });
  if (dropped > 0) std::cout << "Dropped " << dropped << " rows with missing values.\n";
  if (arguments.method != "ols") return fit_by_other_method(arguments, std::move(all), layout);
  if (!streams) add(all);
  const linreg::Pipeline pipeline(stream->features, linreg::fit(stream->moments));
  std::cout << linreg::summarize(pipeline);
  deliver(pipeline, stream->head, arguments);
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
    arguments.model.empty() ? fit_table::fit(arguments) : fit_table::predict(arguments);
  });
}
