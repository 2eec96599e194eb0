#include "awkward.h"

#include <stdio.h>

int main(void) {
  const int16_t columns[] = {0, 0, 0, 1, 2, 3};
  const int64_t strides[] = {1, 3};
  const int16_t addends[] = {10, 20};
  vyre_artefact *artefact = NULL;
  vyre_module *module = NULL;
  int16_t same = 0;
  vyre_array sums;
  if (vyre_artefact_load_file("awkward.vya", &artefact) ||
      vyre_module_open(artefact, NULL, &module) || do_nothing_run(module) ||
      awkward_run(module, -5, columns, strides, addends, 3, 2, &same, &sums))
    return 1;
  printf("%d:", same);
  for (int64_t i = 0; i < sums.shape[0]; ++i)
    printf(" %d", ((const int16_t *)sums.data)[i]);
  printf("\n");
  vyre_array_free(&sums);
  vyre_module_free(module);
  vyre_artefact_free(artefact);
  return 0;
}
