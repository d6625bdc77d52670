#pragma once

// The float filter on tensor cores. A number is split into two halves, which keeps 22 bits, so that
// one product gives the excesses of 16 rows and 8 candidates. Cutoffs that vary take a second
// product. docs/architecture.md draws the operands, and docs/exactness.md bounds the error.

#include <cuda_fp16.h>

#include "cuda/device/ptx.cuh"
#include "cuda/search/filter.cuh"
#include "search/choose_kernels.hpp"

namespace plesio::detail::cuda {

/// Two numbers as their nearest halves, and the halves nearest to the rest.
struct SplitPair {
  unsigned high;
  unsigned low;

  __device__ SplitPair(float first, float second) {
    __half2 const near = __floats2half2_rn(first, second);
    high = bits(near);
    low = bits(__floats2half2_rn(first - __low2float(near), second - __high2float(near)));
  }

 private:
  __device__ static unsigned bits(__half2 const& pair) {
    unsigned word = 0;
    // NOLINTNEXTLINE(bugprone-undefined-memory-manipulation): it is two plain halves.
    memcpy(&word, &pair, sizeof word);
    return word;
  }
};

template <Cutoffs cutoffs>
class TensorFilter {
  static constexpr int products = cutoffs == Cutoffs::same ? 1 : 2;

 public:
  static constexpr Filter name = Filter::tensor;

  struct Storage {
    /// Eight halves for each product and candidate.
    uint4 candidates[products][quad_size][staged_block_size];
  };

  __device__ TensorFilter(Storage& storage, FilterSetup const& setup)
      : storage_(storage),
        scale_(scaled_size / setup.error.size),
        radius_scale_(setup.geometry.floats.largest_cutoff * scale_) {
    float const weight = weight_for(setup.error);
    Point const p = scaled(setup.row);
    float cutoff = cutoffs == Cutoffs::same ? setup.cutoff * scale_ : 0;
    if (cutoffs == Cutoffs::by_radius) cutoff = p.size;
    float const constant = weight * (search::squared_norm(p.x, p.y, p.z) - cutoff * cutoff);
    SplitPair const xy(-2 * weight * p.x, -2 * weight * p.y);
    SplitPair const zn(-2 * weight * p.z, weight);
    bool const has_z = lane_block() % 2 != 0;
#pragma unroll
    for (int k = 0; k < lane_rows; ++k) {
      auto const of_row = [&](auto value) { return from_lane(value, lane_row(k)); };
      auto const either = [&](unsigned first, unsigned second) {
        first = of_row(first);
        second = of_row(second);
        return has_z ? second : first;
      };
      Rows& rows = rows_[k / 2];
      rows.factors[0][k % 2] = either(xy.high, zn.high);
      rows.factors[0][2 + k % 2] = either(xy.low, zn.low);
      // An operand lies in consecutive registers. If the compiler knew that two of them are equal,
      // it would keep one and copy it for every product. So the lane has another name the second
      // time.
      rows.constants[k % 2 * 2] = of_row(constant);
      rows.constants[k % 2 * 2 + 1] = from_lane(constant, lane_row(k) + warp_size);
      if constexpr (products > 1) {
        SplitPair const pair = cutoff_factors(setup, weight, of_row(p.size));
        rows.factors[1][k % 2] = pair.high;
        rows.factors[1][2 + k % 2] = pair.low;
      }
    }
  }

  __device__ void stage(int block, Point const& candidate, bool is_present) const {
    Point p = scaled(candidate);
    float norm = squared_norm<cutoffs>(p);
    bool const is_near = is_present && norm < far_norm;
    if (!is_near) p = {};
    if (cutoffs == Cutoffs::by_radius) norm -= p.size * p.size;
    SplitPair const xy(p.x, p.y);
    SplitPair const zn(p.z, is_near ? norm : far_norm);
    storage_.candidates[0][block][lane_index()] = {xy.high, zn.high, xy.low, zn.low};
    if constexpr (products > 1) storage_.candidates[1][block][lane_index()] = cutoff_column(p.size);
  }

