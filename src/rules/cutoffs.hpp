#pragma once

#include <vector>

#include <plesio/rules.hpp>

namespace plesio::detail::rules {

/// The longest cutoff that `rules` name. Radii may add to it.
double named_cutoff(Rules const& rules);

/// Whether two rules give all pairs the same cutoffs, and exclude the same types.
bool have_same_cutoffs(Rules const& a, Rules const& b);
/// Whether they are the same, but for the global box.
bool are_same(Rules const& a, Rules const& b);

/// `rules` with `skin` added to each cutoff that makes pairs. Throws `InvalidInput` if either is
/// bad.
Rules with_skin(Rules rules, double skin, bool may_lack_cutoff);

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
  [[nodiscard]] int size() const { return static_cast<int>(type_classes_.size()); }

  /// These two are for any type of the rules. With radii, a cutoff is 1 or 0.
  [[nodiscard]] int kind_of(int type) const { return size() > 0 ? kinds_[type] : 0; }
  [[nodiscard]] double between(int a, int b) const;

  /// Per type.
  [[nodiscard]] std::vector<int> const& kinds() const { return kinds_; }
  /// Per kind. The kinds of one *type class* have about the same cutoffs.
  [[nodiscard]] std::vector<int> const& type_classes() const { return type_classes_; }
  [[nodiscard]] int class_count() const { return class_count_; }
  /// Per pair of kinds: see `PairRules::kind_cutoffs`.
  [[nodiscard]] std::vector<double> const& cutoffs() const { return cutoffs_; }

  /// The largest cutoff between each two type classes.
  [[nodiscard]] std::vector<double> const& class_cutoffs() const { return class_cutoffs_; }

 private:
  void classify(std::size_t count);

  Rules rules_;
  std::vector<int> kinds_;
  std::vector<int> type_classes_;
  int class_count_ = 0;
  std::vector<double> cutoffs_;
  std::vector<double> class_cutoffs_;
};

}  // namespace plesio::detail::rules
