// runtime ARTEFACT BACKEND...
//
// The artefact is of Inputs/steps.mlir. Only nvvm may lack a device.

#include "steps.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check(condition, __LINE__, #condition)
#define MUST(call) must(call, __LINE__)

// A structure may grow, but no field moves or changes its type.
#define FIELD(structure, field, type, offset)                                  \
  _Static_assert(offsetof(structure, field) == offset &&                       \
                     _Generic(((structure *)0)->field, type: 1, default: 0),   \
                 #structure "." #field)

FIELD(vyre_parameter, size, size_t, 0);
FIELD(vyre_parameter, name, const char *, 8);
FIELD(vyre_parameter, type, uint32_t, 16);
FIELD(vyre_parameter, flags, uint32_t, 20);
FIELD(vyre_parameter, rank, uint32_t, 24);
FIELD(vyre_parameter, shape, const int64_t *, 32);
FIELD(vyre_parameter, size_names, const char *const *, 40);
FIELD(vyre_signature, size, size_t, 0);
FIELD(vyre_signature, name, const char *, 8);
FIELD(vyre_signature, parameter_count, size_t, 16);
FIELD(vyre_signature, parameters, const vyre_parameter *const *, 24);
FIELD(vyre_signature, result_count, size_t, 32);
FIELD(vyre_signature, results, const vyre_parameter *const *, 40);
FIELD(vyre_options, size, size_t, 0);
FIELD(vyre_options, backend, const char *, 8);
FIELD(vyre_options, ordinal, uint32_t, 16);
FIELD(vyre_options, threads, uint32_t, 20);
FIELD(vyre_array, size, size_t, 0);
FIELD(vyre_array, type, uint32_t, 8);
FIELD(vyre_array, rank, uint32_t, 12);
FIELD(vyre_array, shape, const int64_t *, 16);
FIELD(vyre_array, strides, const int64_t *, 24);
FIELD(vyre_array, data, void *, 32);
FIELD(vyre_array, on_device, uint64_t, 40);
FIELD(vyre_array, owner, void *, 48);

_Static_assert(VYRE_BOOL == 1 && VYRE_I8 == 2 && VYRE_U8 == 3 &&
                   VYRE_I16 == 4 && VYRE_U16 == 5 && VYRE_I32 == 6 &&
                   VYRE_U32 == 7 && VYRE_I64 == 8 && VYRE_U64 == 9 &&
                   VYRE_F16 == 10 && VYRE_BF16 == 11 && VYRE_F32 == 12 &&
                   VYRE_F64 == 13 && VYRE_INDEX == 14,
               "types");
_Static_assert(VYRE_BUFFER == 1 && VYRE_READ == 2 && VYRE_WRITTEN == 4 &&
                   VYRE_STRIDED == 8,
               "flags");

// C refuses a second declaration that differs, so these pin each function's
// type.
uint32_t vyre_runtime_version(void);
uint32_t vyre_error_code(const vyre_error *);
uint32_t vyre_error_check_code(const vyre_error *);
const char *vyre_error_message(const vyre_error *);
void vyre_error_free(vyre_error *);
vyre_error *vyre_artefact_load_file(const char *, vyre_artefact **);
vyre_error *vyre_artefact_load_memory(const void *, size_t, vyre_artefact **);
const vyre_signature *vyre_artefact_signature(const vyre_artefact *, size_t);
void vyre_artefact_free(vyre_artefact *);
vyre_error *vyre_module_open(const vyre_artefact *, const vyre_options *,
                             vyre_module **);
void vyre_module_free(vyre_module *);
vyre_error *vyre_module_run(const vyre_module *, const char *,
                            const vyre_array *, size_t, vyre_array *, size_t);
void vyre_array_free(vyre_array *);

static void check(int holds, int line, const char *text) {
  if (holds)
    return;
  fprintf(stderr, "runtime.c:%d: %s\n", line, text);
  exit(EXIT_FAILURE);
}

static void must(vyre_error *error, int line) {
  check(!error, line, error ? vyre_error_message(error) : "");
}

static uint32_t take_code(vyre_error *error) {
  uint32_t code = error ? vyre_error_code(error) : 0;
  vyre_error_free(error);
  return code;
}

static void check_signatures(const vyre_artefact *artefact) {
  const vyre_signature *entry = vyre_artefact_signature(artefact, 0);
  CHECK(entry->size >= 48 && !strcmp(entry->name, "main"));
  CHECK(entry->parameter_count == 2 && entry->result_count == 2);
  const vyre_parameter *x = entry->parameters[1];
  CHECK(x->size >= 48 && !strcmp(x->name, "x") && x->type == VYRE_I64);
  CHECK(x->flags == (VYRE_BUFFER | VYRE_READ | VYRE_WRITTEN) && x->rank == 1);
  CHECK(x->shape[0] == -1 && !strcmp(x->size_names[0], "n"));
  CHECK(entry->results[0]->type == VYRE_INDEX && entry->results[1]->rank == 1);
  x = vyre_artefact_signature(artefact, 1)->parameters[1];
  CHECK(x->flags == (VYRE_BUFFER | VYRE_READ | VYRE_STRIDED) &&
        x->shape[0] == 2);
  CHECK(!vyre_artefact_signature(artefact, 3));
}

static void check_main(const vyre_module *module) {
  static int64_t x[3000];
  memset(x, 0, sizeof x);
  int64_t rounds = 0;
  vyre_array copy = {0};
  MUST(steps_run(module, 20000, x, 3000, &rounds, &copy));
  CHECK(rounds == 4 && x[0] == 4 && x[2999] == 12);
  CHECK(copy.type == VYRE_I64 && copy.rank == 1 && copy.shape[0] == 3000);
  CHECK(!copy.on_device && !memcmp(copy.data, x, sizeof x));
  vyre_array_free(&copy);

  vyre_error *error = steps_run(module, 0, x, 0, &rounds, &copy);
  CHECK(error && vyre_error_check_code(error) == 7);
  CHECK(strstr(vyre_error_message(error), "x is empty") != NULL);
  CHECK(take_code(error) == 501);
}

static void check_scale(const vyre_module *module) {
  float by = 5, x[] = {1, 2, 3}, y[2] = {0};
  const int64_t two[] = {2};
  MUST(scale_run(module, 3, x, two, y));
  CHECK(y[0] == 3 && y[1] == 9);

  // As a binary that was built with release 1.0 lays them out.
  struct {
    size_t size;
    uint32_t type, rank;
    const int64_t *shape, *strides;
    void *data;
    uint64_t on_device;
    void *owner;
  } old[] = {{56, VYRE_F32, 0, NULL, NULL, &by, 0, NULL},
             {56, VYRE_F32, 1, two, NULL, x, 0, NULL},
             {56, VYRE_F32, 1, two, NULL, y, 0, NULL}};
  MUST(vyre_module_run(module, "scale", (const vyre_array *)old, 3, NULL, 0));
  CHECK(y[0] == 5 && y[1] == 10);
}

static void check_operators(const vyre_module *module) {
  static const struct {
    int64_t a, b, numbers[11];
    uint8_t truths[6];
  } cases[] = {
      {29, 6, {35, 23, 174, 4, 5, 6, 29, 4, 31, 27, 174}, {0, 1, 0, 0, 1, 1}},
      {-7, 2, {-5, -9, -14, -3, -1, -7, 2, 0, -5, -5, -5}, {0, 1, 1, 1, 0, 0}},
      {3, 3, {6, 0, 9, 1, 0, 3, 3, 3, 3, 0, 9}, {1, 0, 0, 1, 0, 1}}};
  for (int i = 0; i < 3; ++i) {
    int64_t n[11];
    uint8_t t[6];
    MUST(operators_run(module, cases[i].a, cases[i].b, n, n + 1, n + 2, n + 3,
                       n + 4, n + 5, n + 6, n + 7, n + 8, n + 9, t, t + 1,
                       t + 2, t + 3, t + 4, t + 5, n + 10));
    CHECK(!memcmp(n, cases[i].numbers, sizeof n));
    CHECK(!memcmp(t, cases[i].truths, sizeof t));
  }
}

int main(int argc, char **argv) {
  CHECK(argc > 2 && vyre_runtime_version() >= VYRE_RUNTIME_VERSION);
  vyre_artefact *artefact = NULL;
  MUST(vyre_artefact_load_file(argv[1], &artefact));
  check_signatures(artefact);
  vyre_artefact_free(artefact);

  static char bytes[1 << 20];
  FILE *file = fopen(argv[1], "rb");
  size_t size = fread(bytes, 1, sizeof bytes, file);
  fclose(file);
  CHECK(take_code(vyre_artefact_load_memory(bytes, size - 1, &artefact)) ==
        205);
  MUST(vyre_artefact_load_memory(bytes, size, &artefact));

  for (int i = 2; i < argc; ++i) {
    // Its size is that of release 1.0.
    vyre_options options = {.size = 24, .backend = argv[i], .threads = 1};
    vyre_module *module = NULL;
    vyre_error *error = vyre_module_open(artefact, &options, &module);
    if (error && vyre_error_code(error) == 401 && !strcmp(argv[i], "nvvm")) {
      vyre_error_free(error);
      continue;
    }
    MUST(error);
    check_main(module);
    check_scale(module);
    check_operators(module);
    vyre_module_free(module);
  }
  vyre_artefact_free(artefact);
  return EXIT_SUCCESS;
}
