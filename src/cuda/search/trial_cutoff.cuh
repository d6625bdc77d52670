#pragma once

#include "cuda/device/warp.cuh"

namespace plesio::detail::cuda {

/// If only the nearest neighbors are wanted, each row tries a shorter cutoff than the list's. The
/// tile is searched again, with longer ones, until every row has enough hits or the list's cutoff.
/// The hits are then sure to include the nearest, and few others have to be stored.
class TrialCutoff {
 public:
  /// The tile has so many `blocks` of candidates. With `nearest` 0 there is no trial.
  __device__ TrialCutoff(int nearest, int blocks) : nearest_(nearest) {
    // In an even system, a row has about three neighbors in each block.
    constexpr float hits_per_block = 2.8F;
    if (nearest > 0) scale_to_wanted(hits_per_block * static_cast<float>(blocks));
  }

  /// The calling lane's cutoff, as a fraction of the list's.
  [[nodiscard]] __device__ float fraction() const { return fraction_; }

  /// Takes the number of hits that are sure to lie within the calling lane's cutoff, and returns
  /// whether the search must be repeated.
  __device__ bool retries(int hits) {
    constexpr int most_trials = 3;
    bool const lacks = fraction_ < 1 && hits < nearest_;
    if (lacks) scale_to_wanted(static_cast<float>(hits + 1));
    if (++trials_ == most_trials && lacks) fraction_ = 1;
    return any_lane(lacks);
  }

 private:
  /// Aims at enough to spare that few rows of a liquid or a gas fall short.
  __device__ void scale_to_wanted(float hits) {
    auto const nearest = static_cast<float>(nearest_);
    fraction_ *= cbrtf((nearest + 2 * sqrtf(nearest) + 1) / hits);
    // A cutoff that saves little is not worth the risk.
    if (!(fraction_ < 0.9F)) fraction_ = 1;
  }

  int nearest_;
  int trials_ = 0;
  float fraction_ = 1;
};

}  // namespace plesio::detail::cuda
