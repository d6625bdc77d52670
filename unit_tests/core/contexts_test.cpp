// What a call leaves of its thread's CUDA state, and what a graph may outlive.

#include <thread>

#include <plesio/plesio.h>
#include <plesio/plesio.hpp>

#include "harness/errors.hpp"
#include "harness/graphs.hpp"
#include "harness/systems.hpp"
#include "harness/visited_pairs.hpp"
#include "support/upload.hpp"

#ifdef PLESIO_NATIVE_CUDA
#include "base/cuda_driver.hpp"
#include "cuda/launch/launcher.hpp"
#endif

namespace plesio::test {
namespace {

#ifdef PLESIO_NATIVE_CUDA

bool has_two_gpus() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess && count > 1;
}

/// Builds a list of two particles at `positions` through the C interface.
plesio_status build_from_c(int memory, double* positions) {
  plesio_options options{};
  plesio_particles particles{};
  plesio_rules rules{};
  plesio_input input{};
  options.size = sizeof options;
  options.memory = memory;
  particles.size = sizeof particles;
  particles.positions = {positions, PLESIO_FLOAT64, 2, 3, 0, 0};
  rules.size = sizeof rules;
  rules.cutoff = 1;
  input.size = sizeof input;
  input.particles = &particles;
  input.rules = &rules;
  plesio_builder* builder = nullptr;
  plesio_list* list = nullptr;
  EXPECT_EQ(plesio_builder_create(&options, &builder), PLESIO_OK);
  EXPECT_EQ(plesio_list_create(builder, &list), PLESIO_OK);
  plesio_status const status = plesio_build(builder, list, &input, nullptr);
  plesio_list_destroy(list);
  plesio_builder_destroy(builder);
  return status;
}

void build_on_both() {
  double on_host[6] = {};
  EXPECT_EQ(build_from_c(PLESIO_HOST, on_host), PLESIO_OK);
  void* on_device = nullptr;
  {
    detail::KeptContext const kept;
    cudaSetDevice(Space().cuda_device());
    cudaMalloc(&on_device, sizeof on_host);
    cudaMemset(on_device, 0, sizeof on_host);
    cudaDeviceSynchronize();
  }
  EXPECT_EQ(build_from_c(PLESIO_DEVICE, static_cast<double*>(on_device)), PLESIO_OK);
  EXPECT_EQ(build_from_c(PLESIO_HOST, static_cast<double*>(on_device)), PLESIO_INVALID_INPUT);
  EXPECT_TRUE(contains(plesio_message(), "positions is on a GPU"));
  detail::KeptContext const kept;
  cudaFree(on_device);
}

TEST(CudaContext, StaysAbsentInAThreadThatCallsTheCInterface) {
  std::thread([] {
    build_on_both();
    EXPECT_EQ(detail::KeptContext::current(), nullptr);
  }).join();
}

TEST(CudaContext, StaysOnAnotherGpuInAThreadThatCallsTheCInterface) {
  if (!has_two_gpus()) GTEST_SKIP() << "this needs two GPUs";
  std::thread([] {
    int const other = Space().cuda_device() == 0 ? 1 : 0;
    int current = -1;
    cudaSetDevice(other);
    build_on_both();
    cudaGetDevice(&current);
    EXPECT_EQ(current, other);
  }).join();
}

TEST(CudaContext, IsNotMadeOnTheFirstGpuByWorkOnTheSecond) {
  if (!has_two_gpus()) GTEST_SKIP() << "this needs two GPUs";
  std::thread([] {
    { detail::cuda::DeviceGuard const guard(1); }
    EXPECT_EQ(detail::KeptContext::current(), nullptr);
  }).join();
}

TEST(CudaGraph, OutlivesItsVerletList) {
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  {
    Space const exec(stream);
    Box const box = Box::periodic(20, 20, 20);
    auto const x = io::positions_view(exec, gas(box, 8000));
    StoreDigest<Space> const store{Kokkos::View<Digest*>("sums", 8000)};
    cudaGraphExec_t graph = nullptr;
    {
      VerletList pairs(exec, 2, 0.3);
      pairs.update(x, box);
      graph = capture(stream, [&] {
        pairs.update(x, box);
        sum_per_particle<Digest>(pairs, AddDigest{}, store);
      });
    }
    // This would take the memory that the list has freed.
    Kokkos::View<int*> const later("later", 1 << 22);
    Kokkos::deep_copy(later, -1);
    support::System const moved = gas(box, 8000, 2);
    Kokkos::deep_copy(x, io::positions_view(exec, moved));
    ASSERT_EQ(cudaGraphLaunch(graph, stream), cudaSuccess);
    exec.fence();
    auto const wanted = digests_of(visited<Space>(CellPairs(exec, x, box, 2)), {moved, 2});
    EXPECT_TRUE(std::equal(wanted.begin(), wanted.end(), on_host(store.sums).data()));
    EXPECT_EQ(cudaGraphExecDestroy(graph), cudaSuccess);
  }
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
}
#else
TEST(CudaContext, StaysAbsentInAThreadThatCallsTheCInterface) {
  GTEST_SKIP() << "this build has no CUDA";
}
TEST(CudaGraph, OutlivesItsVerletList) { GTEST_SKIP() << "this build has no CUDA"; }
#endif

}  // namespace
}  // namespace plesio::test
