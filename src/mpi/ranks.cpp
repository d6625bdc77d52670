#include "mpi/ranks.hpp"

#include <new>
#include <utility>

#include <plesio/error.hpp>
#include <plesio/mpi/communicator.hpp>

#include "base/message.hpp"

namespace plesio::detail::mpi {
namespace {

/// The highest tag that every MPI has. Other messages have lower ones.
constexpr int alarm_tag = 32767;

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
  sent_.resize(size_);
  received_.resize(size_);
}

Ranks::~Ranks() {
  if (mpi_is_running()) MPI_Comm_free(&comm_);
}

std::optional<Ranks::CallStatus> Ranks::attempt(std::function<void()> const& work) {
  try {
    work();
    return std::nullopt;
  } catch (InvalidInput const& error) {
    return CallStatus{CallStatus::Kind::invalid_input, error.what()};
  } catch (std::bad_alloc const&) {
    return CallStatus{CallStatus::Kind::error, "out of memory"};
  } catch (std::exception const& error) {
    return CallStatus{CallStatus::Kind::error, error.what()};
  } catch (...) {
    return CallStatus{CallStatus::Kind::error, "an exception that is no std::exception"};
  }
}

void Ranks::together(std::function<void()> const& work) {
  finish();
  ++depth_;
  auto failure = attempt(work);
  --depth_;
  settle();
  if (unreported_) failure = std::exchange(unreported_, std::nullopt);
  post_check(failure.value_or(CallStatus{CallStatus::Kind::call, "the end of together"}), depth_);
  finish();
}

void Ranks::guard(std::function<void()> const& work) {
  auto const failure = attempt(work);
  if (!failure) return;
  finish();
  post_check(*failure, depth_);
  finish();
}

bool Ranks::agree(std::string const& call, bool flag) {
  finish();
  post_check({CallStatus::Kind::call, call}, depth_, flag);
  finish();
  return merged_[flagged] != 0;
}

std::int64_t Ranks::start(std::string const& call, std::vector<Message> const& sends,
                          std::vector<Message> const& receives) {
  finish();
  post_messages(hash_words(call), sends, receives);
  post_check({CallStatus::Kind::call, call}, depth_);
  return checks_;
}

std::int64_t Ranks::start_unchecked(std::uint64_t kind, std::vector<Message> const& sends,
                                    std::vector<Message> const& receives) {
  finish();
  post_messages(kind, sends, receives);
  check_depth_ = depth_;
  return checks_ + 1;
}

void Ranks::post_messages(std::uint64_t kind, std::vector<Message> const& sends,
                          std::vector<Message> const& receives) {
  // A message of another kind finds no receive, and so cannot overrun one.
  auto const tag = static_cast<int>(kind % alarm_tag);
  for (auto const& [peer, words, count] : receives) {
    MPI_Irecv(words, count, MPI_UINT64_T, peer, tag, comm_, &requests_.emplace_back());
    sources_.push_back(peer);
    ++received_[peer];
  }
  for (Message const& sent : sends) post_send(sent, tag);
}

void Ranks::post_send(Message const& sent, int tag) {
  MPI_Isend(sent.words, sent.count, MPI_UINT64_T, sent.rank, tag, comm_, &requests_.emplace_back());
  ++sent_[sent.rank];
}

void Ranks::poll() const {
  int alarmed = 0;
  MPI_Iprobe(MPI_ANY_SOURCE, alarm_tag, comm_, &alarmed, MPI_STATUS_IGNORE);
}

bool Ranks::wait_for_messages() {
  int done = static_cast<int>(requests_.empty());
  for (int alarmed = 0; done == 0;) {
    MPI_Iprobe(MPI_ANY_SOURCE, alarm_tag, comm_, &alarmed, MPI_STATUS_IGNORE);
    if (alarmed != 0) return false;
    MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &done, MPI_STATUSES_IGNORE);
  }
  forget_messages();
  return true;
}

void Ranks::forget_messages() {
  requests_.clear();
  sources_.clear();
}

void Ranks::finish() {
  settle();
  auto const failure = std::exchange(unreported_, std::nullopt);
  if (!failure) return;
  if (failure->kind == CallStatus::Kind::invalid_input) throw InvalidInput(failure->words);
  throw Error(failure->words);
}

