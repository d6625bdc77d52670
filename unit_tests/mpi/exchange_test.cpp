// Migration, and the forward and reverse exchanges.

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "harness/watch.hpp"
#include "mpi/ranks.hpp"
#include "mpi/world.hpp"

namespace plesio::test {
namespace {

using mpi::Transport;

struct Odd {
  char letters[3];
};

/// Fields of every shape, whose values follow from a particle's index.
struct Baggage {
  explicit Baggage(int size = 0)
      : tensor("tensor", size, 2, 3),
        table("table", size, 5),
        odd("odd", size),
        none("none", size, 0) {}

  /// Writes the rows of `names`, and returns in how many values that changed anything.
  int stamp(std::vector<int> const& names, int salt = 0) const {  // NOLINT(modernize-use-nodiscard)
    int changes = 0;
    auto const set = [&](auto& value, int wanted) {
      wanted += salt;
      auto const cast = static_cast<std::decay_t<decltype(value)>>(wanted);
      changes += value != cast;
      value = cast;
    };
    auto const [t, r, o] = std::tuple(snapshot_of(tensor), snapshot_of(table), snapshot_of(odd));
    for (int i = 0; i < static_cast<int>(names.size()); ++i) {
      for (int n = 0; n < 6; ++n) set(t(i, n / 3, n % 3), 10 * names[i] + n);
      for (int n = 0; n < 5; ++n) set(r(i, n), -7 * names[i] - n);
      for (int n = 0; n < 3; ++n) set(o(i).letters[n], (names[i] + n) % 100);
    }
    Kokkos::deep_copy(tensor, t);
    Kokkos::deep_copy(table, r);
    Kokkos::deep_copy(odd, o);
    return changes;
  }

