// What goes wrong on the last rank is thrown on all, and afterwards everything works.

#include <cmath>
#include <stdexcept>

#include "harness/errors.hpp"
#include "mpi/world.hpp"

namespace plesio::test {
namespace {

class OnOneRank : public OnRanks {
 protected:
  /// The whole message of an error on the last rank.
  [[nodiscard]] std::string blamed(std::string const& cause) const {
    return ranks.size() == 1 ? cause : "rank " + std::to_string(ranks.size() - 1) + ": " + cause;
  }

  /// Messages too long for MPI to send without a receiver.
  void forward_much() {
    Kokkos::View<double**> const wide("wide", x.extent(0), 600);
    Kokkos::deep_copy(domain.owned_rows(wide), 7);
    domain.begin_forward_fields(wide);
    domain.end_forward();
    EXPECT_EQ(on_host(wide)(domain.owned() + domain.ghosts() - 1, 599), 7);
  }

  void TearDown() override {  // NOLINT(readability-identifier-naming)
    domain.migrate(domain.owned(), x, index);
    domain.find_ghosts(2, x, index);
    forward_much();
    EXPECT_EQ(gather(front_of(index, domain.owned())).size(), 300U);
  }

  mpi::Domain<> domain = spread(gas(triclinic(), 300), 2);
};

TEST_F(OnOneRank, ABadPositionStopsMigrationAndLosesNothing) {
  auto const names = front_of(index, domain.owned());
  auto const good = snapshot_of(x);
  for (double const value : {std::nan(""), HUGE_VAL, 1e15}) {
    if (is_last()) Kokkos::deep_copy(Kokkos::subview(x, 3, 1), value);
    EXPECT_TRUE(refuses([&] { domain.migrate(domain.owned(), x, index); },
                        blamed("the position of particle 3 is not finite")));
    EXPECT_TRUE(refuses([&] { domain.find_ghosts(2, x, index); }, blamed("the position of")));
  }
  EXPECT_EQ(front_of(index, domain.owned()), names);
  Kokkos::deep_copy(x, good);
}

TEST_F(OnOneRank, BadArgumentsAreNamed) {
  Indices few("few", is_last() ? 1 : x.extent(0));
  EXPECT_TRUE(
      refuses([&] { domain.migrate(domain.owned(), x, few); }, blamed("field 1 has 1 rows")));
  EXPECT_TRUE(refuses([&] { domain.migrate(is_last() ? -1 : 0, x); }, blamed("-1 particles")));
  EXPECT_TRUE(refuses([&] { domain.find_ghosts(is_last() ? -1 : 2, x); }, blamed("the reach")));
  mpi::Domain<> of_images(Space(), ranks, triclinic(), with_images());
  Vectors few_x("few", 1);
  of_images.migrate(1, few_x);
  EXPECT_TRUE(refuses([&] { of_images.find_ghosts(1e4, few_x); }, "a million images"));
  EXPECT_TRUE(
      refuses([&] { domain.find_ghosts(2, x, index, index); }, "1 and 2 are the same view"));
  EXPECT_TRUE(refuses([&] { domain.begin_forward(x); }, "needs a find_ghosts"));
  Kokkos::View<double**> planar("planar", x.extent(0), 2);
  EXPECT_TRUE(refuses([&] { domain.find_ghosts(2, planar); }, "3"));
  EXPECT_TRUE(refuses([&] { return domain.all_rows(Indices("none", 0)); }, "has 0 rows"));

  mpi::DomainOptions options;
  options.grid = {is_last() ? 3 : 0, 0, 0};
  EXPECT_TRUE(refuses([&] { return mpi::Domain<>(Space(), ranks, triclinic(), options); },
                      blamed("a grid of 3 by 0 by 0 does not fit")));
  EXPECT_TRUE(refuses([&] { mpi::Domain<>(Space(), ranks, triclinic()).find_ghosts(2, x); },
                      "needs a migrate"));
  EXPECT_TRUE(refuses([] { return mpi::Communicator(MPI_COMM_NULL); }, "MPI_COMM_NULL"));
}

TEST_F(OnOneRank, AShortViewEndsAnExchangeThatOthersHaveBegun) {
  Kokkos::View<double**> const wide("wide", is_last() ? 1 : x.extent(0), 600);
  auto const forward = [&] {
    domain.begin_forward_fields(wide);
    domain.end_forward();
  };
  auto const reverse = [&] {
    domain.begin_reverse(wide);
    domain.end_reverse();
  };
  EXPECT_TRUE(refuses(forward, blamed("field 0 has 1 rows")));
  EXPECT_TRUE(refuses(reverse, blamed("field 0 has 1 rows")));
  forward_much();
}

TEST_F(OnOneRank, CallsOutOfOrderAreRefused) {
  EXPECT_TRUE(refuses([&] { domain.end_forward(); }, "needs a begin_forward"));
  domain.begin_forward(x);
  EXPECT_TRUE(refuses([&] { domain.end_reverse(); }, "needs a begin_reverse"));
  domain.begin_forward(x);
  EXPECT_TRUE(refuses([&] { domain.begin_forward(x); }, "under way"));
  domain.begin_forward(x);
  EXPECT_TRUE(refuses([&] { domain.migrate(domain.owned(), x); }, "under way"));
}

TEST_F(OnOneRank, AnotherCallOrArgumentIsNoticed) {
  if (ranks.size() == 1) GTEST_SKIP() << "one rank agrees with itself";
  Kokkos::View<double**> const wide("wide", x.extent(0), is_last() ? 700 : 600);
  auto const forward = [&] {
    domain.begin_forward_fields(wide);
    domain.end_forward();
  };
  EXPECT_TRUE(refuses(forward, "fields of [700 double]"));
  EXPECT_TRUE(refuses([&] { is_last() ? void(ranks.any()) : forward(); }, "the ranks disagree"));
  EXPECT_TRUE(refuses([&] { is_last() ? ranks.together([&] { ranks.any(); }) : void(ranks.any()); },
                      "only some call any inside together"));
  EXPECT_TRUE(refuses([&] { domain.find_ghosts(is_last() ? 2.5 : 2, x); }, "within 2.5"));
  if (is_last()) domain.set_box(Box::periodic(9, 8, 10), {});
  EXPECT_TRUE(refuses([&] { domain.migrate(domain.owned(), x); }, "(0, 8, 0)"));
  domain.set_box(triclinic(), {});
}

TEST_F(OnOneRank, AShortViewEndsExchangesWithoutChecksThatOthersGoOnWith) {
  auto unchecked = spread(gas(Box::periodic(90, 6, 6), 300), 1, without_checks());
  Kokkos::View<double**> const wide("wide", x.extent(0), 600);
  for (int const bad_step : {0, 3, 9}) {
    auto const work = [&] {
      for (int step = 0; step < 10; ++step) {
        bool const is_bad = step == bad_step && is_last();
        unchecked.begin_forward_fields(is_bad ? decltype(wide)("short", 1, 600) : wide);
        unchecked.end_forward();
      }
    };
    EXPECT_TRUE(refuses([&] { ranks.together(work); }, blamed("field 0 has 1 rows")));
  }
  // No message of the exchanges that were cut short may arrive now.
  Kokkos::deep_copy(unchecked.owned_rows(wide), 7);
  unchecked.begin_forward_fields(wide);
  unchecked.end_forward();
  auto const values = on_host(wide);
  for (int i = 0; i < unchecked.owned() + unchecked.ghosts(); ++i) ASSERT_EQ(values(i, 599), 7);
  domain = std::move(unchecked);
}

TEST_F(OnOneRank, TheCallersOwnErrorReachesAllWhereverItIsThrown) {
  constexpr int places = 7;
  for (int trial = 0; trial < 2 * places; ++trial) {
    int const place = trial % places;
    std::string message = "nothing";
    try {
      ranks.together([&] {
        int passed = 0;
        auto const hazard = [&] {
          if (passed++ == place && is_last()) throw std::out_of_range("my own fault");
        };
        hazard();
        auto inner = spread(gas(triclinic(), 300), 2,
                            trial < places ? mpi::DomainOptions() : without_checks());
        Kokkos::View<double**> const wide("wide", x.extent(0), 600);
        hazard();
        inner.begin_forward_fields(wide);
        hazard();
        inner.end_forward();
        ranks.together([&] {
          hazard();
          inner.begin_reverse(wide);
          hazard();
        });
        inner.end_reverse();
        hazard();
        ranks.any();
        hazard();
      });
    } catch (InvalidInput const&) {
      message = "the wrong type";
    } catch (Error const& error) {
      message = error.what();
    }
    EXPECT_EQ(message, blamed("my own fault")) << trial;
  }
}

TEST_F(OnOneRank, AnErrorThatOthersSwallowOrRewordStillEndsTogether) {
  auto const work = [&] {
    if (is_last()) throw InvalidInput("the cause");
    for (int n = 0; n < 3; ++n) EXPECT_TRUE(refuses([&] { ranks.any(); }, blamed("the cause")));
    if (ranks.rank() % 2 == 0) throw Error("something else");
  };
  EXPECT_TRUE(refuses([&] { ranks.together(work); }, blamed("the cause")));
  EXPECT_TRUE(ranks.any(is_last()));
  EXPECT_FALSE(ranks.any(false));
}

}  // namespace
}  // namespace plesio::test
