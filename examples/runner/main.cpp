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

void dispatch(std::vector<std::string> arguments) {
  auto const first_for_kokkos =
      std::stable_partition(arguments.begin(), arguments.end(),
                            [](auto const& word) { return word.rfind("--kokkos-", 0) != 0; });
  auto const request = parse_arguments({arguments.begin(), first_for_kokkos});
  if (auto const* text = std::get_if<TextRequest>(&request)) {
    std::cout << text->text;
    return;
  }
  if (auto const* generate = std::get_if<GenerateRequest>(&request)) return run(*generate);

  // Advice on thread binding would turn a one-line error into several.
  std::vector<std::string> words{"plesio", "--kokkos-disable-warnings"};
  words.insert(words.end(), first_for_kokkos, arguments.end());
  std::vector<char*> pointers(words.size() + 1, nullptr);
  for (std::size_t n = 0; n < words.size(); ++n) pointers[n] = words[n].data();
  int count = static_cast<int>(words.size());
  check_device();
  Kokkos::ScopeGuard const kokkos(count, pointers.data());
  if (auto const* build = std::get_if<BuildRequest>(&request)) return run(*build);
  run(InfoRequest{});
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
