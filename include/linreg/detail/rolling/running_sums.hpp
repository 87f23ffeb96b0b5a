// The double-word sums of windows that rows enter and leave, with one window in each lane.
//
// What has left still shows in their last digits. So a lane's are taken afresh once its window has
// turned over a few times, or as soon as a column's variation is far below the peak of its sum of
// squares, as when a spike leaves or the mean moves away from the origin.
#pragma once

#include <algorithm>
#include <array>

#include "linreg/detail/rolling/row_reader.hpp"
#include "linreg/detail/small/sums.hpp"

namespace linreg::detail {

class RunningSums {
 public:
  RunningSums(const Dataset& data, bool intercept, bool skip_missing, InstructionSet isa)
      : reader_(data, skip_missing),
        intercept_(intercept),
        isa_(isa),
        storage_(SmallMemory<Index>::size_for(data.width(), true) * lanes_of(isa), 1.0),
        sums_{storage_.data(), data.width(), lanes_of(isa)},
        moving_(4 * data.width() * lanes_of(isa), 0.0) {}
  RunningSums(const RunningSums&) = delete;
  RunningSums& operator=(const RunningSums&) = delete;
  ~RunningSums() = default;

  Index lanes() const { return sums_.lanes; }
  /// A `SmallMemory` in double words.
  const Buffer<>& storage() const { return storage_; }
  /// After `move`. Unless this is `ok`, the lane's sums mean nothing.
  FitStatus status(Index lane) const { return at(windows_, lane).status; }

  /// Says where a lane's window is to be after the next `move`. Neither end may go back.
  void aim(Index lane, Index first, Index end) {
    Window& window = at(windows_, lane);
    window.wanted_first = first;
    window.wanted_end = end;
    const bool is_worn =
        first - window.fresh_first > std::max(most_turns * (end - first), least_run);
    if (window.status != FitStatus::ok || first >= window.end || is_worn) start_afresh(lane);
  }

  void move() {
    while (stage_rows()) dispatch(isa_, Exchange{sums_, moving_.data()});
    dispatch(isa_, Inspection{sums_});
    for (Index lane = 0; lane < lanes(); ++lane) {
      if (at(windows_, lane).has_moved && !is_sound(sums_.lane(lane))) start_afresh(lane);
    }
  }

 private:
  /// A fall by more than this, in a sum of squares, calls for a fresh start. It costs six bits.
  static constexpr double steepest_fall = 64;
  static constexpr Index most_turns = 8;
  static constexpr Index least_run = 1024;  ///< that short windows slide between fresh starts

  /// Two lines that the sums have no other use for: since the last fresh start, each column's
  /// greatest sum of squares, and its greatest |z|.
  static constexpr Line peak = Line::square;
  static constexpr Line reach = Line::noise;

  struct Window {
    Index first = 0;
    Index end = 0;
    Index wanted_first = 0;
    Index wanted_end = 0;
    Index fresh_first = 0;
    bool has_moved = false;  ///< since its last fresh start
    FitStatus status = FitStatus::no_rows;
  };

  /// Adds one row to each lane, and takes one out. `rows` has four lines of [weight X y], a pack
  /// for each number: the entering row and the leaving one, and room for their low words.
  struct Exchange {
    SmallMemory<Index> sums;
    double* rows;

    template <class Isa>
    LINREG_INLINE void operator()() const {
      using P = Pack<Isa>;
      const Index width = sums.width;
      const auto high = [&](Index side, Index j)
                            LINREG_INLINE_LAMBDA { return rows + (side * width + j) * P::lanes; };
      const auto z = [&](Index side, Index j) LINREG_INLINE_LAMBDA {
        return load_words<Isa>(high(side, j), high(side + 2, j));
      };
      const P root = P::load(&sums(Line::scale, 0));
      const P entering = rounded(P::load(high(0, 0)) * root) * root;
      const P leaving = rounded(P::load(high(1, 0)) * root) * root;
      for (Index j = 1; j < width; ++j) {
        const P scale = P::load(&sums(Line::scale, j));
        const P origin = P::load(&sums(Line::origin, j));
        store_words(shifted_words(P::load(high(0, j)), entering, origin, scale), high(0, j),
                    high(2, j));
        store_words(shifted_words(P::load(high(1, j)), leaving, origin, scale), high(1, j),
                    high(3, j));
        larger(P::load(&sums(reach, j)), absolute(z(0, j).high)).store(&sums(reach, j));
      }
      const Words<P> gained{entering, P::zero()};
      const Words<P> lost{P::zero() - leaving, P::zero()};
      const auto add_to = [&](Index i, Index j, const Words<P>& change) LINREG_INLINE_LAMBDA {
        store_words(add(load_words<Isa>(&sums.high(i, j), &sums.low(i, j)), change),
                    &sums.high(i, j), &sums.low(i, j));
      };
      for (Index i = 0; i < width; ++i) {
        larger(P::load(&sums(peak, i)), P::load(&sums.high(i, i))).store(&sums(peak, i));
        const Words<P> in = i == 0 ? gained : loose_product(gained, z(0, i));
        const Words<P> out = i == 0 ? lost : loose_product(lost, z(1, i));
        for (Index j = std::max<Index>(i, 1); j < width; ++j)
          add_to(i, j, add(loose_product(in, z(0, j)), loose_product(out, z(1, j))));
      }
      add_to(0, 0, two_sum(gained.high, lost.high));
    }
  };

