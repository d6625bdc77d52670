#pragma once

// Where the arrays of a tree lie, and those of its search for the nearest.

#include "base/memory.hpp"
#include "search/choose_kernels.hpp"
#include "search/tree.hpp"

namespace plesio::detail::engine {

/// A tree without leaves, of so many particles.
inline search::Tree lay_out_order(ArrayLayout& layout, int size, std::int64_t sections) {
  search::Tree tree{};
  tree.sections = sections;
  tree.indices = layout.take<int>(size);
  tree.image_flags = layout.take<Shift>(size);
  tree.starts = layout.take<int>(tree.sections + 1);
  tree.stats = layout.take<search::TreeStats>(1);
  return tree;
}

inline search::Tree lay_out_tree(ArrayLayout& layout, int size, std::int64_t sections) {
  search::Tree tree = lay_out_order(layout, size, sections);
  int nodes = 0;
  for (int level = 1; level < search::tree_levels; ++level) {
    tree.level_starts[level] = nodes;
    nodes += search::nodes_at(level, size);
  }
  tree.nodes = layout.take<search::Node>(nodes);
  tree.leaves = layout.take<search::Leaf>(max(search::nodes_at(0, size), 1));
  return tree;
}

inline search::TreeScratch lay_out_tree_scratch(ArrayLayout& layout, int size) {
  return {layout.take<Vector>(size),
          {layout.take<std::uint64_t>(size), layout.take<std::uint64_t>(size)},
          {layout.take<int>(size), layout.take<int>(size)},
          layout.take<int>(search::digit_counts_for(size)),
          layout.take<int>(size),
          layout.take<search::TieBounds>(size / search::longest_tie + 1)};
}

/// A task for each row. One learns from the row before, and each worker needs room of its own.
inline search::TreeWork lay_out_nearest(ArrayLayout& layout, search::DeviceTraits const& device,
                                        int tasks, int nearest) {
  constexpr int enough_workers = 1 << 13;
  search::TreeWork work{};
  work.nearest = nearest;
  work.bundle = 1;
  work.tasks = tasks;
  work.share =
      device.is_gpu ? min(max(tasks / enough_workers, 8), 32) : max(256, divide_up(tasks, 1024));
  work.workers = divide_up(tasks, work.share);
  if (device.family != search::Family::portable && nearest <= search::nearest_in_bundles)
    work.settled = layout.take<bool>(tasks);
  if (device.family == search::Family::cuda && nearest <= search::nearest_in_shared_memory)
    return work;
  std::int64_t const room = std::int64_t{work.workers} * search::nearest_room(nearest);
  work.candidates = layout.take<search::Candidate>(2 * room);
  work.buckets = layout.take<int>(search::buckets_per_candidate * room);
  return work;
}

}  // namespace plesio::detail::engine
