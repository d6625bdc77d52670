#include <Kokkos_Core.hpp>
#include <algorithm>
#include <iostream>
#include <new>

#include "commands.hpp"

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

/// Runs `request` while Kokkos is initialized with `flags`.
template <class Request>
void run_in_kokkos(Request const& request, std::vector<std::string> flags) {
  // Advice on thread binding would turn a one-line error into several.
  flags.insert(flags.begin(), {"plesio", "--kokkos-disable-warnings"});
  std::vector<char*> pointers(flags.size() + 1, nullptr);
  for (std::size_t n = 0; n < flags.size(); ++n) pointers[n] = flags[n].data();
  int count = static_cast<int>(flags.size());
  check_device();
  Kokkos::ScopeGuard const kokkos(count, pointers.data());
  run(request);
}

void dispatch(std::vector<std::string> const& words) {
  std::vector<std::string> arguments;
  std::vector<std::string> kokkos_flags;
  for (auto const& word : words) {
    (word.rfind("--kokkos-", 0) == 0 ? kokkos_flags : arguments).push_back(word);
  }
  auto const request = parse_arguments(arguments);
  if (auto const* build = std::get_if<BuildRequest>(&request)) {
    run_in_kokkos(*build, kokkos_flags);
  } else if (auto const* rdf = std::get_if<RdfRequest>(&request)) {
    run_in_kokkos(*rdf, kokkos_flags);
  } else if (auto const* info = std::get_if<InfoRequest>(&request)) {
    run_in_kokkos(*info, kokkos_flags);
  } else if (auto const* generate = std::get_if<GenerateRequest>(&request)) {
    run(*generate);
  } else {
    std::cout << std::get<TextRequest>(request).text;
  }
}

int fail(std::string cause, int status) {
  std::replace(cause.begin(), cause.end(), '\n', ' ');
  std::cerr << "plesio: " << cause << '\n';
  return status;
}

}  // namespace
}  // namespace plesio::runner

int main(int argc, char** argv) {
  using namespace plesio::runner;
  try {
    dispatch({argv + 1, argv + argc});
  } catch (Mismatch const& error) {
    return fail(error.what(), mismatch_status);
  } catch (std::bad_alloc const&) {
    return fail("out of memory", error_status);
  } catch (std::exception const& error) {
    return fail(error.what(), error_status);
  }
  return std::cout.flush() ? 0 : fail("cannot write to standard output", error_status);
}
