// What an MD code's rules cost, each as a ratio to a plain build in the same run.

#include <Kokkos_Core.hpp>

#include <plesio/plesio.hpp>

#include "suite.hpp"
#include "support/names.hpp"
#include "support/random.hpp"
#include "support/upload.hpp"

namespace plesio::perf {
namespace {

using support::Order;
using support::System;

constexpr std::uint32_t frozen_group = 2;
constexpr std::uint32_t rigid_group = 4;

/// Bonds each particle that is still free to its two nearest free neighbors, as an oxygen of type 1
/// to two hydrogens of type 2. What is left over are ions of type 3.
void make_water(System& system) {
  Options options;
  options.shifts = true;
  auto const near = host_copy(
      Space(), build(Space(), io::positions_view(Space(), system), system.box, 3.6, options));
  system.types.assign(system.size(), 3);
  system.molecules.resize(system.size());
  for (int i = 0; i < system.size(); ++i) {
    system.ids.push_back(i + 1);
    if (system.types[i] != 3) continue;
    system.molecules[i] = i;
    std::vector<std::pair<double, int>> free;
    for (int k = 0; k < near.count(i); ++k) {
      int const j = near.neighbor(i, k);
      if (system.types[j] != 3 || j < i) continue;
      Vector d = system.box.translation(near.shift(i, k));
      for (int a = 0; a < 3; ++a) d[a] += system.positions[j][a] - system.positions[i][a];
      free.emplace_back(d[0] * d[0] + d[1] * d[1] + d[2] * d[2], j);
    }
    if (free.size() < 2) continue;
    std::sort(free.begin(), free.end());
    system.types[i] = 1;
    for (int const j : {free[0].second, free[1].second}) {
      system.types[j] = 2;
      system.molecules[j] = i;
      system.bonds.push_back({i + 1, j + 1});
    }
  }
}

/// Freezes a layer of 2% of the box, and makes every tenth molecule rigid.
void make_groups(System& system) {
  for (int i = 0; i < system.size(); ++i) {
    bool const frozen = system.positions[i][2] < 0.02 * system.box.vector(2)[2];
    system.groups.push_back(1U | (frozen ? frozen_group : 0) |
                            (system.molecules[i] % 10 == 0 ? rigid_group : 0));
  }
}

/// The cutoffs differ only a little, so that the rules do not gain by shortening the list.
Rules water_rules(std::string const& which, double cutoff) {
  Rules rules(cutoff);
  rules.types = 4;
  if (which == "all" || which == "types") rules.type_cutoffs = {{1, 2, 11.95}, {2, 2, 11.9}};
  if (which == "all" || which == "exclusions") {
    rules.excluded_types = {{3, 3}};
    rules.excluded_groups = {{frozen_group, frozen_group}};
    rules.exclude_intra = rigid_group;
  }
  if (which == "all" || which == "special") {
    rules.special = {Special::drop, Special::flag, Special::flag};
  }
  return rules;
}

/// Times `work`, which builds `list`, against `plain`.
template <class Plain, class Work>
void compare(benchmark::State& state, NeighborList<> const& list, Plain const& plain,
             Work const& work) {
  plain();
  auto const plain_pairs = static_cast<double>(list.pairs());
  Suite::measure_against(state, plain, work);
  state.counters["pairs_over_plain"] = static_cast<double>(list.pairs()) / plain_pairs;
}

void water(benchmark::State& state, Suite& suite, std::string const& which, Options options) {
  auto const& workload = suite.workload("water-500k", Order::spatial);
  System system(workload.frames.front());
  make_water(system);
  make_groups(system);
  auto const particles = support::upload(Space(), system);
  Rules const rules = water_rules(which, workload.cutoff);
  Builder builder(Space(), options);
  NeighborList<> list;
  compare(
      state, list, [&] { builder.build(list, particles, system.box, workload.cutoff); },
      [&] { builder.build(list, particles, system.box, rules); });
  count_phases(state, [&] { return builder.profile(list, particles, system.box, rules); });
}

/// One particle in 2,000 is ten times as large as the rest. The plain build has all of them small.
void sizes(benchmark::State& state, Suite& suite, std::string const& name, bool by_radius) {
  auto const& workload = suite.workload(name, Order::spatial);
  double const cutoff = workload.cutoff;
  System system(workload.frames.front());
  support::Random random(1);
  for (int i = 0; i < system.size(); ++i) {
    system.types.push_back(random.integer(1, 2000) == 1 ? 1 : 0);
    system.radii.push_back(system.types.back() == 1 ? 5 * cutoff : cutoff / 2);
  }
  Rules rules(by_radius ? 0 : cutoff);
  rules.add_radii = by_radius;
  rules.types = 2;
  if (!by_radius) rules.type_cutoffs = {{0, 1, 5.5 * cutoff}, {1, 1, 10 * cutoff}};
  auto const particles = support::upload(Space(), system);
  Builder builder(Space{});
  NeighborList<> list;
  compare(
      state, list, [&] { builder.build(list, particles, system.box, cutoff); },
      [&] { builder.build(list, particles, system.box, rules); });
  count_phases(state, [&] { return builder.profile(list, particles, system.box, rules); });
}

/// The particles within a cutoff of the box's faces are ghosts, in an open box.
void ghosts(benchmark::State& state, Suite& suite, std::string const& name,
            Options const& options) {
  auto const& workload = suite.workload(name, Order::spatial);
  System system(workload.frames.front());
  double const side = system.box.vector(0)[0];
  auto const is_owned = [&](Vector const& x) {
    return std::min({x[0], x[1], x[2], side - x[0], side - x[1], side - x[2]}) > workload.cutoff;
  };
  auto& x = system.positions;
  system.ghosts = static_cast<int>(x.end() - std::stable_partition(x.begin(), x.end(), is_owned));
  for (int i = 0; i < system.size(); ++i) system.ids.push_back(i + 1);
  auto const particles = support::upload(Space(), system);
  Options plain_options;
  plain_options.half = options.half;
  Builder plain(Space(), plain_options);
  Builder builder(Space(), options);
  NeighborList<> list;
  compare(
      state, list, [&] { plain.build(list, particles, Box::open(), workload.cutoff); },
      [&] { builder.build(list, particles, Box::open(), workload.cutoff); });
}

/// Against a build at the shorter cutoff.
void prune(benchmark::State& state, Suite& suite, std::string const& name, Options const& options) {
  auto const& workload = suite.workload(name, Order::spatial);
  auto const& frame = workload.frames.front();
  auto const x = io::positions_view(Space(), frame);
  Builder builder(Space(), options);
  auto const longer = build(Space(), x, frame.box, workload.cutoff, options);
  double const cutoff = 0.93 * workload.cutoff;
  NeighborList<> list;
  compare(
      state, list, [&] { builder.build(list, x, frame.box, cutoff); },
      [&] { builder.prune(list, longer, x, frame.box, cutoff); });
}

}  // namespace

void add_rule_builds(Suite& suite, std::string const& workload) {
  auto const add = [&](std::string const& traits, auto const& body) {
    suite.add(workload + "/rules/" + traits, [&suite, body](auto& state) { body(state, suite); });
  };
  for (auto const layout : {Layout::csr, Layout::padded}) {
    Options options;
    options.layout = layout;
    std::string const name = support::name_of(layout);
    if (workload == "water-500k") {
      for (std::string const which : {"all", "types", "exclusions", "special"}) {
        if (which != "all" && layout == Layout::padded) continue;
        add(std::string(name).append("/").append(which),
            [=](auto& state, Suite& all) { water(state, all, which, options); });
      }
    } else if (workload == "lj-1m") {
      add(name + "/prune", [=](auto& state, Suite& all) { prune(state, all, workload, options); });
    }
  }
  if (workload != "lj-1m") return;
  add("tenfold/radii", [=](auto& state, Suite& all) { sizes(state, all, workload, true); });
  add("tenfold/types", [=](auto& state, Suite& all) { sizes(state, all, workload, false); });
  Options newton;
  newton.half = newton.newton = true;
  add("newton", [=](auto& state, Suite& all) { ghosts(state, all, workload, newton); });
  Options split;
  split.split = true;
  add("split", [=](auto& state, Suite& all) { ghosts(state, all, workload, split); });
}

}  // namespace plesio::perf
