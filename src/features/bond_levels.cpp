#include "features/bond_levels.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include <plesio/error.hpp>

#include "base/memory.hpp"
#include "base/message.hpp"

namespace plesio::detail::features {
namespace {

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

}  // namespace

BondLevels bond_levels(Allocator const& allocator, Ids const& ids,
                       std::vector<std::array<std::int64_t, 2>> const& bonds) {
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

}  // namespace plesio::detail::features
