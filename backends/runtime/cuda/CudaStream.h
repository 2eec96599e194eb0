#ifndef VYRE_BACKENDS_RUNTIME_CUDA_CUDASTREAM_H
#define VYRE_BACKENDS_RUNTIME_CUDA_CUDASTREAM_H

#include "backends/runtime/Device.h"
#include "backends/runtime/cuda/Context.h"

namespace vyre::cuda {

/// A kernel that the driver has compiled.
struct Function {
  FunctionHandle handle;
  uint32_t workgroupSize;
  Location location;
};

/// A kernel to add to a Plan's own, since memory is cleared by a launch like
/// any other: a graph's node for a memset cannot always be updated.
plan::Kernel getZeroKernel();
std::string_view getZeroPtx();

/// `functions` is empty, or the Plan's kernels and then the zero kernel. It and
/// `context` must outlive the stream.
std::unique_ptr<Stream> createStream(const Context &context, uint32_t maxGroups,
                                     std::span<const Function> functions);

} // namespace vyre::cuda

#endif // VYRE_BACKENDS_RUNTIME_CUDA_CUDASTREAM_H
