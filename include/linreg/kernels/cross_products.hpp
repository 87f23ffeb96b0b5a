// The one hot loop: the upper triangle of ZᵀZ, where Z = √w · ([1 X y] − origin) · scale, in one
// pass over the rows and with memory for a few copies of the result.
//
// Tasks merge in order, so the result is the same for every thread count. Input that is not finite
// needs no check of its own: it shows on the diagonal.
#pragma once

#include <algorithm>

#include "linreg/kernels/packer.hpp"
#include "linreg/kernels/panel_product.hpp"

namespace linreg::detail {

struct CrossProducts {
  WordMatrix sums;
  WeightTally weights;
};

/// One thread's loop over panels.
class PanelWorker {
 public:
  PanelWorker(const Dataset& data, const Frame& frame, const Plan& plan, Execution execution)
      : data_(data),
        plan_(plan),
        execution_(execution),
        packer_(data, frame, plan, execution),
        plane_(plan.form == Form::inner ? packer_.strips() * packer_.strips() * plan.lanes : 0),
        partial_storage_(plan.double_word ? 2 * plane_ : plane_) {}

  /// Adds the products of `count` rows to `out`.
  void add_rows(Index first, Index count, CrossProducts& out) {
    const Index end = first + count;
    const Index run = plan_.double_word ? count : plan_.run_rows();
    // Data this small is in cache already, or else its reading is not what takes the time.
    constexpr Index cached = 1 << 15;
    Prefetcher ahead = data_.prefetcher(
        first, count > plan_.block && data_.rows * plan_.width > cached ? plan_.block : 0);
    mode_ = packer_.first_choice();
    for (Index start = first; start < end; start += run) {
      partial_storage_.fill(0);
      for (Index row = start; row < std::min(end, start + run); row += plan_.block)
        add_block(row, std::min(plan_.block, end - row), ahead, out);
      if (plan_.form == Form::inner) fold_partials(plan_.isa, partials(), out.sums);
    }
  }

 private:
  Partials partials() {
    double* const high = partial_storage_.data();
    return {{high, plan_.double_word ? high + plane_ : nullptr}, packer_.strips()};
  }

  void add_block(Index first, Index rows, Prefetcher& ahead, CrossProducts& out) {
    out.weights += packer_.weigh(first, rows);
    while (!packer_.pack(first, rows, mode_)) mode_ = Arithmetic::two_word;
    const Panel panel = packer_.panel();
    const Index width = plan_.width;
    const Index steps = packer_.steps(rows);
    if (plan_.form == Form::inner) {
      return of_mode(multiply_inner<Arithmetic::plain>, multiply_inner<Arithmetic::exact>,
                     multiply_inner<Arithmetic::two_word>)(panel, width, steps, partials(), ahead);
    }
    const auto multiply =
        of_mode(multiply_outer<Arithmetic::plain>, multiply_outer<Arithmetic::exact>,
                multiply_outer<Arithmetic::two_word>);
    if (plan_.by_rows()) return multiply(panel, {0, width, 0, width}, steps, out.sums, ahead);

    const Partition down{width, task_rows};
    const Partition across{width, task_cols};
    const Index tasks = down.parts() * across.parts();
    parallel_for(execution_.team(tasks, plan_.work(rows)), tasks, [&](Index task) {
      const Index i = task % down.parts();
      const Index j = across.parts() - 1 - task / down.parts();
      const Region region{down.first(i), down.first(i) + down.size(i), across.first(j),
                          across.first(j) + across.size(j)};
      Prefetcher none;
      if (region.top < region.right) multiply(panel, region, steps, out.sums, none);
    });
  }

  template <class Function>
  Function* of_mode(Function* plain, Function* exact, Function* two_word) const {
    if (mode_ == Arithmetic::plain) return plain;
    return mode_ == Arithmetic::exact ? exact : two_word;
  }

  const Dataset& data_;
  const Plan& plan_;
  Execution execution_;
  Packer packer_;
  Index plane_;
  Buffer<1024> partial_storage_;
  Arithmetic mode_ = Arithmetic::plain;
};

/// The sums of `data` in `frame`. Plain sums may come with low words, which then mean nothing.
inline CrossProducts cross_products(const Dataset& data, const Frame& frame, bool double_word,
                                    Execution execution) {
  const Plan plan{data.width(), double_word, execution.isa};
  const Partition tasks = plan.tasks(data.rows);
  const bool low_words = double_word || tasks.length > plan.run_rows();
  CrossProducts total{plan.matrix(low_words || tasks.parts() > 1), {}};
  if (tasks.parts() == 1) {
    PanelWorker(data, frame, plan, execution).add_rows(0, data.rows, total);
    return total;
  }

  parallel_reduce(
      plan.by_rows() ? execution.team(tasks.parts(), plan.work(data.rows)) : 1, tasks.parts(),
      [&] { return PanelWorker(data, frame, plan, execution); },
      [&](PanelWorker& worker, Index task) {
        CrossProducts part{plan.matrix(low_words), {}};
        worker.add_rows(tasks.first(task), tasks.size(task), part);
        return part;
      },
      [&](const CrossProducts& part) {
        total.sums.add_upper(part.sums, plan.isa);
        total.weights += part.weights;
      });
  return total;
}

}  // namespace linreg::detail
