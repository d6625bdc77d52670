#pragma once

#include <array>
#include <memory>
#include <utility>

#include "base/memory.hpp"
#include "engine/list_memory.hpp"

namespace plesio::detail::python {

/// A CSR list in the memory of an allocator.
class BufferList final : public engine::ListMemory {
  using ListArray = engine::ListArray;

 public:
  explicit BufferList(Allocator const& allocator) : allocator_(allocator) {}

  [[nodiscard]] engine::ListSnapshot snapshot() const override { return list_; }
  [[nodiscard]] Owner share() const override { return std::make_shared<Owners>(owners_); }
  [[nodiscard]] ListState& state() override { return list_.state; }

  void allocate(ListArray array, std::int64_t rows, std::int64_t /*columns*/) override {
    release(array);
    Buffer buffer("the list");
    buffer.resize(allocator_, rows * element_bytes(array));
    owners_.at(static_cast<std::size_t>(array)) = buffer.owner();
    list_.arrays.at(static_cast<std::size_t>(array)) = {buffer.data(), rows, 1};
  }

  void release(ListArray array) override {
    owners_.at(static_cast<std::size_t>(array)).reset();
    list_.arrays.at(static_cast<std::size_t>(array)) = {};
  }

  void clear() override {
    owners_ = {};
    list_ = {};
  }

 private:
  using Owners = std::array<Owner, engine::list_array_count>;

  static std::int64_t element_bytes(ListArray array) {
    if (array == ListArray::outcome) return sizeof(Outcome);
    if (array == ListArray::shifts) return sizeof(Shift);
    return array == ListArray::offsets || array == ListArray::kth_distances ? 8 : 4;
  }

  Allocator const& allocator_;
  Owners owners_;
  engine::ListSnapshot list_{};
};

}  // namespace plesio::detail::python
