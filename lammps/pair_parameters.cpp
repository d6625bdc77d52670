// SPDX-License-Identifier: GPL-2.0-only

// The coefficients of LAMMPS's pair potentials. Its headers do not give them all, but what a style
// writes into a restart file does, to the last bit and after mixing or `fix adapt`.

#include <atom.h>
#include <force.h>
#include <kspace.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <new>
#include <type_traits>
#include <utility>

#include "parameters.hpp"

namespace plesio::lammps {
namespace {

using namespace potentials;
using Types = std::array<int, 2>;

/// A style's part of a restart file.
struct Record {
  /// Its cutoffs come first. Some of these may be no numbers.
  std::array<double, 3> settings{};
  std::map<Types, std::array<double, 4>> pairs;
};

std::string restart_bytes(LAMMPS_NS::Pair& own) {
  char* bytes = nullptr;
  std::size_t size = 0;
  FILE* const file = open_memstream(&bytes, &size);
  if (file == nullptr) throw std::bad_alloc();
  own.write_restart(file);
  bool const is_whole = std::fclose(file) == 0;
  std::unique_ptr<char, void (*)(void*)> const kept(bytes, std::free);
  if (!is_whole) throw std::bad_alloc();
  return {bytes, size};
}

/// After the settings, each two types have a flag, and if that is set so many `columns`.
Record record_of(LAMMPS_NS::Pair& own, int types, std::size_t columns) {
  std::string const bytes = restart_bytes(own);
  Record record;
  std::size_t end = bytes.size();
  auto const take = [&](void* into, std::size_t size) {
    if (end < size) throw Error("the restart files of this LAMMPS have an unknown layout");
    end -= size;
    std::memcpy(into, bytes.data() + end, size);
  };
  for (int a = types; a > 0; --a) {
    for (int b = types; b >= a; --b) {
      if (own.setflag[a][b] != 0) take(record.pairs[{a, b}].data(), columns * sizeof(double));
      int flag = 0;
      take(&flag, sizeof flag);
      if (flag != own.setflag[a][b]) end = 0;
    }
  }
  if (end == 0) throw Error("the restart files of this LAMMPS have an unknown layout");
  std::memcpy(record.settings.data(), bytes.data(), std::min(end, sizeof record.settings));
  return record;
}

template <class Form, class Charges>
class PairParameters final : public Parameters {
  static constexpr bool is_morse = std::is_same_v<Form, Morse>;
  static constexpr bool is_switched = std::is_same_v<Form, SwitchedLennardJones>;
  static constexpr bool is_coulomb = std::is_same_v<Charges, Coulomb>;
  static constexpr bool is_ewald = std::is_same_v<Charges, Ewald>;
  static constexpr std::size_t columns = is_morse || is_switched || is_coulomb ? 4 : 3;

 public:
  PairParameters()
      : Parameters(is_morse || is_coulomb || is_ewald ? Kind::costly_pair : Kind::pair) {}

  [[nodiscard]] std::string obstacle(LAMMPS_NS::LAMMPS& host, LAMMPS_NS::Pair& own) const override {
    if (!is_coulomb || own.allocated == 0) return {};
    auto const pairs = record_of(own, host.atom->ntypes, columns).pairs;
    bool const are_alike = std::all_of(pairs.begin(), pairs.end(), [&](auto const& each) {
      return each.second[3] == pairs.begin()->second[3];
    });
    return are_alike ? "" : "Coulomb cutoffs that differ by type";
  }

  [[nodiscard]] Potential potential(Setting const& setting) const override {
    Record const record = served_record(setting);
    auto const pair_of = [&](Types const& types, std::array<double, 4> const& c) -> TypePair<Form> {
      if constexpr (is_morse) {
        return {types[0], types[1], {c[0], c[1], c[2]}, c[3]};
      } else if constexpr (is_switched) {
        return {types[0], types[1], {c[0], c[1], record.settings[0]}, record.settings[1]};
      } else {
        return {types[0], types[1], {c[0], c[1]}, c[2]};
      }
    };
    // Types that it does not serve make no pairs, so any numbers will do for them.
    auto const& any = record.pairs.begin()->second;
    std::vector<TypePair<Form>> pairs;
    for (int a = 1; a <= setting.host.atom->ntypes; ++a) {
      for (int b = 1; b <= a; ++b) {
        auto const found = record.pairs.find({b, a});
        pairs.push_back(pair_of({b, a}, found != record.pairs.end() ? found->second : any));
      }
    }
    LAMMPS_NS::Force const& force = *setting.host.force;
    PairSettings<Charges> settings;
    settings.shifts = setting.shifts && !is_switched;
    std::copy_n(force.special_lj + 1, 3, settings.weights.begin());
    std::copy_n(force.special_coul + 1, 3, settings.charge_weights.begin());
    if constexpr (is_coulomb) settings.charges = {any[3], force.qqrd2e};
    if constexpr (is_ewald)
      settings.charges = {record.settings[is_switched ? 2 : 1], force.qqrd2e,
                          force.kspace->g_ewald};
    return pair_potential(setting.mixed, pairs, settings);
  }

 private:
  /// With the pairs that were mixed, and without those that `hybrid` has given to another style.
  static Record served_record(Setting const& setting) {
    int const types = setting.host.atom->ntypes;
    int* const flags = setting.own.setflag[0];
    std::vector<int> const given(flags, flags + static_cast<std::size_t>(types + 1) * (types + 1));
    std::fill_n(flags, given.size(), 0);
    for (ServedPair const& pair : setting.served) setting.own.setflag[pair.a][pair.b] = 1;
    Record record = record_of(setting.own, types, columns);
    std::copy(given.begin(), given.end(), flags);
    return record;
  }
};

}  // namespace

std::unique_ptr<Parameters> pair_parameters(std::string const& style) {
  if (style == "lj/cut") return std::make_unique<PairParameters<LennardJones, NoCharges>>();
  if (style == "lj/cut/coul/cut") return std::make_unique<PairParameters<LennardJones, Coulomb>>();
  if (style == "lj/cut/coul/long") return std::make_unique<PairParameters<LennardJones, Ewald>>();
  if (style == "lj/charmm/coul/long")
    return std::make_unique<PairParameters<SwitchedLennardJones, Ewald>>();
  if (style == "morse") return std::make_unique<PairParameters<Morse, NoCharges>>();
  return nullptr;
}

}  // namespace plesio::lammps
