#include "io/lammps_atoms.hpp"

#include <algorithm>
#include <numeric>

#include <plesio/error.hpp>

#include "core/message.hpp"

namespace plesio::detail {

void sort_by_id(io::Snapshot& snapshot) {
  auto const& ids = snapshot.ids;
  std::vector<std::size_t> order(ids.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](auto a, auto b) { return ids[a] < ids[b]; });
  auto const reorder = [&](auto& values) {
    auto const old = values;
    for (std::size_t n = 0; n < order.size() && !old.empty(); ++n) values[n] = old[order[n]];
  };
  reorder(snapshot.positions);
  reorder(snapshot.types);
  reorder(snapshot.molecules);
  reorder(snapshot.ids);
  auto const twice = std::adjacent_find(ids.begin(), ids.end());
  if (twice != ids.end()) throw InvalidInput(message("two atoms have the id ", *twice));
}

}  // namespace plesio::detail
