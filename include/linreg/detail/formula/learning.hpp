// What a formula learns from its training rows: levels, imputed values, centres and knots.
#pragma once

#include <concepts>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "linreg/detail/formula/binding.hpp"
#include "linreg/detail/formula/model_frame.hpp"

namespace linreg::detail {

/// The mean of each input where it is present, over any number of frames.
class InputMeans {
 public:
  void add(const Matrix<double>& numbers) {
    tallies_.resize(static_cast<std::size_t>(numbers.cols()));
    for (Index j = 0; j < numbers.cols(); ++j) {
      Tally& tally = at(tallies_, j);
      for (const double x : numbers.col(j)) {
        if (is_nan(x)) continue;
        if (tally.count++ == 0) tally.first = x;
        tally.sum += x - tally.first;
      }
    }
  }

  void write_to(Specification& specification) const {
    for (Index j = 0; const Tally& tally : tallies_) {
      NumberInput& input = at(specification.inputs, j++);
      input.absent = tally.count == 0;
      input.fill = input.absent ? 0 : tally.first + tally.sum / static_cast<double>(tally.count);
    }
  }

 private:
  /// Sums are taken from the first value, so that a constant column stays one.
  struct Tally {
    Index count = 0;
    double first = 0;
    double sum = 0;
  };

  std::vector<Tally> tallies_;
};

/// `numbers` must have no gaps.
inline void learn_bases(Specification& specification, const Matrix<double>& numbers,
                        Execution execution) {
  const InputNames names = specification.input_names();
  const StoredColumns<double> columns(view_of(numbers), "the formula's numbers");

  // Knots need a sort, which takes one thread. So with several, each basis gets a thread.
  std::vector<Basis*> bases;
  for (FormulaVariable& variable : specification.variables) {
    auto* const basis = std::get_if<Basis>(&variable);
    if (basis != nullptr && !std::holds_alternative<Identity>(*basis)) bases.push_back(basis);
  }
  constexpr Index cost = 8;  // of a row, in numbers read
  const int team = execution.team(std::ssize(bases), work_of_reading(numbers.rows(), cost));
  const InputRows rows{columns, names, 0, numbers.rows(),
                       team > 1 ? Execution(1, execution.isa) : execution};
  parallel_for(team, std::ssize(bases), [&](Index k) {
    std::visit([&](auto& basis) { basis.learn(rows); }, *at(bases, k));
    if (auto* const powers = std::get_if<Monomials>(at(bases, k))) powers->centre(rows);
  });
}

/// Reads training rows, whose levels join the specification's. Unless `ordered`, new levels go
/// last, so that the known ones keep their codes. The frame still has its gaps.
inline ModelFrame read_training_rows(Specification& specification, const Cells& cells,
                                     History history, bool ordered, Execution execution) {
  FrameReader reader(specification, cells, history, FrameReader::Rows::training, execution);
  for (Index v = 0; v < std::ssize(specification.variables); ++v) {
    Category* const category = specification.category(v);
    if (category == nullptr) continue;
    reader.add_levels(v, *category);
    if (ordered && category->size() > 0) order_levels(*category);
  }
  ModelFrame frame = std::move(reader).finish();
  specification.rows_left_out += frame.left_out;
  return frame;
}

[[noreturn]] inline void fail_on_no_rows(const Specification& specification) {
  if (specification.rows_left_out == 0) check_some_weight(0);
  fail("there is nothing to fit: all ", specification.rows_left_out,
       " rows lack a value that the formula needs");
}

/// Learns the imputed values and the bases from some rows, whose gaps it fills.
inline void learn_numbers(Specification& specification, Matrix<double>& numbers,
                          Execution execution) {
  if (specification.options().missing == Missing::impute) {
    InputMeans means;
    means.add(numbers);
    means.write_to(specification);
    fill_gaps(specification, numbers);
  }
  learn_bases(specification, numbers, execution);
}

/// Learns all from one table, and returns its frame.
inline ModelFrame learn_from(const Cells& cells, Specification& specification, bool ordered,
                             Execution execution) {
  ModelFrame frame = read_training_rows(specification, cells, {}, ordered, execution);
  if (frame.rows() == 0) fail_on_no_rows(specification);
  learn_numbers(specification, frame.numbers, execution);
  return frame;
}

}  // namespace linreg::detail
