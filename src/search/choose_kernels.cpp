#include "search/choose_kernels.hpp"

namespace plesio::detail::search {
namespace {

/// The most particles for which all pairs is the faster algorithm.
int all_pairs_limit(DeviceTraits const& device) {
  if (!device.is_gpu) return 16;
  return device.family == Family::cuda ? 1024 : 128;
}

Algorithm choose_algorithm(RequestTraits const& request, DeviceTraits const& device) {
  if (request.lacks_cutoff || request.algorithm == Algorithm::tree) return Algorithm::tree;
  if (request.is_batch) return Algorithm::binned;
  if (request.algorithm != Algorithm::automatic) return request.algorithm;
  return request.particles <= all_pairs_limit(device) ? Algorithm::all_pairs : Algorithm::binned;
}

Filter choose_filter(RequestTraits const& request, DeviceTraits const& device) {
  if (device.family == Family::simd) return Filter::simd;
  bool const tensor = device.family == Family::cuda && device.architecture >= tensor_architecture &&
                      (request.has_radii || request.kinds <= tensor_kinds);
  return tensor ? Filter::tensor : Filter::scalar;
}

bool tries_sparse(RequestTraits const& request, DeviceTraits const& device) {
  // With fewer, another launch would show in the time of a dense system.
  constexpr int fewest_particles = 1 << 16;
  return device.family == Family::cuda && request.particles >= fewest_particles &&
         !request.is_batch && !request.needs_tiles && request.nearest == 0 &&
         (request.has_radii || request.kinds <= 1);
}

}  // namespace

KernelChoice choose_kernels(RequestTraits const& request, DeviceTraits const& device) {
  Algorithm const algorithm = choose_algorithm(request, device);
  if (algorithm != Algorithm::binned) return {algorithm, Filter::none, 0, false};
  bool const thins = device.family != Family::portable && !request.removes_later &&
                     !request.has_radii && request.kinds <= 1;
  return {Algorithm::binned, choose_filter(request, device), thins ? request.nearest : 0,
          tries_sparse(request, device)};
}

}  // namespace plesio::detail::search
