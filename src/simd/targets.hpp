#pragma once

// Vectors whose size is not known at compile time cannot be members of a class. The few CPUs
// that end at SSSE3 are not worth the time that it takes to compile, and run the plainest code.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
