#include "simd/kernels.hpp"

#include "base/plain_atomics.hpp"
#include "search/search_args.hpp"

namespace plesio::detail {

PLESIO_FLATTEN int simd::write_hits(search::SearchArgs const& args, Rows const& rows, int i,
                                    int column, search::Block const& block, search::Mask hits) {
  return search::write_hits(args, rows, i, column, block, hits);
}

PLESIO_FLATTEN void simd::drop_partner(search::SpecialPairs const& row, int n) {
  row.drop<PlainAtomics>(n);
}

PLESIO_FLATTEN void simd::flag_partner(search::SpecialPairs const& row, int n) { row.flag(n); }

}  // namespace plesio::detail
