// The double-word sums of a window that rows enter and leave.
//
// What has left still shows in their last digits. So they are taken afresh once the window has
// turned over a few times, or as soon as a column's variation is far below the peak of its sum of
// squares, as when a spike leaves or the mean moves away from the origin.
#pragma once

#include <algorithm>

#include "linreg/detail/data/dataset.hpp"
#include "linreg/detail/small/sums.hpp"

namespace linreg::detail {

/// Rows of [weight X y], read a block at a time. A skipped row is all zeros.
class RowCursor {
 public:
  RowCursor(const Dataset& data, bool skip_missing)
      : data_(data),
        skip_missing_(skip_missing),
        width_(data.width()),
        block_(rows_in_cache(width_, level_1_elements / 4)),
        values_(block_ * width_ + widest_pack, 0.0) {}

  const double* row(Index i) {
    if (i < first_ || i >= end_) load(i);
    return values_.data() + (i - first_) * width_;
  }

 private:
  [[gnu::noinline]] void load(Index first) {
    first_ = first;
    end_ = std::min(first + block_, data_.rows);
    data_.read(first, end_ - first, values_.data());
    for (Index i = 0; i < end_ - first && skip_missing_; ++i) {
      double* const values = values_.data() + i * width_;
      if (std::any_of(values, values + width_, [](double x) { return is_nan(x); }))
        std::fill_n(values, width_, 0.0);
    }
  }

  const Dataset& data_;
  bool skip_missing_;
  Index width_;
  Index block_;
  Buffer<> values_;
  Index first_ = 0;
  Index end_ = 0;
};

class RunningSums {
 public:
  RunningSums(const Dataset& data, bool intercept, bool skip_missing)
      : width_(data.width()),
        padded_(round_up(width_, widest_pack)),
        intercept_(intercept),
        weighted_(data.weights != nullptr),
        epsilon_(data.x.epsilon),
        entering_(data, skip_missing),
        leaving_(data, skip_missing),
        frame_storage_(SmallMemory<Index>::size_for(width_, false), 0.0),
        frame_{frame_storage_.data(), width_, 1},
        lines_(own_lines, padded_, true),
        sums_(width_, padded_, true) {}
  RunningSums(const RunningSums&) = delete;
  RunningSums& operator=(const RunningSums&) = delete;
  ~RunningSums() = default;

  double rows() const { return frame_(Fact::rows); }

  /// Moves the window to these rows. Neither end may go back.
  template <class Isa>
  LINREG_INLINE FitStatus move_to(Index first, Index end) {
    bool fresh = !usable_ || first >= end_ ||
                 left_ + first - first_ > std::max(most_turns * (end - first), least_run);
    for (;; fresh = true) {
      if (fresh) {
        const FitStatus status = start_afresh(first, end);
        if (status != FitStatus::ok) return status;
      }
      while (end_ < end || first_ < first) {
        const bool enters = end_ < end;
        add<Isa>(enters ? entering_.row(end_++) : leaving_.row(first_++), enters ? 1 : -1);
        left_ += enters ? 0 : 1;
      }
      if (fresh || is_sound()) return FitStatus::ok;
    }
  }

  LINREG_INLINE void copy_to(const SmallMemory<Index>& lane) const {
    for (const Fact fact : {Fact::rows, Fact::centred, Fact::constant}) lane(fact) = frame_(fact);
    for (Index i = 0; i < width_; ++i) {
      lane(Line::origin, i) = frame_(Line::origin, i);
      lane(Line::scale, i) = frame_(Line::scale, i);
      lane(Line::epsilon, i) = frame_(Line::epsilon, i);
      const WordPointer<const double> row = sums_.row(i);
      for (Index j = i; j < width_; ++j) {
        lane.high(i, j) = row.high[j];
        lane.low(i, j) = row.low[j];
      }
    }
  }

 private:
  /// A fall by more than this, in a sum of squares, calls for a fresh start. It costs six bits.
  static constexpr double steepest_fall = 64;
  static constexpr Index most_turns = 4;
  static constexpr Index least_run = 1024;  ///< that short windows slide between fresh starts

  /// The rows of `lines_`. z = row · factor − shift, where the ones take the weight's place.
  enum OwnLine : Index { factor, shift, z, weighted_z, peak, own_lines };

  struct WindowRows {
    RowCursor& cursor;
    Index first;
    Index count;
    bool weighted;
    double epsilon;

