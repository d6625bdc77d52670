#include <Kokkos_Core.hpp>
#include <iostream>

#include <plesio/detail/kokkos_bridge.hpp>

#include "suite.hpp"

int main(int argc, char** argv) {
  using namespace plesio;
#ifdef KOKKOS_ENABLE_CUDA
  cudaDeviceProp device{};
  if (cudaGetDeviceProperties(&device, 0) != cudaSuccess) {
    std::cout << "skipped: this build needs a GPU\n";
    return 77;
  }
#endif
  Kokkos::ScopeGuard const kokkos(argc, argv);
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  Kokkos::DefaultExecutionSpace const exec;
  benchmark::AddCustomContext("execution space", Kokkos::DefaultExecutionSpace::name());
  benchmark::AddCustomContext("concurrency", std::to_string(detail::concurrency(exec)));
#ifdef KOKKOS_ENABLE_CUDA
  benchmark::AddCustomContext("device", exec.cuda_device_prop().name);
#endif

  perf::Suite suite;
  for (auto const& workload : support::workload_names()) {
#ifdef PLESIO_HAVE_CABANA
    if (perf::has_peers(workload)) perf::add_cabana_builds(suite, workload);
#endif
#ifdef PLESIO_LAMMPS
    // It runs on one core.
    if (workload == "lj-1m" && detail::concurrency(exec) == 1)
      perf::add_lammps_builds(suite, workload);
#endif
    perf::add_plesio_builds(suite, workload);
    if (workload == "lj-1m") perf::add_thread_builds(suite, workload);
    perf::add_rule_builds(suite, workload);
    if (perf::has_peers(workload)) perf::add_traversals(suite, workload);
  }
  auto const count = benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  for (auto const& [list, peers] : suite.peers()) {
    for (auto const& [peer, best] : peers) {
      std::cout << "The best of " << peer << " on " << list << ": " << best.setting << ", "
                << 1e3 * best.seconds << " ms\n";
    }
  }
  return count == 0 || suite.failed() ? 1 : 0;
}
