#pragma once

// The float filter in plain arithmetic, for GPUs without suitable tensor cores and for large tables
// of cutoffs.

#include "cuda/search/filter.cuh"

namespace plesio::detail::cuda {

template <Cutoffs cutoffs>
class ScalarFilter {
 public:
  static constexpr Filter name = Filter::scalar;
  static constexpr bool varies = cutoffs != Cutoffs::same;

  struct Storage {
    /// The coordinates and the squared norm, less the squared radius if cutoffs depend on that.
    float4 candidates[quad_size][staged_block_size];
    float sizes[quad_size][varies ? block_size + 1 : 1];
  };

  __device__ ScalarFilter(Storage& storage, FilterSetup const& setup)
      : storage_(storage),
        rules_(setup.rules),
        geometry_(setup.geometry),
        scale_(scale_for(setup.error)),
        far_(4 * setup.error.size * setup.error.size) {
    Point const& p = setup.row;
    float cutoff = cutoffs == Cutoffs::same ? setup.cutoff : 0;
    if (cutoffs == Cutoffs::by_radius) cutoff = p.size * geometry_.floats.largest_cutoff;
    float const constant = scale_ * (search::squared_norm(p.x, p.y, p.z) - cutoff * cutoff);
    float const factor = -2 * scale_;
#pragma unroll
    for (int k = 0; k < lane_rows; ++k) {
      auto const of_row = [&](float value) { return from_lane(value, lane_row(k)); };
      rows_[k] = {of_row(factor * p.x), of_row(factor * p.y), of_row(factor * p.z),
                  of_row(cutoffs == Cutoffs::by_radius ? factor * cutoff : p.size),
                  of_row(constant)};
    }
  }

  __device__ void stage(int block, Point const& candidate, bool is_present) const {
    Point p = is_present ? candidate : Point{};
    // NOLINTNEXTLINE(misc-const-correctness): some instantiations write it.
    float norm = is_present ? squared_norm<cutoffs>(p) : far_;
    if constexpr (cutoffs == Cutoffs::by_radius) {
      p.size *= geometry_.floats.largest_cutoff;
      norm -= p.size * p.size;
    }
    storage_.candidates[block][lane_index()] = {p.x, p.y, p.z, scale_ * norm};
    if constexpr (varies) storage_.sizes[block][lane_index()] = p.size;
  }

  template <int count>
  __device__ void test(Verdicts (&verdicts)[count]) const {
#pragma unroll 8
    for (int n = block_size - 1; n >= 0; --n) {
      float4 const c = storage_.candidates[lane_block()][n];
      float const size = varies ? storage_.sizes[lane_block()][n] : 0;
#pragma unroll
      for (int k = 0; k < count; ++k) {
        Row const& row = rows_[k];
        float const sum = with_cutoff(row.constant + c.w, row, size);
        verdicts[k].add(n, row.x * c.x + (row.y * c.y + (row.z * c.z + sum)));
      }
    }
  }

 private:
  struct Row {
    float x;
    float y;
    float z;
    float size;
    float constant;
  };

  /// A power of two, which adds no rounding. Zero makes every candidate borderline.
  __device__ static float scale_for(search::ErrorBound const& error) {
    constexpr unsigned exponent_bits = 0x7F800000;
    float const scale = min(1.999F / error.float_margin(varies), 0x1p100F);
    return error.near_edge ? 0 : __uint_as_float(__float_as_uint(scale) & exponent_bits);
  }

  [[nodiscard]] __device__ float with_cutoff(float sum, Row const& row, float size) const {
    if constexpr (cutoffs == Cutoffs::by_radius) sum += row.size * size;
    if constexpr (cutoffs == Cutoffs::by_kind) {
      sum -= scale_ * search::squared_kind_cutoff(rules_, geometry_, static_cast<int>(row.size),
                                                  static_cast<int>(size));
    }
    return sum;
  }

  Storage& storage_;
  rules::PairRules const& rules_;
  geometry::Geometry const& geometry_;
  float scale_;
  /// The squared norm of a candidate that is not there.
  float far_;
  Row rows_[lane_rows];
};

}  // namespace plesio::detail::cuda
