#include "support/brute_force.hpp"

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cmath>
#include <cstdint>

#include <plesio/io/positions_view.hpp>

#include "support/images.hpp"
#include "support/text.hpp"

namespace plesio::support {
namespace {

/// A product that cannot be fused into a following sum, whatever the compiler's settings.
KOKKOS_INLINE_FUNCTION double rounded_product(double a, double b) {
#ifdef __CUDA_ARCH__
  return __dmul_rn(a, b);  // Device code would fuse even through a volatile.
#else
  double const volatile product = a * b;
  return product;
#endif
}

/// Tries every image of every particle that the box's geometry does not rule out.
class BruteForce {
 public:
  BruteForce(io::Snapshot const& snapshot, double cutoff, Options const& options)
      : x_(io::positions_view(Kokkos::DefaultExecutionSpace(), snapshot)),
        images_(snapshot.box, cutoff),
        cutoff_squared_(cutoff * cutoff),
        options_(options) {}

  template <class Visit>
  KOKKOS_FUNCTION void for_each_neighbor(int i, Visit visit) const {
    int const size = x_.extent_int(0);
    for (int j = next_in_slab(i, options_.half ? i : 0); j < size; j = next_in_slab(i, j + 1)) {
      Vector const d{x_(j, 0) - x_(i, 0), x_(j, 1) - x_(i, 1), x_(j, 2) - x_(i, 2)};
      images_.for_each(d, [&](Shift const& s) {
        if ((j != i || keeps_own_image(s[0], s[1], s[2])) && is_near(d, s[0], s[1], s[2]))
          visit(j, s);
      });
    }
  }

 private:
  /// The first particle from `j` on that the slab around `i` does not rule out, or the end.
  [[nodiscard]] KOKKOS_FUNCTION int next_in_slab(int i, int j) const {
    auto const [along_x, along_y, along_z, reach, repeats] = images_.slab();
    int const size = x_.extent_int(0);
    auto const step = static_cast<std::int64_t>(x_.stride(0));
    double const* const x = &x_(0, 0);
    double const* const y = &x_(0, 1);
    double const* const z = &x_(0, 2);
    double const own_x = x_(i, 0);
    double const own_y = x_(i, 1);
    double const own_z = x_(i, 2);
    for (; j < size; ++j) {
      double const away = (x[j * step] - own_x) * along_x + (y[j * step] - own_y) * along_y +
                          (z[j * step] - own_z) * along_z;
      if (std::fabs(repeats ? away - std::rint(away) : away) <= reach) break;
    }
    return j;
  }

  [[nodiscard]] KOKKOS_FUNCTION bool keeps_own_image(int a, int b, int c) const {
    if (!options_.half) return a != 0 || b != 0 || c != 0;
    return a > 0 || (a == 0 && (b > 0 || (b == 0 && c > 0)));
  }

  [[nodiscard]] KOKKOS_FUNCTION bool is_near(Vector const& d, int a, int b, int c) const {
    double squared = 0;
    for (int k = 0; k < 3; ++k) {
      double const component = d[k] + (rounded_product(a, images_.vector(0)[k]) +
                                       rounded_product(b, images_.vector(1)[k]) +
                                       rounded_product(c, images_.vector(2)[k]));
      squared += rounded_product(component, component);
    }
    return options_.strict ? squared < cutoff_squared_ : squared <= cutoff_squared_;
  }

  Kokkos::View<double* [3]> x_;
  Images images_;
  double cutoff_squared_;
  Options options_;
};

/// A thread takes a row, and adds its entries to those of all rows, as far as they fit.
struct Collect {
  struct Found {
    int i;
    int j;
    Shift shift;
  };

  BruteForce search;
  Kokkos::View<Found*> found;
  Kokkos::View<std::int64_t> count;

  KOKKOS_FUNCTION void operator()(int i) const {
    search.for_each_neighbor(i, [&](int j, Shift const& shift) {
      auto const n = Kokkos::atomic_fetch_add(count.data(), std::int64_t{1});
      if (n < static_cast<std::int64_t>(found.size())) found(n) = {i, j, shift};
    });
  }
};

}  // namespace

std::vector<Row> brute_force(io::Snapshot const& snapshot, double cutoff, Options const& options,
                             std::optional<std::pair<int, int>> const& wanted) {
  std::vector<Row> rows(snapshot.positions.size());
  auto const [first, end] = wanted.value_or(std::pair{0, static_cast<int>(rows.size())});
  Collect collect{
      {snapshot, cutoff, options}, {}, decltype(Collect::count)("plesio::reference::count")};
  // Most lists fit into this, and so take one pass.
  std::int64_t size = std::int64_t{100} * (end - first) + (1 << 20);
  do {
    collect.found = decltype(collect.found)(
        Kokkos::view_alloc(Kokkos::WithoutInitializing, "plesio::reference::entries"), size);
    Kokkos::deep_copy(collect.count, 0);
    Kokkos::parallel_for("plesio::reference", Kokkos::RangePolicy<>(first, end), collect);
    Kokkos::deep_copy(size, collect.count);
  } while (size > static_cast<std::int64_t>(collect.found.size()));

  auto const host = Kokkos::create_mirror_view_and_copy(
      Kokkos::HostSpace(), Kokkos::subview(collect.found, std::pair{std::int64_t{0}, size}));
  for (auto const* found = host.data(); found < host.data() + size; ++found) {
    Shift const shift = options.shifts ? found->shift : Shift{};
    rows[found->i].push_back({found->j, shift[0], shift[1], shift[2]});
  }
  return rows;
}

std::optional<std::string> first_difference(std::vector<Row> found,
                                            std::vector<Row> const& expected) {
  if (found.size() != expected.size()) {
    return text_of("there are ", found.size(), " rows rather than ", expected.size());
  }
  for (std::size_t i = 0; i < found.size(); ++i) {
    std::sort(found[i].begin(), found[i].end());
    auto const [got, wanted] =
        std::mismatch(found[i].begin(), found[i].end(), expected[i].begin(), expected[i].end());
    if (got == found[i].end() && wanted == expected[i].end()) continue;
    bool const extra = wanted == expected[i].end() || (got != found[i].end() && *got < *wanted);
    Entry const entry = extra ? *got : *wanted;
    return text_of("row ", i, extra ? " has an extra neighbor " : " lacks neighbor ", entry[0],
                   " with shift (", entry[1], ", ", entry[2], ", ", entry[3], ')',
                   entry[4] > 0 ? text_of(" and special level ", entry[4]) : "");
  }
  return std::nullopt;
}

}  // namespace plesio::support