// NOLINTNEXTLINE(bugprone-exception-escape): without memory for this, ending the job beats a hang.
void Ranks::settle() noexcept {
  if (check_ == MPI_REQUEST_NULL && !wait_for_messages()) {
    post_check({CallStatus::Kind::call, "an exchange"}, check_depth_);
  }
  while (check_ != MPI_REQUEST_NULL) {
    // NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): an earlier `post_check` has started it.
    MPI_Wait(&check_, MPI_STATUS_IGNORE);
    bool const failed = merged_[failed_from_end] > 0 || merged_[hash] != ~merged_[not_hash];
    if (failed) cancel_messages();
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
    forget_messages();
    if (!failed) return;
    CallStatus const failure = first_failure();
    if (!unreported_) unreported_ = failure;
    last_failed_ = checks_;
    if (merged_[depth] > check_depth_) post_check(*unreported_, check_depth_, true);
  }
}

void Ranks::post_check(CallStatus const& status, int level, bool flag) {
  status_ = status;
  check_depth_ = level;
  bool const failed = status.kind != CallStatus::Kind::call;
  // A repeated error outranks what the others have made of it on their way out.
  merged_[failed_from_end] = failed ? (flag ? 2 : 1) * size_ - rank_ : 0;
  merged_[succeeded] = failed ? 0 : 1;
  // The same call at another depth is another call.
  merged_[hash] = hash_words(status.words) ^ (failed ? 0 : level);
  merged_[not_hash] = ~merged_[hash];
  merged_[depth] = level;
  merged_[flagged] = flag ? 1 : 0;
  for (int peer = 0; failed && sends_alarms_ && peer < size_; ++peer) {
    if (peer != rank_) post_send({peer, nullptr, 0}, alarm_tag);
  }
  // NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): `settle` has waited for the last one.
  MPI_Iallreduce(MPI_IN_PLACE, merged_.data(), fields, MPI_INT64_T, MPI_MAX, comm_, &check_);
  ++checks_;
}

/// A send cannot be cancelled, so its receiver takes it in and throws it away.
void Ranks::cancel_messages() {
  for (std::size_t n = 0; n < sources_.size(); ++n) {
    MPI_Status status;
    int cancelled = 0;
    MPI_Cancel(&requests_[n]);
    MPI_Wait(&requests_[n], &status);
    MPI_Test_cancelled(&status, &cancelled);
    received_[sources_[n]] -= cancelled != 0 ? 1 : 0;
  }
  transpose(sent_);
  for (int peer = 0; peer < size_; ++peer) {
    for (unsigned left = std::exchange(sent_[peer], 0) - std::exchange(received_[peer], 0);
         left > 0; --left) {
      MPI_Status status;
      int count = 0;
      MPI_Probe(peer, MPI_ANY_TAG, comm_, &status);
      MPI_Get_count(&status, MPI_UINT64_T, &count);
      std::vector<std::uint64_t> waste(count);
      MPI_Recv(waste.data(), count, MPI_UINT64_T, peer, status.MPI_TAG, comm_, MPI_STATUS_IGNORE);
    }
  }
}

Ranks::CallStatus Ranks::status_of(int rank) const {
  std::array<int, 2> head{static_cast<int>(status_.kind), static_cast<int>(status_.words.size())};
  MPI_Bcast(head.data(), 2, MPI_INT, rank, comm_);
  CallStatus heard{static_cast<CallStatus::Kind>(head[0]), status_.words};
  heard.words.resize(head[1]);
  MPI_Bcast(heard.words.data(), head[1], MPI_CHAR, rank, comm_);
  return heard;
}

Ranks::CallStatus Ranks::first_failure() const {
  if (merged_[failed_from_end] == 0) {
    auto const first = status_of(0).words;
    int other = status_.words == first ? size_ - 1 : rank_;
    MPI_Allreduce(MPI_IN_PLACE, &other, 1, MPI_INT, MPI_MIN, comm_);
    auto const second = status_of(other).words;
    return {CallStatus::Kind::invalid_input,
            first == second ? "the ranks disagree: only some call " + first + " inside together"
                            : message("the ranks disagree: rank 0 is at ", first, ", but rank ",
                                      other, " at ", second)};
  }
  int const culprit = (2 * size_ - static_cast<int>(merged_[failed_from_end])) % size_;
  CallStatus failure = status_of(culprit);
  bool const everywhere = merged_[succeeded] == 0 && merged_[hash] == ~merged_[not_hash];
  if (!everywhere && failure.words.rfind("rank ", 0) != 0) {
    failure.words = message("rank ", culprit, ": ", failure.words);
  }
  return failure;
}

}  // namespace plesio::detail::mpi

namespace plesio::mpi {

Communicator::Communicator(MPI_Comm comm) : storage_(std::make_shared<detail::mpi::Ranks>(comm)) {}

int Communicator::rank() const { return storage_->rank(); }
int Communicator::size() const { return storage_->size(); }

void Communicator::together(std::function<void()> const& work) const { storage_->together(work); }

bool Communicator::any(bool flag) const { return storage_->agree("any", flag); }

}  // namespace plesio::mpi
