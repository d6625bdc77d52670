// The half search of `BallSearch`, a whole leaf against another at a time. All entries of a leaf
// count as those of its first member. It is included once for each instruction set.

#include <cstdint>

#include "search/tree_balls.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::simd::HWY_NAMESPACE {

class LeafPairs {
  static constexpr int width = search::tree_width;
  /// A byte for each member of one leaf, with a bit for each point of another.
  using Pairs = std::uint64_t;

 public:
  static bool suits(search::BallSearch const& args) {
    return args.test.rules.half && args.stride == 1 && args.tree.sections == 1 &&
           !args.tree.stats->any_moved;
  }

  explicit LeafPairs(search::BallSearch const& args)
      : args_(args), tree_(args.tree), limit_(args.limit_for(args.test.rules.cutoff)) {
    images_.serve(*args.geometries.all);
  }

  /// Returns false if periodic images or a wide leaf call for its rows one by one.
  PLESIO_FLATTEN bool run(int leaf) {
    search::Node const& parent = tree_.node(1, leaf / width);
    double const reach = search::ImageRange::home(0).with_slack(args_.test.rules.cutoff);
    search::Probe probe{{}, {}, reach * reach, INT_MAX};
    for (int k = 0; k < 3; ++k) {
      probe.low[k] = parent.low[k][leaf % width];
      probe.high[k] = parent.high[k][leaf % width];
    }
    if (images_.shortest_period() < HUGE_VAL &&
        images_.near(probe.low, probe.high, reach).count() > 1)
      return false;
    search::PointRange const later{leaf * width, args_.tasks};
    bool const fills = args_.offsets != nullptr;
    std::int64_t next = fills ? args_.offsets[later.begin] : 0;
    int const end = min(later.begin + width, later.end);
    if (fills && next == args_.offsets[end]) return true;
    // A wide leaf may hold a whole cluster that is near none of its members.
    std::int64_t budget = 256;
    search::walk_tree<VectorLanes>(tree_, later, probe, [&](int const* leaves, int count) {
      for (int n = 0; n < count && budget >= 0; ++n) {
        double squares[width * width];
        Pairs const pairs = test(leaf, leaves[n], squares);
        if (fills) write(leaf, leaves[n], pairs, squares, next);
        next += static_cast<int>(hwy::PopCount(pairs));
        budget += pairs != 0 ? width : -1;
      }
      if (budget < 0) probe.squared_reach = -1;
    });
    if (budget < 0) return false;
    for (int task = later.begin; !fills && task < end; ++task)
      args_.counts.store(task, 0, task == later.begin ? next : 0);
    return true;
  }

 private:
  Pairs test(int leaf, int other, double* squares) const {
    constexpr Pairs each_member = 0x0101010101010101;
    constexpr Pairs later_points = 0x0080C0E0F0F8FCFE;
    Pairs pairs = 0;
    for (int member = 0; member < width; ++member) {
      Vector const x = tree_.coordinates(leaf * width + member);
      pairs |= Pairs{VectorLanes::near({x, x, limit_, 0}, tree_.leaves[other],
                                       squares + std::ptrdiff_t{member} * width)}
               << width * member;
    }
    return pairs & (other == leaf ? later_points : ~Pairs{}) &
           each_member * search::children_with({0, args_.tasks}, 0, other);
  }

  void write(int leaf, int other, Pairs pairs, double const* squares, std::int64_t next) const {
    for (; pairs != 0; pairs &= pairs - 1) {
      auto const place = static_cast<unsigned>(hwy::Num0BitsBelowLS1Bit_Nonzero64(pairs));
      int const own = leaf * width + static_cast<int>(place / width);
      int const point = other * width + static_cast<int>(place % width);
      Vector const d = args_.edges.vectors.given()
                           ? tree_.coordinates(point) - tree_.coordinates(own)
                           : Vector{};
      args_.write(next++, tree_.indices[own], point, d, squares[place]);
    }
  }

  search::BallSearch const& args_;
  search::Tree const& tree_;
  double limit_;
  search::ImageRange images_;
};

}  // namespace plesio::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
