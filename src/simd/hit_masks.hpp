// The float filter's verdicts as bit masks. Highway includes this once for each instruction set.

#if defined(PLESIO_SIMD_HIT_MASKS) == defined(HWY_TARGET_TOGGLE)
#ifdef PLESIO_SIMD_HIT_MASKS
#undef PLESIO_SIMD_HIT_MASKS
#else
#define PLESIO_SIMD_HIT_MASKS
#endif

#include <cstdint>
#include <cstring>

#include "simd/stage.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::HWY_NAMESPACE {

/// Which staged candidates each of a few rows holds.
class HitMasks {
 public:
  /// Rows share each load of the candidates. More would not fit in 16 registers.
  static constexpr int rows = 2;

  /// Filters the candidates for `count` particles from `own` on, and returns a bit for each that is
  /// in doubt about one.
  template <bool half>
  unsigned filter(Stage const& stage, Grid const& grid, float band, Point const* own, int count) {
    Row first(grid, band, own[0]);
    Row second(grid, band, own[count - 1]);
    int vector = 0;
    for (int n = 0, size = stage.size; n < size; n += lanes(), ++vector) {
      Floats const f;
      auto const x = hn::Load(f, stage.x + n);
      auto const y = hn::Load(f, stage.y + n);
      auto const z = hn::Load(f, stage.z + n);
      auto const norm = hn::Load(f, stage.norm + n);
      auto const j = hn::Load(Ints(), stage.index + n);
      bits_[0][vector] = first.test<half>(x, y, z, norm, j);
      bits_[1][vector] = second.test<half>(x, y, z, norm, j);
    }
    for (auto& row : bits_) std::memset(row + vector, 0, sizeof(std::uint64_t));
    return (first.in_doubt(band) ? 1U : 0U) | (second.in_doubt(band) ? 2U : 0U);
  }

  void clear(int row, int place) {
    bits_[row][place / lanes()] &= static_cast<LaneBits>(~(1U << place % lanes()));
  }

  [[nodiscard]] int count(int row, Stage const& stage) const {
    std::size_t hits = 0;
    for (int vector = 0; vector * lanes() < stage.size; vector += per_word) {
      std::uint64_t word = 0;
      std::memcpy(&word, bits_[row] + vector, sizeof word);
      hits += hwy::PopCount(word);
    }
    return static_cast<int>(hits);
  }

  /// Writes the row's indices, and up to a vector beyond them. Returns how many they are.
  int expand(int row, Stage const& stage, int* hits) const {
    int* next = hits;
    LaneBits const* bits = bits_[row];
    for (int const *j = stage.index, *end = j + stage.size; j < end; j += lanes()) {
      Compressor const compress(*bits++);
      compress(hn::Load(Ints(), j), next);
      next += compress.count();
    }
    return static_cast<int>(next - hits);
  }

 private:
  using Words = hn::RebindToUnsigned<Floats>;
  static constexpr int per_word = sizeof(std::uint64_t) / sizeof(LaneBits);

  /// Adds the band to each excess, so that a certain hit is negative. As unsigned integers those
  /// are the largest, and the least of all shows whether any is in doubt.
  class Row {
   public:
    Row(Grid const& grid, float band, Point const& own)
        : Row(probe_of(grid, own), band, own.index) {}

    template <bool half>
    HWY_INLINE LaneBits test(hn::Vec<Floats> x, hn::Vec<Floats> y, hn::Vec<Floats> z,
                             hn::Vec<Floats> norm, hn::Vec<Ints> j) {
      auto const sum = hn::MulAdd(x_, x, hn::MulAdd(y_, y, hn::MulAdd(z_, z, hn::Add(w_, norm))));
      least_ = hn::Min(least_, hn::BitCast(Words(), sum));
      auto const hit = hn::Lt(hn::BitCast(Ints(), sum), hn::Zero(Ints()));
      return bits_of(Ints(), half ? hn::And(hit, hn::Gt(j, i_)) : hit);
    }

    [[nodiscard]] bool in_doubt(float band) const {
      auto const least = hn::BitCast(Floats(), least_);
      return !hn::AllFalse(Floats(), hn::And(hn::Ge(least, hn::Zero(Floats())),
                                             hn::Le(least, hn::Set(Floats(), 2 * band))));
    }

   private:
    Row(Probe const& probe, float band, int i)
        : x_(hn::Set(Floats(), probe.x)),
          y_(hn::Set(Floats(), probe.y)),
          z_(hn::Set(Floats(), probe.z)),
          w_(hn::Set(Floats(), probe.w + band)),
          i_(hn::Set(Ints(), i)),
          least_(hn::Set(Words(), ~0U)) {}

    hn::Vec<Floats> x_;
    hn::Vec<Floats> y_;
    hn::Vec<Floats> z_;
    hn::Vec<Floats> w_;
    hn::Vec<Ints> i_;
    hn::Vec<Words> least_;
  };

  LaneBits bits_[rows][stage_room + per_word];
};

}  // namespace plesio::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
