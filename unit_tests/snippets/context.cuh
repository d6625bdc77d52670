#pragma once

// What the manual's CUDA blocks take as given.

#include <cstdint>
#include <iostream>

#include <plesio/cuda/block_raking.cuh>
#include <plesio/cuda/check.hpp>
#include <plesio/cuda/launch_shape.hpp>
#include <plesio/cuda/occupancy.hpp>

namespace manual {

extern cudaStream_t stream;
extern float* x;
extern std::int64_t n;
constexpr int count = 1;

}  // namespace manual
