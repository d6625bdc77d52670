// A tile's culled candidates as arrays. Highway includes this once for each instruction set.

#if defined(PLESIO_SIMD_STAGE) == defined(HWY_TARGET_TOGGLE)
#ifdef PLESIO_SIMD_STAGE
#undef PLESIO_SIMD_STAGE
#else
#define PLESIO_SIMD_STAGE
#endif

#include <hwy/highway.h>

#include <cstdint>
#include <type_traits>

#include "search/stencil.hpp"
#include "simd/compress_table.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr int most_lanes = 16;
static_assert(most_lanes <= spare_points);

using Floats = hn::CappedTag<float, most_lanes>;
using Ints = hn::RebindToSigned<Floats>;

inline constexpr int stage_capacity = 1024;
/// Whole vectors are stored, so arrays reach beyond their last candidate.
inline constexpr int stage_room = stage_capacity + 2 * most_lanes;
inline constexpr int image_capacity = 64;

inline int lanes() { return static_cast<int>(hn::Lanes(Floats())); }

/// A bit for each lane of a vector.
using LaneBits = std::conditional_t<(hn::MaxLanes(Floats()) > 8), std::uint16_t, std::uint8_t>;

template <class D>
HWY_INLINE LaneBits bits_of(D d, hn::Mask<D> mask) {
  std::uint8_t bytes[8]{};
  hn::StoreMaskBits(d, mask, bytes);
  return static_cast<LaneBits>(bytes[0] | bytes[1] << 8U);
}

/// Stores whole vectors with some of their lanes in front. Where the CPU has no instruction for it,
/// Highway 1.0 under GCC would copy its table at every call.
class Compressor {
 public:
  explicit Compressor(LaneBits bits) : bits_(bits) {}

  [[nodiscard]] int count() const { return static_cast<int>(hwy::PopCount(bits_)); }

  template <class Vector, class T>
  HWY_INLINE void operator()(Vector values, T* to) const {
    hn::Rebind<T, Floats> const d;
    if constexpr (hn::MaxLanes(Floats()) > CompressTable::lanes) {
      std::uint8_t const bytes[8]{static_cast<std::uint8_t>(bits_),
                                  static_cast<std::uint8_t>(bits_ >> 8U)};
      hn::StoreU(hn::Compress(values, hn::LoadMaskBits(d, bytes)), d, to);
    } else {
      auto const sources = hn::SetTableIndices(d, compress_table.sources[bits_]);
      hn::StoreU(hn::TableLookupLanes(values, sources), d, to);
    }
  }

 private:
  unsigned bits_;
};

struct Stage {
  HWY_ALIGN float x[stage_room];
  HWY_ALIGN float y[stage_room];
  HWY_ALIGN float z[stage_room];
  HWY_ALIGN float norm[stage_room];
  HWY_ALIGN int index[stage_room];
  /// Which of `images` a candidate is met in.
  HWY_ALIGN int image[stage_room];
  Shift images[image_capacity];
  int size = 0;
  int image_count = 0;

  [[nodiscard]] bool is_full() const {
    return size >= stage_capacity || image_count == image_capacity;
  }

  /// Stages what `bounds` admits of the points from `next` up to `end`, until the stage is full.
  /// Returns where it stopped.
  int gather(Job const& job, int next, int end, Shift const& shift, Point const offset,
             TileBounds const& bounds) {
    Floats const f;
    Ints const d;
    Point const center = bounds.center();
    Point const half_sides = bounds.half_sides();
    auto const limit = hn::Set(f, TileBounds::limit(job.grid));
    auto const too_low = hn::Set(d, job.halves_by_index() ? center.index - 1 : -1);
    auto const entry = hn::Set(d, image_count);
    images[image_count++] = shift;
    // Stores of vectors could change any member or argument, as far as the compiler knows.
    Point const* const points = job.other.points;
    int staged = size;
    for (; next < end && staged < stage_capacity; next += lanes()) {
      hn::Vec<Floats> px;
      hn::Vec<Floats> py;
      hn::Vec<Floats> pz;
      hn::Vec<Floats> bits;
      hn::LoadInterleaved4(f, reinterpret_cast<float const*>(points + next), px, py, pz, bits);
      px = hn::Add(px, hn::Set(f, offset.x));
      py = hn::Add(py, hn::Set(f, offset.y));
      pz = hn::Add(pz, hn::Set(f, offset.z));
      auto const j = hn::BitCast(d, bits);
      auto const gaps = squares(gap(px, center.x, half_sides.x), gap(py, center.y, half_sides.y),
                                gap(pz, center.z, half_sides.z));
      auto const keep = hn::And(hn::And(hn::Le(gaps, limit), hn::FirstN(f, end - next)),
                                hn::RebindMask(f, hn::Gt(j, too_low)));
      Compressor const compress(bits_of(f, keep));
      compress(px, x + staged);
      compress(py, y + staged);
      compress(pz, z + staged);
      compress(j, index + staged);
      hn::StoreU(entry, d, image + staged);
      staged += compress.count();
    }
    size = staged;
    return next;
  }

  /// Pads the last vector with candidates that are near nothing, and works out the norms.
  void close() {
    Floats const f;
    hn::StoreU(hn::Set(f, far_point().x), f, x + size);
    hn::StoreU(hn::Zero(f), f, y + size);
    hn::StoreU(hn::Zero(f), f, z + size);
    hn::StoreU(hn::Zero(Ints()), Ints(), index + size);
    for (int n = 0; n < size; n += lanes()) {
      hn::Store(squares(hn::Load(f, x + n), hn::Load(f, y + n), hn::Load(f, z + n)), f, norm + n);
    }
  }

  /// `Probe::excess` of the vector of candidates at `n`.
  [[nodiscard]] hn::Vec<Floats> excess(int n, Probe const& probe) const {
    Floats const f;
    auto sum = hn::Add(hn::Set(f, probe.w), hn::Load(f, norm + n));
    sum = hn::MulAdd(hn::Set(f, probe.z), hn::Load(f, z + n), sum);
    sum = hn::MulAdd(hn::Set(f, probe.y), hn::Load(f, y + n), sum);
    return hn::MulAdd(hn::Set(f, probe.x), hn::Load(f, x + n), sum);
  }

 private:
  static hn::Vec<Floats> gap(hn::Vec<Floats> value, float center, float half_side) {
    Floats const f;
    auto const outside =
        hn::Sub(hn::Abs(hn::Sub(value, hn::Set(f, center))), hn::Set(f, half_side));
    return hn::Max(outside, hn::Zero(f));
  }

  static hn::Vec<Floats> squares(hn::Vec<Floats> a, hn::Vec<Floats> b, hn::Vec<Floats> c) {
    return hn::MulAdd(a, a, hn::MulAdd(b, b, hn::Mul(c, c)));
  }
};

}  // namespace plesio::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
