#pragma once

// The few operations on vectors that need a CPU's own instructions. A program is mostly compiled
// for baseline x86-64, so each of these names its instruction set, and `in_vectors_of` inlines them
// all into one function that has it too. Highway cannot do that for a caller's templates. GCC
// would fill a vector lane by lane if it met that outside of such a function.

#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include <plesio/detail/host_device.hpp>

#if defined(__GNUC__) && !defined(__CUDACC__) && !defined(__HIPCC__) && \
    !defined(SYCL_LANGUAGE_VERSION) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define PLESIO_HAS_LANES
#endif

#if defined(PLESIO_HAS_LANES) && defined(__x86_64__)
#include <immintrin.h>
#define PLESIO_AVX2 __attribute__((target("avx2,fma,bmi,bmi2,popcnt")))
#define PLESIO_AVX512 \
  __attribute__((target("avx2,fma,bmi,bmi2,popcnt,avx512f,avx512dq,avx512vl,avx512bw")))
#endif

namespace plesio::detail {

#ifdef PLESIO_HAS_LANES

template <class T, int bytes>
struct VectorOf {
  // NOLINTNEXTLINE(modernize-use-using): GCC drops the attributes from an alias.
  typedef T Type __attribute__((vector_size(bytes), aligned(bytes)));
};

/// Functions take and give these by reference, since instruction sets differ in how they pass one.
template <class T, int bytes>
using Raw = typename VectorOf<T, bytes>::Type;

/// An integer as wide as `T`.
template <class T>
using Word = std::conditional_t<sizeof(T) == 8, std::int64_t, std::int32_t>;

/// For any CPU. A *quad* is four lanes.
template <class T, int bytes>
struct Instructions {
  using Vector = Raw<T, bytes>;
  using Flags = Raw<Word<T>, bytes>;
  static constexpr int size = bytes / sizeof(T);

