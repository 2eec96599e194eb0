// Runs a program that was compiled ahead of time, with no compiler at hand:
//
//   vyre-compile examples/relu.mlir -o relu.vya --header relu.h
//   cc main.c -I. -lvyre-runtime -o example-artefact
//   ./example-artefact relu.vya [cpu|spirv|nvvm]

#include "relu.h"

#include <stdio.h>
#include <stdlib.h>

static void check(vyre_error *error) {
  if (!error)
    return;
  fprintf(stderr, "%s\n", vyre_error_message(error));
  vyre_error_free(error);
  exit(EXIT_FAILURE);
}

int main(int argc, char **argv) {
  if (argc < 2 || argc > 3) {
    fprintf(stderr, "usage: %s ARTEFACT [BACKEND]\n", argv[0]);
    return EXIT_FAILURE;
  }

  vyre_artefact *artefact = NULL;
  check(vyre_artefact_load_file(argv[1], &artefact));
  const vyre_signature *signature = NULL;
  for (size_t i = 0; (signature = vyre_artefact_signature(artefact, i)); ++i) {
    printf("%s takes", signature->name);
    for (size_t j = 0; j < signature->parameter_count; ++j)
      printf(" %s", signature->parameters[j]->name);
    printf("\n");
  }

  vyre_options options = {.size = sizeof options, .backend = argv[2]};
  vyre_module *module = NULL;
  check(vyre_module_open(artefact, &options, &module));
  vyre_artefact_free(artefact);

  const float x[] = {-2, -1, 1, 2};
  const float b[] = {1, 4, -4, 0.5F};
  float y[4] = {0};
  check(relu_run(module, 3, x, b, y, 4));
  printf("y = %g %g %g %g\n", y[0], y[1], y[2], y[3]);

  vyre_module_free(module);
  return EXIT_SUCCESS;
}
