// A change of the unit of length changes nothing else, or is refused.

#include <plesio/plesio.hpp>

#include <functional>
#include <numeric>

#include "harness/errors.hpp"
#include "harness/systems.hpp"
#include "harness/visited_pairs.hpp"
#include "support/upload.hpp"

namespace plesio::test {
namespace {

/// Its unit is a power of two, so that all lengths round alike.
struct Scaled {
  Scaled(int exponent, bool is_periodic)
      : unit(std::ldexp(1.0, exponent)), system(gas(Box::periodic(3, 3, 3), 30)) {
    for (Vector& position : system.positions) position = unit * position;
    system.box = is_periodic ? Box::periodic(3 * unit, 3 * unit, 3 * unit) : Box::open();
    x = io::positions_view(Space(), system);
  }

  double unit;
  support::System system;
  Kokkos::View<double* [3]> x;
};

class Units : public EachKernels {
 protected:
  static NeighborList<> list_of(Scaled const& scaled, double cutoff, int nearest = 0) {
    Options chosen = options();
    chosen.shifts = chosen.sorted = true;
    chosen.nearest = nearest;
    return build(Space(), scaled.x, scaled.system.box, cutoff * scaled.unit, chosen);
  }

  /// The sum of the squares that each way of measuring in float gives, in the unit.
  static std::vector<std::function<double()>> float_measures(Scaled const& s) {
    auto const sum = [&s](auto const& pairs) {
      double total = 0;
      for (auto const& pair : visited<Space>(pairs))
        total += pair.squared_distance / s.unit / s.unit;
      return total;
    };
    auto const of_edges = [&s](NeighborList<> const& list) {
      auto const lengths = on_host(edges<float>(Space(), list, s.x, s.system.box, "d").distances);
      double total = 0;
      for (std::size_t n = 0; n < lengths.size(); ++n) total += std::pow(lengths(n) / s.unit, 2);
      return total;
    };
    auto const updated = [&s](double cutoff, int nearest) {
      PairOptions chosen;
      chosen.nearest = nearest;
      VerletList<Space, float> pairs(Space(), cutoff * s.unit, 0, chosen);
      pairs.update(s.x, s.system.box);
      return pairs;
    };
    using Listed = ListPairs<Space, float>;
    return {[=, &s] { return sum(Listed(Space(), list_of(s, 1), s.x, s.system.box, s.unit)); },
            [=, &s] {
              return sum(Listed(Space(), list_of(s, no_cutoff, 3), s.x, s.system.box, no_cutoff));
            },
            [=, &s] { return sum(CellPairs<Space, float>(Space(), s.x, s.system.box, s.unit)); },
            [=] { return sum(updated(1, 0)); },
            [=] { return sum(updated(no_cutoff, 3)); },
            [=, &s] { return of_edges(list_of(s, 1)); },
            [=, &s] { return of_edges(list_of(s, no_cutoff, 3)); }};
  }
};
PLESIO_ON_EACH_KERNELS(Units);

TEST_P(Units, AreRefusedWhereFloatsCannotHoldThem) {
  Scaled const usual(0, true);
  for (int const exponent : {-160, -40, 40, 160}) {
    Scaled const scaled(exponent, true);
    for (std::size_t n = 0; n < float_measures(usual).size(); ++n) {
      SCOPED_TRACE(testing::Message() << exponent << ", measure " << n);
      if (std::abs(exponent) > 100) {
        EXPECT_TRUE(refuses(float_measures(scaled)[n], "use double or another unit"));
      } else {
        EXPECT_NEAR(float_measures(scaled)[n]() / float_measures(usual)[n](), 1, 1e-6);
      }
    }
  }
}

TEST_P(Units, AreRefusedWhereTheSquaresOfTheNearestAreNoDoubles) {
  auto const rows = [](int exponent) {
    return support::rows_of(host_copy(Space(), list_of({exponent, false}, no_cutoff, 4)));
  };
  for (int const sign : {-1, 1}) {
    EXPECT_EQ(rows(480 * sign), rows(0));
    EXPECT_TRUE(refuses([&] { return rows(560 * sign); }, "use another unit"));
  }
}

TEST_P(Units, LetPairDataTellImagesApart) {
  for (int const exponent : {-240, 0, 240}) {
    Scaled const scaled(exponent, true);
    std::vector<int> ids(scaled.system.size());
    std::iota(ids.begin(), ids.end(), 0);
    Particles particles(scaled.x);
    particles.ids = support::copy_to(Space(), "ids", ids);
    NeighborList<> const list = list_of(scaled, 2);
    PairData<int> data(Space(), 100);
    data.restore(list, particles, scaled.system.box);
    std::vector<int> values(data.values().size());
    std::iota(values.begin(), values.end(), 1);
    Kokkos::deep_copy(data.values(), support::copy_to(Space(), "values", values));
    data.save(list, particles, scaled.system.box);
    Kokkos::deep_copy(data.values(), 0);
    data.restore(list, particles, scaled.system.box);
    EXPECT_TRUE(
        std::equal(values.begin(), values.begin() + list.pairs(), on_host(data.values()).data()))
        << exponent;
  }
}

}  // namespace
}  // namespace plesio::test
