#include "backends/BackendKind.h"
#include "backends/nvvm/Nvvm.h"

using namespace vyre;

namespace {
class NvvmKind : public BackendKind {
  std::string getName() const override { return "nvvm"; }

  Result<std::shared_ptr<Device>>
  openDevice(const DeviceOptions &options) const override {
    if (options.cuda)
      return adoptCudaDevice(options.cuda->context, options.cuda->stream);
    return openCudaDevice(options.ordinal);
  }

  Target getNominalTarget() const override {
    Target target{.name = getName(),
                  .isGpu = true,
                  .startsGroupsInOrder = true,
                  .mergesAccesses = true,
                  .maxPrivateBytes = 64 << 10,
                  .floats = FloatTraits::ieee(),
                  .extremes = Extremes::Native,
                  .hidesBitcasts = true};
    target.device = {.name = "sm_80",
                     .driver = {},
                     .subgroupSize = 32,
                     .maxWorkgroupSize = 1024,
                     .maxWorkgroupBytes = 48 << 10,
                     .maxKernelBuffers = 256,
                     .hasAtomics64 = true,
                     .hasWorkgroupAtomics64 = true,
                     .hasAtomicAddF32 = true,
                     .hasAtomicAddF64 = true,
                     .hasTensorF16 = true,
                     .hasTensorBF16 = true,
                     .computeCapability = 80};
    return target;
  }

  std::vector<NamedPass> getLoweringPasses(const Target &) const override {
    return {{"to-nvvm", "Turn kernels into NVVM functions", nvvm::lowerToNvvm,
             nvvm::addDialects}};
  }

  Status emit(mlir::ModuleOp module, const Target &target,
              plan::Plan &plan) const override {
    return nvvm::emitPtx(module, target.device, plan);
  }
};
} // namespace

const BackendKind &vyre::getNvvmKind() {
  static const NvvmKind kind;
  return kind;
}
