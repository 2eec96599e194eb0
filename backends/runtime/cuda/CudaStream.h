#ifndef VYRE_BACKENDS_RUNTIME_CUDA_CUDASTREAM_H
#define VYRE_BACKENDS_RUNTIME_CUDA_CUDASTREAM_H

#include "backends/runtime/Device.h"
#include "backends/runtime/cuda/Context.h"

namespace vyre::cuda {

/// A kernel that the driver has compiled.
struct Function {
  FunctionHandle handle = nullptr;
  uint32_t workgroupSize = 0;
  uint32_t dynamicSharedBytes = 0;
  Location location = {};
  /// Unloads the code, after the device's queue has finished with it.
  std::shared_ptr<OpaqueModule> module = nullptr;
};

/// A kernel to add to a Plan's own, since memory is cleared by a launch like
/// any other: a graph's node for a memset cannot always be updated.
plan::Kernel getZeroKernel();

/// `functions` is empty, or the Plan's kernels and then the zero kernel. It and
/// `context` must outlive the stream.
std::unique_ptr<Stream> createStream(const Context &context, uint32_t maxGroups,
                                     std::span<const Function> functions);

} // namespace vyre::cuda

#endif // VYRE_BACKENDS_RUNTIME_CUDA_CUDASTREAM_H
