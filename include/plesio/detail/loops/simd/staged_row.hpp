#pragma once

#include <cstdint>
#include <type_traits>

#include <plesio/detail/loops/compact_list.hpp>
#include <plesio/detail/loops/simd/lane_words.hpp>

#ifdef PLESIO_HAS_LANES

namespace plesio::detail {

/// Measures from one row's point to staged candidates, a vector of the row's entries at a time.
template <class Scalar, int bytes>
class StagedRow {
 public:
  using Real = Lanes<Scalar, bytes>;

  struct Measures {
    Triple<Real> vector;
    Real squared;
    /// The bits that the candidates have for their index.
    Real tag;
  };

  StagedRow(compact::Point<Scalar> const& own, compact::Point<Scalar> const* staged, Scalar unit)
      : staged_(reinterpret_cast<Scalar const*>(staged)), unit_(unit) {
    for (int a = 0; a < 3; ++a) Real::Cpu::splat(own_[a], own.x[a]);
  }

  /// The entries have no levels.
  [[nodiscard]] Measures to(std::uint16_t const* entries) const {
    Raw<Scalar, bytes> words[4];
    // A point has as many words as an entry has levels.
    LaneWords<Real>::gather_quad(words, [&](int lane) { return staged_ + entries[lane]; });
    Measures found;
    unrolled<3>([&](auto a) {
      if constexpr (is_double) {
        found.vector[a].raw = words[a] - own_[a];
      } else {
        auto const units = reinterpret_cast<Raw<std::int32_t, bytes>>(
            reinterpret_cast<Coordinates>(words[a]) - own_[a]);
        found.vector[a].raw = __builtin_convertvector(units, Raw<Scalar, bytes>) * unit_.raw;
      }
    });
    // The selection and the loop must get the same, whatever their compilers would fuse.
    found.squared = found.vector[0] * found.vector[0];
    Real::Cpu::add_product(found.squared.raw, found.vector[1].raw, found.vector[1].raw);
    Real::Cpu::add_product(found.squared.raw, found.vector[2].raw, found.vector[2].raw);
    found.tag.raw = words[3];
    return found;
  }

 private:
  static constexpr bool is_double = std::is_same_v<Scalar, double>;
  using Coordinates = Raw<std::conditional_t<is_double, double, std::uint32_t>, bytes>;

  Coordinates own_[3];
  Scalar const* staged_;
  Real unit_;
};

/// A vector of entries without their levels.
template <int size>
class PlainEntries {
 public:
  PlainEntries(std::uint16_t const* entries, bool has_levels) : data_(entries) {
    if (!has_levels) return;
    Raw<std::uint16_t, 2 * size> all;
    std::memcpy(&all, entries, sizeof all);
    all &= static_cast<std::uint16_t>(~compact::level_mask);
    std::memcpy(plain_, &all, sizeof all);
    data_ = plain_;
  }
  PlainEntries(PlainEntries const&) = delete;
  PlainEntries& operator=(PlainEntries const&) = delete;
  ~PlainEntries() = default;

  [[nodiscard]] std::uint16_t const* data() const { return data_; }

 private:
  std::uint16_t const* data_;
  std::uint16_t plain_[size];
};

}  // namespace plesio::detail

#endif
