#pragma once

#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

#include <vector>

namespace plesio::test {

/// The limits of a GPU, from the table of compute capabilities in the CUDA programming guide.
inline cudaDeviceProp described_device(int architecture, int threads, int blocks, int shared_kib) {
  cudaDeviceProp device{};
  device.major = architecture / 10;
  device.minor = architecture % 10;
  device.warpSize = 32;
  device.multiProcessorCount = 132;
  device.maxThreadsPerBlock = 1024;
  device.maxThreadsPerMultiProcessor = threads;
  device.maxBlocksPerMultiProcessor = blocks;
  device.regsPerBlock = device.regsPerMultiprocessor = 65536;
  device.sharedMemPerBlock = std::size_t{48} * 1024;
  device.sharedMemPerMultiprocessor = std::size_t{1024} * shared_kib;
  device.reservedSharedMemPerBlock = architecture >= 80 ? 1024 : 0;
  device.sharedMemPerBlockOptin =
      device.sharedMemPerMultiprocessor - device.reservedSharedMemPerBlock;
  device.maxGridSize[0] = 2147483647;
  device.maxGridSize[1] = device.maxGridSize[2] = 65535;
  return device;
}

inline cudaDeviceProp hopper() { return described_device(90, 2048, 32, 228); }

inline std::vector<cudaDeviceProp> described_devices() {
  return {described_device(70, 2048, 32, 96),  described_device(75, 1024, 16, 64),
          described_device(80, 2048, 32, 164), described_device(86, 1536, 16, 100),
          described_device(89, 1536, 24, 100), hopper()};
}

inline cudaFuncAttributes described_kernel(int registers, std::size_t shared_bytes = 0) {
  cudaFuncAttributes kernel{};
  kernel.numRegs = registers;
  kernel.sharedSizeBytes = shared_bytes;
  kernel.maxThreadsPerBlock = 1024;
  kernel.maxDynamicSharedSizeBytes = static_cast<int>(std::size_t{48} * 1024 - shared_bytes);
  kernel.preferredShmemCarveout = -1;
  return kernel;
}

/// Tests of this fixture need a GPU.
class Gpu : public testing::Test {
 protected:
  void SetUp() override {
    int devices = 0;
    if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) GTEST_SKIP() << "no GPU";
  }
};

}  // namespace plesio::test
