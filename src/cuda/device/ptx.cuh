#pragma once

// The instructions that CUDA C++ has no words for.

#include <cstdint>

namespace plesio::detail::cuda::ptx {

__device__ inline unsigned shared_address(void const* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

/// The number of the highest bit that is set, or all ones.
__device__ inline unsigned highest_bit(unsigned bits) {
  unsigned bit = 0;  // NOLINT(misc-const-correctness): it is written.
  asm("bfind.u32 %0, %1;" : "=r"(bit) : "r"(bits));
  return bit;
}

__device__ inline void prefetch(void const* global) {
  asm volatile("prefetch.global.L2 [%0];" : : "l"(global));
}

/// Every kernel that is not cooperative begins with this, before it touches memory. The `Launcher`
/// lets it start while the kernel before it is ending, and this waits for that one's results.
__device__ inline void follow_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" : : : "memory");
#endif
}

/// An atomic addition by the lanes that `take_part`. The compiler would make `atomicAdd` wait for
/// its result at once, to share that among lanes, unless it cannot tell their addresses are equal.
// NOLINTNEXTLINE(readability-non-const-parameter): it is written.
__device__ inline std::uint64_t fetch_add(std::uint64_t* global, std::uint64_t value,
                                          bool take_part) {
  std::uint64_t before = 0;  // NOLINT(misc-const-correctness): it is written.
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %3, 0; @p atom.global.add.u64 %0, [%1], %2; }"
               : "+l"(before)
               : "l"(global), "l"(value), "r"(static_cast<unsigned>(take_part)));
  return before;
}

/// Loads 16 bytes that do not change, and has the cache fetch their whole line.
__device__ inline uint4 load_with_line(uint4 const* global) {
#if __CUDA_ARCH__ >= 750
  uint4 words{};  // NOLINT(misc-const-correctness): it is written.
  asm volatile("ld.global.nc.L2::128B.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(words.x), "=r"(words.y), "=r"(words.z), "=r"(words.w)
               : "l"(global));
  return words;
#else
  return __ldg(global);
#endif
}

/// Loads four matrices of 8 by 8 halves from shared memory. Each lane names one row, and lane
/// `4 * r + c` gets halves `2 * c` and `2 * c + 1` of row `r` of each matrix.
__device__ inline void load_matrices(void const* row, unsigned (&matrices)[4]) {
#if __CUDA_ARCH__ >= 800
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(matrices[0]), "=r"(matrices[1]), "=r"(matrices[2]), "=r"(matrices[3])
               : "r"(shared_address(row))
               : "memory");
#endif
}

/// `c += a * b` on the tensor cores. `a` has 16 by 16 halves, `b` has 16 by 8, and the sums are
/// floats. Lane `4 * r + c` gets columns `2 * c` and `2 * c + 1` of row `r`, and then of row `r +
/// 8`.
__device__ inline void multiply_add(unsigned const (&a)[4], unsigned b0, unsigned b1,
                                    float (&c)[4]) {
#if __CUDA_ARCH__ >= 800
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
      "{%8, %9}, {%10, %11, %12, %13};"
      : "=f"(c[0]), "=f"(c[1]), "=f"(c[2]), "=f"(c[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1), "f"(c[0]), "f"(c[1]),
        "f"(c[2]), "f"(c[3]));
#endif
}

}  // namespace plesio::detail::cuda::ptx
