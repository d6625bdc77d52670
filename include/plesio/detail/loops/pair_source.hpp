#pragma once

// What the loops of pair_loops.hpp need of a `VerletList`, `ListPairs` or `CellPairs`.

#include <cstddef>
#include <cstdint>
#include <memory>

#include <plesio/detail/list/list_state.hpp>
#include <plesio/detail/loops/cell_rows.hpp>
#include <plesio/detail/loops/compact_list.hpp>
#include <plesio/detail/no_copy.hpp>

namespace plesio::detail {

struct LoopRows;

/// What a kernel family offers to loops. Those that it lacks are null.
struct LoopKernels {
  /// See selection.hpp. It takes a `Selection` of the loop's precision.
  bool (*select)(LoopRows const& source, void* selection);
  bool has_avx2;
  compact::StagedLauncher* launcher;
};

/// The rows of one loop. One of three stores has them.
struct LoopRows {
  enum class Store : std::uint8_t { listed, compact, cells };

  Store store;
  RowWalk walk;
  ListedRows listed;
  ListState list;
  compact::Arrays compact;
  CellArrays cells;

  /// The index of a row is less than the first, and that of any particle less than the second.
  int rows;
  int particles;
  /// Whether `select` can take each pair from one side only.
  bool has_leaders;
  LoopKernels kernels;
};

/// What a loop needs of its rows: nothing, all the pairs of each, or that each pair is in both.
enum class Needs : std::uint8_t { nothing, full_rows, both_rows };

/// The calls of a list that keeps itself valid.
enum class Step : std::uint8_t { update, rebuild, move, ask };

class PairSource : NoCopy {
 public:
  virtual ~PairSource() = default;

  /// Throws unless the `loop` of that name can run.
  virtual LoopRows const& start(char const* loop, Needs needs) = 0;
  /// Throws for a failure that only the device has seen. It may wait.
  virtual void verify() = 0;
  /// Memory for sums, which is kept for the next loop.
  virtual void* scratch(std::size_t bytes) = 0;
};

/// `Own` is the source of rows that it has unless its pairs are listed.
template <class ExecutionSpace, class Scalar, class Own = void>
struct PairHandle {
  ExecutionSpace exec;
  std::shared_ptr<PairSource> source;
};

}  // namespace plesio::detail
