#pragma once

#include <array>
#include <memory>

#include "base/memory.hpp"
#include "engine/list/list_memory.hpp"

namespace plesio::detail::engine {

/// A list in the memory of an allocator.
class BufferList final : public ListMemory {
 public:
  explicit BufferList(Allocator const& allocator, bool is_column_major = false)
      : allocator_(&allocator), list_{{}, {}, is_column_major} {}

  void draw_on(Allocator const& allocator) { allocator_ = &allocator; }

  [[nodiscard]] ListSnapshot snapshot() const override { return list_; }
  [[nodiscard]] Owner share() const override { return std::make_shared<Owners>(owners_); }
  [[nodiscard]] ListState& state() override { return list_.state; }

  void allocate(ListArray array, std::int64_t rows, std::int64_t columns) override {
    release(array);
    Buffer buffer("the list");
    bool const is_table = array == ListArray::table || array == ListArray::shift_table;
    if (is_table) list_.state.written_rows = rows;
    buffer.resize(is_lent(array, rows) ? *lender_ : *allocator_,
                  rows * (is_table ? columns : 1) * element_bytes(array));
    owners_.at(static_cast<std::size_t>(array)) = buffer.owner();
    list_.arrays.at(static_cast<std::size_t>(array)) = {buffer.data(), rows, columns};
  }

  void release(ListArray array) override {
    owners_.at(static_cast<std::size_t>(array)).reset();
    list_.arrays.at(static_cast<std::size_t>(array)) = {};
  }

  void clear() override {
    owners_ = {};
    list_ = {{}, {}, list_.is_column_major};
  }

  /// While it lives, the shifts of a long list lie in memory from the `lender`, unless that is
  /// null. The caller may keep that memory, which need only be aligned to 16 bytes.
  class Loan : detail::NoCopy {
   public:
    Loan(BufferList& list, Allocator const* lender) : list_(list) {
      list.lender_ = lender;
      give_back();
    }
    ~Loan() {
      give_back();
      list_.lender_ = nullptr;
    }

    [[nodiscard]] bool is_in_use() const {
      return list_.is_lent(ListArray::shifts, list_.list_[ListArray::shifts].rows);
    }

   private:
    void give_back() {
      if (is_in_use()) list_.release(ListArray::shifts);
    }

    BufferList& list_;
  };

 private:
  using Owners = std::array<Owner, list_array_count>;

  static std::int64_t element_bytes(ListArray array) {
    if (array == ListArray::outcome) return sizeof(Outcome);
    if (array == ListArray::anchors) return sizeof(Vector);
    if (array == ListArray::shifts || array == ListArray::shift_table) return sizeof(Shift);
    return array == ListArray::offsets || array == ListArray::kth_distances ? 8 : 4;
  }

  /// Few shifts are sooner copied.
  [[nodiscard]] bool is_lent(ListArray array, std::int64_t rows) const {
    constexpr std::int64_t fewest_rows = 1 << 12;
    return lender_ != nullptr && array == ListArray::shifts && rows >= fewest_rows;
  }

  Allocator const* allocator_;
  Allocator const* lender_ = nullptr;
  Owners owners_;
  ListSnapshot list_;
};

}  // namespace plesio::detail::engine
