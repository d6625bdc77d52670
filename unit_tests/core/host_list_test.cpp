#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <initializer_list>

#include <plesio/plesio.hpp>

#include "harness/errors.hpp"

namespace plesio::test {
namespace {

template <class T>
Kokkos::View<T*, Kokkos::HostSpace> view_of(std::initializer_list<T> values) {
  Kokkos::View<T*, Kokkos::HostSpace> const view("values", values.size());
  std::copy(values.begin(), values.end(), view.data());
  return view;
}

auto list_of(std::initializer_list<std::int64_t> offsets, std::initializer_list<int> indices,
             Options const& options = {}) {
  return host_list({view_of(offsets), view_of(indices), {}}, options);
}

TEST(HostList, HasTheRowsOfItsArrays) {
  auto const list = list_of({0, 2, 2, 3}, {1, 2 | 1 << 30, 0});
  EXPECT_EQ(list.size(), 3);
  EXPECT_EQ(list.pairs(), 3);
  EXPECT_EQ(list.max_count(), 2);
  EXPECT_EQ(list.count(1), 0);
  EXPECT_EQ(list.neighbor(0, 1), 2);
  EXPECT_EQ(list.special(0, 1), 1);
  EXPECT_EQ(list.neighbor(2, 0), 0);
}

TEST(HostList, RefusesArraysThatDisagree) {
  EXPECT_TRUE(refuses([] { return list_of({}, {}); }, "offsets must start at 0"));
  EXPECT_TRUE(refuses([] { return list_of({1, 1}, {0}); }, "offsets must start at 0"));
  EXPECT_TRUE(refuses([] { return list_of({0, 2, 1}, {0}); }, "row 1 an impossible length"));
  EXPECT_TRUE(refuses([] { return list_of({0, 2}, {0}); }, "there are 1 entries"));
  EXPECT_TRUE(refuses([] { return list_of({0, 1}, {1}); }, "entry 0 is 1"));
  Options options;
  options.shifts = true;
  EXPECT_TRUE(refuses([&] { return list_of({0, 1}, {0}, options); }, "and 0 shifts"));
}

}  // namespace
}  // namespace plesio::test
