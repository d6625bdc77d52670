#include <gtest/gtest.h>

#include <Kokkos_Core.hpp>

#include "harness/device.hpp"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  if (GTEST_FLAG_GET(list_tests)) return RUN_ALL_TESTS();
  if (!plesio::test::kokkos_can_start()) return 0;
  Kokkos::ScopeGuard const kokkos(argc, argv);
  return RUN_ALL_TESTS();
}