  /// Each lane of `target`, which is as wide as a vector, gets `value(lane)`.
  template <class Target, class Make, int... lane>
  static void make(Target& target, Make const& value, std::integer_sequence<int, lane...> /*all*/) {
    target = Target{value(lane)...};
  }
  template <class Target, class Value>
  static void splat(Target& target, Value value) {
    target = value - Target{};
  }
  static void sqrt(Vector& x) {
    for (int n = 0; n < size; ++n) x[n] = std::sqrt(x[n]);
  }
  static void rsqrt(Vector& x) {
    sqrt(x);
    x = 1 / x;
  }
  static void floor(Vector& x) {
    for (int n = 0; n < size; ++n) x[n] = std::floor(x[n]);
  }
  static void add_product(Vector& sum, Vector const& a, Vector const& b) {
    for (int n = 0; n < size; ++n) sum[n] = std::fma(a[n], b[n], sum[n]);
  }
  static void less(Flags& out, Vector const& a, Vector const& b) { out = a < b; }
  static void at_most(Flags& out, Vector const& a, Vector const& b) { out = a <= b; }
  static void take_where(Vector& x, Flags const& flags, Vector const& other) {
    x = flags != 0 ? other : x;
  }
  static unsigned bits_where_less(Vector const& a, Vector const& b) {
    unsigned bits = 0;
    for (int n = 0; n < size; ++n) bits |= static_cast<unsigned>(a[n] < b[n]) << n;
    return bits;
  }
  static void raise(Vector& x, Vector const& least) { x = x > least ? x : least; }
  /// Some lanes, in the form that suits the CPU.
  using Kept = unsigned;
  /// Those of the lanes in `bits` in which `a` is less.
  static void keep_less(Kept& kept, unsigned bits, Vector const& a, Vector const& b) {
    kept = bits & bits_where_less(a, b);
  }
  static void take_kept(Vector& x, Kept const& kept, Vector const& other) {
    for (int n = 0; n < size; ++n) x[n] = (kept >> n & 1U) != 0 ? other[n] : x[n];
  }
  /// Each lane takes one of `eight` numbers, by its lowest three bits of `index`.
  static void pick(Vector& x, T const* eight, Flags const& index) {
    for (int n = 0; n < size; ++n) x[n] = eight[index[n] & 7];
  }
  /// `place(k)` is the address of quad `k`.
  template <class Place>
  static void load_quads(Vector& x, Place const& place) {
    for (int k = 0; k < size / 4; ++k)
      std::memcpy(reinterpret_cast<T*>(&x) + 4 * k, place(k), 4 * sizeof(T));
  }
  template <class Place>
  static void add_quads(Vector const& x, Place const& place) {
    for (int n = 0; n < size; ++n) place(n / 4)[n % 4] += x[n];
  }
};

#ifdef __x86_64__

// NOLINTBEGIN(portability-simd-intrinsics,bugprone-macro-parentheses)

/// What all four kinds of vector on x86-64 have alike.
#define PLESIO_X86_INSTRUCTIONS(T, bytes, TARGET, PREFIX, SUFFIX)                            \
  using Vector = Raw<T, bytes>;                                                              \
  using Flags = Raw<Word<T>, bytes>;                                                         \
  template <class Target, class Make, int... lane>                                           \
  TARGET static void make(Target& target, Make const& value,                                 \
                          std::integer_sequence<int, lane...>) {                             \
    target = Target{value(lane)...};                                                         \
  }                                                                                          \
  template <class Target, class Value>                                                       \
  TARGET static void splat(Target& target, Value value) {                                    \
    target = value - Target{};                                                               \
  }                                                                                          \
  TARGET static void add_product(Vector& sum, Vector const& a, Vector const& b) {            \
    sum = PREFIX##_fmadd_##SUFFIX(a, b, sum);                                                \
  }                                                                                          \
  TARGET static void less(Flags& out, Vector const& a, Vector const& b) { out = a < b; }     \
  TARGET static void at_most(Flags& out, Vector const& a, Vector const& b) { out = a <= b; } \
  TARGET static void take_where(Vector& x, Flags const& flags, Vector const& other) {        \
    x = flags != 0 ? other : x;                                                              \
  }

/// The last arguments are the bits of the lanes.
#define PLESIO_AVX2_INSTRUCTIONS(T, SUFFIX, ...)                                                   \
  PLESIO_X86_INSTRUCTIONS(T, 32, PLESIO_AVX2, _mm256, SUFFIX)                                      \
  PLESIO_AVX2 static void sqrt(Vector& x) { x = _mm256_sqrt_##SUFFIX(x); }                         \
  PLESIO_AVX2 static void rsqrt(Vector& x) { x = 1 / _mm256_sqrt_##SUFFIX(x); }                    \
  PLESIO_AVX2 static void floor(Vector& x) { x = _mm256_floor_##SUFFIX(x); }                       \
  PLESIO_AVX2 static void raise(Vector& x, Vector const& least) {                                  \
    x = _mm256_max_##SUFFIX(x, least);                                                             \
  }                                                                                                \
  using Kept = Flags;                                                                              \
  PLESIO_AVX2 static void keep_less(Kept& kept, unsigned bits, Vector const& a, Vector const& b) { \
    Flags const own{__VA_ARGS__};                                                                  \
    kept = ((own & static_cast<Word<T>>(bits)) == own) & (a < b);                                  \
  }                                                                                                \
  PLESIO_AVX2 static void take_kept(Vector& x, Kept const& kept, Vector const& other) {            \
    x = reinterpret_cast<Vector>((reinterpret_cast<Flags>(other) & kept) |                         \
                                 (reinterpret_cast<Flags>(x) & ~kept));                            \
  }                                                                                                \
  PLESIO_AVX2 static unsigned bits_where_less(Vector const& a, Vector const& b) {                  \
    return _mm256_movemask_##SUFFIX(_mm256_cmp_##SUFFIX(a, b, _CMP_LT_OQ));                        \
  }

// GCC warns of an undefined vector in the forms without a mask.
#define PLESIO_AVX512_INSTRUCTIONS(T, SUFFIX, ALL)                                        \
  PLESIO_X86_INSTRUCTIONS(T, 64, PLESIO_AVX512, _mm512, SUFFIX)                           \
  PLESIO_AVX512 static void sqrt(Vector& x) { x = _mm512_maskz_sqrt_##SUFFIX(ALL, x); }   \
  /* A series corrects an estimate of 14 bits, unless that is zero or infinite. */        \
  PLESIO_AVX512 static void rsqrt(Vector& x) {                                            \
    Vector const y = _mm512_maskz_rsqrt14_##SUFFIX(ALL, x);                               \
    Vector const e = _mm512_fnmadd_##SUFFIX(x * y, y, 1 - Vector{});                      \
    Vector const series =                                                                 \
        sizeof(T) == 8 ? T{0.5} + e * (T{0.375} + T{0.3125} * e) : T{0.5} - Vector{};     \
    x = _mm512_mask3_fmadd_##SUFFIX(y * e, series, y,                                     \
                                    _mm512_cmp_##SUFFIX##_mask(e, e, _CMP_ORD_Q));        \
  }                                                                                       \
  PLESIO_AVX512 static void floor(Vector& x) { x = _mm512_floor_##SUFFIX(x); }            \
  PLESIO_AVX512 static void raise(Vector& x, Vector const& least) {                       \
    x = _mm512_maskz_max_##SUFFIX(ALL, x, least);                                         \
  }                                                                                       \
  using Kept = std::conditional_t<sizeof(T) == 8, __mmask8, __mmask16>;                   \
  PLESIO_AVX512 static void keep_less(Kept& kept, unsigned bits, Vector const& a,         \
                                      Vector const& b) {                                  \
    kept = _mm512_mask_cmp_##SUFFIX##_mask(static_cast<Kept>(bits), a, b, _CMP_LT_OQ);    \
  }                                                                                       \
  PLESIO_AVX512 static void take_kept(Vector& x, Kept const& kept, Vector const& other) { \
    x = _mm512_mask_mov_##SUFFIX(x, kept, other);                                         \
  }                                                                                       \
  PLESIO_AVX512 static unsigned bits_where_less(Vector const& a, Vector const& b) {       \
    return _mm512_cmp_##SUFFIX##_mask(a, b, _CMP_LT_OQ);                                  \
  }

template <>
struct Instructions<double, 32> {
  PLESIO_AVX2_INSTRUCTIONS(double, pd, 1, 2, 4, 8)

  PLESIO_AVX2 static void pick(Vector& x, double const* eight, Flags const& index) {
    // Only floats can cross the halves of a vector by an index.
    __m256i const twice =
        _mm256_shuffle_epi32(_mm256_slli_epi32(reinterpret_cast<__m256i>(index), 1), 0xA0);
    __m256i const places = _mm256_or_si256(twice, _mm256_set1_epi64x(std::int64_t{1} << 32));
    auto const* const floats = reinterpret_cast<float const*>(eight);
    x = _mm256_blendv_pd(
        _mm256_castps_pd(_mm256_permutevar8x32_ps(_mm256_loadu_ps(floats), places)),
        _mm256_castps_pd(_mm256_permutevar8x32_ps(_mm256_loadu_ps(floats + 8), places)),
        _mm256_castsi256_pd(_mm256_slli_epi64(reinterpret_cast<__m256i>(index), 61)));
  }

  template <class Place>
  PLESIO_AVX2 static void load_quads(Vector& x, Place const& place) {
    x = _mm256_loadu_pd(place(0));
  }
  template <class Place>
  PLESIO_AVX2 static void add_quads(Vector const& x, Place const& place) {
    add(place(0), x);
  }
  PLESIO_AVX2 static void add(double* quad, __m256d const& more) {
    _mm256_storeu_pd(quad, _mm256_loadu_pd(quad) + more);
  }
};

template <>
struct Instructions<float, 32> {
  PLESIO_AVX2_INSTRUCTIONS(float, ps, 1, 2, 4, 8, 16, 32, 64, 128)

  PLESIO_AVX2 static void pick(Vector& x, float const* eight, Flags const& index) {
    x = _mm256_permutevar8x32_ps(_mm256_loadu_ps(eight), reinterpret_cast<__m256i>(index));
  }

  template <class Place>
  PLESIO_AVX2 static void load_quads(Vector& x, Place const& place) {
    x = _mm256_insertf128_ps(_mm256_castps128_ps256(_mm_loadu_ps(place(0))), _mm_loadu_ps(place(1)),
                             1);
  }
  template <class Place>
  PLESIO_AVX2 static void add_quads(Vector const& x, Place const& place) {
    add(place(0), _mm256_castps256_ps128(x));
    add(place(1), _mm256_extractf128_ps(x, 1));
  }
  PLESIO_AVX2 static void add(float* quad, __m128 const& more) {
    _mm_storeu_ps(quad, _mm_loadu_ps(quad) + more);
  }
};

template <>
struct Instructions<double, 64> {
  PLESIO_AVX512_INSTRUCTIONS(double, pd, 0xFF)

  PLESIO_AVX512 static void pick(Vector& x, double const* eight, Flags const& index) {
    x = _mm512_maskz_permutexvar_pd(0xFF, reinterpret_cast<__m512i>(index), _mm512_loadu_pd(eight));
  }

  template <class Place>
  PLESIO_AVX512 static void load_quads(Vector& x, Place const& place) {
    x = _mm512_mask_broadcast_f64x4(_mm512_castpd256_pd512(_mm256_loadu_pd(place(0))), 0xF0,
                                    _mm256_loadu_pd(place(1)));
  }
  template <class Place>
  PLESIO_AVX512 static void add_quads(Vector const& x, Place const& place) {
    __m256d low;
    std::memcpy(&low, &x, sizeof low);
    Instructions<double, 32>::add(place(0), low);
    Instructions<double, 32>::add(place(1), _mm512_maskz_extractf64x4_pd(0xFF, x, 1));
  }
};

template <>
struct Instructions<float, 64> {
  PLESIO_AVX512_INSTRUCTIONS(float, ps, 0xFFFF)

  PLESIO_AVX512 static void pick(Vector& x, float const* eight, Flags const& index) {
    x = _mm512_maskz_permutexvar_ps(0xFFFF, reinterpret_cast<__m512i>(index),
                                    _mm512_maskz_broadcast_f32x8(0xFFFF, _mm256_loadu_ps(eight)));
  }

  template <class Place>
  PLESIO_AVX512 static void load_quads(Vector& x, Place const& place) {
    x = _mm512_castps128_ps512(_mm_loadu_ps(place(0)));
    x = _mm512_mask_broadcast_f32x4(x, 0x00F0, _mm_loadu_ps(place(1)));
    x = _mm512_mask_broadcast_f32x4(x, 0x0F00, _mm_loadu_ps(place(2)));
    x = _mm512_mask_broadcast_f32x4(x, 0xF000, _mm_loadu_ps(place(3)));
  }
  template <class Place>
  PLESIO_AVX512 static void add_quads(Vector const& x, Place const& place) {
    __m128 low;
    std::memcpy(&low, &x, sizeof low);
    Instructions<float, 32>::add(place(0), low);
    Instructions<float, 32>::add(place(1), _mm512_maskz_extractf32x4_ps(0xFF, x, 1));
    Instructions<float, 32>::add(place(2), _mm512_maskz_extractf32x4_ps(0xFF, x, 2));
    Instructions<float, 32>::add(place(3), _mm512_maskz_extractf32x4_ps(0xFF, x, 3));
  }
};

#undef PLESIO_X86_INSTRUCTIONS
#undef PLESIO_AVX2_INSTRUCTIONS
#undef PLESIO_AVX512_INSTRUCTIONS

// NOLINTEND(portability-simd-intrinsics,bugprone-macro-parentheses)

template <class Work>
PLESIO_AVX2 PLESIO_FLATTEN __attribute__((noinline)) auto in_32_bytes(Work const& work) {
  return work(std::integral_constant<int, 32>());
}

template <class Work>
PLESIO_AVX512 PLESIO_FLATTEN __attribute__((noinline)) auto in_64_bytes(Work const& work) {
  return work(std::integral_constant<int, 64>());
}

#else

template <class Work>
PLESIO_FLATTEN __attribute__((noinline)) auto in_32_bytes(Work const& work) {
  return work(std::integral_constant<int, 32>());
}

#endif

/// Calls `work(width)`, with so many `bytes` as a constant, in code for such vectors. This CPU must
/// have them: see `LoopKernels::vector_bytes`.
template <class Work>
auto in_vectors_of([[maybe_unused]] int bytes, Work const& work) {
#ifdef __x86_64__
  if (bytes == 64) return in_64_bytes(work);
#endif
  return in_32_bytes(work);
}

/// Calls `work()` in a function of its own, so that a hot loop has all the registers.
template <int bytes, class Work>
auto apart(Work const& work) {
  auto const run = [&](auto /*width*/) { return work(); };
#ifdef __x86_64__
  if constexpr (bytes == 64)
    return in_64_bytes(run);
  else
#endif
    return in_32_bytes(run);
}

#endif

}  // namespace plesio::detail
