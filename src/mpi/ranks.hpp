#pragma once

// Keeps the ranks in step, errors included. Each collective call starts with a *check*: one
// nonblocking reduction that says who has failed, and what each rank is calling. All checks look
// alike, so a rank that has thrown meets the others in whichever call they make next. If they are
// deeper inside `together` than it is, it keeps checking until they have come out.
//
// An *unchecked* exchange has no reduction. Where there may be some, a rank that has failed also
// sends each other rank an *alarm*, which makes one that waits for messages join the check.

#include <mpi.h>

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <plesio/detail/no_copy.hpp>

namespace plesio::detail::mpi {

/// A buffer of 8-byte words, to or from another rank.
struct Message {
  int rank;
  std::uint64_t* words;
  int count;
};

class Ranks : NoCopy {
 public:
  explicit Ranks(MPI_Comm comm);
  ~Ranks();

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }

  /// See `Communicator::together`.
  void together(std::function<void()> const& work);

  /// Runs `work`, which posts no check. If it throws, so do the others from their next check.
  void guard(std::function<void()> const& work);

  /// Checks and waits. `call` describes what must be the same on all ranks. Returns whether any
  /// rank's `flag` is set.
  bool agree(std::string const& call, bool flag = false);

  /// Posts the messages and a check, without waiting for either. Returns a number for `finish`.
  std::int64_t start(std::string const& call, std::vector<Message> const& sends,
                     std::vector<Message> const& receives);

  /// Collective, and needed once before the next.
  void expect_unchecked() { sends_alarms_ = true; }

  /// The same as `start` without the check. Messages meet only those of the same `kind`.
  std::int64_t start_unchecked(std::uint64_t kind, std::vector<Message> const& sends,
                               std::vector<Message> const& receives);

  /// Lets MPI work on those messages, which most do only within their calls.
  void poll() const;

  /// Waits until those messages have left and arrived, or throws if the check has failed.
  void finish();

  /// The same, but it keeps an error for the next call.
  void settle() noexcept;

  /// Whether no check has failed since `start` returned `check`.
  [[nodiscard]] bool stands(std::int64_t check) const { return check > last_failed_; }

  /// How many checks there have been, which is the same on all ranks.
  [[nodiscard]] std::int64_t checks() const { return checks_; }

  // The rest must follow a check, with nothing in between that can throw.

  /// Fills `all`, which has an entry for each rank.
  template <class T>
  void gather(T const& own, std::vector<T>& all) const {
    MPI_Allgather(&own, sizeof(T), MPI_BYTE, all.data(), sizeof(T), MPI_BYTE, comm_);
  }

  /// Turns a number for each rank into a number from each.
  template <class Int>
  void transpose(std::vector<Int>& counts) const {
    static_assert(sizeof(Int) == sizeof(int));
    MPI_Alltoall(MPI_IN_PLACE, 1, MPI_INT, counts.data(), 1, MPI_INT, comm_);
  }

  /// These merge `count` values with those of the other ranks.
  void add_up(std::int64_t* values, int count) const {
    MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_INT64_T, MPI_SUM, comm_);
  }
  void maximize(double* values, int count) const {
    MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_MAX, comm_);
  }

 private:
  /// Each field merges by maximum.
  enum Field : std::uint8_t { failed_from_end, succeeded, hash, not_hash, depth, flagged, fields };

  /// What a rank says in a check: its call, or why it has failed.
  struct CallStatus {
    enum class Kind : std::uint8_t { call, error, invalid_input };

    Kind kind = Kind::call;
    std::string words;
  };

  static std::optional<CallStatus> attempt(std::function<void()> const& work);
  /// With a failure, `flag` says that the ranks have heard of it before.
  void post_check(CallStatus const& status, int level, bool flag = false);
  void post_messages(std::uint64_t kind, std::vector<Message> const& sends,
                     std::vector<Message> const& receives);
  void post_send(Message const& sent, int tag);
  /// Returns false if an alarm comes first.
  bool wait_for_messages();
  void forget_messages();
  void cancel_messages();
  [[nodiscard]] CallStatus status_of(int rank) const;
  [[nodiscard]] CallStatus first_failure() const;

  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;

  std::int64_t checks_ = 0;
  std::int64_t last_failed_ = 0;
  MPI_Request check_ = MPI_REQUEST_NULL;
  std::array<std::int64_t, fields> merged_{};
  CallStatus status_;
  std::optional<CallStatus> unreported_;
  /// How many calls of `together` are open now, and were at the last check.
  int depth_ = 0;
  int check_depth_ = 0;

  /// The receives, and then the sends.
  std::vector<MPI_Request> requests_;
  /// Where the receives are from.
  std::vector<int> sources_;
  /// Per rank, the sends and the receives that were posted since the last failure.
  std::vector<unsigned> sent_;
  std::vector<unsigned> received_;
  bool sends_alarms_ = false;
};

}  // namespace plesio::detail::mpi
