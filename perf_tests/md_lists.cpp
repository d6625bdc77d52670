// The lists that MD codes build. Each is timed in turns with a plain list of the same particles.

#include <Kokkos_Core.hpp>

#include <plesio/plesio.hpp>

#include "md_systems.hpp"
#include "peak_memory.hpp"
#include "suite.hpp"
#include "support/upload.hpp"
#include "variant.hpp"

namespace plesio::perf {
namespace {

using support::System;

/// Adds what the variant's rules need. None of them shortens the list by much, which would be a
/// gain of its own.
Rules add_rules(Variant const& variant, System& system, Rules rules) {
  if (variant.has("types")) {
    system.types.resize(system.size());
    for (int i = 0; i < system.size(); ++i) system.types[i] = static_cast<int>(system.ids[i] % 3);
    rules.types = 3;
    rules.type_cutoffs = {{0, 1, 0.995 * rules.cutoff}, {1, 1, 0.99 * rules.cutoff}};
  }
  if (variant.has("exclusions")) {
    // A frozen layer, and one rigid molecule in ten.
    system.molecules.resize(system.size());
    for (int i = 0; i < system.size(); ++i) {
      system.molecules[i] = system.ids[i] / 4;
      bool const is_frozen = system.positions[i][2] < rules.cutoff;
      system.groups.push_back(1U | (is_frozen ? 2U : 0U) |
                              (system.molecules[i] % 10 == 0 ? 4U : 0U));
    }
    rules.excluded_groups = {{2, 2}};
    rules.exclude_intra = 4;
  }
  if (variant.has("radii")) {
    system.radii.assign(system.size(), rules.cutoff / 2);
    rules.add_radii = true;
    rules.cutoff = 0;
  }
  return rules;
}

void time_list(benchmark::State& state, Suite& suite, Variant const& variant) {
  MdSystem const& md = md_system(variant.workload);
  double const cutoff = md.rules.cutoff;
  System system = variant.has("ghosts") ? with_ghosts(md.system, cutoff) : md.system;
  Rules const rules = add_rules(variant, system, md.rules);
  auto const particles = support::upload(Space(), system);
  Options const options = variant.options();
  Builder builder(Space(), options);
  NeighborList<> list;
  auto const work = [&] {
    if (variant.has("once")) {
      list = {};
      list = build(Space(), particles, system.box, rules, options);
    } else {
      builder.build(list, particles, system.box, rules);
    }
  };
  state.counters["peak_bytes"] = static_cast<double>(peak_bytes(work));

  Options plain_options;
  plain_options.layout = options.layout;
  Builder plain_builder(Space(), plain_options);
  NeighborList<> plain;
  double const seconds = Suite::measure_against(
      state, [&] { plain_builder.build(plain, particles, system.box, cutoff); }, work);
  builder.build(list, particles, system.box, rules);
  count_phases(state, [&] { return builder.profile(list, particles, system.box, rules); });
  state.counters["particles"] = system.size();
  state.counters["pairs"] = static_cast<double>(list.pairs());
  state.counters["list_bytes"] = list_bytes(list);
  if (variant.has("types") || variant.has("exclusions") || options.nearest > 0) return;
  suite.check_pairs(variant.workload, options.half ? 2 * list.pairs() : list.pairs());
  if (variant.has("ghosts")) {
    suite.compare(state, variant.workload + (options.half ? "/half" : ""), seconds);
  }
}

void time_spatial_sort(benchmark::State& state, std::string const& name) {
  MdSystem const& md = md_system(name);
  auto const x = io::positions_view(Space(), md.system);
  SpatialSort sort{Space()};
  Suite::measure(state, [&] { sort.sort(x, md.system.box, md.rules.cutoff); });
}

std::vector<std::string> md_traits_to_run(std::string const& name) {
  std::vector<std::string> traits{"padded/ghosts", "padded/ghosts/half/newton",
                                  "csr/ghosts",    "csr/ghosts/half/newton",
                                  "csr",           "csr/half"};
  if (name.rfind("melt", 0) != 0) return traits;
  for (std::string const trait :
       {"shifts", "sorted", "nearest", "once", "types", "exclusions", "radii"}) {
    traits.push_back("csr/" + trait);
  }
  return traits;
}

}  // namespace

void add_md_lists(Suite& suite, std::string const& name) {
  for (auto const& traits : md_traits_to_run(name)) {
    suite.add((name + "/plesio/").append(traits), [=, &suite](benchmark::State& state) {
      time_list(state, suite, {name, traits});
    });
  }
  suite.add(name + "/spatial_sort", [=](auto& state) { time_spatial_sort(state, name); });
}

}  // namespace plesio::perf
