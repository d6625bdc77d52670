// A build does not depend on what its builder did before, or on what other builders do meanwhile.

#include <thread>

#include "harness/errors.hpp"
#include "harness/md_systems.hpp"
#include "harness/paths.hpp"

namespace plesio::test {
namespace {

Request spheres(Box const& box, double radius) {
  Request request(gas(box, 600), 0.1);
  request.rules.add_radii = true;
  request.system.radii.assign(600, radius);
  return request;
}

Options fixed(int capacity) {
  Options options;
  options.capacity = capacity;
  return options;
}

TEST_P(EveryPath, ForgetsTheRadiiOfEarlierBuilds) {
  Box const box = Box::periodic(20, 20, 20);
  Request const small = spheres(box, 0.5);
  auto const fresh = builder(fixed(200))(small);
  auto const rebuild = builder(fixed(200));
  EXPECT_TRUE(refuses([&] { return rebuild(spheres(box, 50)); }, "shifts"));
  EXPECT_TRUE(rebuild(small).rows == fresh.rows);

  auto const after_large = [&] {
    auto again = builder(fixed(200));
    EXPECT_TRUE(again(spheres(box, 3)).fitted);
    return again;
  };
  // The old radii would not suit this box.
  Request const narrow = spheres(Box::periodic(8, 8, 8), 0.5);
  EXPECT_EQ(after_large()(narrow).pairs, build(narrow.system, narrow.rules).pairs);

  // On a GPU, the host hears of the new radii from `finish`. The masks show the size of the cells.
  auto const slowed = after_large();
  EXPECT_EQ(slowed(small).pairs, fresh.pairs);
  EXPECT_EQ(slowed(small).statistics.mask_bytes, fresh.statistics.mask_bytes);
}

TEST_P(EveryPath, IgnoresRadiiWithoutTheirRule) {
  Request request = spheres(triclinic(), std::nan(""));
  request.rules = 1.5;
  EXPECT_EQ(builder()(request).pairs, build(gas(triclinic(), 600), 1.5).pairs);
}

TEST_P(EveryPath, TakesTheMostTypes) {
  Request request(molecules(triclinic(), 300), 2);
  for (int& type : request.system.types) type *= 10922;
  request.rules.types = 32768;
  request.rules.type_cutoffs = {{0, 32766, 1}};
  request.rules.excluded_types = {{10922, 10922}};
  EXPECT_GT(expect_exact(request, {}), 0);
}

TEST_P(EveryPath, BuildsInSeveralThreadsAtOnce) {
  constexpr int count = 3;
  std::vector<Request> requests;
  std::vector<Options> options(count);
  options[1].sorted = options[1].split = true;
  options[2].nearest = 5;
  std::vector<Built> alone;
  for (int n = 0; n < count; ++n) {
    requests.emplace_back(molecules(Box::periodic(12, 12, 12), 500, n + 1), every_rule(2));
    alone.push_back(builder(options[n])(requests[n]));
  }
  auto const work = [&](int n) {
    auto const rebuild = builder(options[n]);
    for (int k = 0; k < 20; ++k) EXPECT_TRUE(rebuild(requests[n]).rows == alone[n].rows);
  };
  std::vector<std::thread> threads(count);
  for (int n = 0; n < count; ++n) threads[n] = std::thread(work, n);
  for (auto& thread : threads) thread.join();
}

}  // namespace
}  // namespace plesio::test
