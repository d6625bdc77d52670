#include <Kokkos_Core.hpp>
#include <algorithm>
#include <functional>
#include <iostream>
#include <new>

#include "commands.hpp"
#include "launcher.hpp"
#include "printable.hpp"

#ifdef PLESIO_WITH_MPI
#include "ranks/world.hpp"
#endif

#ifdef PLESIO_NATIVE_CUDA
#include <plesio/cuda/check.hpp>
#include <plesio/cuda/tuning.hpp>
#endif

namespace plesio::runner {
namespace {

constexpr int mismatch_status = 1;
constexpr int error_status = 2;

/// Kokkos aborts where there is no GPU, or no code for it. Asking first makes that a clear error.
void check_device() {
#ifdef PLESIO_NATIVE_CUDA
  int devices = 0;
  cuda::check(cudaGetDeviceCount(&devices), "this build needs a GPU");
  if (devices == 1) static_cast<void>(cuda::compiled_tuning());
#endif
}

/// Runs `work` while Kokkos is initialized with `flags`.
void run_in_kokkos(std::vector<std::string> flags, std::function<void()> const& work) {
  // Advice on thread binding would turn a one-line error into several.
  flags.insert(flags.begin(), {"plesio", "--kokkos-disable-warnings"});
  std::vector<char*> pointers(flags.size() + 1, nullptr);
  for (std::size_t n = 0; n < flags.size(); ++n) pointers[n] = flags[n].data();
  int count = static_cast<int>(flags.size());
  check_device();
  Kokkos::ScopeGuard const kokkos(count, pointers.data());
  work();
}

/// If there is a way to `share` a build among ranks, the one that `leads` does all else alone.
void dispatch(std::vector<std::string> const& words, bool leads = true,
              std::function<void(BuildRequest const&)> const& share = {}) {
  std::vector<std::string> arguments;
  std::vector<std::string> kokkos_flags;
  for (auto const& word : words) {
    (word.rfind("--kokkos-", 0) == 0 ? kokkos_flags : arguments).push_back(word);
  }
  auto const request = parse_arguments(arguments);
  auto const* build = std::get_if<BuildRequest>(&request);
  if (share && build != nullptr && !build->batch) {
    run_in_kokkos(kokkos_flags, [&] { share(*build); });
  } else if (!leads) {
    return;
  } else if (build != nullptr) {
    run_in_kokkos(kokkos_flags, [&] { run(*build); });
  } else if (auto const* rdf = std::get_if<RdfRequest>(&request)) {
    run_in_kokkos(kokkos_flags, [&] { run(*rdf); });
  } else if (auto const* info = std::get_if<InfoRequest>(&request)) {
    run_in_kokkos(kokkos_flags, [&] { run(*info); });
  } else if (auto const* generate = std::get_if<GenerateRequest>(&request)) {
    run(*generate);
  } else {
    std::cout << std::get<TextRequest>(request).text;
  }
  if (!std::cout.flush()) throw Error("cannot write to standard output");
}

/// The exit status of `work`. If it fails, the rank that `leads` says why.
int status_of(std::function<void()> const& work, bool leads = true) {
  auto const fail = [&](std::string cause, int status) {
    std::replace(cause.begin(), cause.end(), '\n', ' ');
    if (leads) tell(cause);
    return status;
  };
  try {
    work();
  } catch (Mismatch const& error) {
    return fail(error.what(), mismatch_status);
  } catch (std::bad_alloc const&) {
    return fail("out of memory", error_status);
  } catch (std::exception const& error) {
    return fail(error.what(), error_status);
  }
  return 0;
}

int run_command(std::vector<std::string> const& words) {
#ifdef PLESIO_WITH_MPI
  if (World const world; world.is_shared()) {
    auto const work = [&] {
      dispatch(words, world.leads(), [&](BuildRequest const& request) { world.build(request); });
    };
    return status_of([&] { world.run(words, work); }, world.leads());
  }
#endif
  warn_if_launched_with_others();
  return status_of([&] { dispatch(words); });
}

}  // namespace
}  // namespace plesio::runner

int main(int argc, char** argv) { return plesio::runner::run_command({argv + 1, argv + argc}); }
