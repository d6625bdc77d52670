// The edges of rock salt's unit cell from C, up to the second shell.

#include <plesio/plesio.h>
#include <stdio.h>
#include <stdlib.h>

static void check(plesio_status status) {
  if (status == PLESIO_OK) return;
  fprintf(stderr, "%s\n", plesio_message());
  exit(1);
}

int main(void) {
  double const side = 5.64;
  double x[8][3];
  for (unsigned i = 0; i < 8; ++i) {
    for (unsigned k = 0; k < 3; ++k) x[i][k] = (i >> k & 1U) * side / 2;
  }
  plesio_box const box = {{{side, 0, 0}, {0, side, 0}, {0, 0, side}}, {1, 1, 1}};
  plesio_particles const particles = {
      .size = sizeof particles,
      .positions = {.data = x, .type = PLESIO_FLOAT64, .rows = 8, .columns = 3}};
  plesio_rules const rules = {.size = sizeof rules, .cutoff = 4.5};
  plesio_input const input = {
      .size = sizeof input, .particles = &particles, .box = &box, .rules = &rules};

  plesio_options const options = {.size = sizeof options, .shifts = 1};
  plesio_builder* builder = NULL;
  plesio_list* list = NULL;
  plesio_contents contents = {.size = sizeof contents};
  check(plesio_builder_create(&options, &builder));
  check(plesio_list_create(builder, &list));
  check(plesio_build(builder, list, &input, NULL));
  check(plesio_list_contents(list, &contents));

  double* const distances = calloc(contents.pairs, sizeof *distances);
  plesio_edges const edges = {
      .size = sizeof edges,
      .distances = {.data = distances, .type = PLESIO_FLOAT64, .rows = contents.pairs}};
  check(plesio_write_edges(builder, list, &input, &edges, NULL));
  int nearest = 0;
  for (int64_t n = 0; distances != NULL && n < contents.pairs; ++n) nearest += distances[n] < 3;
  printf("%d edges, of which %d join nearest neighbors\n", (int)contents.pairs, nearest);

  free(distances);
  plesio_list_destroy(list);
  plesio_builder_destroy(builder);
  return 0;
}
