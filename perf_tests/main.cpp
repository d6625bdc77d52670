#include <Kokkos_Core.hpp>
#include <algorithm>
#include <fstream>
#include <iostream>

#include <plesio/detail/kokkos_bridge.hpp>
#include <plesio/error.hpp>

#include "gromacs.hpp"
#include "growth.hpp"
#include "md_systems.hpp"
#include "spaces/gpu.hpp"
#include "suite.hpp"
#include "uneven.hpp"

namespace {

bool is_optional(std::string const& filter) {
  auto const names = {"rhodo", "mixture-1m", "copper", "silicon", "water-32k"};
  return std::any_of(names.begin(), names.end(),
                     [&](char const* name) { return filter.find(name) != std::string::npos; });
}

std::string processor_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.rfind("model name", 0) == 0) return line.substr(line.find(':') + 2);
  }
  return "an unknown processor";
}

void add_benchmarks(plesio::perf::Suite& suite) {
  using namespace plesio;
  // On a CPU, LAMMPS and the peers in Python have one core.
  [[maybe_unused]] bool const one_core = detail::concurrency(Kokkos::DefaultExecutionSpace()) == 1;
  for (auto const& name : perf::md_system_names()) {
    if (name == "rhodo-512k" && !perf::on_gpu) continue;
#ifdef PLESIO_LAMMPS
    if (perf::on_gpu || one_core) perf::add_lammps_builds(suite, name);
#endif
    perf::add_md_lists(suite, name);
    perf::add_bonded_rebuilds(suite, name);
    perf::add_charged_passes(suite, name);
  }
  perf::add_md_runs(suite);
#ifdef PLESIO_GROMACS
  if (!perf::on_gpu && one_core) perf::add_gromacs_runs(suite);
#endif
  for (auto const& workload : support::workload_names()) {
#ifdef PLESIO_HAVE_CABANA
    if (perf::has_peers(workload)) perf::add_cabana_builds(suite, workload);
#endif
#ifdef PLESIO_HAVE_ARBORX
    if (perf::has_peers(workload) && perf::on_gpu) perf::add_arborx_builds(suite, workload);
#endif
#ifdef PLESIO_PEERS_SCRIPT
    if (perf::on_gpu || one_core) perf::add_python_peers(suite, workload);
#endif
    perf::add_plesio_builds(suite, workload);
    if (workload == "lj-1m") perf::add_thread_builds(suite, workload);
    perf::add_rule_builds(suite, workload);
    if (perf::has_peers(workload)) perf::add_traversals(suite, workload);
    perf::add_pair_loops(suite, workload);
  }
  perf::add_uneven_builds(suite);
  perf::add_index_queries(suite);
  perf::add_growth(suite);
#ifdef PLESIO_WITH_MPI
  if (perf::on_gpu || one_core) perf::add_weak_scaling(suite);
  perf::add_growth_on_ranks(suite);
#endif
}

}  // namespace

int main(int argc, char** argv) {
  using namespace plesio;
  try {
    detail::spaces::gpu::require_device();
  } catch (Error const& error) {
    std::cout << "skipped: " << error.what() << '\n';
    return 77;
  }
  Kokkos::ScopeGuard const kokkos(argc, argv);
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  Kokkos::DefaultExecutionSpace const exec;
  benchmark::AddCustomContext("execution space", Kokkos::DefaultExecutionSpace::name());
  benchmark::AddCustomContext("concurrency", std::to_string(detail::concurrency(exec)));
  benchmark::AddCustomContext("processor", processor_name());
  benchmark::AddCustomContext("kokkos", std::to_string(KOKKOS_VERSION));
#ifdef KOKKOS_ENABLE_CUDA
  benchmark::AddCustomContext("cuda", std::to_string(CUDART_VERSION));
  benchmark::AddCustomContext("device", exec.cuda_device_prop().name);
#endif

  perf::Suite suite;
  add_benchmarks(suite);
  auto const count = benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  for (auto const& [list, peers] : suite.peers()) {
    for (auto const& [peer, best] : peers) {
      std::cout << "The best of " << peer << " on " << list << ": " << best.setting << ", "
                << 1e3 * best.seconds << " ms\n";
    }
  }
  if (count == 0 && is_optional(benchmark::GetBenchmarkFilter())) {
    std::cout << "skipped: this workload needs a GPU, GROMACS, LAMMPS's potential files, or the "
                 "data file of its rhodopsin benchmark in PLESIO_RHODO\n";
    return 77;
  }
  return count == 0 || suite.failed() ? 1 : 0;
}
