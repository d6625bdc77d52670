// Plesio as a guest in an application, watched through Kokkos's profiling hooks.

#include <Kokkos_Core.hpp>
#include <string>
#include <vector>

#include <plesio/io/positions_view.hpp>
#include <plesio/plesio.hpp>

#include "harness/each_kernels.hpp"
#include "harness/md_systems.hpp"
#include "harness/watch.hpp"
#include "support/upload.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include <atomic>
#include <chrono>
#include <thread>
#endif

namespace plesio::test {
namespace {

bool starts_with(std::string const& text, char const* start) { return text.rfind(start, 0) == 0; }

class Guest : public EachKernels {};
PLESIO_ON_EACH_KERNELS(Guest);

TEST_P(Guest, AllocatesNothingInASteadyRebuild) {
  auto const snapshot = gas(Box::periodic(14, 14, 14), 2000);
  auto const x = io::positions_view(Space(), snapshot);
  for (auto const layout : {Layout::csr, Layout::padded}) {
    Options chosen = options(layout);
    chosen.shifts = chosen.sorted = layout == Layout::padded;
    Builder builder(Space(), chosen);
    NeighborList<> list;
    EXPECT_FALSE(watch([&] { builder.build(list, x, snapshot.box, 2.5); }).allocations.empty());
    // The second cutoff stands for the drift of a simulation.
    for (double const cutoff : {2.5, 2.502}) {
      EXPECT_EQ(watch([&] { builder.build(list, x, snapshot.box, cutoff); }).allocations,
                std::vector<std::string>());
    }
  }
}

TEST_P(Guest, AllocatesNothingInASteadyStepUnderRules) {
  auto system = molecules(Box::periodic(14, 14, 14), 2000);
  system.ghosts = 500;
  auto const particles = support::upload(Space(), system);
  for (auto const layout : {Layout::csr, Layout::padded}) {
    Options chosen = options(layout);
    chosen.half = chosen.newton = chosen.split = true;
    Builder builder(Space(), chosen);
    NeighborList<> longer;
    NeighborList<> pruned;
    auto const step = [&] {
      builder.build(longer, particles, system.box, every_rule(2.5));
      builder.prune(pruned, longer, particles, system.box, every_rule(2));
    };
    for (auto const& name : watch(step).allocations) {
      EXPECT_TRUE(starts_with(name, "plesio::") || starts_with(name, "Kokkos::")) << name;
    }
    EXPECT_EQ(watch(step).allocations, std::vector<std::string>());
    EXPECT_GT(pruned.pairs(), 0);
  }
}

/// The events of a second build of a batch of `count` crystals, and of its edges.
Events watch_batch(int count, Options const& options) {
  support::System system;
  for (int n = 0; n < count; ++n) system.join(crystal(2 + n % 2, 1));
  auto const x = io::positions_view(Space(), system);
  Batch const batch(Space(), system.sizes, system.boxes);
  Builder builder(Space(), options);
  NeighborList<> list;
  builder.build(list, x, batch, 1.5);
  EdgeViews<> views;
  views.distances = Kokkos::View<float*>("distances", list.pairs());
  return watch([&] {
    builder.build(list, x, batch, 1.5);
    write_edges(Space(), list, x, batch, views);
    detail::wait_for(Space());
  });
}

TEST_P(Guest, LaunchesTheSameKernelsForAnyNumberOfSystems) {
  Options chosen = options();
  chosen.shifts = true;
  chosen.nearest = 8;
  auto const many = watch_batch(2000, chosen);
  EXPECT_EQ(many.kernels, watch_batch(2, chosen).kernels);
  EXPECT_EQ(many.allocations, std::vector<std::string>());
}

TEST_P(Guest, LabelsItsViewsAndKernels) {
  auto const snapshot = gas(Box::periodic(14, 14, 14), 2000);
  auto const x = io::positions_view(Space(), snapshot);
  auto const events = watch([&] {
    permute(Space(), bin(Space(), x, snapshot.box, 2.5, GetParam()), x);
    EXPECT_GT(build(Space(), x, snapshot.box, 2.5, options()).pairs(), 0);
  });
  for (auto const& names : {events.kernels, events.allocations}) {
    ASSERT_FALSE(names.empty());
    // Kokkos labels the work that it does on its own account.
    for (auto const& name : names) {
      EXPECT_TRUE(starts_with(name, "plesio::") || starts_with(name, "Kokkos::")) << name;
    }
  }
}

#ifdef KOKKOS_ENABLE_CUDA

/// Holds up a stream until it is opened, or gives up after a while so that a failure cannot hang.
struct Gate {
  std::atomic<bool> open{false};
  std::atomic<bool> passed{false};

  static void wait(void* self) {
    auto& gate = *static_cast<Gate*>(self);
    for (int n = 0; n < 5000 && !gate.open; ++n) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    gate.passed = true;
  }
};

TEST_P(Guest, WaitsForItsOwnStreamAndNoOther) {
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  for (auto const layout : {Layout::csr, Layout::padded}) {
    Kokkos::Cuda const exec(stream);
    auto const snapshot = crystal(12, 1);
    auto const source = io::positions_view(exec, snapshot);
    Kokkos::View<double* [3]> const x("x", source.extent(0));
    Builder builder(exec, options(layout));
    NeighborList<> list;
    builder.build(list, source, snapshot.box, 1);
    Kokkos::fence();

    // Work on the default stream, or a fence of the device, would wait for this gate.
    Gate gate;
    ASSERT_EQ(cudaLaunchHostFunc(Kokkos::Cuda().cuda_stream(), Gate::wait, &gate), cudaSuccess);
    ASSERT_EQ(cudaMemcpyAsync(x.data(), source.data(), x.span() * sizeof(double),
                              cudaMemcpyDeviceToDevice, stream),
              cudaSuccess);
    builder.build(list, x, snapshot.box, 1);
    EXPECT_FALSE(gate.passed);
    gate.open = true;
    Kokkos::fence();
    EXPECT_EQ(list.pairs(), 12 * 12 * 12 * 6);
  }
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
}

#else

TEST_P(Guest, WaitsForItsOwnStreamAndNoOther) {
  GTEST_SKIP() << "this Kokkos has no Cuda back end";
}

#endif

}  // namespace
}  // namespace plesio::test
