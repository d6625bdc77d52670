#include "io/lammps_atoms.hpp"

#include <algorithm>
#include <numeric>

#include "io/text.hpp"

namespace plesio::detail::io {

void sort_by_id(Snapshot& snapshot, std::vector<std::int64_t> const& line_numbers) {
  auto const& ids = snapshot.ids;
  std::vector<std::size_t> order(ids.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return ids[a] < ids[b]; });
  auto const reorder = [&](auto& values) {
    auto const old = values;
    for (std::size_t n = 0; n < order.size() && !old.empty(); ++n) values[n] = old[order[n]];
  };
  reorder(snapshot.positions);
  reorder(snapshot.types);
  reorder(snapshot.molecules);
  reorder(snapshot.radii);
  reorder(snapshot.ids);
  auto const twice = std::adjacent_find(ids.begin(), ids.end());
  if (twice == ids.end()) return;
  auto const first = twice - ids.begin();
  Line(line_numbers[order[first + 1]])
      .refuse("two atoms have the id ", *twice, ", here and on line ", line_numbers[order[first]]);
}

}  // namespace plesio::detail::io
