#include <Kokkos_Core.hpp>

#include <plesio/plesio.hpp>
#include <plesio/sparse.hpp>

#include "harness/each_kernels.hpp"
#include "harness/md_systems.hpp"
#include "support/reference.hpp"
#include "support/upload.hpp"

namespace plesio::test {
namespace {

struct Value {
  KOKKOS_FUNCTION double operator()(int i, Neighbor const& neighbor) const {
    return 1000.0 * i + neighbor.index + neighbor.special / 4.0;
  }
};

/// The matrix's rows, with each entry's level taken back out of its value.
std::vector<support::Row> rows_of(CrsMatrix<double> const& matrix) {
  auto const offsets = on_host(matrix.graph.row_map);
  auto const entries = on_host(matrix.graph.entries);
  auto const values = on_host(matrix.values);
  std::vector<support::Row> rows(matrix.numRows());
  for (int i = 0; i < matrix.numRows(); ++i) {
    for (auto n = offsets(i); n < offsets(i + 1); ++n) {
      double const level = 4 * (values(n) - 1000.0 * i - entries(n));
      rows[i].push_back({entries(n), 0, 0, 0, static_cast<int>(level)});
    }
  }
  return rows;
}

class Sparse : public EachKernels {};
PLESIO_ON_EACH_KERNELS(Sparse);

TEST_P(Sparse, SharesACsrListAndCopiesAnyOther) {
  auto system = molecules(triclinic(), 400);
  system.ghosts = 100;
  for (int variant = 0; variant < 4; ++variant) {
    Options chosen = options(variant == 1 ? Layout::padded : Layout::csr);
    chosen.capacity = variant == 2 ? 100 : 0;
    Rules const rules = variant == 3 ? every_rule(2.5) : Rules(2.5);
    auto const particles = support::upload(Space(), system);
    Builder builder(Space(), chosen);
    NeighborList<> list;
    builder.build(list, particles, system.box, rules);
    auto const matrix = crs_matrix(Space(), list, Value{});
    EXPECT_EQ(matrix.numCols(), 400);
    EXPECT_EQ(matrix.graph.entries.data() == list.indices().data(), variant == 0);
    EXPECT_EQ(matrix.graph.row_map.data() == list.offsets().data(), variant == 0);
    EXPECT_EQ(
        support::first_difference(rows_of(matrix), support::reference_rows(system, rules, chosen)),
        std::nullopt);
    EXPECT_TRUE(builder.finish(list));
    EXPECT_EQ(matrix.nnz(), list.pairs());
  }
}

}  // namespace
}  // namespace plesio::test
