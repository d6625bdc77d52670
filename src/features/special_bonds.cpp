#include <Kokkos_Core.hpp>

#include <plesio/special_bonds.hpp>

#include "features/bond_levels.hpp"
#include "spaces/spaces.hpp"
#include "spaces/views.hpp"

namespace plesio {

template <class ExecutionSpace>
SpecialBonds<typename ExecutionSpace::memory_space> find_special_bonds(
    ExecutionSpace const& exec, std::vector<std::int64_t> const& ids,
    std::vector<Bond> const& bonds) {
  auto const levels =
      detail::features::bond_levels(detail::spaces::SpaceAllocator(exec), ids, bonds);
  int const width = levels.width;
  // The host gives a page memory only once it is written.
  constexpr std::size_t little = std::size_t{1} << 22U;
  bool const pads = ids.size() * width <= little + 8 * levels.partners.size();

  SpecialBonds<typename ExecutionSpace::memory_space> special;
  detail::spaces::reallocate(exec, special.counts, "plesio::special_counts", ids.size());
  detail::spaces::reallocate(exec, special.partners, "plesio::special_partners", ids.size(), width);
  auto const counts = Kokkos::create_mirror_view(special.counts);
  auto const partners = Kokkos::create_mirror_view(special.partners);
  auto next = levels.partners.begin();
  for (std::size_t i = 0; i < ids.size(); ++i) {
    for (int level = 0; level < 3; ++level) counts(i, level) = levels.counts[i].at(level);
    int const count = counts(i, 2);
    for (int n = 0; n < (pads ? width : count); ++n) partners(i, n) = n < count ? *next++ : 0;
  }
  Kokkos::deep_copy(exec, special.counts, counts);
  Kokkos::deep_copy(exec, special.partners, partners);
  detail::wait_for(exec);
  return special;
}

#define PLESIO_INSTANTIATE(Space)                                \
  template SpecialBonds<Space::memory_space> find_special_bonds( \
      Space const&, std::vector<std::int64_t> const&, std::vector<Bond> const&);
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)
#undef PLESIO_INSTANTIATE

}  // namespace plesio
