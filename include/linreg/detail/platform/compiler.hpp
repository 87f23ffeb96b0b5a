// What linreg asks of the compiler beyond standard C++. This header alone decides whether to use
// extensions and system calls, and they stand nowhere outside this folder. Each has a branch in
// standard C++, which gives the same accuracy more slowly. LINREG_STANDARD_CPP forces it.
#pragma once

#include <bit>
#include <cstdint>

#if !defined(LINREG_STANDARD_CPP)
#if defined(__GNUC__)
#define LINREG_GNU
#endif
#if (defined(__unix__) || defined(__APPLE__)) && !defined(__EMSCRIPTEN__)
#define LINREG_POSIX
#endif
#endif

#if defined(LINREG_GNU) && defined(__x86_64__)
#define LINREG_X86
// On Windows, GCC keeps AVX registers on a stack that it cannot align for them (its bug 54412).
// That is safe only with -Wa,-muse-unaligned-vector-move, which CMake passes along with this macro.
#if !defined(_WIN32) || defined(__clang__) || defined(LINREG_UNALIGNED_VECTOR_MOVES)
#define LINREG_HAS_AVX
#endif
#elif defined(LINREG_GNU) && defined(__aarch64__)
#define LINREG_NEON
#endif

#if defined(LINREG_GNU)
#define LINREG_INLINE [[gnu::always_inline]] inline
#define LINREG_INLINE_LAMBDA __attribute__((always_inline))
#define LINREG_NOINLINE [[gnu::noinline]]
#define LINREG_FLATTEN [[gnu::flatten]]
#define LINREG_COLD [[gnu::cold]]
// For vectors, which `std::bit_cast` would return in the registers of another instruction set.
#define LINREG_BIT_CAST(Type, value) __builtin_bit_cast(Type, value)
#else
#define LINREG_INLINE inline
#define LINREG_INLINE_LAMBDA
#define LINREG_NOINLINE
#define LINREG_FLATTEN
#define LINREG_COLD
#define LINREG_BIT_CAST(Type, value) std::bit_cast<Type>(value)
#endif

#if defined(LINREG_GNU) && defined(__clang__)
#define LINREG_UNROLL _Pragma("unroll")
#define LINREG_NO_UNROLL _Pragma("nounroll")
#elif defined(LINREG_GNU)
#define LINREG_UNROLL _Pragma("GCC unroll 16")
#define LINREG_NO_UNROLL _Pragma("GCC unroll 1")
#else
#define LINREG_UNROLL
#define LINREG_NO_UNROLL
#endif

namespace linreg::detail {

/// Whether `std::fma` is one instruction in all the program, and not just in some kernels.
#if defined(LINREG_GNU) && (defined(__FMA__) || defined(__ARM_FEATURE_FMA))
inline constexpr bool always_fused = true;
#else
inline constexpr bool always_fused = false;
#endif

/// `x`, with its history hidden from the optimiser, which then cannot fuse or regroup across it.
LINREG_INLINE double rounded(double x) {
#if defined(LINREG_GNU) && defined(__SSE2__) && !defined(__wasm__)
  __asm__("" : "+x"(x));
#elif defined(LINREG_NEON)
  __asm__("" : "+w"(x));
#else
  const volatile double stored = x;
  x = stored;
#endif
  return x;
}

/// Hidden likewise from an optimiser that was told that there is no NaN, and would drop a test for
/// one.
LINREG_INLINE std::uint64_t bits_of(double x) {
  auto bits = std::bit_cast<std::uint64_t>(x);
#if defined(LINREG_GNU) && __FINITE_MATH_ONLY__
  __asm__("" : "+r"(bits));
#elif !defined(LINREG_GNU)
  const volatile std::uint64_t stored = bits;
  bits = stored;
#endif
  return bits;
}

LINREG_INLINE void prefetch([[maybe_unused]] std::uintptr_t address) {
#if defined(LINREG_GNU)
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 3);
#endif
}

}  // namespace linreg::detail
