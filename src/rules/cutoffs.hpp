#pragma once

#include <vector>

#include <plesio/rules.hpp>

namespace plesio::detail {

/// A size class holds the sizes from its largest down to this fraction of it. Its smallest
/// particles then test up to 8 times the volume that they need.
inline constexpr double class_span = 0.5;

/// The cutoffs of a build, and the size classes that keep small particles from paying for large
/// ones. Class 0 has the largest particles.
class Cutoffs {
 public:
  /// Takes on `rules`, which are valid, and returns whether the tables have changed. If it throws,
  /// discard the object.
  bool update(Rules const& rules);

  /// Gives each class's largest radius, in falling order. Needed with `Rules::add_radii`.
  void set_radii(std::vector<double> largest) { radii_ = std::move(largest); }
  [[nodiscard]] std::vector<double> const& radii() const { return radii_; }

  [[nodiscard]] int classes() const;

  /// The largest cutoff between class `a` and the classes from `first` to `last`; 0 if those make
  /// no pair.
  [[nodiscard]] double between(int a, int first, int last) const;
  [[nodiscard]] double largest() const;

  /// The side of the tables, or 0 if no rule is about types.
  [[nodiscard]] int types() const { return static_cast<int>(type_classes_.size()); }
  [[nodiscard]] std::vector<double> const& type_cutoffs() const { return type_cutoffs_; }
  [[nodiscard]] std::vector<float> type_reaches() const;
  [[nodiscard]] std::vector<int> const& type_classes() const { return type_classes_; }

 private:
  void fill_table();
  void classify_types();

  Rules rules_;
  std::vector<double> radii_;
  std::vector<double> type_cutoffs_;
  std::vector<int> type_classes_;
  /// The largest cutoff between each two classes of types.
  std::vector<std::vector<double>> class_cutoffs_;
};

}  // namespace plesio::detail
