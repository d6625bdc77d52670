#pragma once

#include "search/tree.hpp"

namespace plesio::detail::search {

/// Takes the entries that one worker finds in a tree. The first pass counts them, and saves as many
/// as it has room for. The second writes those, and has to search again only for the rest.
/// `Atomics` has a static `add`.
template <class Atomics>
class FoundEntries {
 public:
  PLESIO_FUNCTION FoundEntries(TreeSearch const& args, int worker)
      : args_(args),
        room_(args.work.share * args.work.bundle * saved_words),
        words_(args.work.words + std::int64_t{worker} * room_),
        saved_(args.work.saved[worker]) {
    if (!args.fills) saved_ = {0, args.first_task(worker)};
  }

  /// Writes what is saved, and returns the first task that is still to be searched.
  [[nodiscard]] PLESIO_FUNCTION int resume() const {
    for (int n = 0; n < saved_.words; n += words_[n] < 0 ? long_record : short_record) {
      int const* const record = words_ + n;
      bool const is_long = record[0] < 0;
      write(is_long ? ~record[0] : record[0], record[1],
            is_long ? Shift{record[2], record[3], record[4]} : Shift{});
    }
    return saved_.end_task;
  }

  PLESIO_FUNCTION void add(int i, int entry, Shift const& shift) {
    if (args_.fills) {
      write(i, entry, shift);
      return;
    }
    Atomics::add(args_.rows.counts + i, 1);
    bool const is_long = args_.has_shifts && shift != Shift{};
    int const size = is_long ? long_record : short_record;
    has_room_ = has_room_ && used_ + size <= room_;
    if (!has_room_) return;
    words_[used_] = is_long ? ~i : i;
    words_[used_ + 1] = entry;
    for (int a = 0; a < 3 && is_long; ++a) words_[used_ + 2 + a] = shift[a];
    used_ += size;
  }

  PLESIO_FUNCTION void end_task(int task) const {
    if (!args_.fills && has_room_) saved_ = {used_, task + 1};
  }

 private:
  /// A record is a row and an entry. If a shift follows them, the row's bits are flipped.
  static constexpr int short_record = 2;
  static constexpr int long_record = 5;

  PLESIO_FUNCTION void write(int i, int entry, Shift const& shift) const {
    args_.rows.store(args_.rows.at(i, Atomics::add(args_.work.cursors + i, 1)), entry, shift);
  }

  TreeSearch const& args_;
  int room_;
  int* words_;
  Saved& saved_;
  int used_ = 0;
  bool has_room_ = true;
};

}  // namespace plesio::detail::search
