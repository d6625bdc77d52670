// Highway compiles this file once for each instruction set, and picks one at run time.

#include "simd/kernels.hpp"
#include "simd/whole_blocks.hpp"

#include <plesio/detail/loops/simd/instructions.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/compact_kernels.cpp"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle): that is how Highway repeats.

#include "simd/vectors.hpp"

#include "simd/select_listed.hpp"
#include "simd/write_packs.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::simd::HWY_NAMESPACE {
namespace {

PLESIO_FLATTEN void write_range(search::CompactRows const& rows, int first, int last) {
  for (int n = first; n < last; ++n) {
    PackWriter(rows, rows.tiles[n]).run();
    for (int lane = 0; lane < rows.tiles[n].size; ++lane) rows.flag_packs(rows.tiles[n], lane);
  }
}

/// See `LoopKernels`.
#if !defined(PLESIO_HAS_LANES) || HWY_TARGET == HWY_SCALAR || \
    (HWY_ARCH_X86 && HWY_TARGET > HWY_AVX2)
constexpr int vector_bytes = 0;
#else
constexpr int vector_bytes = HWY_ARCH_X86 && HWY_TARGET < HWY_AVX2 ? 64 : 32;
#endif

template <class Scalar>
LoopKernels kernels_in(LoopRows const& rows) {
  auto* select = select_pairs<Scalar>;
  if (rows.store == LoopRows::Store::listed) select = select_listed<Scalar, void>;
  if (rows.store == LoopRows::Store::listed && rows.listed.is_plain()) {
    select = rows.listed.positions[1].is_double ? select_listed<Scalar, double>
                                                : select_listed<Scalar, float>;
  }
  return {select, vector_bytes, nullptr};
}

LoopKernels kernels_for(LoopRows const& rows, bool mixed) {
  return mixed ? kernels_in<float>(rows) : kernels_in<double>(rows);
}

}  // namespace
}  // namespace plesio::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace plesio::detail::simd {

HWY_EXPORT(write_range);
HWY_EXPORT(kernels_for);

void write_packs(search::CompactRows const& rows, int first, int last) {
  HWY_DYNAMIC_DISPATCH(write_range)(rows, first, last);
}

LoopKernels loop_kernels(LoopRows const& rows, bool mixed) {
  return HWY_DYNAMIC_DISPATCH(kernels_for)(rows, mixed);
}

bool partners_name_each_other(search::SearchArgs const& args, int first, int last) {
  rules::PairTest const& test = args.test;
  auto const level = [&](int i, int j) {
    rules::Partners const partners(test.i_set, i);
    int const place = partners.find(test.j_set.id(j), partners.size());
    return place < partners.size() ? test.rules.special_levels() & 1U << partners.level(place) : 0;
  };
  for (int i = first; i < last; ++i) {
    rules::Partners const partners(test.i_set, i);
    for (int n = 0; n < partners.size(); ++n) {
      for (int j = *args.ids.head(partners.id(n)); j != search::IdTable::end;
           j = args.ids.next[j]) {
        if (j < test.rows && level(i, j) != level(j, i)) return false;
      }
    }
  }
  return true;
}

}  // namespace plesio::detail::simd
#endif
