#pragma once

// Gathers the caller's per-particle arrays into `Attributes`, and checks them.

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>

#include <plesio/detail/bits.hpp>

#include "search/common_kernels.hpp"
#include "spaces/dispatch.hpp"

namespace plesio::detail::portable {

struct Gather : search::Gathering {
  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    int const i = static_cast<int>(n);
    rules::Attributes own{};
    own.key.molecule = (rules.intra | rules.inter) != 0 ? columns.molecules(i) : 0;
    own.key.groups = columns.groups.given() ? static_cast<std::uint32_t>(columns.groups(i)) : ~0U;
    for (auto rest = rules.excludes_groups ? own.key.groups : 0; rest != 0; rest &= rest - 1) {
      own.excluded_groups |= excluded_groups[lowest_bit(rest)];
    }
    own.key.active = !columns.active.given();
    if (rules.kinds > 0) set_kind(i, own.key);
    if (rules.radii && own.key.size_class != rules::no_size_class) set_radius(i, own);
    if (rules.special_levels() != 0 && i < columns.special_counts.rows) check_special(i);
    if (attributes != nullptr) attributes[i] = own;
    if (i < ids.size) ids.heads[i] = search::IdTable::end;
  }

  KOKKOS_FUNCTION void refuse(rules::InputError error, int i) const {
    report->errors.record<spaces::Atomics>({error, is_query, i});
  }

  KOKKOS_FUNCTION void set_kind(int i, rules::ExclusionKey& key) const {
    auto const type = columns.types(i);
    if (type < 0 || type >= types) {
      key.size_class = rules::no_size_class;
      refuse(rules::InputError::type, i);
      return;
    }
    key.kind = static_cast<std::uint16_t>(kind_of_type[type]);
    key.size_class = static_cast<std::uint8_t>(class_of_kind[key.kind]);
  }

  KOKKOS_FUNCTION void set_radius(int i, rules::Attributes& own) const {
    double const radius = columns.radii(i);
    own.key.size_class = rules::no_size_class;
    if (!(radius >= 0) || radius == HUGE_VAL) {
      refuse(rules::InputError::radius, i);
      return;
    }
    if (radius > radii.largest[0]) {
      refuse(rules::InputError::outgrown, i);
      return;
    }
    for (int n = 0; n < rules::max_size_classes; ++n) {
      if (n < radii.classes && radius <= radii.largest[n]) {
        own.key.size_class = static_cast<std::uint8_t>(n);
      }
    }
    own.relative_radius = static_cast<float>((radius + rules.cutoff / 2) / largest_cutoff);

    constexpr double much_smaller = 0.8;
    search::RadiusCheck& check = report->radii;
    if (radius >= much_smaller * radii.largest[0] && !check.has_large) check.has_large = true;
    if (radius < much_smaller * radii.smallest && !check.has_smaller) check.has_smaller = true;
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

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    ids.next[i] =
        Kokkos::atomic_exchange(ids.head(given.given() ? given(i) : i), static_cast<int>(i));
  }
};

template <class ExecutionSpace>
void gather(ExecutionSpace const& exec, search::Gathering const& args) {
  spaces::for_each("plesio::gather", exec, args.columns.positions.size, Gather{args});
  spaces::for_each("plesio::activate", exec, args.columns.active.rows, Activate{{args}});
  spaces::for_each("plesio::chain_ids", exec, args.ids.size, ChainId{args.columns.ids, args.ids});
}

}  // namespace plesio::detail::portable
