#pragma once

#include <functional>
#include <utility>

#include <plesio/detail/loops/pair_source.hpp>
#include <plesio/error.hpp>
#include <plesio/mpi/detail/erased.hpp>

namespace plesio::detail {

/// Lets the loops of a list exchange their arrays through a domain.
class DomainHalo final : public Halo {
 public:
  explicit DomainHalo(DomainState& domain) : domain_(domain) {}

  /// A forward exchange has begun. `arrived()` is called after its end.
  void expect(std::function<void()> arrived) { arrived_ = std::move(arrived); }

  [[nodiscard]] bool is_under_way() const override { return static_cast<bool>(arrived_); }

  void poll() override { domain_.poll(); }

  void receive() override {
    auto const arrived = std::exchange(arrived_, nullptr);
    domain_.end(DomainState::Direction::forward);
    arrived();
  }

  void send(void* array, int bytes) override {
    begin(DomainState::Direction::forward, array, bytes % 8 == 0 ? Number::int64 : Number::int32,
          bytes);
    expect([] {});
  }

  void add_to_owners(void* array, Number number, int bytes) override {
    if (number == Number::none) {
      throw InvalidInput(
          "on ranks, a Sum that ghosts get must be a number of 32 or 64 bits, or a template of one "
          "such as Triple");
    }
    begin(DomainState::Direction::reverse, array, number, bytes);
    domain_.end(DomainState::Direction::reverse);
  }

 private:
  void begin(DomainState::Direction direction, void* array, Number number, int bytes) {
    if (is_under_way()) receive();
    int const each = number == Number::float64 || number == Number::int64 ? 8 : 4;
    FieldRows const rows{
        array, domain_.owned + domain_.ghosts, {bytes / each, 1, 0}, {bytes / each, 1}, each, each,
        number};
    domain_.begin(direction, false, {{rows, nullptr, {}}});
  }

  DomainState& domain_;
  std::function<void()> arrived_;
};

}  // namespace plesio::detail
