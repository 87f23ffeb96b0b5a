// Problems like those that users have: generated ones that anyone can run, and real tables.
#pragma once

#include <Eigen/SparseCore>
#include <filesystem>
#include <linreg/io/table.hpp>
#include <linreg/preprocessing/features.hpp>
#include <string>
#include <vector>

#include "harness.hpp"

namespace bench {

struct NamedProblem {
  std::string name;
  Mat X;
  Vec y;
};

/// Neighbouring columns are correlated 0.95, and each has a unit of its own and a mean of 5 to 100
/// SDs. The last `dummies` columns are indicators of categories with up to 30 levels of falling
/// size.
inline NamedProblem realistic(Index rows, Index cols, Index dummies) {
  Random random(static_cast<std::uint64_t>(rows + cols));
  const Index numeric = cols - dummies;
  Mat X = Mat::Zero(rows, cols);
  X.leftCols(numeric) = random.normal(rows, numeric);
  for (Index j = 1; j < numeric; ++j)
    X.col(j) = 0.95 * X.col(j - 1) + std::sqrt(1 - 0.95 * 0.95) * X.col(j);
  for (Index first = numeric; first < cols;) {
    const Index count = std::min(cols - first, 3 + random.below(27));
    for (Index i = 0; i < rows; ++i) {
      const auto level =
          static_cast<Index>(static_cast<double>(count + 1) * std::pow(random.uniform(), 2));
      if (level > 0) X(i, first + level - 1) = 1;
    }
    first += count;
  }
  Vec y = X * random.normal(cols) + random.normal(rows);
  for (Index j = 0; j < numeric; ++j)
    X.col(j) = (X.col(j).array() + random.uniform(5, 100)) * std::exp(random.uniform(-3, 3));
  return {shape(rows, cols), std::move(X), std::move(y)};
}

/// Normal entries, `per_row` in each row, which `entries` lists for the peers.
struct SparseProblem {
  Eigen::SparseMatrix<double, Eigen::RowMajor> X;
  Vec y;
  Mat entries;

  SparseProblem(Index rows, Index cols, Index per_row) : X(rows, cols), entries(per_row * rows, 3) {
    Random random(1);
    X.reserve(per_row * rows);
    for (Index k = 0; k < per_row * rows; ++k) {
      const Index i = k / per_row;
      const Index j = (k % per_row) * (cols / per_row) + random.below(cols / per_row);
      if (k % per_row == 0) X.startVec(i);
      entries.row(k) << static_cast<double>(i), static_cast<double>(j),
          X.insertBack(i, j) = random.normal();
    }
    X.finalize();
    y = X * random.normal(cols);
    y += random.normal(rows);
  }
};

/// Every column but the target and those left out, with text as dummies, on the complete rows. A
/// column that more than 1% of the rows lack is left out too.
inline NamedProblem real_table(const std::string& file, const std::string& target,
                               const std::vector<std::string>& left_out = {},
                               const std::vector<std::string>& categories = {}) {
  linreg::Table table = linreg::read_table(std::filesystem::path(LINREG_REFERENCE_DATA) / file)
                            .drop_missing({target});
  std::vector<std::string> used;
  for (const std::string& name : table.names()) {
    const bool complete = 100 * std::ranges::count(table.missing({name}), true) <= table.rows();
    if (complete && name != target && name != "rownames" && std::ranges::count(left_out, name) == 0)
      used.push_back(name);
  }
  table = table.drop_missing(used);
  Mat raw(table.rows(), std::ssize(used));
  std::vector<linreg::Term> terms;
  for (const std::string& name : used) {
    const Index j = std::ssize(terms);
    const bool numeric = table.is_numeric(name) && std::ranges::count(categories, name) == 0;
    raw.col(j) = numeric ? table.column(name) : table.categories(name).codes;
    terms.push_back(numeric ? linreg::column(j) : linreg::one_hot(j));
  }
  Mat X = linreg::Features(raw, terms).transform(raw);
  return {concat("`", file, "`, ", shape(X.rows(), X.cols())), std::move(X), table.column(target)};
}

/// With the speed-up that each should reach. None without the reference data.
inline std::vector<std::pair<NamedProblem, double>> real_tables() {
  if (std::string(LINREG_REFERENCE_DATA).empty()) return {};
  return {{real_table("models/diamonds.csv", "price"), 2},
          {real_table("models/nycflights.csv", "arr_delay",
                      {"year", "tailnum", "flight", "hour", "minute", "arr_time"}, {"month"}),
           2},
          {real_table("models/nycflights.csv", "arr_delay",
                      {"year", "tailnum", "flight", "dep_time", "arr_time", "minute"},
                      {"month", "hour"}),
           2},
          {real_table("models/ames.csv", "price", {"Order", "PID"}), 1.3},
          {real_table("models/wagepan.csv", "lwage", {"nr", "year"}), 1.3},
          {real_table("models/fatalities.csv", "fatal", {"nfatal", "sfatal"}), 1.3},
          {real_table("models/hitters.csv", "Salary"), 1.3},
          {real_table("models/mroz.csv", "hours", {"inlf", "faminc"}), 1.3},
          {real_table("tables/winequality-red.csv", "quality"), 1.3},
          {real_table("tables/diabetes.tsv", "Y"), 1.3}};
}

}  // namespace bench