  template <int count>
  __device__ void test(Verdicts (&verdicts)[count]) const {
    // The eight columns of a product are two candidates of each block. One load brings the columns
    // of two products, each twice: for the rows' high halves, and for their low ones.
    int const lane = lane_index();
#pragma unroll
    for (int first = block_size - 4; first >= 0; first -= 4) {
      unsigned columns[products][4]{};
#pragma unroll
      for (int n = 0; n < products; ++n) {
        ptx::load_matrices(&storage_.candidates[n][lane % 8 / 2][first + lane / 16 * 2 + lane % 2],
                           columns[n]);
      }
#pragma unroll
      for (int pair = 2; pair >= 0; pair -= 2) {
#pragma unroll
        for (int k = 0; k < count; k += 2) {
          Rows const& rows = rows_[k / 2];
          float excess[4]{rows.constants[0], rows.constants[1], rows.constants[2],
                          rows.constants[3]};
#pragma unroll
          for (int n = 0; n < products; ++n) {
            ptx::multiply_add(rows.factors[n], columns[n][pair], columns[n][pair + 1], excess);
          }
#pragma unroll
          for (int n = 0; n < 4; ++n) verdicts[k + n / 2].add(n, excess[n]);
        }
      }
    }
  }

 private:
  /// Lengths are scaled so that the tile's size is this. It keeps their low halves from underflow,
  /// and their squares from overflow.
  static constexpr float scaled_size = 224;
  /// A candidate with a greater squared norm is no neighbor. It gets this one, and no coordinates.
  static constexpr float far_norm = 65504;
  /// The entry for a candidate's own kind, as a float and as a half. The other kinds have zero.
  static constexpr float kind_mark = 64;
  static constexpr unsigned kind_mark_bits = 0x5400;

  /// A lane's part of 16 rows.
  struct Rows {
    unsigned factors[products][4];
    float constants[4];
  };

  /// What rows are multiplied by, so that the margin becomes 2. It is a half. Zero makes every
  /// candidate borderline.
  __device__ static float weight_for(search::ErrorBound const& error) {
    float const margin = 1.04F * error.margin(80 * products) / (error.size * error.size);
    if (error.near_edge || !(margin < 0.125F)) return 0;
    return __half2float(__float2half_rz(2 / (scaled_size * scaled_size * margin)));
  }

  [[nodiscard]] __device__ Point scaled(Point const& p) const {
    return {p.x * scale_, p.y * scale_, p.z * scale_,
            cutoffs == Cutoffs::by_radius ? p.size * radius_scale_ : p.size};
  }

  /// A candidate's side of the second product: its radius in two halves, or a mark at its kind.
  __device__ static uint4 cutoff_column(float size) {
    if constexpr (cutoffs == Cutoffs::by_radius) {
      SplitPair const radius(size, 0);
      return {radius.high | radius.low << 16U, 0, 0, 0};
    }
    static_assert(search::tensor_kinds == 8);
    auto const kind = static_cast<unsigned>(size);
    unsigned const mark = kind_mark_bits << (kind % 2 * 16);
    return {kind / 2 == 0 ? mark : 0, kind / 2 == 1 ? mark : 0, kind / 2 == 2 ? mark : 0,
            kind / 2 == 3 ? mark : 0};
  }

  /// The calling lane's two of the eight factors by which a row multiplies that.
  [[nodiscard]] __device__ SplitPair cutoff_factors(FilterSetup const& setup, float weight,
                                                    float size) const {
    if constexpr (cutoffs == Cutoffs::by_radius) return {-2 * weight * size, -2 * weight * size};
    auto const factor = [&](int kind) {
      if (kind >= setup.rules.kinds) return 0.0F;
      float const squared =
          search::squared_kind_cutoff(setup.rules, setup.geometry, static_cast<int>(size), kind);
      // No pair lies further than the tile's size, and neither does the cutoff of a pair that this
      // search is for.
      constexpr float most = scaled_size * scaled_size;
      return -weight / kind_mark * min(max(squared * scale_ * scale_, -most), most);
    };
    return {factor(2 * lane_block()), factor(2 * lane_block() + 1)};
  }

  Storage& storage_;
  float scale_;
  float radius_scale_;
  Rows rows_[lane_rows / 2];
};

}  // namespace plesio::detail::cuda
