// The C interface that runs the artefacts of vyre-compile. Link vyre-runtime,
// which uses neither LLVM nor MLIR.
//
// A function that can fail returns null, or an error that the caller frees.
// Every structure starts with its own size, and later releases only add fields
// whose zero means what was meant before: so zero a structure, and set `size`.
// Any number of threads may use an artefact or a module.

#ifndef VYRE_RUNTIME_H
#define VYRE_RUNTIME_H

// NOLINTBEGIN: this is C.
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Rises when this header gains something.
#define VYRE_RUNTIME_VERSION 1
/// The same, of the library that was loaded.
uint32_t vyre_runtime_version(void);

typedef struct vyre_error vyre_error;

/// As in docs/errors.md: 301 for E0301.
uint32_t vyre_error_code(const vyre_error *error);
/// For E0501, the code that the program gave its `check`.
uint32_t vyre_error_check_code(const vyre_error *error);
/// With its place and notes. It lives as long as the error.
const char *vyre_error_message(const vyre_error *error);
void vyre_error_free(vyre_error *error);

/// Element types. Later releases add more.
enum {
  VYRE_BOOL = 1,
  VYRE_I8 = 2,
  VYRE_U8 = 3,
  VYRE_I16 = 4,
  VYRE_U16 = 5,
  VYRE_I32 = 6,
  VYRE_U32 = 7,
  VYRE_I64 = 8,
  VYRE_U64 = 9,
  VYRE_F16 = 10,
  VYRE_BF16 = 11,
  VYRE_F32 = 12,
  VYRE_F64 = 13,
  VYRE_INDEX = 14
};

/// The bits of `vyre_parameter::flags`.
enum { VYRE_BUFFER = 1, VYRE_READ = 2, VYRE_WRITTEN = 4, VYRE_STRIDED = 8 };

/// A parameter or a result.
typedef struct vyre_parameter {
  size_t size;
  /// Empty for a result.
  const char *name;
  uint32_t type;
  uint32_t flags;
  uint32_t rank;
  /// Per dimension, its fixed size or -1.
  const int64_t *shape;
  /// Per dimension, its name or "". Those of one name need equal sizes.
  const char *const *size_names;
} vyre_parameter;

typedef struct vyre_signature {
  size_t size;
  const char *name;
  size_t parameter_count;
  const vyre_parameter *const *parameters;
  size_t result_count;
  const vyre_parameter *const *results;
} vyre_signature;

/// Compiled entry functions, each for one or more kinds of device.
typedef struct vyre_artefact vyre_artefact;

/// An artefact holds code that will be run: load only those that you trust.
vyre_error *vyre_artefact_load_file(const char *path, vyre_artefact **artefact);
/// Keeps no pointer to `bytes`.
vyre_error *vyre_artefact_load_memory(const void *bytes, size_t size,
                                      vyre_artefact **artefact);
/// Null past the last entry. It lives as long as the artefact.
const vyre_signature *vyre_artefact_signature(const vyre_artefact *artefact,
                                              size_t position);
void vyre_artefact_free(vyre_artefact *artefact);

typedef struct vyre_options {
  size_t size;
  /// "cpu", "spirv" or "nvvm"; null for "cpu".
  const char *backend;
  /// Which of the backend's devices.
  uint32_t ordinal;
  /// The most host threads that a run may use; 0 for one per processor.
  uint32_t threads;
} vyre_options;

/// An artefact's entries, ready on one device. It may outlive the artefact.
typedef struct vyre_module vyre_module;

/// `options` may be null. Fails with E0301 if the artefact has no code that the
/// device can run, and with E0401 if there is no such device.
vyre_error *vyre_module_open(const vyre_artefact *artefact,
                             const vyre_options *options, vyre_module **module);
void vyre_module_free(vyre_module *module);

/// An argument or a result. A scalar has rank 0.
typedef struct vyre_array {
  size_t size;
  uint32_t type;
  uint32_t rank;
  const int64_t *shape;
  /// In elements; null for dense and row-major.
  const int64_t *strides;
  void *data;
  /// If not 0, `data` is an address on the module's CUDA device, in its primary
  /// context, and the caller's own work on it has ended.
  uint64_t on_device;
  /// What a result holds its shape and elements by.
  void *owner;
} vyre_array;

/// Runs an entry, and waits for it. `entry` may be null if there is only one.
/// The caller sets the `size` of each result. On success the rest is filled in,
/// dense and in host memory, and the caller frees each.
vyre_error *vyre_module_run(const vyre_module *module, const char *entry,
                            const vyre_array *arguments, size_t argument_count,
                            vyre_array *results, size_t result_count);
/// Frees what a result holds. Like every free here, it takes null.
void vyre_array_free(vyre_array *result);

#ifdef __cplusplus
}
#endif
// NOLINTEND

#endif // VYRE_RUNTIME_H
