#pragma once

// Where the arrays of one build lie. They are all in one buffer.

#include <array>
#include <vector>

#include "base/memory.hpp"
#include "search/binning.hpp"
#include "search/choose_kernels.hpp"
#include "search/plan.hpp"
#include "search/search_args.hpp"
#include "search/tree.hpp"

namespace plesio::detail::engine {

/// One build as the host has planned it.
struct Request {
  search::Input const& input;
  /// Its algorithm and kernels are never `automatic`.
  Options options;
  rules::PairRules rules;
  rules::Division division;
  search::Plan plan;
  search::KernelChoice choice;
  search::DeviceTraits device;
  /// Whether the builder has searched a tree of about as many particles and as long a cutoff
  /// before.
  bool is_familiar = false;
  /// For a search of one grid on CUDA.
  search::Gate gate{};
  /// See `SearchArgs`.
  bool takes_leaders = false;

  /// Whether the plan's tree, if any, has work. Otherwise the particles outside the cells make no
  /// pairs, and are only checked.
  [[nodiscard]] bool has_members() const {
    return plan.cells.empty() || division.classes.bulk < division.classes.paired;
  }

  [[nodiscard]] bool seeks_nearest() const { return search::seeks_nearest(input, options); }
};

struct GridArrays {
  /// All but the report.
  search::BinArgs binning;
  geometry::Geometry* geometries;
  /// Set if `BinInput::has_range`.
  search::CellRange range;
};

struct SearchArrays {
  search::RowAddress* directory;
  /// The row lengths after this search. Null for the last, whose lengths are the list's.
  int* ends;
};

struct TreeArrays {
  search::Tree tree;
  search::TreeScratch scratch;
  /// Its arrays lie where the scratch did, which has served by then.
  search::TreeWork work;
  /// If cells are searched too. Per row: its entries from the tree, and how many must be sorted.
  int* counts;
  int* unsorted_counts;
  /// Empty unless many queries seek their nearest.
  search::Tree query_order;
};

struct Workspace {
  /// Of the particles, and of the queries.
  std::array<rules::Attributes*, 2> attributes{};
  search::IdTable ids{};
  /// It lies where the `BinScratch` did, which has served by then. So may the first directory.
  search::SearchScratch search_scratch{};
  /// As many as the plan has.
  std::vector<GridArrays> grids;
  std::vector<SearchArrays> searches;
  TreeArrays tree{};
};

Workspace lay_out_workspace(ArrayLayout& layout, Request const& request);

/// Grids are sorted one after another, and so share this.
search::BinScratch lay_out_scratch(ArrayLayout& layout, int particles, search::Depth depth);

/// The arrays that a sort to `input.depth` always needs.
search::BinArgs lay_out_grid(ArrayLayout& layout, search::BinInput const& input,
                             search::BinScratch const& scratch);

/// The cells of the whole box, if it is periodic and small enough for the finest bins. Measuring
/// which of them hold particles would then gain nothing. Otherwise the range is empty.
search::CellRange known_range(geometry::Grid const& grid, search::BinLimits const& limits);

}  // namespace plesio::detail::engine
