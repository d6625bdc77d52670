// The list that keeps its ghosts, against a list of the whole system.

#include <plesio/mpi/verlet_list.hpp>
#include <plesio/pair_loops.hpp>

#include <optional>

#include "harness/errors.hpp"
#include "harness/watch.hpp"
#include "mpi/world.hpp"

namespace plesio::test {
namespace {

/// Three loops that depend on each other, as those of a many-body potential do.
struct Passes {
  Kokkos::View<double*> densities;
  Kokkos::View<Vector*> pushes;
  Kokkos::View<Vector*> gifts;

  struct Density {
    template <class Real>
    KOKKOS_FUNCTION void operator()(Pair<Real> const& pair, Real& on_i, Real& on_j) const {
      on_i += 4 - pair.squared_distance;
      on_j += 4 - pair.squared_distance;
    }
  };
  struct Push {
    template <class Real>
    KOKKOS_FUNCTION void operator()(Pair<Real> const& pair, Real const& a, Real const& b,
                                    Triple<Real>& on_i, Triple<Real>& on_j) const {
      on_i -= (a + 2 * b) * pair.vector;
      on_j += (b + 2 * a) * pair.vector;
    }
  };
  struct Give {
    KOKKOS_FUNCTION void operator()(Row<Pair<>, Vector> const& row, Vector& on_i) const {
      for (int k = 0; k < row.size(); ++k) on_i += row[k].vector;
      for (int k = 0; k < row.size(); ++k) row.on(k) += row[k].squared_distance * on_i;
    }
  };
  template <class Sum>
  struct Keep {
    Kokkos::View<Sum*> sums;

    KOKKOS_FUNCTION void operator()(int i, Sum const& sum) const { sums(i) = sum; }
  };

  enum class Rows : std::uint8_t { first, last, never };

  template <class Pairs>
  Passes(Pairs const& pairs, Rows rows)
      : densities("densities", pairs.size()),
        pushes("pushes", pairs.size()),
        gifts("gifts", pairs.size()) {
    if (rows == Rows::first) sum_rows<Vector>(pairs, Give{}, Keep<Vector>{gifts});
    sum_interactions<double>(pairs, in_lanes(Density{}), Keep<double>{densities});
    sum_interactions<Vector>(with_owners_data(pairs, densities), in_lanes(Push{}),
                             Keep<Vector>{pushes});
    if (rows == Rows::last) sum_rows<Vector>(pairs, Give{}, Keep<Vector>{gifts});
  }
};

class ListOnRanks : public OnRanks {
 protected:
  /// Moves each particle by a step of its own, here and in `whole`.
  void drift(io::Snapshot& whole, int owned) const {
    auto const step = [](int i) { return 0.03 * Vector{i % 3 - 1.0, i % 5 / 2.0 - 1, 1}; };
    for (std::size_t i = 0; i < whole.positions.size(); ++i)
      whole.positions[i] += step(static_cast<int>(i));
    auto const own = snapshot_of(x);
    auto const indices = front_of(index, owned);
    for (int n = 0; n < 3 * owned; ++n) own(n / 3, n % 3) += step(indices[n / 3])[n % 3];
    Kokkos::deep_copy(x, own);
  }

  void expect_as_whole(Passes const& own, io::Snapshot const& whole, int owned,
                       Passes::Rows rows = Passes::Rows::last) const {
    VerletList alone(Space(), 2, 0);
    alone.update(io::positions_view(Space(), whole), whole.box);
    Passes const expected(alone, rows);
    auto const indices = front_of(index, owned);
    EXPECT_EQ(gather(indices).size(), whole.positions.size());
    for (auto const member : {&Passes::pushes, &Passes::gifts}) {
      auto const all = on_host(expected.*member);
      auto const part = on_host(own.*member);
      double error = 0;
      for (int i = 0; i < owned; ++i) error += norm(part(i) - all(indices[i]));
      EXPECT_LT(error, 1e-8);
    }
  }
};

TEST_F(ListOnRanks, GivesTheSumsOfTheWholeSystemAtEachStep) {
  for (auto const& options : {mpi::DomainOptions(), without_checks()}) {
    io::Snapshot whole = gas({{12, 0, 0}, {2, 60, 0}, {-3, 1, 11}}, 1500);
    mpi::Domain<> domain(Space(), ranks, whole.box, options);
    mpi::VerletList<> pairs(domain, load(whole), 2, 0.3);
    int rebuilds = 0;
    for (int step = 0; step < 8; ++step) {
      bool const has_rebuilt = pairs.update(x, index);
      rebuilds += static_cast<int>(has_rebuilt);
      std::optional<Passes> own;
      Events const events = watch(
          [&] { own.emplace(pairs, step % 2 == 0 ? Passes::Rows::first : Passes::Rows::last); });
      if (!own) FAIL() << "the loops have not run";
      expect_as_whole(*own, whole, domain.owned());
      // The data are gathered for the inner tiles, and then for the border.
      if (domain.ghosts() > 0 && domain.owned() > 0) {
        EXPECT_EQ(std::count(events.kernels.begin(), events.kernels.end(), "plesio::pairs::gather"),
                  2);
      }
      drift(whole, domain.owned());
    }
    EXPECT_EQ(rebuilds, 3);
    pairs.wait();
  }
}

TEST_F(ListOnRanks, GivesThoseSumsWithEachPairOnce) {
  std::int64_t entries[2]{};
  for (bool const newton : {false, true}) {
    io::Snapshot whole = gas({{12, 0, 0}, {2, 30, 0}, {-3, 1, 11}}, 1500);
    mpi::Domain<> domain(Space(), ranks, whole.box);
    PairOptions options;
    options.half = true;
    options.newton = newton;
    mpi::VerletList<> pairs(domain, load(whole), 2, 0.3, options,
                            [&](auto& particles) { particles.ids = index; });
    for (int step = 0; step < 5; ++step) {
      pairs.update(x, index);
      expect_as_whole(Passes(pairs, Passes::Rows::never), whole, domain.owned(),
                      Passes::Rows::never);
      drift(whole, domain.owned());
    }
    entries[static_cast<int>(newton)] = pairs.entries();
    pairs.wait();
  }
  EXPECT_LE(entries[1], entries[0]);
}

TEST_F(ListOnRanks, ThrowsOnAllRanksAndRecovers) {
  io::Snapshot const whole = gas(triclinic(), 400);
  mpi::Domain<> domain(Space(), ranks, whole.box);
  mpi::VerletList<> pairs(domain, load(whole), 2, 0.3);
  EXPECT_TRUE(pairs.update(x, index));
  auto const good = snapshot_of(x);
  if (ranks.rank() == 0) Kokkos::deep_copy(Kokkos::subview(x, 0, 1), NAN);
  EXPECT_TRUE(refuses([&] { pairs.update(x, index); }, "finite"));
  auto const sorted = snapshot_of(x);
  for (std::size_t n = 0; n < sorted.extent(0); ++n) {
    if (std::isnan(sorted(n, 1))) sorted(n, 1) = good(0, 1);
  }
  Kokkos::deep_copy(x, sorted);
  EXPECT_TRUE(pairs.update(x, index));
  expect_as_whole(Passes(pairs, Passes::Rows::last), whole, domain.owned());
  EXPECT_TRUE(refuses(
      [&] {
        return mpi::VerletList<>(domain, 0, 2, 0.3, {false, Kernels::automatic, 0.1, 4});
      },
      "nearest"));
}

}  // namespace
}  // namespace plesio::test
