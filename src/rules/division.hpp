#pragma once

// Which size classes share which cells of a build, and which are left to a tree.

#include <vector>

#include <plesio/rules.hpp>

#include "rules/cutoffs.hpp"
#include "rules/size_classes.hpp"

namespace plesio::detail::rules {

/// The largest radius of each octave, for radii in this range.
std::vector<double> octaves_of(Rules const& rules, double smallest, double largest);

/// Lowers each octave's largest radius to the one that `census` has found in `classes`.
void tighten_octaves(std::vector<double>& octaves, Census const& census,
                     SizeClasses const& classes);

/// The classes in the order of their type classes and octaves, with the table of `kinds`.
SizeClasses make_size_classes(Rules const& rules, TypeKinds const& kinds,
                              std::vector<double> const& octaves);

struct Population {
  /// Per size class.
  std::vector<double> counts;
  /// Of a box that holds them.
  Vector sides;
  /// Whether the particles of all classes may be taken to be spread alike.
  bool is_mixed = true;
};

struct Demands {
  bool may_use_cells;
  /// Whether later builds will have the same division, so that an empty class may not stay so.
  bool lasts;
};

/// Some consecutive classes of the bulk, which share cells.
struct Tier {
  int end_class;
  /// The longest cutoff within it, and between it and the tiers after it.
  double cutoff;
  double cutoff_across;
};

struct Division {
  /// In a new order: the bulk, and then the others by their falling counts.
  SizeClasses classes;
  double largest_cutoff;
  /// The largest sizes come first. Beside a tree there is at most one.
  std::vector<Tier> tiers;
  /// Whether any particle may be outside the bulk.
  bool needs_tree;
  /// Of all two particles, the fraction that is left to the tree.
  double tree_share;
  /// Whether the bulk has a class that, crowded on its own, would have far more candidates than
  /// pairs.
  bool relies_on_mixing;
  /// Whether cells of the largest cutoff would take linear time, however the classes are spread.
  bool is_even = true;
  /// On the scale of most particles' cutoffs, or zero.
  double usual_cutoff = 0;
};

/// All classes are in one tier.
Division undivided(SizeClasses const& classes);

/// The division that takes the least work if the classes are mixed.
Division divide(SizeClasses const& classes, Population const& population, Demands const& demands);

}  // namespace plesio::detail::rules
