#include "mpi/ranks.hpp"

#include <new>
#include <utility>

#include <plesio/error.hpp>

#include "base/message.hpp"

namespace plesio::detail {
namespace {

/// FNV-1a, which unlike `std::hash` is the same in every program.
std::int64_t hash_words(std::string const& words) {
  std::uint64_t state = 0xCBF29CE484222325U;
  for (char const c : words) state = (state ^ static_cast<unsigned char>(c)) * 0x100000001B3U;
  return static_cast<std::int64_t>(state >> 1U);
}

bool mpi_is_running() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

}  // namespace

Ranks::Ranks(MPI_Comm comm) {
  if (!mpi_is_running()) throw InvalidInput("MPI is not running: call MPI_Init first");
  if (comm == MPI_COMM_NULL) throw InvalidInput("the communicator is MPI_COMM_NULL");
  MPI_Comm_dup(comm, &comm_);
  // After an error of MPI itself the ranks cannot agree on anything, so it ends the job.
  MPI_Comm_set_errhandler(comm_, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_rank(comm_, &rank_);
  MPI_Comm_size(comm_, &size_);
}

Ranks::~Ranks() {
  if (mpi_is_running()) MPI_Comm_free(&comm_);
}

std::optional<Ranks::Say> Ranks::attempt(std::function<void()> const& work) {
  try {
    work();
    return std::nullopt;
  } catch (InvalidInput const& error) {
    return Say{Say::Kind::invalid_input, error.what()};
  } catch (std::bad_alloc const&) {
    return Say{Say::Kind::error, "out of memory"};
  } catch (std::exception const& error) {
    return Say{Say::Kind::error, error.what()};
  } catch (...) {
    return Say{Say::Kind::error, "an exception that is no std::exception"};
  }
}

void Ranks::together(std::function<void()> const& work) {
  finish();
  ++depth_;
  auto failure = attempt(work);
  --depth_;
  settle();
  if (unreported_) failure = std::exchange(unreported_, std::nullopt);
  cast(failure.value_or(Say{Say::Kind::call, "the end of together"}), depth_);
  finish();
}

void Ranks::guard(std::function<void()> const& work) {
  auto const failure = attempt(work);
  if (!failure) return;
  finish();
  cast(*failure, depth_);
  finish();
}

bool Ranks::agree(std::string const& call, bool flag) {
  finish();
  cast({Say::Kind::call, call}, depth_, flag);
  finish();
  return ballot_[flagged] != 0;
}

std::int64_t Ranks::start(std::string const& call, std::vector<Parcel> const& sends,
                          std::vector<Parcel> const& receives) {
  finish();
  // A parcel of another call finds no receive, and so cannot overrun one.
  auto const tag = static_cast<int>(hash_words(call) % 32768);
  receives_ = receives.size();
  for (auto const& [peer, words, count] : receives) {
    MPI_Irecv(words, count, MPI_UINT64_T, peer, tag, comm_, &requests_.emplace_back());
    peers_.push_back(peer);
  }
  for (auto const& [peer, words, count] : sends) {
    MPI_Isend(words, count, MPI_UINT64_T, peer, tag, comm_, &requests_.emplace_back());
    peers_.push_back(peer);
  }
  cast({Say::Kind::call, call}, depth_);
  return votes_;
}

void Ranks::finish() {
  settle();
  auto const failure = std::exchange(unreported_, std::nullopt);
  if (!failure) return;
  if (failure->kind == Say::Kind::invalid_input) throw InvalidInput(failure->words);
  throw Error(failure->words);
}

// NOLINTNEXTLINE(bugprone-exception-escape): without memory for this, ending the job beats a hang.
void Ranks::settle() noexcept {
  while (vote_ != MPI_REQUEST_NULL) {
    // NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): an earlier `cast` has started it.
    MPI_Wait(&vote_, MPI_STATUS_IGNORE);
    bool const failed = ballot_[failed_from_end] > 0 || ballot_[hash] != ~ballot_[not_hash];
    if (failed) recall_parcels();
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
    requests_.clear();
    peers_.clear();
    receives_ = 0;
    if (!failed) return;
    Say const failure = verdict();
    if (!unreported_) unreported_ = failure;
    last_failed_ = votes_;
    if (ballot_[depth] > vote_depth_) cast(*unreported_, vote_depth_, true);
  }
}

void Ranks::cast(Say const& say, int level, bool flag) {
  say_ = say;
  vote_depth_ = level;
  bool const failed = say.kind != Say::Kind::call;
  // A repeated error outranks what the others have made of it on their way out.
  ballot_[failed_from_end] = failed ? (flag ? 2 : 1) * size_ - rank_ : 0;
  ballot_[succeeded] = failed ? 0 : 1;
  // The same call at another depth is another call.
  ballot_[hash] = hash_words(say.words) ^ (failed ? 0 : level);
  ballot_[not_hash] = ~ballot_[hash];
  ballot_[depth] = level;
  ballot_[flagged] = flag ? 1 : 0;
  MPI_Iallreduce(MPI_IN_PLACE, ballot_.data(), fields, MPI_INT64_T, MPI_MAX, comm_, &vote_);
  ++votes_;
}

/// A send cannot be cancelled, so its receiver takes it in and throws it away.
void Ranks::recall_parcels() {
  std::vector<int> arrived(size_);
  for (std::size_t n = 0; n < receives_; ++n) {
    MPI_Status status;
    int cancelled = 0;
    MPI_Cancel(&requests_[n]);
    MPI_Wait(&requests_[n], &status);
    MPI_Test_cancelled(&status, &cancelled);
    arrived[peers_[n]] = cancelled != 0 ? 0 : 1;
  }
  std::vector<int> sent(size_);
  for (std::size_t n = receives_; n < peers_.size(); ++n) sent[peers_[n]] = 1;
  transpose(sent);
  for (int peer = 0; peer < size_; ++peer) {
    if (sent[peer] == arrived[peer]) continue;
    MPI_Status status;
    int count = 0;
    MPI_Probe(peer, MPI_ANY_TAG, comm_, &status);
    MPI_Get_count(&status, MPI_UINT64_T, &count);
    std::vector<std::uint64_t> waste(count);
    MPI_Recv(waste.data(), count, MPI_UINT64_T, peer, status.MPI_TAG, comm_, MPI_STATUS_IGNORE);
  }
}

Ranks::Say Ranks::hear(int speaker) const {
  std::array<int, 2> head{static_cast<int>(say_.kind), static_cast<int>(say_.words.size())};
  MPI_Bcast(head.data(), 2, MPI_INT, speaker, comm_);
  Say heard{static_cast<Say::Kind>(head[0]), say_.words};
  heard.words.resize(head[1]);
  MPI_Bcast(heard.words.data(), head[1], MPI_CHAR, speaker, comm_);
  return heard;
}

Ranks::Say Ranks::verdict() const {
  if (ballot_[failed_from_end] == 0) {
    auto const first = hear(0).words;
    int other = say_.words == first ? size_ - 1 : rank_;
    MPI_Allreduce(MPI_IN_PLACE, &other, 1, MPI_INT, MPI_MIN, comm_);
    auto const second = hear(other).words;
    return {Say::Kind::invalid_input,
            first == second ? "the ranks disagree: only some call " + first + " inside together"
                            : message("the ranks disagree: rank 0 is at ", first, ", but rank ",
                                      other, " at ", second)};
  }
  int const culprit = (2 * size_ - static_cast<int>(ballot_[failed_from_end])) % size_;
  Say failure = hear(culprit);
  bool const everywhere = ballot_[succeeded] == 0 && ballot_[hash] == ~ballot_[not_hash];
  if (!everywhere && failure.words.rfind("rank ", 0) != 0) {
    failure.words = message("rank ", culprit, ": ", failure.words);
  }
  return failure;
}

}  // namespace plesio::detail
