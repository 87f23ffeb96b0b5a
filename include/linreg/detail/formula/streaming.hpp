// A formula's moments from a reader, in memory that does not grow with the rows. Imputed means,
// centres and knots need a first pass over all the rows; levels do not.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "linreg/detail/formula/growing_sums.hpp"
#include "linreg/detail/math/random.hpp"
#include "linreg/detail/table/reader.hpp"

namespace linreg::detail {

/// A random sample of bounded size from the rows of many frames: all of them, while they fit.
class RowSample {
 public:
  explicit RowSample(Index columns)
      : columns_(columns),
        capacity_(std::max(most_elements / std::max<Index>(columns, 1), least_rows)),
        lowest_(Vector<double>::Constant(columns, not_a_number)),
        highest_(lowest_) {}

  void add(const Matrix<double>& numbers) {
    for (Index i = 0; i < numbers.rows(); ++i) {
      for (Index j = 0; j < columns_; ++j) extend_range(j, numbers(i, j));
      const std::uint64_t key = random_bits(0, seen_++);
      if (key > most_key_) continue;
      keys_.push_back(key);
      for (const double x : numbers.row(i)) values_.push_back(x);
      if (std::ssize(keys_) > capacity_) halve();
    }
  }

  /// If rows were left out, with two more that hold each column's ends.
  Matrix<double> rows() const {
    const Index count = std::ssize(keys_);
    Matrix<double> result(count + (seen_ > std::ssize(keys_) ? 2 : 0), columns_);
    result.topRows(count) = Matrix<double>::Map(values_.data(), columns_, count).transpose();
    if (result.rows() > count) result.bottomRows(2) << lowest_.transpose(), highest_.transpose();
    return result;
  }

 private:
  static constexpr Index most_elements = Index{1} << 19;
  static constexpr Index least_rows = 4096;

  void extend_range(Index j, double x) {
    if (is_nan(x)) return;
    lowest_(j) = is_nan(lowest_(j)) ? x : std::min(lowest_(j), x);
    highest_(j) = is_nan(highest_(j)) ? x : std::max(highest_(j), x);
  }
  void halve() {
    most_key_ /= 2;
    Index kept = 0;
    for (Index k = 0; k < std::ssize(keys_); ++k) {
      if (at(keys_, k) > most_key_) continue;
      for (Index j = 0; j < columns_; ++j)
        at(values_, kept * columns_ + j) = at(values_, k * columns_ + j);
      at(keys_, kept++) = at(keys_, k);
    }
    keys_.resize(static_cast<std::size_t>(kept));
    values_.resize(static_cast<std::size_t>(kept * columns_));
  }

  Index columns_;
  Index capacity_;
  Vector<double> lowest_;
  Vector<double> highest_;
  Index seen_ = 0;
  std::uint64_t most_key_ = ~std::uint64_t{0};
  std::vector<std::uint64_t> keys_;
  std::vector<double> values_;  ///< by rows
};

/// The chunks that the lags of the next one may look in.
class RecentChunks {
 public:
  History history() const { return chunks_; }

  /// Forgets those that are too old for `next`, which must come after them all.
  void prepare_for(const Cells& next, const Specification& specification) {
    if (!specification.step) return;
    const Index j = next.lookup().position(specification.options().time);
    const Timeline timeline(next, j, *specification.step, default_execution());
    if (!ends_.empty() && timeline.earliest() <= ends_.back())
      fail(next.place(0),
           ": a lag in a stream needs the rows in order of time; sort the file, or use read_table");
    const double needed =
        timeline.earliest() - (specification.longest_lag() + 1) * specification.step->length;
    const Index stale = std::ranges::lower_bound(ends_, needed) - ends_.begin();
    chunks_.erase(chunks_.begin(), chunks_.begin() + stale);
    ends_.erase(ends_.begin(), ends_.begin() + stale);
    ends_.push_back(timeline.latest());
  }
  void remember(Cells chunk) {
    if (ends_.size() > chunks_.size()) chunks_.push_back(std::move(chunk));
  }

