// How one pass over the rows is cut into tasks, panels and tiles. It depends on the shape of the
// data and on the instruction set, never on the number of threads.
#pragma once

#include <algorithm>
#include <bit>

#include "linreg/detail/kernels/blocking.hpp"
#include "linreg/detail/simd/threads.hpp"
#include "linreg/detail/simd/word_matrix.hpp"

namespace linreg::detail {

struct Plan {
  Index width;
  bool double_word;
  InstructionSet isa;
  Form form = width <= widest_inner_form ? Form::inner : Form::outer;
  int lanes = lanes_of(isa);
  TileShape tile = tile_shape(form, double_word, lanes, registers_of(isa));
  Index block = panel_rows(form, double_word, lanes, width);

  bool by_rows() const { return width <= widest_split_by_rows; }

  /// Rows whose sums may be added in plain doubles.
  Index run_rows() const { return block * panels_per_run(form); }

  double work(Index rows) const {
    const auto w = static_cast<double>(width);
    return static_cast<double>(rows) * w * ((double_word ? 1.5 : 0.5) * w + work_per_element);
  }

  Partition tasks(Index rows) const {
    const Index length = by_rows() ? task_length(rows, work(rows)) : rows;
    return {rows, form == Form::outer && !double_word ? std::min(length, run_rows()) : length};
  }

  /// Likewise for `residual_products`, with this many vectors.
  double residual_work(Index rows, Index vectors) const {
    return static_cast<double>(rows * width) *
           (9.0 * static_cast<double>(vectors) + work_per_element);
  }
  Partition residual_tasks(Index rows, Index vectors) const {
    return {rows, task_length(rows, residual_work(rows, vectors))};
  }

  /// Rows in each of a number of equal tasks that is a power of two.
  static Index task_length(Index rows, double work) {
    const Index most = std::clamp<Index>(rows / least_task_rows, 2, most_row_tasks);
    const double wanted = std::clamp(work / least_task_work, 1.0, static_cast<double>(most));
    const auto count = static_cast<Index>(std::bit_floor(static_cast<unsigned>(wanted)));
    return count == 1 ? rows : round_up(ceil_div(rows, count), widest_pack);
  }

  /// Zeros, in the shape that the tiles write to.
  WordMatrix matrix(bool low_words) const {
    return {form == Form::outer ? round_up(width, widest_pack) : width, width, low_words};
  }
};

}  // namespace linreg::detail
