// The backends that compile to a Plan. They share a pipeline, and differ in a
// Target and a few last passes.

#ifndef VYRE_BACKENDS_BACKENDKIND_H
#define VYRE_BACKENDS_BACKENDKIND_H

#include "backends/Target.h"
#include "backends/runtime/Runtime.h"
#include "dialects/transforms/Passes.h"

#include <vyre/Backend.h>

namespace vyre {

class BackendKind {
public:
  virtual ~BackendKind() = default;

  virtual std::string getName() const = 0;
  virtual Result<std::shared_ptr<Device>>
  openDevice(const DeviceOptions &options) const = 0;

  /// A typical device's target, for compiling with no device at hand.
  virtual Target getNominalTarget() const = 0;
  /// By default, the nominal target with what the device says of itself.
  virtual Result<Target> getTarget(const std::shared_ptr<Device> &device) const;

  /// Text that differs between two devices if the code for them may.
  virtual std::string identify(const DeviceInfo &device) const;

  /// The passes after `lower-kernels`.
  virtual std::vector<NamedPass>
  getLoweringPasses(const Target &target) const = 0;
  /// Gives the Plan's kernels their code, from the fully lowered module.
  virtual Status emit(mlir::ModuleOp module, const Target &target,
                      plan::Plan &plan) const = 0;

  /// Every pass from a verified program to what `emit` takes. Those that depend
  /// on the target are named `vyre-<backend>-<step>`.
  std::vector<NamedPass> getPipeline(const Target &target) const;

  /// Lets a test change the pipeline of each compile.
  using PipelineEditor = std::function<void(std::vector<NamedPass> &)>;

  /// With VYRE_VERIFY=1 in the environment, verifies the IR after every pass.
  Result<plan::Plan> compile(const Program &program, std::string_view entry,
                             const Target &target,
                             const PipelineEditor &edit = nullptr) const;

  Result<std::unique_ptr<Backend>> open(const DeviceOptions &options,
                                        PipelineEditor edit = nullptr) const;
};

const BackendKind &getCpuKind();
const BackendKind &getSpirvKind();
const BackendKind &getNvvmKind();

inline std::array<const BackendKind *, 3> getBackendKinds() {
  return {&getCpuKind(), &getSpirvKind(), &getNvvmKind()};
}

/// Whether the environment asks for every stage to be verified.
bool shouldVerifyStages();

} // namespace vyre

#endif // VYRE_BACKENDS_BACKENDKIND_H
