// The functions of the C interface that are about an index.

#include <mutex>

#include "base/message.hpp"
#include "c/calls.hpp"
#include "engine/index/index.hpp"

using namespace plesio;
using namespace plesio::detail;
using namespace plesio::detail::c;

// NOLINTNEXTLINE(readability-identifier-naming): the name is that of the C header.
struct plesio_index {
  plesio_index(plesio_options const& given, Positions const& points, Box const& box, void* stream)
      : options(options_of(given)),
        place(is_on_device(given)),
        index(checked(points, stream), {points, {}}, 1, box, options.kernels, options.threads) {}

  Context checked(Positions const& positions, void* stream) const {
    if (positions.size > 0) check_memory(place.on_device, "positions", positions.data);
    std::scoped_lock const lock(mutex);
    return place.context_on(stream);
  }

  Options options;
  mutable std::mutex mutex;
  mutable Place place;
  engine::Index index;
};

namespace {

/// Calls `work(context, request)`.
template <class Work>
plesio_status ask(plesio_index const* index, plesio_query const* query, void* stream,
                  Work const& work) {
  return guarded([&] {
    plesio_index const& own = usable("the index", index);
    auto const given = read_struct("the query", query);
    engine::Index::Request request{{},
                                   given.radius,
                                   column_of<Reals>("radii", given.radii),
                                   own.options.strict,
                                   given.half != 0,
                                   own.options.threads};
    Positions positions;
    if (given.positions.type != PLESIO_NONE || given.positions.data != nullptr)
      request.queries = {positions = positions_of(given.positions), {}};
    check_memory(own.place.on_device, "radii", request.radii.data);
    work(own.checked(positions, stream), request);
  });
}

template <class Erased>
Erased output_of(plesio_index const& index, char const* name, plesio_array const* array,
                 bool is_table) {
  if (array == nullptr) return {};
  check_memory(index.place.on_device, name, array->data);
  return column_of<Erased>(name, *array, is_table);
}

}  // namespace

plesio_status plesio_box_from_angles(double const lengths[3], double const degrees[3],
                                     plesio_box* box) {
  return guarded([&] {
    check_not_null("the lengths", lengths);
    check_not_null("the angles", degrees);
    check_not_null("the box", box);
    Box const made = Box::from_angles({lengths[0], lengths[1], lengths[2]},
                                      {degrees[0], degrees[1], degrees[2]});
    *box = {{}, {1, 1, 1}};
    for (int n = 0; n < 9; ++n) box->vectors[n / 3][n % 3] = made.vector(n / 3)[n % 3];
  });
}

plesio_status plesio_index_create(plesio_options const* options, plesio_array const* points,
                                  plesio_box const* box, void* stream, plesio_index** index) {
  return create(index, [&] {
    check_not_null("the points", points);
    return plesio_index(options != nullptr ? read_struct("the options", options) : plesio_options{},
                        positions_of(*points), box != nullptr ? box_of(*box) : Box(), stream);
  });
}

void plesio_index_destroy(plesio_index* index) { destroy(index); }

plesio_status plesio_index_nearest(plesio_index const* index, plesio_query const* query,
                                   plesio_array const* indices, plesio_array const* distances,
                                   void* stream) {
  return ask(index, query, stream, [&](Context const& context, engine::Index::Request request) {
    if (request.radii.given() || request.half)
      throw InvalidInput("a query for the nearest has neither radii nor half");
    if (request.radius == 0) request.radius = no_cutoff;
    index->index.nearest(context, request,
                         {output_of<Integers>(*index, "indices", indices, true),
                          output_of<Reals>(*index, "distances", distances, true)});
  });
}

plesio_status plesio_index_count(plesio_index const* index, plesio_query const* query,
                                 plesio_array const* counts, void* stream) {
  return ask(index, query, stream, [&](Context const& context, auto const& request) {
    auto const column = output_of<Integers>(*index, "counts", counts, false);
    if (!column.given() || request.half)
      throw InvalidInput("counting needs an array of counts, and does not go with half");
    index->index.count(context, request, column);
  });
}

plesio_status plesio_index_within(plesio_index const* index, plesio_query const* query,
                                  plesio_edges const* edges, int64_t* count, void* stream) {
  bool fits = true;
  auto const status = ask(index, query, stream, [&](Context const& context, auto const& request) {
    check_not_null("the place for the count", count);
    EdgeColumns const columns = edge_columns_of(edges);
    check_memories(index->place.on_device, columns);
    index->index.within(context, request, [&](std::int64_t found) {
      *count = found;
      fits = found <= columns.room();
      if (fits) return columns;
      throw Error(message("there are ", found, " edges, but room for ", columns.room()));
    });
  });
  return fits ? status : PLESIO_OVERFLOW;
}
