#pragma once

// Owns the buffers of an exchange, and gets them to and from MPI.

#include <Kokkos_Core.hpp>
#include <climits>
#include <utility>
#include <vector>

#include "mpi/packing.hpp"
#include "mpi/ranks.hpp"
#include "spaces/views.hpp"

namespace plesio::detail::mpi {

/// How many rows go to, or come from, each rank. In a buffer this rank's own come first, and then
/// the others' in rising order.
struct RowCounts {
  RowCounts() = default;
  RowCounts(std::vector<int> const& counts, int rank) : own(counts[rank]) {
    for (int other = 0; other < static_cast<int>(counts.size()); ++other) {
      if (other == rank || counts[other] == 0) continue;
      shares.push_back({other, counts[other]});
      foreign += counts[other];
    }
  }

  [[nodiscard]] std::int64_t rows() const { return own + foreign; }

  /// Where the rows of `other` start and end in a buffer of `rank`.
  [[nodiscard]] std::pair<std::int64_t, std::int64_t> rows_of(int other, int rank) const {
    if (other == rank) return {0, own};
    std::int64_t first = own;
    for (auto const& share : shares) {
      if (share.rank == other) return {first, first + share.rows};
      first += share.rows;
    }
    return {};
  }

  struct Share {
    int rank;
    int rows;
  };

  std::int64_t own = 0;
  std::int64_t foreign = 0;
  std::vector<Share> shares;
};

template <class ExecutionSpace>
class CommBuffers {
 public:
  CommBuffers(ExecutionSpace const& exec, bool through_host)
      : exec_(exec), through_host_(through_host) {}

  /// Makes room for an exchange. Throws `Error` if it is too large.
  void prepare(RowCounts const& out, RowCounts const& in, std::int64_t row_words) {
    own_rows_ = out.own;
    row_words_ = row_words;
    sent_words_ = out.foreign * row_words;
    received_words_ = in.foreign * row_words;
    spaces::reserve(exec_, own_, "plesio::mpi::own", own_rows_ * row_words);
    sends_ = provide(out_, out);
    receives_ = provide(in_, in);
  }

  /// The field that starts at word `offset` of each row. Rows for this rank itself are never
  /// copied: they are read where they were packed.
  [[nodiscard]] BufferColumn outgoing(std::int64_t offset) const { return column(out_, offset); }
  [[nodiscard]] BufferColumn incoming(std::int64_t offset) const { return column(in_, offset); }

  /// Waits for the packing, and so also for the unpacking of the exchange before.
  void release() const {
    if (through_host_) copy(out_.host, out_.device, sent_words_);
    wait_for(exec_);
  }

  /// Call it once the messages have arrived.
  void accept() const {
    if (through_host_) copy(in_.device, in_.host, received_words_);
  }

  [[nodiscard]] std::vector<Message> const& sends() const { return sends_; }
  [[nodiscard]] std::vector<Message> const& receives() const { return receives_; }
  [[nodiscard]] bool through_host() const { return through_host_; }

 private:
  using Words = Kokkos::View<std::uint64_t*, typename ExecutionSpace::memory_space>;

  struct Buffer {
    Words device;
    Pinned<ExecutionSpace, std::uint64_t*> host;
  };

  std::vector<Message> provide(Buffer& buffer, RowCounts const& counts) const {
    auto* words =
        spaces::reserve(exec_, buffer.device, "plesio::mpi::buffer", counts.foreign * row_words_);
    if (through_host_) {
      if (buffer.host.size() < buffer.device.size()) {
        wait_for(exec_);
        buffer.host = decltype(buffer.host)(
            Kokkos::view_alloc(Kokkos::WithoutInitializing, "plesio::mpi::host_buffer"),
            buffer.device.size());
      }
      words = buffer.host.data();
    }
    std::vector<Message> messages;
    for (auto const& [rank, rows] : counts.shares) {
      std::int64_t const count = rows * row_words_;
      if (count > INT_MAX) {
        throw Error(message("the message for rank ", rank, " has ", Rough{8.0 * count},
                            " bytes, but MPI takes 16 GiB: send fewer fields at a time"));
      }
      messages.push_back({rank, words, static_cast<int>(count)});
      words += count;
    }
    return messages;
  }

  [[nodiscard]] BufferColumn column(Buffer const& buffer, std::int64_t offset) const {
    auto const start = [&](Words const& words) {
      return words.data() + min(offset, static_cast<std::int64_t>(words.size()));
    };
    return {start(own_), start(buffer.device), own_rows_, row_words_};
  }

  template <class To, class From>
  void copy(To const& to, From const& from, std::int64_t words) const {
    if (words == 0) return;
    Kokkos::pair<std::int64_t, std::int64_t> const part(0, words);
    Kokkos::deep_copy(exec_, Kokkos::subview(to, part), Kokkos::subview(from, part));
  }

  ExecutionSpace exec_;
  bool through_host_;
  std::int64_t own_rows_ = 0;
  std::int64_t row_words_ = 0;
  std::int64_t sent_words_ = 0;
  std::int64_t received_words_ = 0;
  Words own_;
  Buffer out_;
  Buffer in_;
  std::vector<Message> sends_;
  std::vector<Message> receives_;
};

}  // namespace plesio::detail::mpi
