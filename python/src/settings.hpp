#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <plesio/detail/input/columns.hpp>
#include <plesio/options.hpp>
#include <plesio/rules.hpp>

namespace plesio::detail::python {

/// The arguments of Python's `NeighborList`.
class Settings {
 public:
  struct Given {
    std::optional<double> cutoff;
    std::vector<TypeCutoff> type_cutoffs;
    bool half;
    bool sorted;
    bool strict;
    /// See `search::Input`.
    bool compares_roots;
    double skin;
    /// These two are 0 if they are not set.
    int nearest;
    int max_edges;
  };

  /// Throws `InvalidInput` if they suit no particles at all.
  explicit Settings(Given given);

  Given const* operator->() const { return &given_; }

  /// An engine's capacity is per row, so it depends on the particles.
  [[nodiscard]] Options options(int particles) const;

  /// Throws `InvalidInput` unless these have what the cutoffs need, and nothing that they ignore.
  void check(Columns const& particles) const;

  /// The rules for particles with or without radii.
  [[nodiscard]] Rules rules(bool has_radii) const;

 private:
  Given given_;
};

}  // namespace plesio::detail::python
