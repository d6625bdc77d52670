// The functions of the C interface that are about lists.

#include <cstdio>
#include <optional>

#include <plesio/plesio.h>
#include <plesio/error.hpp>
#include <plesio/version.hpp>

#include "base/message.hpp"
#include "c/calls.hpp"

namespace {

using namespace plesio;
using namespace plesio::detail;
using namespace plesio::detail::c;

/// It takes no allocation, so that it can say that memory has run out.
thread_local char last_message[1024];

template <class Handle>
Handle& own_handle(plesio_builder const& builder, char const* name, Handle* handle) {
  if (usable(name, handle).on_device == builder.on_device) return *handle;
  throw InvalidInput(message(name, " is not in the memory of this builder"));
}

/// The memory of `list`, for a call on `stream`.
engine::BufferList& memory_of(plesio_builder& builder, plesio_list* list, void* stream) {
  engine::BufferList& memory = own_handle(builder, "the list", list).list;
  memory.draw_on(*builder.context_on(stream).allocator);
  return memory;
}

/// A `plesio_input` but for its rules.
struct Sources {
  Columns particles;
  std::optional<Columns> queries;
  Box box;
  Systems systems;
};

void check_memories(plesio_builder const& builder, Columns const& own) {
  using Named = std::pair<char const*, void const*>;
  if (own.positions.size == 0) return;
  for (auto const& [name, data] : {Named{"positions", own.positions.data},
                                   {"active", own.active.data},
                                   {"types", own.types.data},
                                   {"groups", own.groups.data},
                                   {"ids", own.ids.data},
                                   {"molecules", own.molecules.data},
                                   {"radii", own.radii.data},
                                   {"special_counts", own.special_counts.data},
                                   {"special_partners", own.special_partners.data}})
    check_memory(builder.on_device, name, data);
}

Sources sources_of(plesio_builder const& builder, plesio_input const& input) {
  Sources sources{columns_of("the particles", input.particles), {}, {}, {}};
  if (input.queries != nullptr) sources.queries = columns_of("the queries", input.queries);
  check_memories(builder, sources.particles);
  if (sources.queries) check_memories(builder, *sources.queries);
  if (input.box != nullptr) sources.box = box_of(*input.box);
  if (input.batch == nullptr) return sources;
  if (input.box != nullptr || input.queries != nullptr)
    throw InvalidInput("a batch goes with neither a box nor queries");
  sources.systems = own_handle(builder, "the batch", input.batch).systems;
  return sources;
}

std::vector<Box> boxes_of(plesio_box const* boxes, std::size_t systems) {
  std::vector<Box> all;
  try {
    while (all.size() < systems) all.push_back(box_of(boxes[all.size()]));
  } catch (InvalidInput const& error) {
    throw InvalidInput(message("system ", all.size(), ": ", error.what()));
  }
  return all;
}

plesio_status update(plesio_builder* builder, plesio_list* list, plesio_input const* input,
                     double skin, Step step, void* stream, int32_t* answer) noexcept {
  return guarded([&] {
    plesio_builder& own = usable("the builder", builder);
    auto const given = read_struct("the input", input);
    auto const [particles, queries, box, systems] = sources_of(own, given);
    if (queries) throw InvalidInput("a list of queries cannot keep itself valid: build it");
    if (step == Step::ask) check_not_null("the place for the answer", answer);
    engine::BufferList& memory = memory_of(own, list, stream);
    auto& updating = list->updating;
    if (!updating || &updating->engine() != own.engine.get())
      updating.emplace(own.context_on(stream), own.engine, engine::UpdatingList::Result::entries);
    updating->use(own.context_on(stream));
    auto const crew = own.crew(particles.positions.size);
    bool const is_due = updating->run(
        memory, {nullptr, particles, box, systems, rules_of(given.rules)}, skin, step);
    if (answer != nullptr) *answer = static_cast<int32_t>(is_due);
  });
}

}  // namespace

plesio_status c::fail(plesio_status status, char const* cause) noexcept {
  static_cast<void>(std::snprintf(last_message, sizeof last_message, "%s", cause));
  return status;
}

char const* plesio_message() { return last_message; }

