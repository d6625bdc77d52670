#pragma once

// What the loops of pair_loops.hpp need of a `VerletList`, `ListPairs` or `CellPairs`.

#include <cstddef>
#include <cstdint>
#include <memory>

#include <plesio/detail/list/list_state.hpp>
#include <plesio/detail/loops/cell_rows.hpp>
#include <plesio/detail/loops/compact_list.hpp>
#include <plesio/detail/no_copy.hpp>
#include <plesio/detail/number.hpp>

namespace plesio::detail {

struct LoopRows;
struct Worker;

/// What a kernel family offers to loops. Those that it lacks are null.
struct LoopKernels {
  /// See selection.hpp. It takes a `Selection` of the loop's precision.
  bool (*select)(LoopRows const& source, void* selection);
  /// 32 or 64 if the CPU has such vectors, or else 0.
  int vector_bytes;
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
  /// Whether every particle has a row.
  bool has_all_rows;
  /// The entries that the list has room for.
  std::int64_t entries;
  /// Whether `select` can take each pair from one side only.
  bool has_leaders;
  /// Whether some pairs may be listed from one side only, so that it must.
  bool is_one_sided;
  /// See `PairOptions::newton`.
  bool has_ghost_sums;
  LoopKernels kernels;
};

/// What a loop needs of its rows: nothing, all the pairs of each, those of particles and not of
/// queries, or that each pair is in both.
enum class Needs : std::uint8_t { nothing, full_rows, particle_rows, both_rows };

struct LoopRequest {
  char const* name;
  Needs needs;
  bool has_data;
};

/// The calls of a list that keeps itself valid. The last two are for one that is on ranks: it
/// moves and checks the owned particles, and later moves the ghosts.
enum class Step : std::uint8_t { update, rebuild, move, ask, follow_owned, move_ghosts };

/// What a loop keeps memory for.
enum class Scratch : std::uint8_t {
  sums,
  data,
  shared_data,
  gifts,
  chains,
  own_sums,
  bonds,
  places,
  left_rows,
  strips,
  selected,
  count
};

/// The ghosts of a list that is on ranks. Arrays have a row of so many `bytes` for each particle.
class Halo : NoCopy {
 public:
  virtual ~Halo() = default;

  /// Whether something is on its way to the ghosts.
  [[nodiscard]] virtual bool is_under_way() const = 0;
  /// Lets that move on, so that no rank has to wait for this one to end its inner tiles.
  virtual void poll() = 0;
  /// Waits for that, and gives it to them.
  virtual void receive() = 0;
  virtual void send(void* array, int bytes) = 0;
  virtual void add_to_owners(void* array, Number number, int bytes) = 0;
};

class PairSource : NoCopy {
 public:
  virtual ~PairSource() = default;

  /// Throws unless the loop can run. Its rows are the first part, if the loop has two.
  virtual LoopRows const& start(LoopRequest const& loop) = 0;
  /// Those of the next loop.
  [[nodiscard]] virtual int row_count() const = 0;
  /// Returns whether there is another part, whose ghosts have then arrived.
  virtual bool next_part() { return false; }
  /// Throws for a failure that only the device has seen. It may wait.
  virtual void verify() = 0;

  /// These two are kept for the next loop.
  virtual void* scratch(Scratch use, std::size_t bytes) = 0;
  virtual Worker* workers(int count) = 0;
  /// More than any of `entry_numbers` of its rows. Throws if 32 bits cannot hold that.
  [[nodiscard]] virtual std::int64_t entry_numbers() const = 0;

  /// Starts to send the owned rows of `array` to the ghosts, which the loop gets for its border.
  virtual void send_to_ghosts(void* /*array*/, int /*bytes*/) {}

  /// Null unless the list is on ranks.
  Halo* halo = nullptr;
};

/// `Own` is the source of rows that it has unless its pairs are listed.
template <class ExecutionSpace, class Scalar, class Own = void>
struct PairHandle {
  ExecutionSpace exec;
  std::shared_ptr<PairSource> source;
};

}  // namespace plesio::detail
