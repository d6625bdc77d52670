#include "engine/ledger.hpp"

#include <algorithm>
#include <utility>

namespace plesio::detail::engine {
namespace {

template <class T, class Predicate>
void erase_where(std::vector<T>& values, Predicate const& predicate) {
  values.erase(std::remove_if(values.begin(), values.end(), predicate), values.end());
}

}  // namespace

Owner Ledger::allocate(char const* label, std::size_t bytes) const {
  erase_where(allocations_, [](Allocation const& known) { return known.memory.expired(); });
  Owner memory = source_->allocate(label, bytes);
  allocations_.push_back({memory, bytes});
  return memory;
}

std::int64_t Ledger::held_bytes() const {
  std::size_t bytes = 0;
  for (auto const& known : allocations_) bytes += known.memory.expired() ? 0 : known.bytes;
  return static_cast<std::int64_t>(bytes);
}

void Ledger::serve_graphs(Stream const& stream, std::vector<Owner> others) {
  if (!stream.is_capturing()) {
    erase_where(graphs_, [](Graph const& graph) { return graph.token.expired(); });
    return;
  }
  for (auto const& known : allocations_) others.push_back(known.memory.lock());
  Owner const token = std::make_shared<char>();
  graphs_.push_back({token, std::move(others)});
  stream.attach_to_graph(token);
}

}  // namespace plesio::detail::engine
