// The few operations that differ between instruction sets. Everything else is written once, on
// Pack.
//
// Vectors go in and out by reference: a caller that is compiled without AVX passes values in other
// registers than these functions would expect. `hide` works on a copy, or GCC would keep its
// argument in memory.
#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <cstring>

#include "linreg/detail/platform/compiler.hpp"

#if defined(LINREG_X86)
#include <immintrin.h>
#elif defined(LINREG_NEON)
#include <arm_neon.h>
#endif

namespace linreg::detail {

/// Plain scalars: for compilers without vector extensions, and for long double.
template <std::floating_point Real>
struct OneLane {
  using Scalar = Real;
  using Vector = Real;
  using Bits = std::uint64_t;
  static constexpr int lanes = 1;
  static constexpr int registers = 16;
  static constexpr bool fused = false;

  static void where_less(Vector& out, const Vector& a, const Vector& b, const Vector& then,
                         const Vector& otherwise) {
    out = a < b ? then : otherwise;
  }
  static void splat(Vector& out, Real x) { out = x; }
  static void root(Vector& out, const Vector& x) { out = std::sqrt(x); }
  static void hide(Vector& x) { x = rounded(x); }
  static void load(Vector& out, const auto* from) { out = static_cast<Real>(*from); }
  static void load_first(Vector& out, const auto* from, int count) {
    out = count > 0 ? static_cast<Real>(*from) : 0;
  }
  template <class Element>
  static void store_first(Element* to, const Vector& x, int count) {
    if (count > 0) *to = static_cast<Element>(x);
  }
};

/// One double, within a kernel for `Isa`, whose fused multiply-add it shares.
template <class Isa>
struct OneLaneOf : OneLane<double> {
  static constexpr bool fused = Isa::fused;

  LINREG_INLINE static void fma(Vector& out, const Vector& a, const Vector& b, const Vector& c) {
    out = std::fma(a, b, c);
  }
  LINREG_INLINE static void fms(Vector& out, const Vector& a, const Vector& b, const Vector& c) {
    out = std::fma(a, b, -c);
  }
};

#if defined(LINREG_X86) || defined(LINREG_NEON)

/// Lane k of the result is the k-th of `Lanes`, which count through a and then b.
template <int... Lanes, class Vector>
LINREG_INLINE void shuffle(Vector& out, const Vector& a, const Vector& b) {
#if defined(__clang__)
  out = __builtin_shufflevector(a, b, Lanes...);
#else
  out = __builtin_shuffle(a, b, decltype(a < b){Lanes...});
#endif
}

template <class Isa>
LINREG_INLINE void store_lanes(double* to, const typename Isa::Vector& x) {
  // Unlike memcpy, a typed store tells the compiler that no size or pointer has changed.
  struct [[gnu::packed]] Unaligned {
    typename Isa::Vector value;
  };
  reinterpret_cast<Unaligned*>(to)->value = x;
}
template <class Isa>
LINREG_INLINE void store_lanes(float* to, const typename Isa::Vector& x) {
  const auto narrow = __builtin_convertvector(x, typename Isa::Floats);
  std::memcpy(to, &narrow, sizeof narrow);
}

/// SSE2 or NEON, which every x86-64 or AArch64 CPU has.
struct Baseline {
  using Scalar = double;
  using Vector = double __attribute__((vector_size(16)));
  using Floats = float __attribute__((vector_size(8)));
  using Bits = std::uint64_t __attribute__((vector_size(16)));
  static constexpr int lanes = 2;

  static void where_less(Vector& out, const Vector& a, const Vector& b, const Vector& then,
                         const Vector& otherwise) {
    out = a < b ? then : otherwise;
  }
  static void splat(Vector& out, double x) { out = Vector{x, x}; }
  static void load(Vector& out, const auto* from) {
    out = Vector{static_cast<double>(from[0]), static_cast<double>(from[1])};
  }
  static void load_first(Vector& out, const auto* from, int count) {
    out = Vector{count > 0 ? static_cast<double>(from[0]) : 0,
                 count > 1 ? static_cast<double>(from[1]) : 0};
  }
  template <class Element>
  static void store_first(Element* to, const Vector& x, int count) {
    if (count > 0) to[0] = static_cast<Element>(x[0]);
    if (count > 1) to[1] = static_cast<Element>(x[1]);
  }
#if defined(LINREG_X86)
  static constexpr int registers = 16;
  static constexpr bool fused = false;
  static void root(Vector& out, const Vector& x) { out = _mm_sqrt_pd(x); }
  static void hide(Vector& x) {
    Vector held = x;
    __asm__("" : "+x"(held));
    x = held;
  }
#else
  static constexpr int registers = 32;
  static constexpr bool fused = true;
  static void root(Vector& out, const Vector& x) { out = vsqrtq_f64(x); }
  static void hide(Vector& x) {
    Vector held = x;
    __asm__("" : "+w"(held));
    x = held;
  }
  static void fma(Vector& out, const Vector& a, const Vector& b, const Vector& c) {
    out = vfmaq_f64(c, a, b);
  }
  static void fms(Vector& out, const Vector& a, const Vector& b, const Vector& c) {
    out = vfmaq_f64(-c, a, b);
  }
#endif
};

#else
using Baseline = OneLane<double>;

// Only packs of several lanes call these.
template <int... Lanes, class Vector>
void shuffle(Vector& out, const Vector& a, const Vector& b);
template <class Isa>
void store_lanes(auto* to, const typename Isa::Vector& x);
#endif

#if defined(LINREG_HAS_AVX)

#define LINREG_AVX2 [[gnu::target("avx2,fma")]]
#define LINREG_AVX512 [[gnu::target("avx512f,avx512dq,avx512vl,avx2,fma")]]

inline bool cpu_has_avx2() {
  __builtin_cpu_init();
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}
inline bool cpu_has_avx512() {
  return cpu_has_avx2() && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
}

struct Avx2 {
  using Scalar = double;
  using Vector = double __attribute__((vector_size(32)));
  using Floats = float __attribute__((vector_size(16)));
  using Bits = std::uint64_t __attribute__((vector_size(32)));
  static constexpr int lanes = 4;
  static constexpr int registers = 16;
  static constexpr bool fused = true;

