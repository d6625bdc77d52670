#pragma once

#include <vector>

#include <plesio/rules.hpp>

namespace plesio::detail::rules {

/// A size class holds the sizes from its largest down to this fraction of it. Its smallest
/// particles then test up to 8 times the volume that they need.
inline constexpr double size_class_span = 0.5;

/// The longest cutoff that `rules` name. Radii may add to it.
double named_cutoff(Rules const& rules);

/// The rules about types, with those types merged into one *kind* that all of them treat alike. A
/// force field has many types but few cutoffs, so the table of kinds is small.
class TypeKinds {
 public:
  TypeKinds() = default;

  /// `rules` are valid. Throws `Error` if the table would not fit in memory.
  explicit TypeKinds(Rules const& rules);

  /// Whether the tables of `rules` are these.
  [[nodiscard]] bool stands_for(Rules const& rules) const;

  /// The side of the table, or 0 if no rule is about types.
  [[nodiscard]] int size() const { return static_cast<int>(size_classes_.size()); }

  /// Per type.
  [[nodiscard]] std::vector<int> const& kinds() const { return kinds_; }
  /// Per kind.
  [[nodiscard]] std::vector<int> const& size_classes() const { return size_classes_; }
  /// Per pair of kinds: see `PairRules::kind_cutoffs`.
  [[nodiscard]] std::vector<double> const& cutoffs() const { return cutoffs_; }

  /// The largest cutoff between each two size classes.
  [[nodiscard]] std::vector<std::vector<double>> const& class_cutoffs() const {
    return class_cutoffs_;
  }

 private:
  void classify(std::vector<double> const& sizes);

  Rules rules_;
  std::vector<int> kinds_;
  std::vector<int> size_classes_;
  std::vector<double> cutoffs_;
  std::vector<std::vector<double>> class_cutoffs_;
};

/// The cutoffs between the size classes of one build. Class 0 has the largest particles.
class SizeClasses {
 public:
  /// `radii` has each class's largest radius, in falling order, if the rules add radii.
  SizeClasses(Rules const& rules, TypeKinds const& kinds, std::vector<double> const& radii);

  [[nodiscard]] int size() const { return static_cast<int>(cutoffs_.size()); }

  /// The largest cutoff between class `a` and the classes from `first` to `last`; 0 if those make
  /// no pair.
  [[nodiscard]] double between(int a, int first, int last) const;
  [[nodiscard]] double largest_cutoff() const;

 private:
  std::vector<std::vector<double>> cutoffs_;
};

}  // namespace plesio::detail::rules
