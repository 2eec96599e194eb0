#include "backends/BackendKind.h"
#include "backends/floats/Probe.h"
#include "backends/spirv/Spirv.h"
#include "ir/core/Try.h"

#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"

using namespace vyre;

/// Vulkan reports no such limit. NVIDIA's driver compiles a kernel with this
/// much, and fails on one with 16,000 bytes.
static constexpr uint64_t maxPrivateBytes = 8 << 10;

namespace {
class SpirvKind : public BackendKind {
  std::string getName() const override { return "spirv"; }

  Result<std::shared_ptr<Device>>
  openDevice(const DeviceOptions &options) const override {
    return openVulkanDevice(options.ordinal);
  }

  /// Its floats are trusted with nothing, which is right on any device.
  Target getNominalTarget() const override {
    Target target{
        .name = getName(), .isGpu = true, .maxPrivateBytes = maxPrivateBytes};
    target.device = {.name = "a typical Vulkan device",
                     .driver = {},
                     .subgroupSize = 32,
                     .maxWorkgroupSize = 1024,
                     .maxWorkgroupBytes = 32 << 10,
                     .maxKernelBuffers = 30,
                     .hasAtomics64 = true,
                     .hasWorkgroupAtomics64 = true,
                     .hasAtomicAddF32 = true,
                     .hasTensorF16 = true,
                     .canPreserveSignedZeroInfNan = true,
                     .canRoundToNearestEven = true};
    return target;
  }

  /// Drivers that report the same properties differ in their floats, so those
  /// are tried.
  Result<Target>
  getTarget(const std::shared_ptr<Device> &device) const override {
    VYRE_LET(target, BackendKind::getTarget(device));
    // Vulkan does not promise this, but CUDA's libraries rely on it of the same
    // hardware.
    target.startsGroupsInOrder = target.device.hasAtomics64 &&
                                 target.device.driver.starts_with("NVIDIA");
    target.floats = FloatTraits::ieee();
    auto run =
        [&](const Program &program,
            std::span<const Buffer> arguments) -> Result<std::vector<Buffer>> {
      VYRE_LET(plan, compile(program, {}, target));
      VYRE_LET(executable, loadPlan(std::move(plan), device));
      return executable->run(arguments);
    };
    VYRE_LET(floats, probeFloats(run));
    target.floats = floats;
    return std::move(target);
  }

  std::vector<NamedPass>
  getLoweringPasses(const Target &target) const override {
    return {{"conceal", "Hide what drivers miscompile",
             [target](mlir::ModuleOp module) {
               return vulkan::concealFromDriver(module, target);
             }},
            {"to-spirv", "Turn kernels into SPIR-V modules",
             [target](mlir::ModuleOp module) {
               return vulkan::lowerToSpirv(module, target);
             },
             [](mlir::DialectRegistry &registry) {
               registry.insert<mlir::spirv::SPIRVDialect>();
             }}};
  }

  Status emit(mlir::ModuleOp module, const Target &,
              plan::Plan &plan) const override {
    return vulkan::serializeKernels(module, plan);
  }
};
} // namespace

const BackendKind &vyre::getSpirvKind() {
  static const SpirvKind kind;
  return kind;
}
