// Choosing the instruction set at run time, so that a plain -O2 build gets the CPU's full speed.
//
// A kernel is a lambda, `[=]<class Isa>() LINREG_INLINE_LAMBDA { ... }`. `dispatch` inlines it into
// one thin wrapper for each instruction set, and calls the one that it is told to.
#pragma once

#include <algorithm>
#include <concepts>
#include <string_view>

#include "linreg/detail/platform/vectors.hpp"

namespace linreg::detail {

enum class InstructionSet { baseline, avx2, avx512 };

/// The widest instruction set that this CPU has, up to LINREG_MAX_INSTRUCTION_SET if that is set.
inline InstructionSet best_instruction_set() {
#if defined(LINREG_HAS_AVX)
  static const InstructionSet best = cpu_has_avx512() ? InstructionSet::avx512
                                     : cpu_has_avx2() ? InstructionSet::avx2
                                                      : InstructionSet::baseline;
#if defined(LINREG_MAX_INSTRUCTION_SET)
  return std::min(best, InstructionSet::LINREG_MAX_INSTRUCTION_SET);
#else
  return best;
#endif
#else
  return InstructionSet::baseline;
#endif
}

#if defined(LINREG_HAS_AVX)
template <class Kernel>
LINREG_AVX512 LINREG_FLATTEN LINREG_NOINLINE auto run_avx512(const Kernel& kernel) {
  const Kernel local = kernel;  // so that the captures can live in registers
  return local.template operator()<Avx512>();
}
template <class Kernel>
LINREG_AVX2 LINREG_FLATTEN LINREG_NOINLINE auto run_avx2(const Kernel& kernel) {
  const Kernel local = kernel;
  return local.template operator()<Avx2>();
}
#endif
template <class Kernel>
LINREG_FLATTEN LINREG_NOINLINE auto run_baseline(const Kernel& kernel) {
  const Kernel local = kernel;
  return local.template operator()<Baseline>();
}

/// Runs `kernel`, on packs of doubles unless `Scalar` is too wide for them.
template <std::floating_point Scalar = double, class Kernel>
LINREG_INLINE auto dispatch([[maybe_unused]] InstructionSet isa, const Kernel& kernel) {
  if constexpr (std::same_as<Scalar, long double>) {
    return kernel.template operator()<OneLane<Scalar>>();
  } else {
#if defined(LINREG_HAS_AVX)
    if (isa == InstructionSet::avx512) return run_avx512(kernel);
    if (isa == InstructionSet::avx2) return run_avx2(kernel);
#endif
    return run_baseline(kernel);
  }
}

constexpr int lanes_of(InstructionSet isa) {
  if (isa == InstructionSet::baseline) return Baseline::lanes;
  return isa == InstructionSet::avx2 ? 4 : 8;
}

constexpr int registers_of(InstructionSet isa) {
  if (isa == InstructionSet::baseline) return Baseline::registers;
  return isa == InstructionSet::avx2 ? 16 : 32;
}

constexpr std::string_view name_of(InstructionSet isa) {
  if (isa == InstructionSet::avx512) return "AVX-512";
  if (isa == InstructionSet::avx2) return "AVX2";
#if defined(LINREG_X86)
  return "SSE2";
#elif defined(LINREG_NEON)
  return "NEON";
#else
  return "scalar";
#endif
}

}  // namespace linreg::detail
