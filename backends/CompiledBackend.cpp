// A BackendKind, open on a device.

#include "backends/BackendKind.h"
#include "backends/Capabilities.h"
#include "backends/DiskCache.h"
#include "ir/Module.h"
#include "ir/core/Try.h"

#include "llvm/ADT/StringExtras.h"

#include <mutex>

using namespace vyre;

namespace {
class CompiledBackend : public Backend {
public:
  CompiledBackend(const BackendKind &kind, std::shared_ptr<Device> device,
                  BackendKind::PipelineEditor edit)
      : kind(kind), device(std::move(device)),
        reported(*kind.BackendKind::getTarget(this->device)),
        edit(std::move(edit)) {}

  std::string getName() const override { return reported.name; }
  std::string getDeviceName() const override { return reported.device.name; }
  std::string getDriverVersion() const override {
    return reported.device.driver;
  }

  bool supports(const OpQuery &query) const override {
    return isSupported(query, reported);
  }

  Result<std::unique_ptr<Executable>>
  compile(const Program &program, const CompileOptions &options) const override;

  Result<Buffer> allocate(DataType type,
                          std::vector<int64_t> shape) const override {
    return allocateOn(device, type, std::move(shape));
  }
  Result<Buffer> wrap(DataType type, std::vector<int64_t> shape, void *address,
                      std::vector<int64_t> strides,
                      std::shared_ptr<void> owner) const override {
    return wrapOn(device, type, std::move(shape), address, std::move(strides),
                  std::move(owner));
  }
  Status wait() const override { return waitFor(*device); }

private:
  Result<Target> getTarget() const;
  void suggestBackends(const Program &program, const CompileOptions &options,
                       Error &error) const;

  const BackendKind &kind;
  std::shared_ptr<Device> device;
  /// What the device says of itself.
  Target reported;
  BackendKind::PipelineEditor edit;
  /// What it was found to do. Finding out takes a compile, which a hit in the
  /// cache does without.
  mutable std::optional<Target> tried;
  mutable std::mutex triedMutex;
};
} // namespace

Result<Target> CompiledBackend::getTarget() const {
  std::scoped_lock lock(triedMutex);
  if (!tried) {
    VYRE_LET(target, kind.getTarget(device));
    tried = std::move(target);
  }
  return *tried;
}

Result<std::unique_ptr<Executable>>
CompiledBackend::compile(const Program &program,
                         const CompileOptions &options) const {
  std::optional<CacheEntry> entry =
      edit ? std::nullopt
           : CacheEntry::find(program, options, kind.identify(reported.device));
  if (std::optional<plan::Plan> kept = entry ? entry->load() : std::nullopt)
    return loadPlan(*std::move(kept), device);

  VYRE_LET(target, getTarget());
  Result<plan::Plan> plan = kind.compile(program, options.entry, target, edit);
  if (!plan) {
    Error error = plan.error();
    if (error.code == ErrorCode::UnsupportedByBackend)
      suggestBackends(program, options, error);
    return error;
  }
  if (entry)
    entry->store(*plan);
  return loadPlan(*std::move(plan), device);
}

/// If an op was refused, names the backends whose devices here have it.
void CompiledBackend::suggestBackends(const Program &program,
                                      const CompileOptions &options,
                                      Error &error) const {
  Result<Entry> entry = prepareEntry(program, options.entry);
  auto refused =
      entry ? findUnsupportedOp(*entry->module, reported) : std::nullopt;
  if (!refused)
    return;

  // Opening a driver is slow, so each is asked once.
  static const std::vector<Target> present = [] {
    std::vector<Target> targets;
    for (const BackendKind *other : getBackendKinds())
      if (Result<std::shared_ptr<Device>> opened =
              other->openDevice({.threads = 1})) {
        targets.push_back(other->getNominalTarget());
        targets.back().device = getInfo(**opened);
      }
    return targets;
  }();
  std::vector<std::string> names;
  for (const Target &other : present)
    if (isSupported(refused->second, other))
      names.push_back(other.name + " (" + other.device.name + ")");
  error.notes.push_back({names.empty()
                             ? "no device of this machine has it"
                             : "available on: " + llvm::join(names, ", ")});
}

Result<Target>
BackendKind::getTarget(const std::shared_ptr<Device> &device) const {
  Target target = getNominalTarget();
  target.device = getInfo(*device);
  return target;
}

std::string BackendKind::identify(const DeviceInfo &device) const {
  std::string text = getName() + "; " + device.name + "; " + device.driver;
  // One driver may offer more or less, as its settings and layers choose.
  for (uint64_t property : std::initializer_list<uint64_t>{
           device.subgroupSize, device.maxWorkgroupSize,
           device.maxWorkgroupBytes, device.maxBufferBytes,
           device.maxKernelBuffers, device.hasAtomics64,
           device.hasWorkgroupAtomics64, device.hasAtomicAddF32,
           device.hasAtomicAddF64, device.hasTensorF16, device.hasTensorBF16,
           device.computeCapability, device.hasWarpgroupMma,
           device.canPreserveSignedZeroInfNan, device.canRoundToNearestEven})
    text += " " + std::to_string(property);
  return text;
}

Result<std::unique_ptr<Backend>> BackendKind::open(const DeviceOptions &options,
                                                   PipelineEditor edit) const {
  if (options.cuda && this != &getNvvmKind())
    return Error{ErrorCode::InvalidArgument,
                 "backend '" + getName() + "' cannot adopt a CUDA stream"};
  VYRE_LET(device, openDevice(options));
  return std::make_unique<CompiledBackend>(*this, std::move(device),
                                           std::move(edit));
}
