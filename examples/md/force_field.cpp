#include "force_field.hpp"

#include <algorithm>
#include <regex>

#include <plesio/error.hpp>

using namespace plesio::potentials;

namespace {

/// The elements take the types in the file's order, unless the snapshot calls its types by their
/// names.
Elements elements_of(PotentialFile const& file, plesio::io::Snapshot const& snapshot,
                     TypeRange types) {
  if (!file.units.empty() && file.units != "metal")
    throw plesio::InvalidInput(file.path + " is in " + file.units +
                               " units, and not in metal units");
  auto const is_known = [&](auto const& named) {
    return std::count(file.elements.begin(), file.elements.end(), named.second) > 0;
  };
  if (std::any_of(snapshot.species.begin(), snapshot.species.end(), is_known))
    return snapshot.species;
  Elements elements;
  int type = std::min(types.first, 1);
  for (std::string const& name : file.elements) {
    if (type <= types.second) elements[type++] = name;
  }
  if (type > types.second) return elements;
  throw plesio::InvalidInput("there are atoms of type " + std::to_string(types.second) + ", but " +
                             file.path + " has elements only up to type " +
                             std::to_string(type - 1));
}

void take_masses(EamFile const& file, Elements const& elements, plesio::io::Snapshot& snapshot) {
  snapshot.masses.resize(snapshot.positions.size());
  for (std::size_t i = 0; i < snapshot.masses.size(); ++i) {
    std::string const& name = elements.at(snapshot.types.empty() ? 1 : snapshot.types[i]);
    snapshot.masses[i] = file.masses[std::find(file.elements.begin(), file.elements.end(), name) -
                                     file.elements.begin()];
  }
}

}  // namespace

TypeRange types_in(plesio::io::Snapshot const& snapshot) {
  if (snapshot.types.empty()) return {1, 1};
  auto const [lowest, highest] = std::minmax_element(snapshot.types.begin(), snapshot.types.end());
  return {*lowest, *highest};
}

template <class Real>
ForceField<Real> force_field(std::string const& name, plesio::io::Snapshot& snapshot,
                             TypeRange types) {
  if (name == "morse") return PairFields<Real>::morse();
  if (name == "mixture" && (types.first < 1 || types.second > 2))
    throw plesio::InvalidInput("the mixture has types 1 and 2 alone");
  if (name == "lj" || name == "mixture") return PairFields<Real>::lennard_jones(name == "mixture");

  auto const ends_in = [&](std::string const& ending) {
    return std::regex_search(name,
                             std::regex("\\." + ending + "(\\.gz|\\.zst)?$", std::regex::icase));
  };
  auto const three_body = [&](auto const& file) {
    return ThreeBodyFields<Real>::of(file, elements_of(file, snapshot, types));
  };
  if (ends_in("sw")) return three_body(read_stillinger_weber(name));
  if (ends_in("tersoff")) return three_body(read_tersoff(name));
  if (!ends_in("eam(\\.alloy|\\.fs)?")) {
    throw plesio::InvalidInput(
        "the potential must be lj, morse, mixture, or a file that ends in .eam, .eam.alloy, "
        ".eam.fs, .sw or .tersoff, but is " +
        name);
  }
  EamFile const file = read_eam(name);
  Elements const elements = elements_of(file, snapshot, types);
  ForceField<Real> field = PairFields<Real>::metal(file, elements);
  take_masses(file, elements, snapshot);
  return field;
}

template ForceField<double> force_field(std::string const&, plesio::io::Snapshot&, TypeRange);
template ForceField<float> force_field(std::string const&, plesio::io::Snapshot&, TypeRange);
