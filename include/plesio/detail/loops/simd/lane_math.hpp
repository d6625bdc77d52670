#pragma once

// Elementary functions of lanes. They are those of glibc's libmvec, which comes with its libm.
// Where that lacks one, each lane calls the scalar function.

#include <cmath>

#include <plesio/detail/loops/simd/lanes.hpp>

#ifdef PLESIO_HAS_LANES

namespace plesio::detail::lane_math {

// NOLINTBEGIN(bugprone-macro-parentheses)

#define PLESIO_BY_LANE(name)                                                        \
  template <class T, int bytes>                                                     \
  void name(Lanes<T, bytes>& x) {                                                   \
    for (int n = 0; n < Lanes<T, bytes>::size; ++n) x.raw[n] = std::name(x.raw[n]); \
  }

#define PLESIO_LIBMVEC_FORM(name, TARGET, T, bytes, Native, symbol)                  \
  TARGET __attribute__((const)) Native name##_of(Native x) noexcept __asm__(symbol); \
  TARGET inline void name(Lanes<T, bytes>& x) { x.raw = name##_of(static_cast<Native>(x.raw)); }

#define PLESIO_BY_LIBMVEC(name)                                                    \
  PLESIO_LIBMVEC_FORM(name, PLESIO_AVX2, double, 32, __m256d, "_ZGVdN4v_" #name)   \
  PLESIO_LIBMVEC_FORM(name, PLESIO_AVX2, float, 32, __m256, "_ZGVdN8v_" #name "f") \
  PLESIO_LIBMVEC_FORM(name, PLESIO_AVX512, double, 64, __m512d, "_ZGVeN8v_" #name) \
  PLESIO_LIBMVEC_FORM(name, PLESIO_AVX512, float, 64, __m512, "_ZGVeN16v_" #name "f")

// NOLINTEND(bugprone-macro-parentheses)

PLESIO_BY_LANE(exp)
PLESIO_BY_LANE(log)
PLESIO_BY_LANE(sin)
PLESIO_BY_LANE(cos)
PLESIO_BY_LANE(erfc)

#if defined(__x86_64__) && defined(__GLIBC__)
PLESIO_BY_LIBMVEC(exp)
PLESIO_BY_LIBMVEC(log)
PLESIO_BY_LIBMVEC(sin)
PLESIO_BY_LIBMVEC(cos)
#if __GLIBC_PREREQ(2, 35)
PLESIO_BY_LIBMVEC(erfc)
#endif
#endif

#undef PLESIO_BY_LANE
#undef PLESIO_LIBMVEC_FORM
#undef PLESIO_BY_LIBMVEC

}  // namespace plesio::detail::lane_math

#endif
