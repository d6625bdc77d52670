#pragma once

// The kernels that check the caller's boxes and per-particle arrays, and describe them to the
// others.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/detail/arithmetic.hpp>
#include <plesio/detail/dispatch.hpp>

#include "geometry/plan_geometry.hpp"
#include "search/steps.hpp"

namespace plesio::detail::portable {

struct PlanSystem {
  search::Preparation step;

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    auto const n = static_cast<int>(thread);
    Systems const& systems = step.systems;
    auto planned = plan_geometry(systems.boxes[n], systems.size_of(n), step.search);
    planned.origin =
        origin_for(planned.grid, step.origin_samples, systems.starts[n], systems.size_of(n));
    step.geometries[n] = planned;
    search::Report& report = *step.errors;
    if (!planned.usable) {
      report.errors.record<spaces::Atomics>({rules::InputError::box, false, n});
      return;
    }
    // The host cannot see that a cutoff spans many periods of a system.
    constexpr double wide_stencil = 2000;
    constexpr double enough = 0x1p36;
    double const cells = geometry::stencil_size(planned.grid);
    if (cells < wide_stencil) return;
    double const size = systems.size_of(n);
    auto const work = static_cast<std::uint64_t>(
        min(size * max(cells, size * geometry::most_images(planned.grid)), enough));
    if (static_cast<double>(spaces::Atomics::add(&report.image_work, work) + work) >
        step.work_limit)
      report.deferred = true;
  }
};

struct Gather : search::Gathering {
  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    if (gate.is_closed()) return;
    int const i = static_cast<int>(n);
    rules::Attributes own{};
    own.key.molecule = (rules.intra | rules.inter) != 0 ? columns.molecules(i) : 0;
    own.key.groups = columns.groups.given() ? static_cast<std::uint32_t>(columns.groups(i)) : ~0U;
    for (auto rest = rules.excludes_groups ? own.key.groups : 0; rest != 0; rest &= rest - 1) {
      own.excluded_groups |= excluded_groups[lowest_bit(rest)];
    }
    own.key.active = !columns.active.given();
    if (rules.kinds > 0 || rules.radii) set_size(i, own);
    if (rules.special_levels() != 0 && i < columns.special_counts.rows) check_special(i);
    if (attributes != nullptr) attributes[i] = own;
    if (i < ids.size) ids.heads[i] = search::IdTable::end;
  }

  KOKKOS_FUNCTION void refuse(rules::InputError error, int i) const {
    report->errors.record<spaces::Atomics>({error, is_query, i});
  }

  KOKKOS_FUNCTION void set_size(int i, rules::Attributes& own) const {
    search::Size const size = classifier.size_of(columns, i);
    own.key.kind = static_cast<std::uint16_t>(size.kind);
    own.key.size_class = static_cast<std::uint8_t>(size.size_class);
    if (size.error != rules::InputError::none) refuse(size.error, i);
    if (size.error != rules::InputError::none || !rules.radii) return;
    double const skin = rules.combine == Combine::sum ? rules.cutoff / 2 : rules.cutoff;
    own.relative_radius = static_cast<float>((size.radius + skin) / largest_cutoff);

    constexpr double much_smaller = 0.8;
    search::RadiusCheck& check = report->radii;
    double const largest = classifier.classes.largest_radii[0];
    if (size.radius >= much_smaller * largest && !check.has_large) check.has_large = true;
    if (size.radius < much_smaller * smallest_radius && !check.has_smaller)
      check.has_smaller = true;
  }

  KOKKOS_FUNCTION void check_special(int i) const {
    auto const& counts = columns.special_counts;
    if (counts(i, 0) < 0 || counts(i, 1) < counts(i, 0) || counts(i, 2) < counts(i, 1) ||
        counts(i, 2) > columns.special_partners.columns) {
      refuse(rules::InputError::special, i);
    }
  }
};

struct Activate {
  Gather gathered;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    if (gathered.gate.is_closed()) return;
    auto const i = gathered.columns.active(n);
    if (i < 0 || i >= gathered.columns.positions.size) {
      gathered.refuse(rules::InputError::active, static_cast<int>(n));
      return;
    }
    gathered.attributes[i].key.active = true;
  }
};

struct ChainId {
  Integers given;
  search::IdTable ids;
  search::Gate gate;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    if (gate.is_closed()) return;
    ids.next[i] =
        spaces::Atomics::exchange(ids.head(given.given() ? given(i) : i), static_cast<int>(i));
  }
};

struct CopySizes : search::Sizing {
  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    if (!guard.admits(false)) return;
    int const i = static_cast<int>(n);
    search::Size size = classifier.size_of(columns, i);
    if (kinds != nullptr) kinds[i] = size.kind;
    if (radii != nullptr) radii[i] = size.radius;
    Vector const x = checks_positions ? columns.positions(i) : Vector{};
    if (0 * x != Vector{}) size.error = rules::InputError::position;
    if (size.error != rules::InputError::none)
      report->errors.record<spaces::Atomics>({size.error, is_query, i});
  }
};

struct Admit : search::Admission {
  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    admit<spaces::Atomics>(static_cast<int>(i));
  }
};

}  // namespace plesio::detail::portable
