// A BackendKind, open on a device.

#include "backends/BackendKind.h"
#include "backends/Capabilities.h"
#include "ir/Module.h"
#include "ir/core/Try.h"

#include "llvm/ADT/StringExtras.h"

using namespace vyre;

namespace {
class CompiledBackend : public Backend {
public:
  CompiledBackend(const BackendKind &kind, std::shared_ptr<Device> device,
                  Target target, BackendKind::PipelineEditor edit)
      : kind(kind), device(std::move(device)), target(std::move(target)),
        edit(std::move(edit)) {}

  std::string getName() const override { return target.name; }
  std::string getDeviceName() const override { return target.device.name; }
  std::string getDriverVersion() const override { return target.device.driver; }

  bool supports(const OpQuery &query) const override {
    return isSupported(query, target);
  }

  Result<std::unique_ptr<Executable>>
  compile(const Program &program,
          const CompileOptions &options) const override {
    Result<plan::Plan> plan =
        kind.compile(program, options.entry, target, edit);
    if (plan)
      return loadPlan(*std::move(plan), device);
    Error error = plan.error();
    if (error.code == ErrorCode::UnsupportedByBackend)
      suggestBackends(program, options, error);
    return error;
  }

private:
  void suggestBackends(const Program &program, const CompileOptions &options,
                       Error &error) const;

  const BackendKind &kind;
  std::shared_ptr<Device> device;
  Target target;
  BackendKind::PipelineEditor edit;
};
} // namespace

/// If an op was refused, names the backends whose devices here have it.
void CompiledBackend::suggestBackends(const Program &program,
                                      const CompileOptions &options,
                                      Error &error) const {
  Result<Entry> entry = prepareEntry(program, options.entry);
  auto refused =
      entry ? findUnsupportedOp(*entry->module, target) : std::nullopt;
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

Result<std::unique_ptr<Backend>> BackendKind::open(const DeviceOptions &options,
                                                   PipelineEditor edit) const {
  VYRE_LET(device, openDevice(options));
  VYRE_LET(target, getTarget(device));
  return std::make_unique<CompiledBackend>(*this, std::move(device),
                                           std::move(target), std::move(edit));
}