  /// Leaves a doubt above 1, or none that is finite, where the sums have lost too much.
  struct Inspection {
    SmallMemory<Index> sums;

    template <class Isa>
    LINREG_INLINE void operator()() const {
      using P = Pack<Isa>;
      const P fault = P::all(2);
      const P share = P::load(&sums(Fact::centred)) / P::load(&sums.high(0, 0));
      P doubt = P::zero();
      for (Index j = 0; j < sums.width; ++j) {
        const P square = P::load(&sums.high(j, j));
        const P first = j == 0 ? P::zero() : P::load(&sums.high(0, j));
        const P most = (square - first * share * first) * P::all(steepest_fall);
        const P vanished = where_less(square, P::all(1 / square_range), fault, P::zero());
        doubt = doubt + absolute(square) * P::all(1 / square_range) +
                where_less(most, larger(P::load(&sums(peak, j)), square), fault, P::zero()) +
                where_less(P::zero(), P::load(&sums(reach, j)), vanished, P::zero());
      }
      doubt.store(&sums(Fact::doubt));
    }
  };

  bool is_sound(const SmallMemory<Index>& lane) const {
    if (!is_finite(lane(Fact::doubt)) || lane(Fact::doubt) > 1) return false;
    if (lane(Fact::rows) < static_cast<double>(lane.width - (intercept_ ? 1 : 2))) return false;
    const auto j = static_cast<Index>(lane(Fact::constant));
    return j == 0 || is_constant(lane(reach, j) / 2, lane(Line::origin, j) * lane(Line::scale, j),
                                 lane(Line::epsilon, j));
  }

  /// Reads the next row to enter each lane and the next to leave it. False if there are none.
  bool stage_rows() {
    bool any = false;
    for (Index k = 0; k < lanes(); ++k) {
      Window& window = at(windows_, k);
      const SmallMemory<Index> lane = sums_.lane(k);
      double* const entering = moving_.data() + k;
      double* const leaving = entering + lane.width * lanes();
      *entering = *leaving = 0;
      if (window.end == window.wanted_end && window.first == window.wanted_first) continue;
      any = window.has_moved = true;
      if (window.first < window.wanted_first) reader_.read(window.first++, leaving, lanes());
      if (window.end < window.wanted_end) reader_.read(window.end++, entering, lanes());
      lane(Fact::rows) += (*entering > 0 ? 1 : 0) - (*leaving > 0 ? 1 : 0);
      for (Index j = 1; j < lane.width && reader_.epsilon > double_epsilon && *entering > 0; ++j) {
        if (!is_exact_integer(entering[j * lanes()], reader_.epsilon))
          lane(Line::epsilon, j) = reader_.epsilon;
      }
    }
    return any;
  }

  LINREG_NOINLINE void start_afresh(Index k) {
    Window& window = at(windows_, k);
    const SmallMemory<Index> lane = sums_.lane(k);
    window.first = window.fresh_first = window.wanted_first;
    window.end = window.wanted_end;
    window.has_moved = false;
    const BufferedRows rows(reader_, window.first, window.end - window.first);
    window.status = CarefulFrame(lane).measure(rows, intercept_);
    if (window.status != FitStatus::ok) return;

    WordMatrix total(lane.width, lane.width, true);
    const auto for_products = [&](const auto& visit) {
      for (Index i = 0; i < lane.width; ++i) {
        for (Index j = i; j < lane.width; ++j) visit(i, j);
      }
    };
    rows.for_blocks([&](const RowBlock& block) {
      dispatch(isa_, SumsKernel<RowBlock, true>{block, lane});
      for_products([&](Index i, Index j) {
        total.set(i, j, total.at<DoubleWord>(i, j) + DoubleWord(lane.high(i, j), lane.low(i, j)));
      });
    });
    for_products([&](Index i, Index j) {
      lane.high(i, j) = total.at<DoubleWord>(i, j).high;
      lane.low(i, j) = total.at<DoubleWord>(i, j).low;
    });
    for (Index j = 0; j < lane.width; ++j) lane(peak, j) = lane(reach, j) = 0;
  }

  RowReader reader_;
  bool intercept_;
  InstructionSet isa_;
  Buffer<> storage_;
  SmallMemory<Index> sums_;
  Buffer<> moving_;  ///< see `Exchange`
  std::array<Window, widest_pack> windows_ = {};
};

}  // namespace linreg::detail