    double operator()(Index i, Index j) const { return cursor.row(first + i)[j]; }
  };

  /// Finds the frame, and leaves the window empty.
  [[gnu::noinline]] FitStatus start_afresh(Index first, Index end) {
    first_ = end_ = first;
    left_ = 0;
    const FitStatus status = CarefulFrame(frame_).measure(
        WindowRows{entering_, first, end - first, weighted_, epsilon_}, intercept_);
    usable_ = status == FitStatus::ok;
    if (!usable_) return status;
    frame_(Fact::rows) = 0;
    for (Index j = 0; j < width_; ++j) {
      lines_.set(factor, j, j == 0 ? 0 : frame_(Line::scale, j));
      lines_.set(shift, j, j == 0 ? -1 : frame_(Line::origin, j) * frame_(Line::scale, j));
      lines_.set(peak, j, DoubleWord(0));
      std::fill_n(sums_.row(j).high, padded_, 0.0);
      std::fill_n(sums_.row(j).low, padded_, 0.0);
    }
    return status;
  }

  /// With `sign` −1, takes the row out. The low words of the peaks hold each column's largest |z|.
  template <class Isa>
  LINREG_INLINE void add(const double* row, double sign) {
    using P = Pack<Isa>;
    if (row[0] == 0) return;
    frame_(Fact::rows) += sign;
    for (Index j = 1; j < width_ && epsilon_ > double_epsilon; ++j) {
      if (!is_exact_integer(row[j], epsilon_)) frame_(Line::epsilon, j) = epsilon_;
    }
    const P weight = P::all(sign * scaled(row[0], frame_(Line::scale, 0)) * frame_(Line::scale, 0));
    const WordPointer<double> own = lines_.row(z);
    const WordPointer<double> weighted = lines_.row(weighted_z);
    const WordPointer<double> peaks = lines_.row(peak);
    for (Index j = 0; j < width_; j += P::lanes) {
      const Words<P> value = two_sum(P::load(row + j) * P::load(lines_.row(factor).high + j),
                                     P::zero() - P::load(lines_.row(shift).high + j));
      store_words(value, own.high + j, own.low + j);
      store_words(multiply(value, {weight, P::zero()}), weighted.high + j, weighted.low + j);
      larger(P::load(peaks.low + j), absolute(value.high)).store(peaks.low + j);
    }
    for (Index i = 0; i < width_; ++i) {
      const Words<P> left{P::all(weighted.high[i]), P::all(weighted.low[i])};
      const WordPointer<double> sums = sums_.row(i);
      peaks.high[i] = std::max(peaks.high[i], sums.high[i]);
      for (Index j = i - i % P::lanes; j < width_; j += P::lanes) {
        store_words(plus_product(load_words<Isa>(sums.high + j, sums.low + j), left,
                                 load_words<Isa>(own.high + j, own.low + j)),
                    sums.high + j, sums.low + j);
      }
    }
  }

  LINREG_INLINE bool is_sound() const {
    const double* const first = sums_.row(0).high;
    const WordPointer<const double> peaks = lines_.row(peak);
    const double share = frame_(Fact::centred) / first[0];
    bool sound = rows() >= static_cast<double>(width_ - (intercept_ ? 1 : 2)) &&
                 peaks.high[0] <= steepest_fall * first[0];
    double total = first[0];
    for (Index j = 1; j < width_; ++j) {
      const double square = sums_.at(j, j);
      const double variation = square - first[j] * share * first[j];
      sound &= std::max(peaks.high[j], square) <= steepest_fall * variation;
      sound &= peaks.low[j] == 0 || square > 1 / square_range;
      total += square;
    }
    const auto constant = static_cast<Index>(frame_(Fact::constant));
    const bool still_constant =
        constant == 0 || is_constant(peaks.low[constant], lines_.at(shift, constant),
                                     frame_(Line::epsilon, constant) * 2);
    return in_square_range(total) && sound && still_constant;
  }

  Index width_;
  Index padded_;
  bool intercept_;
  bool weighted_;
  double epsilon_;
  RowCursor entering_;
  RowCursor leaving_;
  Buffer<> frame_storage_;
  SmallMemory<Index> frame_;
  WordMatrix lines_;
  WordMatrix sums_;
  bool usable_ = false;
  Index first_ = 0;
  Index end_ = 0;
  Index left_ = 0;  ///< rows that have left since the last fresh start
};

}  // namespace linreg::detail
