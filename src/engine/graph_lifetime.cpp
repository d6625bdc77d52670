#include "engine/graph_lifetime.hpp"

#include <algorithm>
#include <utility>

namespace plesio::detail::engine {
namespace {

template <class T, class Predicate>
void erase_where(std::vector<T>& values, Predicate const& predicate) {
  values.erase(std::remove_if(values.begin(), values.end(), predicate), values.end());
}

}  // namespace

Owner GraphLifetime::allocate(char const* label, std::size_t bytes) const {
  erase_where(allocations_, [](Allocation const& known) { return known.memory.expired(); });
  Owner memory = source_->allocate(label, bytes);
  allocations_.push_back({memory, bytes});
  return memory;
}

std::int64_t GraphLifetime::held_bytes() const {
  std::size_t bytes = 0;
  for (auto const& known : allocations_) bytes += known.memory.expired() ? 0 : known.bytes;
  return static_cast<std::int64_t>(bytes);
}

bool GraphLifetime::serve_graphs(Stream const& stream) {
  if (!stream.is_capturing()) {
    erase_where(graphs_, [](Graph const& graph) { return graph.token.expired(); });
    return false;
  }
  captured_epoch_ = epoch_;
  Owner const token = std::make_shared<char>();
  graphs_.push_back({token, {}});
  for (auto const& known : allocations_) add_to_graph(known.memory.lock());
  stream.attach_to_graph(token);
  return true;
}

}  // namespace plesio::detail::engine
