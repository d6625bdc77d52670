#pragma once

// Keeps the ranks in step, errors included. Each collective call starts with a *vote*: one
// nonblocking reduction that says who has failed, and what each rank is calling. All votes look
// alike, so a rank that has thrown meets the others in whichever call they make next. If they are
// deeper inside `together` than it is, it keeps voting until they have come out.

#include <mpi.h>

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace plesio::detail {

/// A buffer of 8-byte words, to or from another rank.
struct Parcel {
  int rank;
  std::uint64_t* words;
  int count;
};

class Ranks {
 public:
  explicit Ranks(MPI_Comm comm);
  Ranks(Ranks const&) = delete;
  Ranks& operator=(Ranks const&) = delete;
  ~Ranks();

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }

  /// See `Communicator::together`.
  void together(std::function<void()> const& work);

  /// Runs `work`, which casts no vote. If it throws, so do the others from their next vote.
  void guard(std::function<void()> const& work);

  /// Votes and waits. `call` describes what must be the same on all ranks. Returns whether any
  /// rank's `flag` is set.
  bool agree(std::string const& call, bool flag = false);

  /// Posts the parcels and a vote, without waiting for either. Returns a number for `finish`.
  std::int64_t start(std::string const& call, std::vector<Parcel> const& sends,
                     std::vector<Parcel> const& receives);

  /// Waits until those parcels have left and arrived, or throws if the vote has failed.
  void finish();

  /// The same, but it keeps an error for the next call.
  void settle() noexcept;

  /// Whether no vote has failed since `start` returned `vote`.
  [[nodiscard]] bool stands(std::int64_t vote) const { return vote > last_failed_; }

  /// How many votes there have been, which is the same on all ranks.
  [[nodiscard]] std::int64_t votes() const { return votes_; }

  // The rest must follow a vote, with nothing in between that can throw.

  /// Fills `all`, which has an entry for each rank.
  template <class T>
  void gather(T const& own, std::vector<T>& all) const {
    MPI_Allgather(&own, sizeof(T), MPI_BYTE, all.data(), sizeof(T), MPI_BYTE, comm_);
  }

  /// Turns a number for each rank into a number from each.
  void transpose(std::vector<int>& counts) const {
    MPI_Alltoall(MPI_IN_PLACE, 1, MPI_INT, counts.data(), 1, MPI_INT, comm_);
  }

 private:
  /// Each field merges by maximum.
  enum Field : std::uint8_t { failed_from_end, succeeded, hash, not_hash, depth, flagged, fields };

  /// What a rank says in a vote: its call, or why it has failed.
  struct Say {
    enum class Kind : std::uint8_t { call, error, invalid_input };

    Kind kind = Kind::call;
    std::string words;
  };

  static std::optional<Say> attempt(std::function<void()> const& work);
  /// With a failure, `flag` says that the ranks have heard of it before.
  void cast(Say const& say, int level, bool flag = false);
  void recall_parcels();
  [[nodiscard]] Say hear(int speaker) const;
  [[nodiscard]] Say verdict() const;

  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;

  std::int64_t votes_ = 0;
  std::int64_t last_failed_ = 0;
  MPI_Request vote_ = MPI_REQUEST_NULL;
  std::array<std::int64_t, fields> ballot_{};
  Say say_;
  std::optional<Say> unreported_;
  /// How many calls of `together` are open now, and were at the last vote.
  int depth_ = 0;
  int vote_depth_ = 0;

  /// The receives, and then the sends.
  std::vector<MPI_Request> requests_;
  std::vector<int> peers_;
  std::size_t receives_ = 0;
};

}  // namespace plesio::detail