  Kokkos::View<float***, Kokkos::LayoutLeft> tensor;
  Kokkos::View<std::int64_t**, Kokkos::LayoutRight> table;
  Kokkos::View<Odd*> odd;
  Kokkos::View<int**> none;
};

// NOLINTNEXTLINE(misc-multiple-inheritance): that is how GoogleTest adds a parameter.
class Exchange : public OnRanks, public testing::WithParamInterface<Transport> {
 protected:
  static mpi::DomainOptions options() { return {{}, {}, mpi::Ghosts::images, GetParam()}; }
};
INSTANTIATE_TEST_SUITE_P(, Exchange, testing::Values(Transport::automatic, Transport::host),
                         [](auto const& test) { return test.index == 0 ? "automatic" : "host"; });

TEST_F(OnRanks, AnExchangeWithoutChecksHasTheSameResultAndNoReduction) {
  std::vector<std::vector<double>> results;
  for (auto const& options : {with_images(), without_checks()}) {
    auto domain = spread(gas(triclinic(), 300), 2, options);
    Kokkos::View<double*> const values("values", x.extent(0));
    Kokkos::deep_copy(domain.owned_rows(values), 1 + ranks.rank());
    auto const before = detail::Access::storage(ranks)->checks();
    for (int step = 0; step < 3; ++step) {
      domain.begin_forward(x, values);
      domain.end_forward();
      domain.begin_reverse(values);
      domain.end_reverse();
    }
    EXPECT_EQ(detail::Access::storage(ranks)->checks() - before, options.checks_exchanges ? 6 : 0);
    results.push_back(front_of(values, domain.owned() + domain.ghosts()));
  }
  EXPECT_GT(results[0].back(), 1);
  EXPECT_EQ(results[0], results[1]);
}

TEST_P(Exchange, MigrationBringsEachParticleHomeWithItsFields) {
  Box const box = Box::periodic(8, 16, 32);
  auto whole = gas(Box::periodic(50, 50, 50), 500);
  whole.box = box;
  whole.positions[0] = {-1, 15, 63};  // A corner of the box.
  auto wanted = options();
  wanted.origin = {-1, -1, -1};
  mpi::Domain<> domain(Space(), ranks, box, wanted);
  int const dealt = load(whole);
  Baggage bags(dealt);
  bags.stamp(deal(whole));
  domain.migrate(dealt, x, index, bags.tensor, bags.table, bags.odd, bags.none);

  auto const names = front_of(index, domain.owned());
  EXPECT_EQ(bags.stamp(names), 0);
  auto all = gather(names);
  std::sort(all.begin(), all.end());
  std::vector<int> each(500);
  std::iota(each.begin(), each.end(), 0);
  EXPECT_EQ(all, each);

  auto const grid = domain.grid();
  EXPECT_EQ(grid, (Triple<int>{1, 1, ranks.size()}));
  auto const positions = on_host(x);
  for (int i = 0; i < domain.owned(); ++i) {
    for (int k = 0; k < 3; ++k) {
      double const side = box.vector(k)[k];
      EXPECT_NEAR(positions(i, k), std::fmod(whole.positions[names[i]][k] + 1, side) - 1, 1e-13);
    }
    EXPECT_EQ(static_cast<int>((positions(i, 2) + 1) / 32 * grid[2]), ranks.rank());
  }

  domain.migrate(domain.owned(), x, index);
  EXPECT_EQ(front_of(index, domain.owned()), names);
}

TEST_P(Exchange, UsesTheTransportThatSuitsThisMpi) {
  // Only whoever starts the tests knows whether that MPI takes device memory.
  bool const is_aware = !on_gpu() || std::getenv("PLESIO_MPI_IS_GPU_AWARE") != nullptr;
  EXPECT_EQ(mpi::Domain<>(Space(), ranks, triclinic(), options()).transport(),
            GetParam() == Transport::automatic && is_aware ? Transport::direct : Transport::host);
}

TEST_P(Exchange, ChoosesTheGridWithTheLeastSurface) {
  auto flat = gas(Box::periodic(20, 20, 1), 200);
  flat.box = Box::open();
  auto const grid = spread(flat, 1, options()).grid();
  EXPECT_EQ(grid[2], 1);
  EXPECT_EQ(grid[0] * grid[1], ranks.size());
  EXPECT_EQ(std::min(grid[0], grid[1]), ranks.size() == 4 ? 2 : 1);
}

TEST_P(Exchange, ForwardGivesGhostsTheirOwnersRows) {
  auto domain = spread(gas(triclinic(), 150), 6, options());
  int const size = domain.owned() + domain.ghosts();
  EXPECT_GT(domain.ghosts(), 150);
  auto const names = front_of(index, size);
  Baggage const bags(size);
  bags.stamp(names, 1);
  bags.stamp(front_of(index, domain.owned()));
  domain.begin_forward_fields(bags.tensor, bags.none, bags.table, bags.odd);
  bags.stamp(front_of(index, domain.owned()), 2);
  domain.end_forward();
  EXPECT_EQ(bags.stamp(front_of(index, domain.owned()), 2), 0);
  EXPECT_EQ(bags.stamp(names), 14 * domain.owned());
}

TEST_P(Exchange, ForwardMovesImagesWithTheBox) {
  Box const box = triclinic();
  auto domain = spread(gas(box, 150), 6, options());
  auto const before = snapshot_of(x);
  // Columns of a wider view, in float.
  Kokkos::View<float**> const wide("wide", x.extent(0), 5);
  auto const host = Kokkos::create_mirror_view(wide);
  for (int n = 0; n < 3 * domain.owned(); ++n) host(n / 3, 1 + n % 3) = 2 * before(n / 3, n % 3);
  Kokkos::deep_copy(wide, host);
  auto const twice = [&](int a) { return detail::combine(Vector{2, 0, 0}, {box.vector(a)}); };
  domain.set_box({twice(0), twice(1), twice(2)}, {});
  domain.begin_forward(Kokkos::subview(wide, Kokkos::ALL, std::pair(1, 4)));
  domain.end_forward();
  Kokkos::deep_copy(host, wide);
  for (int i = 0; i < domain.owned() + domain.ghosts(); ++i) {
    for (int k = 0; k < 3; ++k) EXPECT_NEAR(host(i, 1 + k), 2 * before(i, k), 1e-5);
    EXPECT_EQ(host(i, 0) + host(i, 4), 0);
  }
}

TEST_P(Exchange, ReverseAddsEveryGhostToItsOwner) {
  for (auto const ghosts : {mpi::Ghosts::images, mpi::Ghosts::copies}) {
    auto wanted = options();
    wanted.ghosts = ghosts;
    auto domain = spread(gas(triclinic(), 150), 6, wanted);
    int const size = domain.owned() + domain.ghosts();
    auto const names = front_of(index, size);
    auto const everywhere = gather(names);
    Baggage const bags(size);
    bags.stamp(names);
    Vectors const f("f", size);
    Indices const ones("ones", size);
    Kokkos::deep_copy(f, 0.5);
    Kokkos::deep_copy(ones, 1);
    domain.begin_reverse(bags.tensor, ones, f, bags.table);
    Kokkos::deep_copy(f, 100);
    domain.end_reverse();

    auto const [t, r] = std::pair(on_host(bags.tensor), on_host(bags.table));
    auto const [forces, counts] = std::pair(on_host(f), on_host(ones));
    for (int i = 0; i < domain.owned(); ++i) {
      auto const copies = std::count(everywhere.begin(), everywhere.end(), names[i]);
      EXPECT_EQ(counts(i), copies);
      EXPECT_EQ(forces(i, 2), 100 + 0.5 * (copies - 1));
      EXPECT_EQ(t(i, 1, 0), copies * (10 * names[i] + 3));
      EXPECT_EQ(r(i, 4), copies * (-7 * names[i] - 4));
    }
  }
}

TEST_P(Exchange, TwoDomainsCanBeUnderWayAtOnce) {
  auto first = spread(gas(triclinic(), 150), 2, options());
  auto const [first_index, first_size] = std::pair(index, first.owned() + first.ghosts());
  auto second = spread(gas(triclinic(), 90, 2), 3, options());
  Baggage const a(first_size);
  Baggage const b(second.owned() + second.ghosts());
  a.stamp(front_of(first_index, first.owned()));
  b.stamp(front_of(index, second.owned()));
  first.begin_forward_fields(a.tensor, a.table, a.odd);
  second.begin_forward_fields(b.tensor, b.table, b.odd);
  first.end_forward();
  second.end_forward();
  EXPECT_EQ(a.stamp(front_of(first_index, first_size)), 0);
  EXPECT_EQ(b.stamp(front_of(index, second.owned() + second.ghosts())), 0);
}

TEST_P(Exchange, ASteadyStepAllocatesNothing) {
  auto domain = spread(gas(triclinic(), 300), 2, options());
  auto const step = [&] {
    domain.migrate(domain.owned(), x, index);
    domain.find_ghosts(2, x, index);
    domain.begin_forward(x);
    domain.end_forward();
    domain.begin_reverse(index);
    domain.end_reverse();
  };
  step();
  auto const events = watch(step);
  EXPECT_EQ(events.allocations, std::vector<std::string>());
  EXPECT_GT(events.kernels.size(), 10U);
}

}  // namespace
}  // namespace plesio::test
