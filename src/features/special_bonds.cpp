#include <Kokkos_Core.hpp>
#include <algorithm>
#include <unordered_map>

#include <plesio/special_bonds.hpp>

#include "base/message.hpp"
#include "spaces/spaces.hpp"
#include "spaces/views.hpp"

namespace plesio {
namespace {

using detail::message;

/// The special partners of some particles, row after row.
struct BondLevels {
  /// Cumulative, so that the last of a row is its length.
  std::vector<std::array<int, 3>> counts;
  std::vector<std::int64_t> partners;
  /// The length of the longest row.
  int width = 0;
};

using Ids = std::vector<std::int64_t>;
using Graph = std::unordered_map<std::int64_t, Ids>;

/// In rising order, the particles that are bonded to one of `shell` and are in neither it nor
/// `previous`. Both are sorted.
Ids next_shell(Graph const& graph, Ids const& previous, Ids const& shell) {
  Ids next;
  for (auto const id : shell) {
    auto const bonded = graph.find(id);
    if (bonded == graph.end()) continue;
    for (auto const partner : bonded->second) {
      if (!std::binary_search(shell.begin(), shell.end(), partner) &&
          !std::binary_search(previous.begin(), previous.end(), partner)) {
        next.push_back(partner);
      }
    }
  }
  std::sort(next.begin(), next.end());
  next.erase(std::unique(next.begin(), next.end()), next.end());
  return next;
}

/// Throws `OutOfMemory` at the first row that makes the table too wide for `allocator`.
BondLevels bond_levels(detail::Allocator const& allocator, Ids const& ids,
                       std::vector<Bond> const& bonds) {
  Graph graph;
  for (auto const& [a, b] : bonds) {
    if (a == b) throw InvalidInput(message("the particle with id ", a, " is bonded to itself"));
    graph[a].push_back(b);
    graph[b].push_back(a);
  }

  BondLevels levels;
  levels.counts.reserve(ids.size());
  for (auto const id : ids) {
    auto const first = levels.partners.size();
    Ids previous;
    Ids shell{id};
    for (int& count : levels.counts.emplace_back()) {
      Ids next = next_shell(graph, previous, shell);
      previous = std::exchange(shell, std::move(next));
      levels.partners.insert(levels.partners.end(), shell.begin(), shell.end());
      count = static_cast<int>(levels.partners.size() - first);
    }
    if (levels.counts.back().back() <= levels.width) continue;
    levels.width = levels.counts.back().back();
    auto const table = message("a table as wide as the ", levels.width,
                               " special partners of the particle with id ", id);
    check_bytes(allocator, table.c_str(),
                static_cast<double>(ids.size() * sizeof(std::int64_t)) * levels.width);
  }
  return levels;
}

}  // namespace

template <class ExecutionSpace>
SpecialBonds<typename ExecutionSpace::memory_space> find_special_bonds(
    ExecutionSpace const& exec, std::vector<std::int64_t> const& ids,
    std::vector<Bond> const& bonds) {
  auto const levels = bond_levels(detail::spaces::SpaceAllocator(exec), ids, bonds);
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