  LINREG_AVX2 static __m128i first(int count) {
    return _mm_cmpgt_epi32(_mm_set1_epi32(count), _mm_setr_epi32(0, 1, 2, 3));
  }

  LINREG_AVX2 static void where_less(Vector& out, const Vector& a, const Vector& b,
                                     const Vector& then, const Vector& otherwise) {
    out = a < b ? then : otherwise;
  }
  LINREG_AVX2 static void splat(Vector& out, double x) { out = _mm256_set1_pd(x); }
  LINREG_AVX2 static void root(Vector& out, const Vector& x) { out = _mm256_sqrt_pd(x); }
  LINREG_AVX2 static void hide(Vector& x) {
    Vector held = x;
    __asm__("" : "+x"(held));
    x = held;
  }
  LINREG_AVX2 static void fma(Vector& out, const Vector& a, const Vector& b, const Vector& c) {
    out = _mm256_fmadd_pd(a, b, c);
  }
  LINREG_AVX2 static void fms(Vector& out, const Vector& a, const Vector& b, const Vector& c) {
    out = _mm256_fmsub_pd(a, b, c);
  }
  LINREG_AVX2 static void load(Vector& out, const double* from) { out = _mm256_loadu_pd(from); }
  LINREG_AVX2 static void load(Vector& out, const float* from) {
    out = _mm256_cvtps_pd(_mm_loadu_ps(from));
  }
  LINREG_AVX2 static void load_first(Vector& out, const double* from, int count) {
    out = _mm256_maskload_pd(from, _mm256_cvtepi32_epi64(first(count)));
  }
  LINREG_AVX2 static void load_first(Vector& out, const float* from, int count) {
    out = _mm256_cvtps_pd(_mm_maskload_ps(from, first(count)));
  }
  LINREG_AVX2 static void store_first(double* to, const Vector& x, int count) {
    _mm256_maskstore_pd(to, _mm256_cvtepi32_epi64(first(count)), x);
  }
  LINREG_AVX2 static void store_first(float* to, const Vector& x, int count) {
    _mm_maskstore_ps(to, first(count), _mm256_cvtpd_ps(x));
  }
};

// Masked forms stand in for plain ones, whose "undefined" operand GCC 12 warns of.
struct Avx512 {
  using Scalar = double;
  using Vector = double __attribute__((vector_size(64)));
  using Floats = float __attribute__((vector_size(32)));
  using Bits = std::uint64_t __attribute__((vector_size(64)));
  static constexpr int lanes = 8;
  static constexpr int registers = 32;
  static constexpr bool fused = true;

  static constexpr __mmask8 first(int count) { return static_cast<__mmask8>((1U << count) - 1); }

  LINREG_AVX512 static void where_less(Vector& out, const Vector& a, const Vector& b,
                                       const Vector& then, const Vector& otherwise) {
    out = a < b ? then : otherwise;
  }
  LINREG_AVX512 static void splat(Vector& out, double x) { out = _mm512_set1_pd(x); }
  LINREG_AVX512 static void root(Vector& out, const Vector& x) {
    out = _mm512_mask_sqrt_pd(x, first(lanes), x);
  }
  LINREG_AVX512 static void hide(Vector& x) {
    Vector held = x;
    __asm__("" : "+v"(held));
    x = held;
  }
  LINREG_AVX512 static void fma(Vector& out, const Vector& a, const Vector& b, const Vector& c) {
    out = _mm512_fmadd_pd(a, b, c);
  }
  LINREG_AVX512 static void fms(Vector& out, const Vector& a, const Vector& b, const Vector& c) {
    out = _mm512_fmsub_pd(a, b, c);
  }
  LINREG_AVX512 static void load(Vector& out, const double* from) { out = _mm512_loadu_pd(from); }
  LINREG_AVX512 static void load(Vector& out, const float* from) {
    out = _mm512_maskz_cvtps_pd(first(lanes), _mm256_loadu_ps(from));
  }
  LINREG_AVX512 static void load_first(Vector& out, const double* from, int count) {
    out = _mm512_maskz_loadu_pd(first(count), from);
  }
  LINREG_AVX512 static void load_first(Vector& out, const float* from, int count) {
    out = _mm512_maskz_cvtps_pd(first(lanes), _mm256_maskz_loadu_ps(first(count), from));
  }
  LINREG_AVX512 static void store_first(double* to, const Vector& x, int count) {
    _mm512_mask_storeu_pd(to, first(count), x);
  }
  LINREG_AVX512 static void store_first(float* to, const Vector& x, int count) {
    _mm256_mask_storeu_ps(to, first(count), _mm512_maskz_cvtpd_ps(first(lanes), x));
  }
};

#endif

}  // namespace linreg::detail
