#pragma once

// The float filter on tensor cores. A number is split into two halves, which keeps 22 bits, so that
// one product of 16 by 16 by 8 gives the excesses of 16 candidates and 8 rows. docs/exactness.md
// bounds the error.

#include <cuda_fp16.h>

#include "cuda/words.cuh"
#include "geometry/cut_grid.hpp"
#include "search/stencil.hpp"

namespace plesio::detail {

/// Candidates are scaled by this, which keeps their low halves from underflow and their squared
/// norms from overflow.
inline constexpr float candidate_scale = 128;

/// What rows are scaled by, given the `band` of the filter in float. It is a half, and makes every
/// doubtful excess less than 2, which a float shows in its second bit.
__device__ inline float row_scale(float band) {
  float const wide = 1.04F * (band + 64 * static_cast<float>(float_roundoff));
  return __half2float(__float2half_rz(2 / (candidate_scale * candidate_scale * wide)));
}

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

/// One group's candidates in shared memory. The padding puts the words on different banks.
struct SplitGroup {
  Quad candidates[group_size][warp_size + 2];

  /// The coordinates include `candidate_scale`.
  __device__ void put(int word, float x, float y, float z) {
    SplitPair const xy(x, y);
    SplitPair const zn(z, squared_norm({x, y, z, 0}));
    candidates[word][lane_index()] = {xy.high, zn.high, xy.low, zn.low};
  }
};

/// The word of a group, and the row in each octet, whose verdict the calling lane gets.
__device__ inline int lane_word() { return lane_index() / 8; }
__device__ inline int lane_row() { return lane_index() % 4 * 2 + lane_index() / 4 % 2; }

/// What the filter found out about a group and an octet. All lanes must ask together.
struct Verdict {
  /// For two rows, the top two bits of the excess of every other candidate of the lane's word. Four
  /// lanes on, the other candidates are found.
  unsigned tops[2];

  /// For `any_doubt`, which takes those of several octets joined by "and".
  __device__ unsigned certain() const { return tops[0] & tops[1]; }

  /// Whether any lane is in doubt about a candidate that is `present`.
  __device__ static bool any_doubt(unsigned certain, unsigned present) {
    return __any_sync(all_lanes, (~certain & even & present >> (has_odd() ? 1 : 0)) != 0);
  }

  __device__ unsigned hits() const { return trade(tops[0] >> 1, tops[1]); }
  __device__ unsigned doubts() const { return ~trade(tops[0], tops[1] << 1); }

 private:
  static constexpr unsigned even = 0x55555555;

  __device__ static bool has_odd() { return (lane_index() & 4) != 0; }

  /// From the even bits of one row and the odd bits of the other, all bits of the lane's own.
  __device__ static unsigned trade(unsigned first, unsigned second) {
    unsigned const own = choose(even, first, second);
    unsigned const other = __shfl_xor_sync(all_lanes, own, 4);
    return choose(has_odd() ? ~even : even, own, __funnelshift_l(other, other, has_odd() ? 31 : 1));
  }

  /// The bits of `set` where `mask` is set, and of `clear` elsewhere, in one instruction.
  __device__ static unsigned choose(unsigned mask, unsigned set, unsigned clear) {
    unsigned both = 0;  // NOLINT(misc-const-correctness): it is written.
    asm("lop3.b32 %0, %1, %2, %3, 0xe4;" : "=r"(both) : "r"(set), "r"(clear), "r"(mask));
    return both;
  }
};

/// Eight rows as an operand.
struct Octet {
  unsigned high;
  unsigned low;
  float constants[4];

  /// `own` is row `lane / 4`.
  __device__ static Octet of(Grid const& grid, float scale, Point const& own) {
    int const lane = lane_index();
    bool const has_z = lane % 2 != 0;
    float const factor = scale * candidate_scale;
    Probe const probe = probe_of(grid, own);
    SplitPair const pair((has_z ? probe.z : probe.x) * factor, has_z ? scale : probe.y * factor);
    Octet octet{pair.high, pair.low, {}};
    // Operands lie in consecutive registers. If the compiler knew that two are equal, it would keep
    // one and copy it for every instruction, so they come from different lanes.
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      octet.constants[k] =
          from_lane(probe.w * (factor * candidate_scale), lane % 4 * 8 + k % 2 * 4 + k / 2);
    }
    return octet;
  }
};

/// The product of a group's candidates and some octets.
class TensorFilter {
 public:
  template <int count, int most>
  __device__ static void filter(SplitGroup const& group, Octet const (&octets)[most],
                                Verdict (&verdicts)[count]) {
    int const lane = lane_index();
    Quad const* const source = &group.candidates[lane % 8 / 2][lane / 8 % 2 * 2 + lane % 2];
#pragma unroll
    for (int first = warp_size - 4; first >= 0; first -= 4) {
      unsigned candidates[4]{};
      load(source + first, candidates);
#pragma unroll
      for (int o = 0; o < count; ++o) {
        float excess[4]{};
        multiply(candidates, octets[o], excess);
#pragma unroll
        for (int k = 3; k >= 0; --k) {
          unsigned& top = verdicts[o].tops[k % 2];
          top = __funnelshift_l(__float_as_uint(excess[k]), top, 2);
        }
      }
    }
  }

 private:
  /// Loads 16 candidates, twice. Each lane names one.
  __device__ static void load(Quad const* candidate, unsigned (&operand)[4]) {
#if __CUDA_ARCH__ >= 800
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(operand[0]), "=r"(operand[1]), "=r"(operand[2]), "=r"(operand[3])
                 : "r"(static_cast<unsigned>(__cvta_generic_to_shared(candidate)))
                 : "memory");
#endif
  }

  /// The candidates' halves meet the rows' high halves, and again their low ones.
  __device__ static void multiply(unsigned const (&candidates)[4], Octet const& octet,
                                  float (&excess)[4]) {
#if __CUDA_ARCH__ >= 800
    float const(&constants)[4] = octet.constants;
    asm volatile(
        "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
        "{%8, %9}, {%10, %11, %12, %13};"
        : "=f"(excess[0]), "=f"(excess[1]), "=f"(excess[2]), "=f"(excess[3])
        : "r"(candidates[0]), "r"(candidates[1]), "r"(candidates[2]), "r"(candidates[3]),
          "r"(octet.high), "r"(octet.low), "f"(constants[0]), "f"(constants[1]), "f"(constants[2]),
          "f"(constants[3]));
#endif
  }
};

}  // namespace plesio::detail
