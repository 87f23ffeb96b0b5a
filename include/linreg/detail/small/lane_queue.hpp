// Collects small problems, one for each lane, and solves them together.
#pragma once

#include <array>
#include <utility>

#include "linreg/detail/simd/buffer.hpp"
#include "linreg/detail/small/elimination.hpp"

namespace linreg::detail {

/// The kernel that solves a whole pack.
template <bool Precise>
struct SolveLanes {
  SmallMemory<Index> memory;
  bool standard_errors;

  template <class Isa>
  LINREG_INLINE void operator()() const {
    const SmallElimination<Isa, Precise, Index> elimination(memory);
    elimination.solve();
    if (standard_errors) elimination.write_errors();
  }
};

/// Problems that wait for their pack to fill.
template <bool Precise>
class LaneQueue {
 public:
  LaneQueue(Index width, InstructionSet isa)
      : isa_(isa),
        storage_(SmallMemory<Index>::size_for(width, Precise) * lanes_of(isa), 1.0),
        memory_{storage_.data(), width, lanes_of(isa)} {}
  LaneQueue(const LaneQueue&) = delete;
  LaneQueue& operator=(const LaneQueue&) = delete;
  ~LaneQueue() = default;

  SmallMemory<Index> free_lane() const { return memory_.lane(count_); }
  /// Takes the free lane. Returns whether the pack is now full.
  bool push(Index problem) {
    at(problems_, count_++) = problem;
    return count_ == memory_.lanes;
  }

  /// Solves those that wait, and calls `visit(problem, lane)` on each.
  void drain(bool standard_errors, const auto& visit) {
    if (count_ == 0) return;
    dispatch(isa_, SolveLanes<Precise>{memory_, standard_errors});
    const Index count = std::exchange(count_, 0);
    for (Index k = 0; k < count; ++k) visit(at(problems_, k), memory_.lane(k));
  }

 private:
  InstructionSet isa_;
  Buffer<> storage_;
  SmallMemory<Index> memory_;
  std::array<Index, widest_pack> problems_ = {};
  Index count_ = 0;
};

}  // namespace linreg::detail
