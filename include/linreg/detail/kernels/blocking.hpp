// Every block and tile size of the cross-product kernel, in one place.
#pragma once

#include <algorithm>

#include "linreg/detail/base/view.hpp"

namespace linreg::detail {

/// Which way a SIMD register lies in the data.
enum class Form {
  inner,  ///< down a column. No lane is wasted, but each sum needs a whole register of partials.
  outer,  ///< along a row, times a broadcast element, as in BLIS. For wide data.
};

/// How much of each product is kept.
enum class Arithmetic {
  plain,     ///< doubles: one operation a product
  exact,     ///< double-word sums of the products of doubles: four operations
  two_word,  ///< double-word sums of the products of double words: six operations
};

/// How long some steps take for one pack, in multiply-adds. These only pace the prefetching.
constexpr Index effort_of(Arithmetic mode) {
  return mode == Arithmetic::plain ? 1 : mode == Arithmetic::exact ? 2 : 4;
}
inline constexpr Index effort_of_gathering = 4;
inline constexpr Index effort_of_weighing = 20;

struct TileShape {
  int rows;
  int cols;
};

/// The most accumulators that leave registers for the operands. Double words need two each.
/// Without a fused multiply-add, one double-word product has enough operations to hide its latency.
constexpr TileShape tile_shape(Form form, bool double_word, int lanes, int registers) {
  if (double_word && lanes <= 2 && registers == 16) return {1, 1};
  if (form == Form::inner) {
    const int side = registers == 32 ? (double_word ? 3 : 5) : (double_word ? 2 : 3);
    return {side, side};
  }
  const int accumulators = (registers == 32 ? 24 : 12) / (double_word ? 3 : 1);
  const int rows = std::min(lanes, double_word ? 4 : 8);
  return {rows, std::min(accumulators / rows, 6)};
}

/// Besides whole tiles, large ones come as the triangle on the diagonal and as one last column.
enum class TilePart { whole, triangle, column };

constexpr bool has_part(Form form, TileShape tile, TilePart part) {
  if (form == Form::inner) return part == TilePart::whole || tile.cols > 2;
  return part == TilePart::whole || (part == TilePart::column && tile.cols > 1);
}

/// Past this width the inner form's partial sums crowd the panel out of the level 2 cache.
inline constexpr Index widest_inner_form = 72;

/// Up to this width each thread takes its own rows. Past it, threads share a panel and take their
/// own tiles of the result, which is then too large to copy for each.
inline constexpr Index widest_split_by_rows = 640;

inline constexpr Index most_panel_rows = 512;

/// Rows in a panel. An accumulator's rounding error grows with the terms that it sums in a row, so
/// double words in the outer form, where that is every row, take fewer.
constexpr Index panel_rows(Form form, bool double_word, int lanes, Index width) {
  if (form == Form::inner)
    return lanes < 4 ? 128 : lanes == 8 && width <= 5 ? most_panel_rows : 256;
  return double_word ? 64 : 256;
}

/// Rows in a panel for `residual_products`, which reads it twice, from the level 2 cache.
constexpr Index residual_panel_rows(Index width) { return width <= 256 ? 256 : 128; }

/// Panels whose plain sums may be added in doubles before they move into double words.
constexpr Index panels_per_run(Form form) { return form == Form::inner ? 32 : 96; }

/// In the outer form, a task takes this many rows and columns of the result. The columns' share of
/// a panel stays in the level 2 cache, and one tile's rows in level 1.
inline constexpr Index task_rows = 96;
inline constexpr Index task_cols = 192;

/// A task by rows holds at least this many multiply-adds and, if there are more than two, this many
/// rows, so that merging it costs little. Only accuracy can call for more than the most.
inline constexpr double least_task_work = 7e5;
inline constexpr Index least_task_rows = 4096;
inline constexpr Index most_row_tasks = 64;

}  // namespace linreg::detail