 private:
  std::vector<Cells> chunks_;
  std::vector<double> ends_;  ///< the latest time in each
};

class FormulaStream {
 public:
  FormulaStream(ChunkReader& reader, const Formula& formula, bool intercept,
                Index most_columns = most_dense_columns, std::function<void()> progress = nullptr)
      : reader_(reader),
        can_rewind_(reader.can_rewind()),
        most_columns_(most_columns),
        progress_(std::move(progress)),
        chunk_(first_chunk()),
        specification_(
            Binder(without_bars(formula), *chunk_).bind(intercept, default_execution())) {}

  GrowingSums sums() && {
    std::optional<GrowingSums> sums;
    Index left_out = 0;
    if (!reader_.finished() && can_rewind_ && (needs_all_rows() || has<Monomials>())) {
      sums.emplace(survey());
      reader_.rewind();
      chunk_ = first_chunk();
    }
    if (!reader_.finished() && !sums && needs_all_rows())
      fail(
          "imputed means and a spline's knots need two passes over the rows, but this input can be "
          "read only once; give a file, or use read_table");
    for_each_chunk([&](const Cells& chunk, History history) {
      if (!sums) {
        Specification learned = specification_;
        ModelFrame frame = read_training_rows(learned, chunk, history, false, default_execution());
        if (frame.rows() == 0) return void(left_out += frame.left_out);
        learn_numbers(learned, frame.numbers, default_execution());
        sums.emplace(std::move(learned), left_out);
      }
      sums->add(chunk, history, most_columns_);
    });
    specification_.rows_left_out = left_out;
    if (!sums) fail_on_no_rows(specification_);
    return std::move(*sums);
  }

 private:
  static constexpr Index chunk_bytes = Index{1} << 23;

  template <class Kind>
  bool has() const {
    return std::ranges::any_of(specification_.variables, [](const FormulaVariable& variable) {
      return std::holds_alternative<Basis>(variable) &&
             std::holds_alternative<Kind>(std::get<Basis>(variable));
    });
  }
  /// A polynomial only prefers them: other centres change its coefficients, but not its fit.
  bool needs_all_rows() const {
    const bool imputes =
        specification_.options().missing == Missing::impute && !specification_.inputs.empty();
    return imputes || has<NaturalSpline>() || has<Smooth>();
  }

  /// The first that has rows, if any has.
  std::optional<Cells> first_chunk() {
    std::optional<Cells> chunk = reader_.next(chunk_bytes);
    if (!chunk) fail("the table has been read to its end");
    while (chunk->rows() == 0 && !reader_.finished()) chunk = reader_.next(chunk_bytes);
    return chunk;
  }

  void for_each_chunk(const auto& visit) {
    RecentChunks recent;
    for (; chunk_; chunk_.reset(), chunk_ = reader_.next(chunk_bytes)) {
      if (chunk_->rows() == 0) continue;
      recent.prepare_for(*chunk_, specification_);
      visit(*chunk_, recent.history());
      recent.remember(std::move(*chunk_));
      if (progress_) progress_();
    }
  }

  Specification survey() {
    Specification learned = specification_;
    InputMeans means;
    RowSample sample(std::ssize(learned.inputs));
    for_each_chunk([&](const Cells& chunk, History history) {
      const ModelFrame frame =
          read_training_rows(learned, chunk, history, false, default_execution());
      means.add(frame.numbers);
      sample.add(frame.numbers);
    });
    Matrix<double> numbers = sample.rows();
    if (numbers.rows() == 0) fail_on_no_rows(learned);
    if (learned.options().missing == Missing::impute) means.write_to(learned);
    fill_gaps(learned, numbers);
    learn_bases(learned, numbers, default_execution());
    return learned;
  }

  ChunkReader& reader_;
  bool can_rewind_;
  Index most_columns_;
  std::function<void()> progress_;
  std::optional<Cells> chunk_;
  Specification specification_;
};

}  // namespace linreg::detail
