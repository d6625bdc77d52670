#include <climits>

#include "harness/errors.hpp"
#include "harness/pair_history.hpp"
#include "mpi/world.hpp"

namespace plesio::test {
namespace {

TEST_F(OnRanks, PairValuesEqualAMapThroughMigrationsInsertionsAndDeletions) {
  Options options;
  options.half = options.newton = true;
  Builder builder(Space(), options);
  NeighborList<> list;
  mpi::Domain<> domain(Space(), ranks, WanderingGas::box(), with_images());
  WanderingGas gas;
  GasArrays arrays;
  auto const build_and_restore = [&] {
    auto particles = domain.particles(arrays.x);
    particles.ids = domain.all_rows(arrays.ids);
    builder.build(list, particles, domain.local_box(), WanderingGas::cutoff);
    arrays.history.restore(list, particles, domain.local_box(), WanderingGas::box());
    return particles;
  };
  int old = 0;
  for (int step = 0, first_new = 0; step < 1000 && !ranks.any(HasFailure()); ++step) {
    int const count = arrays.follow(gas, domain.owned(), is_last() ? first_new : INT_MAX);
    first_new = gas.positions.rbegin()->first + 1;
    domain.migrate(count, arrays.x, arrays.ids, arrays.history.field());
    domain.find_ghosts(WanderingGas::cutoff, arrays.x, arrays.ids, arrays.history.field());
    auto const particles = build_and_restore();
    old += gas.check_and_age(list, arrays.x, arrays.names(domain.owned() + domain.ghosts()),
                             arrays.history);
    arrays.history.save(list, particles, domain.local_box());
    gas.step();
  }
  auto const counts = gather(std::vector{old});
  EXPECT_GT(std::accumulate(counts.begin(), counts.end(), 0), 30000);

  domain.find_ghosts(WanderingGas::cutoff, arrays.x, arrays.ids);
  if (domain.ghosts() > 0) {
    EXPECT_TRUE(refuses(build_and_restore, "copy it to ghosts"));
  }
}

}  // namespace
}  // namespace plesio::test
