#pragma once

// Particles whose cutoffs with all others are about the same make a *size class*. It is one type
// class, and with radii one *octave* of those.

#include <cmath>
#include <cstdint>

#include <plesio/combine.hpp>
#include <plesio/detail/arithmetic.hpp>

namespace plesio::detail::rules {

/// A size class holds the sizes from its largest down to this fraction of it. Its smallest
/// particles then test up to 8 times the volume that they need.
inline constexpr double size_class_span = 0.5;

/// So many octaves span more than the digits of a double. The last class takes all that are left.
inline constexpr int max_size_classes = 64;

struct SizeClasses {
  int count;
  /// The classes before this one are the *bulk*, whose pairs with each other are searched in cells.
  int bulk;
  /// The classes from this one on make no pair.
  int paired;
  /// Those from this one on had no particles when the build was planned.
  int present;

  /// The side of `type_cutoffs`, which is null if classes do not depend on types.
  int type_classes;
  double const* type_cutoffs;
  /// The one cutoff, or with radii the skin.
  double cutoff;
  Combine combine;
  /// Zero without radii. The largest radius of each, in falling order.
  int octaves;
  double largest_radii[max_size_classes];

  /// Per class.
  std::uint8_t type_class_of[max_size_classes];
  std::uint8_t octave_of[max_size_classes];
  /// Per type class and octave.
  std::uint8_t numbers[max_size_classes];

  /// `radius` is at most the largest.
  [[nodiscard]] PLESIO_FUNCTION int class_of(int type_class, double radius) const {
    int octave = 0;
    for (int n = 1; n < octaves; ++n) octave += static_cast<int>(radius <= largest_radii[n]);
    return numbers[(type_cutoffs != nullptr ? type_class * max(octaves, 1) : 0) + octave];
  }

  /// The cutoff that the types of two classes allow at most. With radii, only a 0 counts.
  [[nodiscard]] PLESIO_FUNCTION double by_type(int a, int b) const {
    if (type_cutoffs == nullptr) return octaves > 0 ? 1 : cutoff;
    return type_cutoffs[type_class_of[a] * type_classes + type_class_of[b]];
  }

  [[nodiscard]] PLESIO_FUNCTION double largest_radius(int size_class) const {
    return largest_radii[octave_of[size_class]];
  }
};

/// What the particles of each size class are like.
struct Census {
  int counts[max_size_classes];
  double largest_radii[max_size_classes];
  /// The box around all of them.
  Vector highest{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
  Vector negated_lowest{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
};

}  // namespace plesio::detail::rules
