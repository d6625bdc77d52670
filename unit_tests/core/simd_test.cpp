#include <hwy/targets.h>

#include "harness/md_systems.hpp"
#include "harness/paths.hpp"

namespace plesio::test {
namespace {

TEST_P(EveryPath, IsExactOnEachInstructionSetOfThisCpu) {
  if (GetParam().kernels != Kernels::native || GetParam().name.rfind("Cuda", 0) == 0) {
    GTEST_SKIP() << "this path has no SIMD kernels";
  }
  for (auto const target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_EQ(expect_always_exact(crystal(6, 1), 2), 216 * 32);
    EXPECT_GT(expect_exact(gas(Box::periodic(5, 5, 5), 1500), 2.4, {}), 0);
    EXPECT_GT(expect_exact(gas(Box::periodic(9, 9, 9), 701), 1.7, {true}), 0);
    EXPECT_GT(expect_exact({molecules(triclinic(), 300), every_rule(3)}, {true}), 0);
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace plesio::test
