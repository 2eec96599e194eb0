// Written by vyre-compile. Each function takes the entry's arguments,
// then their sizes, then where to put each result. The caller frees a
// result that is an array, with vyre_array_free.

#ifndef VYRE_ARTEFACT_STEPS_H
#define VYRE_ARTEFACT_STEPS_H

#include <vyre/runtime.h>

// A later vyre_array may have more fields.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

static inline vyre_error *steps_run(
    const vyre_module *module,
    int64_t goal_,
    int64_t *x_,
    int64_t n_,
    int64_t *result0_,
    vyre_array *result1_) {
  const int64_t shape1[] = {n_};
  vyre_array arguments[] = {
      {sizeof(vyre_array), VYRE_I64, 0, NULL, NULL, (void *)&goal_, 0, NULL},
      {sizeof(vyre_array), VYRE_I64, 1, shape1, NULL, (void *)x_, 0, NULL}};
  vyre_array results[] = {
      {sizeof(vyre_array), 0, 0, NULL, NULL, NULL, 0, NULL},
      {sizeof(vyre_array), 0, 0, NULL, NULL, NULL, 0, NULL}};
  vyre_error *error = vyre_module_run(module, "main", arguments, 2, results, 2);
  if (error)
    return error;
  *result0_ = *(const int64_t *)results[0].data;
  vyre_array_free(&results[0]);
  *result1_ = results[1];
  return NULL;
}

static inline vyre_error *scale_run(
    const vyre_module *module,
    float by_,
    const float *x_,
    const int64_t *x_strides_,
    float *y_) {
  const int64_t shape1[] = {2};
  const int64_t shape2[] = {2};
  vyre_array arguments[] = {
      {sizeof(vyre_array), VYRE_F32, 0, NULL, NULL, (void *)&by_, 0, NULL},
      {sizeof(vyre_array), VYRE_F32, 1, shape1, x_strides_, (void *)x_, 0, NULL},
      {sizeof(vyre_array), VYRE_F32, 1, shape2, NULL, (void *)y_, 0, NULL}};
  return vyre_module_run(module, "scale", arguments, 3, NULL, 0);
}

static inline vyre_error *operators_run(
    const vyre_module *module,
    int64_t a_,
    int64_t b_,
    int64_t *result0_,
    int64_t *result1_,
    int64_t *result2_,
    int64_t *result3_,
    int64_t *result4_,
    int64_t *result5_,
    int64_t *result6_,
    int64_t *result7_,
    int64_t *result8_,
    int64_t *result9_,
    uint8_t *result10_,
    uint8_t *result11_,
    uint8_t *result12_,
    uint8_t *result13_,
    uint8_t *result14_,
    uint8_t *result15_,
    int64_t *result16_) {
  vyre_array arguments[] = {
      {sizeof(vyre_array), VYRE_INDEX, 0, NULL, NULL, (void *)&a_, 0, NULL},
      {sizeof(vyre_array), VYRE_INDEX, 0, NULL, NULL, (void *)&b_, 0, NULL}};
  vyre_array results[] = {
      {sizeof(vyre_array), 0, 0, NULL, NULL, NULL, 0, NULL},
      {sizeof(vyre_array), 0, 0, NULL, NULL, NULL, 0, NULL},
      {sizeof(vyre_array), 0, 0, NULL, NULL, NULL, 0, NULL},
      {sizeof(vyre_array), 0, 0, NULL, NULL, NULL, 0, NULL},
      {sizeof(vyre_array), 0, 0, NULL, NULL, NULL, 0, NULL},
      {sizeof(vyre_array), 0, 0, NULL, NULL, NULL, 0, NULL},
      {sizeof(vyre_array), 0, 0, NULL, NULL, NULL, 0, NULL},
      {sizeof(vyre_array), 0, 0, NULL, NULL, NULL, 0, NULL},
      {sizeof(vyre_array), 0, 0, NULL, NULL, NULL, 0, NULL},
      {sizeof(vyre_array), 0, 0, NULL, NULL, NULL, 0, NULL},
      {sizeof(vyre_array), 0, 0, NULL, NULL, NULL, 0, NULL},
      {sizeof(vyre_array), 0, 0, NULL, NULL, NULL, 0, NULL},
      {sizeof(vyre_array), 0, 0, NULL, NULL, NULL, 0, NULL},
      {sizeof(vyre_array), 0, 0, NULL, NULL, NULL, 0, NULL},
      {sizeof(vyre_array), 0, 0, NULL, NULL, NULL, 0, NULL},
      {sizeof(vyre_array), 0, 0, NULL, NULL, NULL, 0, NULL},
      {sizeof(vyre_array), 0, 0, NULL, NULL, NULL, 0, NULL}};
  vyre_error *error = vyre_module_run(module, "operators", arguments, 2, results, 17);
  if (error)
    return error;
  *result0_ = *(const int64_t *)results[0].data;
  vyre_array_free(&results[0]);
  *result1_ = *(const int64_t *)results[1].data;
  vyre_array_free(&results[1]);
  *result2_ = *(const int64_t *)results[2].data;
  vyre_array_free(&results[2]);
  *result3_ = *(const int64_t *)results[3].data;
  vyre_array_free(&results[3]);
  *result4_ = *(const int64_t *)results[4].data;
  vyre_array_free(&results[4]);
  *result5_ = *(const int64_t *)results[5].data;
  vyre_array_free(&results[5]);
  *result6_ = *(const int64_t *)results[6].data;
  vyre_array_free(&results[6]);
  *result7_ = *(const int64_t *)results[7].data;
  vyre_array_free(&results[7]);
  *result8_ = *(const int64_t *)results[8].data;
  vyre_array_free(&results[8]);
  *result9_ = *(const int64_t *)results[9].data;
  vyre_array_free(&results[9]);
  *result10_ = *(const uint8_t *)results[10].data;
  vyre_array_free(&results[10]);
  *result11_ = *(const uint8_t *)results[11].data;
  vyre_array_free(&results[11]);
  *result12_ = *(const uint8_t *)results[12].data;
  vyre_array_free(&results[12]);
  *result13_ = *(const uint8_t *)results[13].data;
  vyre_array_free(&results[13]);
  *result14_ = *(const uint8_t *)results[14].data;
  vyre_array_free(&results[14]);
  *result15_ = *(const uint8_t *)results[15].data;
  vyre_array_free(&results[15]);
  *result16_ = *(const int64_t *)results[16].data;
  vyre_array_free(&results[16]);
  return NULL;
}

#pragma GCC diagnostic pop

#endif
