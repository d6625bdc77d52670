#pragma once

#include <array>
#include <memory>
#include <utility>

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
    buffer.resize(*allocator_, rows * (is_table ? columns : 1) * element_bytes(array));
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

  /// Memory of the caller's, which stands in for an array of as many rows while this object lives.
  class Loan : detail::NoCopy {
   public:
    Loan(BufferList& list, ListArray array, void* memory, std::int64_t rows)
        : array_(list.list_.arrays.at(static_cast<std::size_t>(array))),
          lent_(rows == array_.rows ? memory : nullptr) {
      if (lent_ != nullptr) own_ = std::exchange(array_.data, lent_);
    }
    ~Loan() {
      if (is_in_use()) array_.data = own_;
    }

    /// False if the list has outgrown it.
    [[nodiscard]] bool is_in_use() const { return lent_ != nullptr && array_.data == lent_; }

   private:
    ArrayExtent& array_;
    void* lent_;
    void* own_ = nullptr;
  };

 private:
  using Owners = std::array<Owner, list_array_count>;

  static std::int64_t element_bytes(ListArray array) {
    if (array == ListArray::outcome) return sizeof(Outcome);
    if (array == ListArray::anchors) return sizeof(Vector);
    if (array == ListArray::shifts || array == ListArray::shift_table) return sizeof(Shift);
    return array == ListArray::offsets || array == ListArray::kth_distances ? 8 : 4;
  }

  Allocator const* allocator_;
  Owners owners_;
  ListSnapshot list_;
};

}  // namespace plesio::detail::engine
