#include "support/system.hpp"

#include <algorithm>
#include <unordered_map>

#include <plesio/error.hpp>
#include <plesio/limits.hpp>

#include "support/text.hpp"

namespace plesio::support {

bool System::needs_shifts(double cutoff) const {
  return box.needs_shifts(cutoff) || std::any_of(boxes.begin(), boxes.end(), [&](Box const& one) {
           return one.needs_shifts(cutoff);
         });
}

void System::join(System const& part) {
  if (part.size() > max_particles - size()) {
    throw InvalidInput(text_of("a batch holds at most ", max_particles, " particles"));
  }
  int const first = size();
  auto const append = [&](auto& all, auto const& more) {
    bool const whole =
        static_cast<int>(all.size()) == first && more.size() == part.positions.size();
    whole ? static_cast<void>(all.insert(all.end(), more.begin(), more.end())) : all.clear();
  };
  std::vector<std::int64_t> new_ids;
  std::unordered_map<std::int64_t, std::int64_t> renamed;
  for (auto const id : part.ids) {
    renamed[id] = new_ids.emplace_back(first + static_cast<std::int64_t>(renamed.size()));
  }
  for (auto const& [a, b] : part.bonds) bonds.push_back({renamed.at(a), renamed.at(b)});
  append(ids, new_ids);
  append(types, part.types);
  append(molecules, part.molecules);
  append(groups, part.groups);
  append(radii, part.radii);
  append(positions, part.positions);
  unit = part.unit;
  species = part.species;
  atom_style = part.atom_style;
  sizes.push_back(part.size());
  boxes.push_back(part.box);
}

}  // namespace plesio::support
