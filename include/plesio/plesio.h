#pragma once

// Plesio's interface for C99, and for languages that call C. Link `Plesio::c`. docs/c.md describes
// it, and each member means what its namesake in the C++ headers does.
//
// A struct that starts with `size` may gain members in later releases. Set that to its `sizeof`,
// and all members that you do not need to zero, which is each one's default.

// NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size): this is C.
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum plesio_status {
  PLESIO_OK = 0,
  /// An argument is wrong.
  PLESIO_INVALID_INPUT = 1,
  /// Anything else, such as running out of memory.
  PLESIO_ERROR = 2,
  /// From `plesio_finish`: a build of fixed capacity has left its list empty. Build it again.
  /// From `plesio_index_within`: the arrays are too short, and nothing was written to them.
  PLESIO_OVERFLOW = 3
} plesio_status;

/// Why the calling thread's last call has failed, or else "". It lasts until that thread's next
/// call.
char const* plesio_message(void);

/// The `PLESIO_VERSION_NUMBER` of the library that is running.
int32_t plesio_version(void);

enum { PLESIO_NONE = 0, PLESIO_INT32, PLESIO_INT64, PLESIO_FLOAT32, PLESIO_FLOAT64 };

/// Numbers in the memory of a builder. With `PLESIO_NONE` as its type, it is not given.
typedef struct plesio_array {
  void* data;
  int32_t type;
  int64_t rows;
  /// 0 or 1 for one value a row.
  int64_t columns;
  /// In values, not bytes. If both are 0, the rows follow each other without gaps.
  int64_t row_stride;
  int64_t column_stride;
} plesio_array;

enum { PLESIO_HOST = 0, PLESIO_DEVICE };
enum { PLESIO_CSR = 0, PLESIO_PADDED };
enum { PLESIO_AUTOMATIC = 0 };
enum { PLESIO_BINNED = 1, PLESIO_ALL_PAIRS, PLESIO_TREE };
enum { PLESIO_PORTABLE = 1, PLESIO_NATIVE };
enum { PLESIO_ALL_CORES = -1 };

typedef struct plesio_options {
  size_t size;
  /// Where the builder runs, and where all its arrays and lists are.
  int32_t memory;
  int32_t layout;
  int32_t algorithm;
  int32_t kernels;
  /// Each of these is true unless it is 0.
  int32_t half;
  int32_t shifts;
  int32_t sorted;
  int32_t strict;
  int32_t newton;
  int32_t ghost_rows;
  int32_t split;

  int32_t capacity;
  int64_t nearest;
  /// A number, or `PLESIO_ALL_CORES`.
  int64_t threads;
} plesio_options;

typedef struct plesio_box {
  /// A vector in each row.
  double vectors[3][3];
  int32_t periodic[3];
} plesio_box;

typedef struct plesio_particles {
  size_t size;
  /// N by 3 or N by 2. The other arrays may have more rows.
  plesio_array positions;
  /// How many of the last are ghosts.
  int64_t ghosts;
  plesio_array active;
  plesio_array types;
  plesio_array groups;
  plesio_array ids;
  plesio_array molecules;
  plesio_array radii;
  plesio_array special_counts;
  plesio_array special_partners;
} plesio_particles;

typedef struct plesio_type_cutoff {
  int32_t a;
  int32_t b;
  double cutoff;
} plesio_type_cutoff;

enum { PLESIO_NO_RADII = 0, PLESIO_SUM, PLESIO_MAXIMUM, PLESIO_MINIMUM, PLESIO_OWN };
enum { PLESIO_KEEP = 0, PLESIO_DROP, PLESIO_FLAG };

/// All that it points to is on the host.
typedef struct plesio_rules {
  size_t size;
  /// `INFINITY` for the nearest without a cutoff.
  double cutoff;
  /// How radii add to the cutoff.
  int32_t radii;
  int32_t types;
  plesio_type_cutoff const* type_cutoffs;
  size_t type_cutoff_count;
  /// These two have two values for each pair that they count.
  int32_t const* excluded_types;
  size_t excluded_type_count;
  uint32_t const* excluded_groups;
  size_t excluded_group_count;
  uint32_t exclude_intra;
  uint32_t exclude_inter;
  int32_t special[3];
  plesio_box const* global_box;
} plesio_rules;

typedef struct plesio_builder plesio_builder;
typedef struct plesio_list plesio_list;
typedef struct plesio_batch plesio_batch;

/// What a list is of.
typedef struct plesio_input {
  size_t size;
  plesio_particles const* particles;
  /// If set, the rows are those of the queries.
  plesio_particles const* queries;
  /// At most one of these two. With neither, the box is open.
  plesio_box const* box;
  plesio_batch const* batch;
  plesio_rules const* rules;
} plesio_input;

