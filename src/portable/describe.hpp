#pragma once

// Gathers the caller's per-particle arrays into `Facts` and `Keys`, and checks them.

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>
#include <cstring>

#include <plesio/detail/kokkos_bridge.hpp>

#include "search/cell_grid.hpp"

namespace plesio::detail {

struct Describe {
  Columns columns;
  ExtraRules extra;
  Facts* facts;
  Keys* keys;
  /// This side's part of `Status::offenders`.
  int* offenders;

  /// Per group, the groups that it makes no pair with.
  std::uint32_t shunned[32];
  int const* type_classes;
  /// Per size class, the largest radius.
  double radii[max_classes];
  int classes;
  double largest_cutoff;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    int const i = static_cast<int>(n);
    Facts own{};
    own.id = columns.ids.given() ? columns.ids(i) : i;
    own.molecule = (extra.intra | extra.inter) != 0 ? columns.molecules(i) : 0;
    own.groups = columns.groups.given() ? static_cast<std::uint32_t>(columns.groups(i)) : ~0U;
    for (unsigned group = 0; group < 32; ++group) {
      own.shunned |= (own.groups >> group & 1U) != 0 ? shunned[group] : 0;
    }
    own.active = !columns.active.given();
    if (extra.types > 0) set_type(i, own);
    if (extra.radii && own.size_class != no_class) set_radius(i, own);
    if (extra.special_levels() != 0 && i < columns.special_counts.rows) check_special(i);
    facts[i] = own;

    int kind = own.type;
    if (extra.radii) memcpy(&kind, &own.reach, sizeof kind);
    keys[i] = {kind, own.groups, hash_of(own.id), hash_of(own.molecule)};
  }

  KOKKOS_FUNCTION void report(Fault fault, int i) const {
    Kokkos::atomic_fetch_min(offenders + static_cast<int>(fault), i);
  }

  KOKKOS_FUNCTION void set_type(int i, Facts& own) const {
    auto const type = columns.types(i);
    if (type < 0 || type >= extra.types) {
      own.size_class = no_class;
      report(Fault::type, i);
      return;
    }
    own.type = static_cast<std::uint16_t>(type);
    own.size_class = static_cast<std::uint8_t>(type_classes[type]);
  }

  KOKKOS_FUNCTION void set_radius(int i, Facts& own) const {
    double const radius = columns.radii(i);
    own.size_class = no_class;
    bool const valid = radius >= 0 && radius < HUGE_VAL;
    if (!valid || radius > radii[0]) {
      report(valid ? Fault::outgrown : Fault::radius, i);
      return;
    }
    for (int n = 0; n < max_classes; ++n) {
      if (n < classes && radius <= radii[n]) own.size_class = static_cast<std::uint8_t>(n);
    }
    own.reach = static_cast<float>(radius / largest_cutoff);
  }

  KOKKOS_FUNCTION void check_special(int i) const {
    auto const& counts = columns.special_counts;
    if (counts(i, 0) < 0 || counts(i, 1) < counts(i, 0) || counts(i, 2) < counts(i, 1) ||
        counts(i, 2) > columns.special_partners.columns) {
      report(Fault::special, i);
    }
  }
};

struct Activate {
  Describe described;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    auto const i = described.columns.active(n);
    if (i < 0 || i >= described.columns.positions.size) {
      described.report(Fault::active, static_cast<int>(n));
      return;
    }
    described.facts[i].active = true;
  }
};

struct ClearOffenders {
  Status* status;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const { status->offenders[n] = Survey::none; }
};

template <class ExecutionSpace>
void describe(ExecutionSpace const& exec, Describe const& job) {
  Kokkos::parallel_for("plesio::describe", range(exec, job.columns.positions.size), job);
  if (job.columns.active.rows <= 0) return;
  Kokkos::parallel_for("plesio::activate", range(exec, job.columns.active.rows), Activate{job});
}

/// The largest radius below `bound`.
struct LargestRadius {
  Reals radii;
  double bound;

  KOKKOS_FUNCTION void operator()(std::int64_t i, double& largest) const {
    if (radii(i) < bound && radii(i) > largest) largest = radii(i);
  }
};

/// Negative if there is none. Waits for `exec`.
template <class ExecutionSpace>
double largest_radius(ExecutionSpace const& exec, Reals const& radii, double bound) {
  double largest = -1;
  if (radii.rows <= 0) return largest;
  Kokkos::parallel_reduce("plesio::largest_radius", range(exec, radii.rows),
                          LargestRadius{radii, bound}, Kokkos::Max<double>(largest));
  wait_for(exec);
  return largest;
}

}  // namespace plesio::detail
