// What an MD code calls every step: the skin's check, and rebuilds that do not wait.

#include <Kokkos_Core.hpp>
#include <numeric>

#include <plesio/plesio.hpp>

#include "harness/each_kernels.hpp"
#include "harness/errors.hpp"
#include "harness/graphs.hpp"
#include "harness/md_systems.hpp"
#include "support/reference.hpp"
#include "support/upload.hpp"

namespace plesio::test {
namespace {

/// Whether a rebuild is due, with a cutoff of 2 and a skin of 0.5.
bool is_due(io::Snapshot const& then, io::Snapshot const& now) {
  Skin skin(Space(), 2, 0.5);
  skin.remember(io::positions_view(Space(), then), then.box);
  auto const x = io::positions_view(Space(), now);
  bool const due = skin.needs_rebuild(x, now.box);
  EXPECT_EQ(on_host(skin.check(x, now.box))(), due ? 1 : 0);
  return due;
}

io::Snapshot moved(io::Snapshot snapshot, double distance) {
  snapshot.positions[77][1] += distance;
  return snapshot;
}

TEST(Skin, IsUsedUpByHalfItsWidth) {
  auto const start = crystal(8, 1);
  EXPECT_FALSE(is_due(start, moved(start, 0.2499)));
  EXPECT_TRUE(is_due(start, moved(start, -0.2501)));
  EXPECT_TRUE(is_due(start, moved(start, std::nan(""))));
  EXPECT_FALSE(is_due({}, {}));
}

TEST(Skin, CountsTheGrowthOfARadiusAsAMove) {
  auto start = crystal(8, 1);
  start.radii.assign(start.positions.size(), 0.4);
  Skin skin(Space(), 0.8, 0.5);
  skin.remember(io::particles_of(Space(), start), start.box);
  auto const is_due_with = [&](double distance, double radius) {
    auto now = moved(start, distance);
    now.radii[77] = radius;
    return skin.needs_rebuild(io::particles_of(Space(), now), now.box);
  };
  EXPECT_FALSE(is_due_with(0.1, 0.549));
  EXPECT_TRUE(is_due_with(0.1, 0.551));
  EXPECT_TRUE(is_due_with(0.251, 0.1));
  EXPECT_TRUE(is_due_with(0, std::nan("")));
  EXPECT_TRUE(skin.needs_rebuild(io::positions_view(Space(), start), start.box));
}

TEST(Skin, DoesNotCountStrainAsDisplacement) {
  auto const start = crystal(8, 1);
  auto const scaled = [&](double factor) {
    auto now = start;
    for (Vector& x : now.positions) x = factor * x;
    now.box = Box::periodic(8 * factor, 8 * factor, 8 * factor);
    return now;
  };
  EXPECT_FALSE(is_due(start, scaled(0.801)));
  EXPECT_TRUE(is_due(start, scaled(0.799)));
  EXPECT_FALSE(is_due(start, moved(scaled(0.9), 0.12)));
  EXPECT_TRUE(is_due(start, moved(scaled(0.9), 0.13)));

  // Another sub-domain may have drifted the other way.
  auto drifted = scaled(0.99);
  for (Vector& x : drifted.positions) x[0] += 0.3;
  EXPECT_TRUE(is_due(start, drifted));
  // The list's shifts would be wrong.
  EXPECT_TRUE(is_due(start, moved(start, 8)));
}

TEST(Skin, WatchesEachSystemOfABatchAndEveryMember) {
  support::System system;
  for (int n = 0; n < 3; ++n) system.join(molecules(Box::periodic(6, 6, 6 + n), 40, n));
  Skin skin(Space(), 2, 0.5);
  skin.remember(support::upload(Space(), system), Batch(Space(), system.sizes, system.boxes));
  auto const is_due_after = [&](auto const& change) {
    support::System now = system;
    change(now);
    return skin.needs_rebuild(support::upload(Space(), now), Batch(Space(), now.sizes, now.boxes));
  };
  EXPECT_FALSE(is_due_after([](auto& now) { now.positions[50][0] += 0.2; }));
  EXPECT_TRUE(is_due_after([](auto& now) { now.boxes[2] = Box::periodic(6, 6, 6); }));
  EXPECT_TRUE(is_due_after([](auto& now) { now.sizes = {39, 41, 40}; }));
  EXPECT_TRUE(is_due_after([](auto& now) { ++now.types[100]; }));
  EXPECT_FALSE(is_due_after([](auto& /*now*/) {}));
}

TEST(Skin, NeverLetsAListMissAPair) {
  support::Random random(1);
  int quiet = 0;
  for (int trial = 0; trial < 60; ++trial) {
    auto const then = gas(Box::periodic(random.real(1, 6), 5, 6), 60, trial);
    auto now = then;
    double const step = random.real(0, 0.15);
    now.box = Box({then.box.vector(0)[0] - step, 0, 0}, {step, 5, 0}, {0, 0, 6 - step});
    for (auto& x : now.positions) x[trial % 3] += random.real(-0.15, 0.15);
    if (is_due(then, now)) continue;
    ++quiet;
    auto const listed = support::brute_force(then, 2.5, {false, Layout::csr, true});
    auto const needed = support::brute_force(now, 2, {false, Layout::csr, true});
    for (std::size_t i = 0; i < listed.size(); ++i) {
      EXPECT_TRUE(
          std::includes(listed[i].begin(), listed[i].end(), needed[i].begin(), needed[i].end()));
    }
  }
  EXPECT_TRUE(quiet > 10 && quiet < 50) << quiet;
}

TEST(Skin, IsDueWhenThereIsNothingToCompareWith) {
  auto const start = crystal(8, 1);
  EXPECT_TRUE(is_due(start, crystal(7, 8.0 / 7)));
  EXPECT_TRUE(is_due(start, {start.positions, Box::open(), {}}));
  EXPECT_TRUE(Skin(Space(), 2, 1).needs_rebuild(io::positions_view(Space(), start), start.box));
  EXPECT_TRUE(refuses([] { return Skin(Space(), 2, -1); }, "not negative"));
}

TEST(SpecialBonds, ListEachPartnerOnceAtItsNearestLevel) {
  // A ring of five with a tail of two, one bond given twice, and a particle on its own.
  std::vector<Bond> const bonds{{1, 2}, {2, 3}, {3, 4}, {4, 5}, {5, 1}, {2, 1}, {3, 60}, {60, 7}};
  auto const special = find_special_bonds(Space(), {1, 7, 99}, bonds);
  auto const counts = on_host(special.counts);
  auto const partners = on_host(special.partners);
  std::vector<std::vector<std::int64_t>> rows;
  for (int i = 0; i < 3; ++i) {
    rows.push_back({counts(i, 0), counts(i, 1), counts(i, 2)});
    for (int n = 0; n < counts(i, 2); ++n) rows.back().push_back(partners(i, n));
  }
  EXPECT_EQ(rows, (decltype(rows){{2, 4, 5, 2, 5, 3, 4, 60}, {1, 2, 4, 60, 3, 2, 4}, {0, 0, 0}}));
  EXPECT_TRUE(refuses([] { return find_special_bonds(Space(), {4}, {{4, 4}}); }, "id 4 is bonded"));
}

TEST(SpecialBonds, AreRefusedAtOnceIfOneHubMakesTheirTableTooWide) {
  constexpr int count = 1'000'000;
  std::vector<std::int64_t> ids(count);
  std::iota(ids.begin(), ids.end(), 0);
  std::vector<Bond> bonds;
  for (int id = 1; id < count; ++id) bonds.push_back({0, id});
  EXPECT_TRUE(refuses<Error>([&] { return find_special_bonds(Space(), ids, bonds); },
                             "999999 special partners of the particle with id 0"));
}

class MdCode : public EachKernels {};
PLESIO_ON_EACH_KERNELS(MdCode);

TEST_P(MdCode, MayPassItsOwnNarrowAndStridedViews) {
  Kokkos::View<int* [5], Kokkos::LayoutRight> const table("table", 8);
  Kokkos::View<float*> const radii("radii", 8);
  auto const host = Kokkos::create_mirror_view(table);
  for (int i = 0; i < 8; ++i) host(i, 0) = host(i, 1) = host(i, 2) = 1;
  for (int i = 0; i < 8; ++i) host(i, 3) = i == 0 ? 1 : 0;
  for (int i = 0; i < 8; ++i) host(i, 4) = i;
  Kokkos::deep_copy(table, host);
  Kokkos::deep_copy(radii, 0.5F);
  Particles particles(io::positions_view(Space(), crystal(2, 1)));
  particles.radii = radii;
  particles.special_counts = Kokkos::subview(table, Kokkos::ALL, Kokkos::pair(0, 3));
  particles.special_partners = Kokkos::subview(table, Kokkos::ALL, Kokkos::pair(3, 4));
  Rules rules;
  rules.add_radii = true;
  rules.special[0] = Special::drop;
  // Particle 0 drops 1, and its three neighbors drop it.
  EXPECT_EQ(build(Space(), particles, Box::open(), rules, options()).pairs(), 24 - 4);

  host(5, 2) = 2;
  Kokkos::deep_copy(table, host);
  auto const rebuild = [&] { return build(Space(), particles, Box::open(), rules, options()); };
  EXPECT_TRUE(refuses(rebuild, "special counts of particle 5"));

  // Those of a ghost may be unset, unless it has a row.
  particles.owned = 5;
  particles.ids = Kokkos::subview(table, Kokkos::ALL, 4);
  rules.global_box = Box::open();
  EXPECT_EQ(rebuild().pairs(), 15 - 4);
  Options with_ghost_rows = options();
  with_ghost_rows.ghost_rows = true;
  EXPECT_TRUE(
      refuses([&] { return build(Space(), particles, Box::open(), rules, with_ghost_rows); },
              "special counts of particle 5"));

  particles.special_counts = table;
  EXPECT_TRUE(refuses(rebuild, "special_counts is 8 by 5"));
}

TEST_P(MdCode, SeesAnOverflowOnTheDeviceUntilItFinishes) {
  auto const snapshot = crystal(8, 1);
  auto const x = io::positions_view(Space(), snapshot);
  Options chosen = options();
  chosen.capacity = 10;
  Builder builder(Space(), chosen);
  NeighborList<> list;
  std::vector<int> flags;
  for (double const cutoff : {1.0, 3.0, 1.0}) {
    builder.build(list, x, snapshot.box, cutoff);
    flags.push_back(on_host(list.overflow())());
  }
  EXPECT_FALSE(builder.finish(list));
  flags.push_back(on_host(list.overflow())());
  EXPECT_EQ(flags, (std::vector{0, 1, 1, 0}));
  EXPECT_EQ(list.pairs(), 512 * 6);
  EXPECT_TRUE(refuses([&] { builder.prune(list, list, x, snapshot.box, 1); }, "into itself"));
}

TEST_P(MdCode, MayPruneIntoTheOtherLayout) {
  auto const snapshot = gas(triclinic(), 700);
  auto const x = io::positions_view(Space(), snapshot);
  for (int variant = 0; variant < 4; ++variant) {
    Options chosen = options(variant % 2 == 0 ? Layout::csr : Layout::padded);
    chosen.shifts = variant / 2 == 1;
    auto const longer = build(Space(), x, snapshot.box, 3.5, chosen);
    NeighborList<> list;
    Builder(Space(), options(variant % 2 == 0 ? Layout::padded : Layout::csr))
        .prune(list, longer, x, snapshot.box, 2.5);
    EXPECT_NE(list.options().layout, chosen.layout);
    EXPECT_EQ(support::first_difference(support::rows_of(host_copy(Space(), list)),
                                        support::brute_force(snapshot, 2.5, chosen)),
              std::nullopt);
  }
}

#ifdef KOKKOS_ENABLE_CUDA

struct KeepEven {
  KOKKOS_FUNCTION bool operator()(int i, Neighbor const& n) const { return (i + n.index) % 2 == 0; }
};

struct CountEntries {
  KOKKOS_FUNCTION void operator()(int, Neighbor const&, std::int64_t& sum) const { ++sum; }
};

void expect_replays(cudaStream_t stream, Options const& options) {
  Kokkos::Cuda const exec(stream);
  auto system = molecules(Box::periodic(14, 14, 14), 2000);
  system.ghosts = 300;
  system.active = every(1, 1900);
  auto const x = io::positions_view(exec, system);
  auto particles = support::upload(exec, system);
  detail::Access::storage(particles) = detail::erase_positions<Kokkos::Cuda>(x);
  Builder builder(exec, options);
  Skin skin(exec, 2, 0.5);
  skin.remember(x, system.box);
  NeighborList<> list;
  NeighborList<> pruned;
  NeighborList<> filtered;
  Kokkos::View<std::int64_t> const visited("visited");
  Kokkos::View<int const> due;
  Rules const rules = every_rule(2.5);
  auto const step = [&] {
    due = skin.check(x, system.box);
    builder.build(list, particles, system.box, rules);
    builder.build(filtered, particles, system.box, rules, KeepEven{});
    builder.prune(pruned, list, particles, system.box, every_rule(2));
    reduce_pairs(exec, list, CountEntries{}, visited);
  };
  step();
  ASSERT_TRUE(builder.finish(list));
  auto* const graph = capture(stream, step);

  for (double const squeeze : {1.0, 0.9, 0.02}) {
    system.positions = molecules(system.box, 2000, 2).positions;
    for (auto& r : system.positions) r = {squeeze * r[0], squeeze * r[1], r[2]};
    auto const expected = support::reference_rows(system, rules, options);
    auto const too_long = [&](auto const& row) {
      return static_cast<int>(row.size()) > options.capacity;
    };
    bool const fits = squeeze > 0.5;
    ASSERT_EQ(std::none_of(expected.begin(), expected.end(), too_long), fits);
    Kokkos::deep_copy(x, io::positions_view(exec, system));
    Kokkos::fence();
    ASSERT_EQ(cudaGraphLaunch(graph, stream), cudaSuccess);
    exec.fence();
    EXPECT_EQ(on_host(due)(), 1);
    EXPECT_EQ(on_host(list.overflow())(), fits ? 0 : 1);
    ASSERT_EQ(builder.finish(list), fits) << squeeze;
    EXPECT_EQ(on_host(visited)(), list.pairs());
    if (!fits) break;
    EXPECT_EQ(support::first_difference(support::rows_of(host_copy(exec, list)), expected),
              std::nullopt);
    for (auto* other : {&pruned, &filtered}) {
      EXPECT_TRUE(builder.finish(*other));
      EXPECT_TRUE(other->pairs() > list.pairs() / 4 && other->pairs() < list.pairs());
    }
  }
  EXPECT_EQ(cudaGraphExecDestroy(graph), cudaSuccess);
}

/// Returns the launches that the graph of a batch's nearest and their distances holds.
std::size_t expect_batch_replays(cudaStream_t stream, int count, Options options) {
  Kokkos::Cuda const exec(stream);
  support::System system;
  for (int n = 0; n < count; ++n) system.join(crystal(2 + n % 2, 1));
  auto const x = io::positions_view(exec, system);
  Batch const batch(exec, system.sizes, system.boxes);
  options.shifts = true;
  options.capacity = 20;
  options.nearest = 6;
  Builder builder(exec, options);
  NeighborList<> list;
  builder.build(list, x, batch, 1.5);
  Kokkos::View<float*> const distances("distances", list.pairs());
  EdgeViews<> views;
  views.distances = distances;
  Kokkos::fence();
  std::size_t launches = 0;
  auto const step = [&] {
    builder.build(list, x, batch, 1.5);
    write_edges(exec, list, x, batch, views);
  };
  auto* const graph = capture(stream, step, &launches);
  EXPECT_EQ(cudaGraphLaunch(graph, stream), cudaSuccess);
  EXPECT_TRUE(builder.finish(list));
  auto const host = on_host(distances);
  EXPECT_EQ(std::count(host.data(), host.data() + host.size(), 1.0F), 6 * system.size());
  EXPECT_EQ(cudaGraphExecDestroy(graph), cudaSuccess);
  return launches;
}

TEST_P(MdCode, MayCaptureAStepInACudaGraph) {
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  for (auto const layout : {Layout::csr, Layout::padded}) {
    Options chosen = options(layout);
    chosen.capacity = 128;
    chosen.split = chosen.sorted = true;
    expect_replays(stream, chosen);
  }
  EXPECT_EQ(expect_batch_replays(stream, 2000, options()),
            expect_batch_replays(stream, 2, options()));
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
}

#else

TEST_P(MdCode, MayCaptureAStepInACudaGraph) { GTEST_SKIP() << "this Kokkos has no Cuda back end"; }

#endif

}  // namespace
}  // namespace plesio::test
