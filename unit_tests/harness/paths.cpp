#include "harness/paths.hpp"

#include <Kokkos_Core.hpp>
#include <memory>

#include <plesio/plesio.hpp>

#ifdef PLESIO_NATIVE_CUDA
#include <plesio/cuda/tuning.hpp>
#endif

#include "harness/each_kernels.hpp"
#include "harness/watch.hpp"
#include "spaces/spaces.hpp"
#include "support/names.hpp"
#include "support/upload.hpp"

namespace plesio::test {
namespace {

/// Decodes a plain entry as LAMMPS does.
support::Entry entry_of(int value) {
  auto const bits = static_cast<unsigned>(value);
  return {static_cast<int>(bits % (1U << 30U)), 0, 0, 0, static_cast<int>(bits >> 30U)};
}

template <class View>
auto vector_of(View const& view) {
  return std::vector(view.data(), view.data() + view.size());
}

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
      rows[i].push_back(entry_of(indices(n)));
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
      support::Entry entry = entry_of(table(i, k));
      for (int a = 0; a < 3 && list.options().shifts; ++a) entry.at(1 + a) = shifts(i, k, a);
      if (entry != entry_of(-1)) rows.at(i).push_back(entry);
    }
  }
  return rows;
}

struct Predicate {
  KOKKOS_FUNCTION bool operator()(int i, Neighbor const& neighbor) const {
    return predicate_keeps(i, neighbor.index, neighbor.special);
  }
};

template <class Exec>
class Client {
 public:
  explicit Client(Options const& options) : builder_(Exec(), options) {}

  Built operator()(Request const& request) {
    auto& first = request.pruned ? longer_ : list_;
    // What the last build left must not pass for this one's work.
    auto const& storage = detail::Access::storage(list_);
    Kokkos::deep_copy(storage.indices, 123456);
    std::pair const rows(0, std::min(list_.size(), storage.table.extent_int(0)));
    Kokkos::deep_copy(Kokkos::subview(storage.table, rows, Kokkos::ALL), 123456);
    auto const particles = upload(request.system, request.as_float);
    if (request.queries) {
      builder_.query(first, upload(*request.queries, request.as_float), particles,
                     request.system.box, request.rules);
    } else {
      support::with_box(Exec(), request.system, [&](auto const& box) {
        request.filtered ? builder_.build(first, particles, box, request.rules, Predicate{})
                         : builder_.build(first, particles, box, request.rules);
      });
    }
    // Views must outlive the work that is queued on them.
    detail::wait_for(Exec());
    Statistics const statistics = builder_.statistics();
    if (request.pruned) {
      System moved = request.system;
      moved.positions = request.moved;
      auto const now = upload(moved, request.as_float);
      support::with_box(Exec(), moved, [&](auto const& box) {
        builder_.prune(list_, longer_, now, box, *request.pruned);
        detail::wait_for(Exec());
      });
      static_cast<void>(builder_.finish(longer_));
    }
    Built built = read(builder_.finish(list_));
    built.statistics = statistics;
    if (request.edges) built.edges = read_edges(request, particles);
    return built;
  }

 private:
  static auto upload(System const& system, bool as_float) {
    return as_float ? support::upload<float>(Exec(), system) : support::upload(Exec(), system);
  }

  template <class Input>
  [[nodiscard]] std::vector<Edge> read_edges(Request const& request, Input const& particles) const {
    Edges<double, typename Exec::memory_space> arrays;
    support::with_box(Exec(), request.system,
                      [&](auto const& box) { arrays = edges(Exec(), list_, particles, box); });
    auto const i = on_host(arrays.i);
    auto const j = on_host(arrays.j);
    auto const s = on_host(arrays.shifts);
    auto const v = on_host(arrays.vectors);
    auto const d = on_host(arrays.distances);
    std::vector<Edge> all(i.size());
    for (std::size_t n = 0; n < all.size(); ++n) {
      all[n] = {{i(n), j(n), s(n, 0), s(n, 1), s(n, 2)}, {v(n, 0), v(n, 1), v(n, 2), d(n)}};
    }
    return all;
  }

  [[nodiscard]] Built read(bool fitted) const {
    auto const host = host_copy(Exec(), list_);
    Built built{support::rows_of(host),
                list_.pairs(),
                list_.max_count(),
                list_.options(),
                vector_of(host.inner_counts()),
                vector_of(host.border_rows()),
                vector_of(host.active_rows()),
                vector_of(host.kth_distances()),
                fitted,
                {},
                {}};
    auto const plain = list_.options().layout == Layout::csr ? rows_from_csr_views(list_)
                                                             : rows_from_table_views(list_);
    EXPECT_TRUE(plain == built.rows) << "the plain views differ from the accessors";
    EXPECT_EQ(vector_of(on_host(list_.border_rows())), built.border_rows);
    EXPECT_EQ(vector_of(on_host(list_.active_rows())), built.active_rows);
    return built;
  }

  Builder<Exec> builder_;
  typename Builder<Exec>::List list_;
  typename Builder<Exec>::List longer_;
};

template <class Exec>
Rebuild make_builder(Options const& options) {
  auto const client = std::make_shared<Client<Exec>>(options);
  return [=](Request const& request) { return (*client)(request); };
}

void add_paths(std::vector<Path>& paths, std::string const& space, bool is_gpu, bool has_native,
               std::function<Rebuild(Options const&)> const& make) {
  for (auto const kernels : {Kernels::portable, Kernels::native}) {
    auto const name = space + '_' + support::name_of(kernels);
    bool const native = kernels == Kernels::native;
    auto const make_here = native && !has_native ? nullptr : make;
    paths.push_back({name + "_binned", kernels, Algorithm::binned, is_gpu, make_here});
    // The host has the portable all-pairs search alone.
    if (native && !is_gpu) continue;
    paths.push_back({name + "_all_pairs", kernels, Algorithm::all_pairs, is_gpu, make_here});
  }
}

}  // namespace

bool has_tensor_cores() {
#ifdef PLESIO_NATIVE_CUDA
  static bool const has = cuda::compiled_tuning().architecture >= 80;
  return has;
#else
  return false;
#endif
}

std::vector<std::string> portable_kernels_of(std::function<void()> const& work) {
  return watch(work).kernels;
}

std::vector<Path> all_paths() {
  std::vector<Path> paths;
#define PLESIO_ADD_PATHS(Space)                                                 \
  add_paths(paths, Space::name(), on_gpu<Space>(), has_native_kernels<Space>(), \
            make_builder<Space>);
  PLESIO_FOR_EACH_SPACE(PLESIO_ADD_PATHS)
#ifndef KOKKOS_ENABLE_CUDA
  add_paths(paths, "Cuda", true, true, nullptr);
#endif
  return paths;
}

std::vector<Path> tree_paths() {
  std::vector<Path> paths;
  for (Path path : all_paths()) {
    if (path.algorithm != Algorithm::binned) continue;
    path.name.erase(path.name.rfind('_'));
    path.algorithm = Algorithm::tree;
    paths.push_back(path);
  }
  return paths;
}

}  // namespace plesio::test
