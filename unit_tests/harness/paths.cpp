#include "harness/paths.hpp"

#include <Kokkos_Core.hpp>
#include <memory>

#include <plesio/io/positions_view.hpp>
#include <plesio/plesio.hpp>

#include "driver/spaces.hpp"
#include "harness/each_kernels.hpp"
#include "support/names.hpp"

namespace plesio::test {
namespace {

template <class List>
std::vector<Row> rows_from_csr_views(List const& list) {
  auto const offsets = on_host(list.offsets());
  auto const indices = on_host(list.indices());
  auto const shifts = on_host(list.shifts());
  EXPECT_EQ(offsets.extent_int(0), list.size() + 1);
  EXPECT_EQ(offsets(list.size()), list.pairs());
  EXPECT_EQ(static_cast<std::int64_t>(indices.size()), list.pairs());
  EXPECT_EQ(list.table().size(), 0U);
  std::vector<Row> rows(list.size());
  for (int i = 0; i < list.size(); ++i) {
    for (auto n = offsets(i); n < offsets(i + 1); ++n) {
      rows[i].push_back({indices(n), 0, 0, 0});
      for (int a = 0; a < 3 && list.options().shifts; ++a) rows[i].back().at(1 + a) = shifts(n, a);
    }
  }
  return rows;
}

/// Takes everything but padding for a neighbor, so that wrong padding shows as a wrong row.
template <class List>
std::vector<Row> rows_from_table_views(List const& list) {
  auto const table = on_host(list.table());
  auto const shifts = on_host(list.shift_table());
  EXPECT_EQ(list.indices().size(), 0U);
  std::vector<Row> rows(list.size());
  for (int i = 0; i < table.extent_int(0); ++i) {
    for (int k = 0; k < table.extent_int(1); ++k) {
      support::Entry entry{table(i, k), 0, 0, 0};
      for (int a = 0; a < 3 && list.options().shifts; ++a) entry.at(1 + a) = shifts(i, k, a);
      if (entry != support::Entry{-1, 0, 0, 0}) rows.at(i).push_back(entry);
    }
  }
  return rows;
}

template <class Exec>
Rebuild make_builder(Options const& options) {
  auto const builder = std::make_shared<Builder<Exec>>(Exec(), options);
  auto const list = std::make_shared<typename Builder<Exec>::List>();
  return [=](Snapshot const& snapshot, double cutoff, bool as_float) {
    if (as_float) {
      builder->build(*list, io::positions_view<float>(Exec(), snapshot), snapshot.box, cutoff);
    } else {
      builder->build(*list, io::positions_view<double>(Exec(), snapshot), snapshot.box, cutoff);
    }
    Built built{support::rows_of(host_copy(Exec(), *list)), list->pairs(), list->max_count(),
                list->options()};
    auto const plain =
        options.layout == Layout::csr ? rows_from_csr_views(*list) : rows_from_table_views(*list);
    EXPECT_TRUE(plain == built.rows) << "the plain views differ from the accessors";
    return built;
  };
}

void add_paths(std::vector<Path>& paths, std::string const& space,
               std::function<Rebuild(Options const&)> const& make) {
  for (auto const kernels : {Kernels::portable, Kernels::native}) {
    if (kernels == Kernels::native && space != "Cuda") continue;
    auto const name = space + '_' + support::name_of(kernels);
    paths.push_back({name + "_binned", kernels, Algorithm::binned, make});
    paths.push_back({name + "_all_pairs", kernels, Algorithm::all_pairs, make});
  }
}

}  // namespace

std::vector<Path> all_paths() {
  std::vector<Path> paths;
#define PLESIO_ADD_PATHS(Space) add_paths(paths, Space::name(), make_builder<Space>);
  PLESIO_FOR_EACH_SPACE(PLESIO_ADD_PATHS)
#ifndef KOKKOS_ENABLE_CUDA
  add_paths(paths, "Cuda", nullptr);
#endif
  return paths;
}

}  // namespace plesio::test
