#pragma once

#include <Kokkos_Core.hpp>
#include <memory>
#include <optional>
#include <string_view>
#include <type_traits>

#include <plesio/box.hpp>
#include <plesio/detail/input/erase.hpp>
#include <plesio/edges.hpp>
#include <plesio/options.hpp>
#include <plesio/rules.hpp>

namespace plesio {
namespace detail::engine {
class Index;
}

/// In place of queries: each point of an `Index` seeks the others.
struct OwnPoints {};
inline constexpr OwnPoints own_points;

/// A row for each query, in order of distance and then of index. A row that is short is filled up
/// with -1 and infinity.
template <class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
struct Nearest {
  Kokkos::View<int**, Kokkos::LayoutRight, MemorySpace> indices;
  Kokkos::View<double**, Kokkos::LayoutRight, MemorySpace> distances;
};

/// A copy of some points, which is built once and then asked which of them lie near other points.
/// In a periodic box a point counts once, at its nearest image.
///
/// Queries change nothing, so several threads may ask at once, each with its own instance. Copies
/// share the points. Each call waits for `exec`, and throws `InvalidInput` for a position that is
/// not finite or a radius that is negative.
template <class ExecutionSpace = Kokkos::DefaultExecutionSpace>
class Index {
 public:
  using MemorySpace = typename ExecutionSpace::memory_space;

  /// Positions, or `own_points`.
  struct Queries {
    Queries(OwnPoints /*tag*/) {}
    template <class View, class = std::enable_if_t<detail::PositionSource<View>::value>>
    Queries(View const& view) : positions(detail::erase_positions<ExecutionSpace>(view)) {}

    std::optional<detail::Positions> positions;
  };

  /// One number, or a view with one for each query.
  struct Radius {
    Radius(double all) : common(all) {}
    template <class View, class = std::enable_if_t<Kokkos::is_view<View>::value>>
    Radius(View const& view) : each(view) {}

    double common = 0;
    detail::Field<MemorySpace, detail::Reals> each;
  };

  /// Of the `options`, it goes by `strict`, `kernels` and `threads`.
  template <class View>
  Index(ExecutionSpace const& exec, View const& points, Box const& box = {},
        Options const& options = {})
      : options_(options),
        index_(build(exec, detail::erase_positions<ExecutionSpace>(points), box)) {}

  [[nodiscard]] int size() const;

  /// The `k` nearest points of each query that are within the `cutoff`.
  [[nodiscard]] Nearest<MemorySpace> nearest(ExecutionSpace const& exec, Queries const& queries,
                                             int k, double cutoff = no_cutoff) const;

  /// How many points lie within the radius of each query.
  [[nodiscard]] Kokkos::View<int*, MemorySpace> count(ExecutionSpace const& exec,
                                                      Queries const& queries,
                                                      Radius const& radius) const;

  /// An edge from query `i` to each such point `j`, in the order of the queries. The `quantities`
  /// are those of `edges`, without `S`.
  [[nodiscard]] Edges<double, MemorySpace> within(ExecutionSpace const& exec,
                                                  Queries const& queries, Radius const& radius,
                                                  std::string_view quantities = "ijd") const {
    return find(exec, queries, radius, false, quantities);
  }

  /// Each pair of the index's own points within the `radius`, once and with `i` less than `j`.
  [[nodiscard]] Edges<double, MemorySpace> pairs(ExecutionSpace const& exec, double radius,
                                                 std::string_view quantities = "ijd") const {
    return find(exec, own_points, radius, true, quantities);
  }

 private:
  [[nodiscard]] std::shared_ptr<detail::engine::Index const> build(ExecutionSpace const& exec,
                                                                   detail::Positions const& points,
                                                                   Box const& box) const;
  [[nodiscard]] Edges<double, MemorySpace> find(ExecutionSpace const& exec, Queries const& queries,
                                                Radius const& radius, bool half,
                                                std::string_view quantities) const;

  Options options_;
  std::shared_ptr<detail::engine::Index const> index_;
};

}  // namespace plesio
