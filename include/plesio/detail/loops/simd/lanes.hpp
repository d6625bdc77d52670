#pragma once

// The numbers that a function `in_lanes` gets on a CPU: one value in each lane of a vector.
//
// Each has a copy constructor of its own. That makes all instruction sets pass it alike, in memory,
// wherever a call is not inlined.

#include <plesio/detail/loops/simd/instructions.hpp>
#include <plesio/pair.hpp>

namespace plesio::detail {

template <class Real>
struct IndexOf {
  using Type = int;
};

#ifdef PLESIO_HAS_LANES

// NOLINTBEGIN(modernize-use-equals-default): see above.

/// What a comparison gives.
template <class T, int bytes>
struct LaneFlags {
  Raw<Word<T>, bytes> raw;

  LaneFlags() = default;
  LaneFlags(LaneFlags const& other) : raw(other.raw) {}
  LaneFlags& operator=(LaneFlags const& other) = default;

  friend LaneFlags operator&&(LaneFlags a, LaneFlags const& b) {
    a.raw &= b.raw;
    return a;
  }
  friend LaneFlags operator||(LaneFlags a, LaneFlags const& b) {
    a.raw |= b.raw;
    return a;
  }
  friend LaneFlags operator!(LaneFlags a) {
    a.raw = ~a.raw;
    return a;
  }
};

/// An int in the lowest 32 bits of each lane of `T`. The other bits may be anything.
template <class T, int bytes>
struct LaneIndices {
  Raw<std::uint32_t, bytes> raw;

  LaneIndices() = default;
  LaneIndices(int value) { Instructions<T, bytes>::splat(raw, static_cast<std::uint32_t>(value)); }
  LaneIndices(LaneIndices const& other) : raw(other.raw) {}
  LaneIndices& operator=(LaneIndices const& other) = default;

  friend LaneIndices operator+(LaneIndices a, LaneIndices const& b) {
    a.raw += b.raw;
    return a;
  }
  friend LaneIndices operator*(LaneIndices a, LaneIndices const& b) {
    a.raw *= b.raw;
    return a;
  }
};

template <class T, int bytes>
struct Lanes {
  using Scalar = T;
  using Flags = LaneFlags<T, bytes>;
  using Cpu = Instructions<T, bytes>;
  static constexpr int size = bytes / sizeof(T);

  Raw<T, bytes> raw;

  Lanes() = default;
  template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
  Lanes(Number value) {
    Cpu::splat(raw, static_cast<T>(value));
  }
  Lanes(Lanes const& other) : raw(other.raw) {}
  Lanes& operator=(Lanes const& other) = default;

  Lanes& operator+=(Lanes const& other) {
    raw += other.raw;
    return *this;
  }
  Lanes& operator-=(Lanes const& other) {
    raw -= other.raw;
    return *this;
  }
  Lanes& operator*=(Lanes const& other) {
    raw *= other.raw;
    return *this;
  }
  Lanes& operator/=(Lanes const& other) {
    raw /= other.raw;
    return *this;
  }

  friend Lanes operator+(Lanes a, Lanes const& b) { return a += b; }
  friend Lanes operator-(Lanes a, Lanes const& b) { return a -= b; }
  friend Lanes operator*(Lanes a, Lanes const& b) { return a *= b; }
  friend Lanes operator/(Lanes a, Lanes const& b) { return a /= b; }
  friend Lanes operator-(Lanes a) {
    a.raw = -a.raw;
    return a;
  }

  friend Flags operator<(Lanes const& a, Lanes const& b) {
    Flags flags;
    Cpu::less(flags.raw, a.raw, b.raw);
    return flags;
  }
  friend Flags operator<=(Lanes const& a, Lanes const& b) {
    Flags flags;
    Cpu::at_most(flags.raw, a.raw, b.raw);
    return flags;
  }
  friend Flags operator>(Lanes const& a, Lanes const& b) { return b < a; }
  friend Flags operator>=(Lanes const& a, Lanes const& b) { return b <= a; }
};

// NOLINTEND(modernize-use-equals-default)

template <class T, int bytes>
struct IndexOf<Lanes<T, bytes>> {
  using Type = LaneIndices<T, bytes>;
};

#endif

}  // namespace plesio::detail

#ifdef PLESIO_HAS_LANES
template <class T, int bytes>
struct plesio::Pair<plesio::detail::Lanes<T, bytes>> {
  detail::LaneIndices<T, bytes> i;
  detail::LaneIndices<T, bytes> j;
  Triple<detail::Lanes<T, bytes>> vector;
  detail::Lanes<T, bytes> squared_distance;
  detail::LaneIndices<T, bytes> special;
};
#endif