/// A list's own arrays, which last until its next build. Those that it lacks have no type.
typedef struct plesio_contents {
  size_t size;
  int64_t rows;
  /// With a fixed capacity, these two are upper bounds until `plesio_finish`.
  int64_t pairs;
  int64_t max_count;
  plesio_array counts;
  /// CSR only.
  plesio_array offsets;
  /// In CSR, a row for each pair. If padded, a row for each of `rows`, filled up with -1.
  plesio_array indices;
  /// A row for each value of `indices`, numbered by how far that lies from `indices.data`.
  plesio_array shifts;
  plesio_array inner_counts;
  plesio_array active_rows;
  plesio_array border_rows;
  plesio_array kth_distances;
  /// With a fixed capacity, one value that is 1 after a build that has failed.
  plesio_array overflow;
} plesio_contents;

/// Your arrays for the edges. Each that is given needs a row for each pair.
typedef struct plesio_edges {
  size_t size;
  plesio_array i;
  plesio_array j;
  plesio_array shifts;
  plesio_array vectors;
  plesio_array distances;
} plesio_edges;

/// Starts Kokkos if the program has not, and then ends it at exit. `options` may be null. Like the
/// other two that create, it gives a null handle if it fails.
plesio_status plesio_builder_create(plesio_options const* options, plesio_builder** builder);

/// An empty list, for any builder with the same memory.
plesio_status plesio_list_create(plesio_builder* builder, plesio_list** list);

// A `stream` is a `cudaStream_t`, a `hipStream_t` or the address of an in-order `sycl::queue`, or
// null for the default one. It outlives the builder. On the host it must be null.

/// So many `systems`, for any builder with the same memory. The two arrays are on the host. Waits.
plesio_status plesio_batch_create(plesio_builder* builder, size_t systems, int32_t const* sizes,
                                  plesio_box const* boxes, void* stream, plesio_batch** batch);

/// These take null too, and may be called in any order.
void plesio_builder_destroy(plesio_builder* builder);
void plesio_list_destroy(plesio_list* list);
void plesio_batch_destroy(plesio_batch* batch);

/// Waits for the stream, unless the capacity is fixed. If it fails, the list is unchanged or empty.
plesio_status plesio_build(plesio_builder* builder, plesio_list* list, plesio_input const* input,
                           void* stream);

/// Keeps `list` valid with a `skin`: it then holds all pairs within the cutoffs of the input, and
/// some that are up to the skin further apart. It rebuilds only if the list might lack a pair, and
/// sets `rebuilt`, unless that is null, to 1 or 0. A list of the nearest holds just those. The
/// input has no queries. Waits for the stream, and ignores a fixed capacity.
plesio_status plesio_update(plesio_builder* builder, plesio_list* list, plesio_input const* input,
                            double skin, void* stream, int32_t* rebuilt);

/// Sets `due` to 1 if `plesio_update` would rebuild, and otherwise to 0. Waits.
plesio_status plesio_is_due(plesio_builder* builder, plesio_list* list, plesio_input const* input,
                            double skin, void* stream, int32_t* due);

/// Waits, and makes the totals of a list of fixed capacity exact.
plesio_status plesio_finish(plesio_builder* builder, plesio_list* list, void* stream);

/// Fills as much of `contents` as its size says. It does not wait.
plesio_status plesio_list_contents(plesio_list const* list, plesio_contents* contents);

/// `input` is that of the build, but the particles may have moved, and it needs no rules. On a
/// device, for a CSR list, this only queues kernels.
plesio_status plesio_write_edges(plesio_builder* builder, plesio_list const* list,
                                 plesio_input const* input, plesio_edges const* edges,
                                 void* stream);

/// A box that is periodic along all axes, from its lengths and its angles in degrees.
plesio_status plesio_box_from_angles(double const lengths[3], double const degrees[3],
                                     plesio_box* box);

/// A copy of some points, which several threads may ask at once. Each call waits for its stream.
typedef struct plesio_index plesio_index;

typedef struct plesio_query {
  size_t size;
  /// If they are not given, each point of the index seeks the others.
  plesio_array positions;
  /// For the nearest it is a cutoff, and 0 stands for none.
  double radius;
  /// If they are given, each query has its own radius.
  plesio_array radii;
  /// Unless it is 0, each pair of the index's own points comes once, with `i` less than `j`.
  int64_t half;
} plesio_query;

/// Of the `options` it goes by `memory`, `strict`, `kernels` and `threads`. Those and `box` may be
/// null. It starts Kokkos as a builder does.
plesio_status plesio_index_create(plesio_options const* options, plesio_array const* points,
                                  plesio_box const* box, void* stream, plesio_index** index);
void plesio_index_destroy(plesio_index* index);

/// Fills a row of each table for each query, with as many of the nearest as it has columns. One of
/// the two may be null.
plesio_status plesio_index_nearest(plesio_index const* index, plesio_query const* query,
                                   plesio_array const* indices, plesio_array const* distances,
                                   void* stream);

plesio_status plesio_index_count(plesio_index const* index, plesio_query const* query,
                                 plesio_array const* counts, void* stream);

/// Sets `count` to the number of edges, and writes them if they fit. It gives no shifts.
plesio_status plesio_index_within(plesio_index const* index, plesio_query const* query,
                                  plesio_edges const* edges, int64_t* count, void* stream);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size)
