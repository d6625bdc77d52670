// The vectors that the SIMD kernels work with. Like the other headers here without `#pragma once`,
// it is included once for each instruction set. It comes before them.

#include <hwy/highway.h>

#include <cstdint>

#include "search/hit_masks.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using search::block_size;
using search::Mask;

using Floats = hn::CappedTag<float, 16>;
using Ints = hn::RebindToSigned<Floats>;
using Words = hn::RebindToUnsigned<Floats>;
using FloatVector = hn::Vec<Floats>;
using IntVector = hn::Vec<Ints>;
using WordVector = hn::Vec<Words>;

inline constexpr int lanes = static_cast<int>(hn::MaxLanes(Floats()));

HWY_INLINE FloatVector splat(float value) { return hn::Set(Floats(), value); }
HWY_INLINE IntVector splat(int value) { return hn::Set(Ints(), value); }
HWY_INLINE WordVector splat(Mask value) { return hn::Set(Words(), value); }

template <class T>
HWY_INLINE auto load(T const* values) {
  return hn::LoadU(hn::Rebind<T, Floats>(), values);
}

template <class Vector, class T>
HWY_INLINE void store(Vector vector, T* values) {
  hn::StoreU(vector, hn::Rebind<T, Floats>(), values);
}

/// A bit for each lane in which `condition` holds.
template <class D>
HWY_INLINE Mask bits_of(D d, hn::Mask<D> condition) {
  std::uint8_t bytes[8]{};
  hn::StoreMaskBits(d, condition, bytes);
  return static_cast<Mask>(bytes[0] | bytes[1] << 8U);
}

/// All bits in the lanes in which `condition` holds.
template <class D>
HWY_INLINE WordVector words_of(D d, hn::Mask<D> condition) {
  return hn::BitCast(Words(), hn::VecFromMask(d, condition));
}

/// Stores a whole vector with the lanes that `bits` names in front, and returns how many those are.
/// Where the CPU has no instruction for it, Highway 1.0 would copy its table at every call.
template <class Vector>
HWY_INLINE int compress(Vector values, Mask bits, int* target) {
  Ints const d;
  if constexpr (lanes > CompressTable::lanes) {
    std::uint8_t const bytes[8]{static_cast<std::uint8_t>(bits),
                                static_cast<std::uint8_t>(bits >> 8U)};
    store(hn::Compress(values, hn::LoadMaskBits(d, bytes)), target);
  } else {
    store(hn::TableLookupLanes(values, hn::SetTableIndices(d, compress_table.sources[bits])),
          target);
  }
  return static_cast<int>(hwy::PopCount(bits));
}

}  // namespace plesio::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