int32_t plesio_version() { return PLESIO_VERSION_NUMBER; }

plesio_status plesio_builder_create(plesio_options const* options, plesio_builder** builder) {
  return create(builder, [&] {
    auto const given = options != nullptr ? read_struct("the options", options) : plesio_options{};
    return plesio_builder(is_on_device(given), options_of(given));
  });
}

plesio_status plesio_list_create(plesio_builder* builder, plesio_list** list) {
  return create(list, [&] {
    plesio_builder const& own = usable("the builder", builder);
    return plesio_list{own.on_device, engine::BufferList(*own.home.allocator, own.on_device), {}};
  });
}

plesio_status plesio_batch_create(plesio_builder* builder, size_t systems, int32_t const* sizes,
                                  plesio_box const* boxes, void* stream, plesio_batch** batch) {
  return create(batch, [&] {
    if (systems > 0) {
      check_not_null("the sizes", sizes);
      check_not_null("the boxes", boxes);
    }
    return usable("the builder", builder)
        .batch_of({sizes, sizes + systems}, boxes_of(boxes, systems), stream);
  });
}

void plesio_builder_destroy(plesio_builder* builder) { destroy(builder); }
void plesio_list_destroy(plesio_list* list) { destroy(list); }
void plesio_batch_destroy(plesio_batch* batch) { destroy(batch); }

plesio_status plesio_build(plesio_builder* builder, plesio_list* list, plesio_input const* input,
                           void* stream) {
  return guarded([&] {
    plesio_builder& own = usable("the builder", builder);
    auto const given = read_struct("the input", input);
    engine::BufferList& memory = memory_of(own, list, stream);
    auto const [particles, queries, box, systems] = sources_of(own, given);
    Rules const rules = rules_of(given.rules);
    list->updating.reset();
    own.unfiltered.draw_on(*own.context_on(stream).allocator);
    auto const crew = own.crew(particles.positions.size + (queries ? queries->positions.size : 0));
    own.engine->build(own.context_on(stream), memory, own.unfiltered,
                      {queries ? &*queries : nullptr, particles, box, systems, rules},
                      own.engine->options());
  });
}

plesio_status plesio_update(plesio_builder* builder, plesio_list* list, plesio_input const* input,
                            double skin, void* stream, int32_t* rebuilt) {
  return update(builder, list, input, skin, Step::update, stream, rebuilt);
}

plesio_status plesio_is_due(plesio_builder* builder, plesio_list* list, plesio_input const* input,
                            double skin, void* stream, int32_t* due) {
  return update(builder, list, input, skin, Step::ask, stream, due);
}

plesio_status plesio_finish(plesio_builder* builder, plesio_list* list, void* stream) {
  bool fits = true;
  plesio_status const status = guarded([&] {
    plesio_builder& own = usable("the builder", builder);
    fits = own.engine->finish(own.context_on(stream), memory_of(own, list, stream));
  });
  return fits ? status
              : fail(PLESIO_OVERFLOW, "the list has outgrown its fixed capacity: build it again");
}

plesio_status plesio_list_contents(plesio_list const* list, plesio_contents* contents) {
  return guarded([&] {
    plesio_contents found = contents_of(usable("the list", list).list.snapshot());
    std::size_t const bytes = known_bytes("the contents", contents, sizeof found);
    found.size = contents->size;
    std::memcpy(contents, &found, bytes);
  });
}

plesio_status plesio_write_edges(plesio_builder* builder, plesio_list const* list,
                                 plesio_input const* input, plesio_edges const* edges,
                                 void* stream) {
  return guarded([&] {
    plesio_builder& own = usable("the builder", builder);
    auto const [particles, queries, box, systems] =
        sources_of(own, read_struct("the input", input));
    EdgeSources sources{particles.positions, {}, box, systems};
    if (queries) sources.queries = queries->positions;
    engine::ListSnapshot const listed = own_handle(own, "the list", list).list.snapshot();
    EdgeColumns const columns = edge_columns_of(edges);
    check_memories(own.on_device, columns);
    features::write_edges(own.context_on(stream), listed, sources, columns,
                          listed.state.totals.pairs);
    if (!own.on_device) own.context_on(stream).stream->wait();
  });
}
