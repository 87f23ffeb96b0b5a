// The one hot loop: the upper triangle of ZᵀZ, where Z = √w · ([1 X y] − origin) · scale, in one
// pass over the rows and with memory for a few copies of the result.
//
// Tasks merge in order, so the result is the same for every thread count. Input that is not finite
// needs no check of its own: it shows on the diagonal.
#pragma once

#include <algorithm>

#include "linreg/detail/kernels/packer.hpp"
#include "linreg/detail/kernels/panel_product.hpp"

namespace linreg::detail {

/// One thread's loop over panels.
class PanelWorker {
 public:
  PanelWorker(const Dataset& data, const Frame& frame, const Plan& plan, Execution execution)
      : plan_(plan),
        execution_(execution),
        packer_(data, frame, plan, execution),
        plane_(plan.form == Form::inner ? packer_.strips() * packer_.strips() * plan.lanes : 0),
        partial_storage_(plan.double_word ? 2 * plane_ : plane_) {}

  /// Adds the products of `count` rows to `out`.
  WeightTally add_rows(Index first, Index count, WordMatrix& out) {
    const Index end = first + count;
    const Index run = plan_.double_word ? count : plan_.run_rows();
    packer_.expect_rows(first, count);
    mode_ = packer_.first_choice();
    WeightTally weights;
    for (Index start = first; start < end; start += run) {
      partial_storage_.fill(0);
      for (Index row = start; row < std::min(end, start + run); row += plan_.block) {
        const Index rows = std::min(plan_.block, end - row);
        weights += packer_.weigh(row, rows);
        add_block(row, rows, out);
      }
      if (plan_.form == Form::inner) fold_partials(plan_.isa, partials(), out);
    }
    return weights;
  }

 private:
  Partials partials() {
    double* const high = partial_storage_.data();
    return {{high, plan_.double_word ? high + plane_ : nullptr}, packer_.strips()};
  }

  void add_block(Index first, Index rows, WordMatrix& out) {
    while (!packer_.pack(first, rows, mode_)) mode_ = Arithmetic::two_word;
    const Panel panel = packer_.panel();
    Prefetcher& ahead = packer_.ahead();
    const Index width = plan_.width;
    const Index steps = packer_.steps(rows);
    if (plan_.form == Form::inner)
      return multiply_inner(plan_, mode_, panel, steps, partials(), ahead);

    const Partition down{width, task_rows};
    const Partition across{width, task_cols};
    const Index tasks = down.parts() * across.parts();
    parallel_for(
        plan_.by_rows() ? 1 : execution_.team(tasks, plan_.work(rows)), tasks, [&](Index task) {
          const Index i = task % down.parts();
          const Index j = across.parts() - 1 - task / down.parts();
          const Region region{down.first(i), down.first(i) + down.size(i), across.first(j),
                              across.first(j) + across.size(j)};
          Prefetcher none;
          if (region.top < region.right)
            multiply_outer(plan_, mode_, panel, steps, region, out, plan_.by_rows() ? ahead : none);
        });
  }

  const Plan& plan_;
  Execution execution_;
  Packer packer_;
  Index plane_;
  Buffer<256> partial_storage_;
  Arithmetic mode_ = Arithmetic::plain;
};

/// Apart, so that a pass by several tasks has no idle worker on its stack.
LINREG_NOINLINE inline WeightTally add_all_rows(const Dataset& data, const Frame& frame,
                                                const Plan& plan, Execution execution,
                                                WordMatrix& out) {
  return PanelWorker(data, frame, plan, execution).add_rows(0, data.rows, out);
}

/// The sums of `data` in `frame`. Plain sums may come with low words, which then mean nothing.
/// The weights are added to `tally`, if that is not null.
inline WordMatrix cross_products(const Dataset& data, const Frame& frame, bool double_word,
                                 Execution execution, WeightTally* tally = nullptr) {
  WeightTally unwanted;
  WeightTally& weights = tally != nullptr ? *tally : unwanted;
  if (const SparsePass* const sparse = data.sparse_pass(); sparse != nullptr && double_word)
    return sparse->cross_products(data, frame, execution, weights);

  const Plan plan{data.width(), double_word, execution.isa};
  const Partition tasks = plan.tasks(data.rows);
  const bool low_words = double_word || tasks.length > plan.run_rows();
  WordMatrix total = plan.matrix(low_words || tasks.parts() > 1);
  if (tasks.parts() == 1) {
    weights += add_all_rows(data, frame, plan, execution, total);
  } else {
    struct Part {
      WordMatrix sums;
      WeightTally weights = {};
    };
    parallel_reduce(
        plan.by_rows() ? execution.team(tasks.parts(), plan.work(data.rows)) : 1, tasks.parts(),
        [&] { return PanelWorker(data, frame, plan, execution); },
        [&](PanelWorker& worker, Index task) {
          Part part{plan.matrix(low_words)};
          part.weights = worker.add_rows(tasks.first(task), tasks.size(task), part.sums);
          return part;
        },
        [&](const Part& part) {
          total.add_upper(part.sums, plan.isa);
          weights += part.weights;
        });
  }

  return total;
}

}  // namespace linreg::detail
