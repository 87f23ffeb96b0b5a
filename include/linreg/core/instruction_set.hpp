// Which kernels run on this CPU.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <string_view>

#include "linreg/detail/simd/dispatch.hpp"

namespace linreg {

/// The instruction set that the kernels use here: "AVX-512", "AVX2", "SSE2", "NEON" or "scalar".
inline std::string_view instruction_set() {
  return detail::name_of(detail::best_instruction_set());
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
