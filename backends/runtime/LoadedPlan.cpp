#include "backends/runtime/LoadedPlan.h"

#include "backends/runtime/Runtime.h"
#include "backends/runtime/VerifyPlan.h"
#include "ir/core/FloatMode.h"
#include "ir/core/Try.h"

#include <algorithm>

using namespace vyre;

Status LoadedPlan::checkSize(size_t size, std::string_view subject,
                             const Location &location) const {
  const DeviceInfo &info = device->getInfo();
  if (size <= info.maxBufferBytes)
    return {};
  return Error{ErrorCode::UnsupportedByBackend,
               std::string(subject) + " needs " + std::to_string(size) +
                   " bytes, but backend '" + plan.backend + "' on " +
                   info.name + " limits a buffer to " +
                   std::to_string(info.maxBufferBytes),
               location};
}

Result<Memory> LoadedPlan::makeResident(const Buffer &buffer,
                                        Stream &stream) const {
  std::span<std::byte> bytes = buffer.getBytes();
  if (device->usesHostMemory() && !bytes.empty())
    return Memory{reinterpret_cast<uintptr_t>(bytes.data()), bytes.size()};
  // Even an empty buffer gets an address at which an element can be loaded.
  VYRE_LET(memory, device->allocate(std::max(bytes.size(), sizeof(uint64_t))));
  if (!bytes.empty())
    VYRE_TRY(stream.upload(memory, bytes));
  return memory;
}

namespace {
class PlanExecutable final : public Executable {
public:
  explicit PlanExecutable(std::shared_ptr<const LoadedPlan> loaded)
      : loaded(std::move(loaded)) {}

  const Signature &getSignature() const override {
    return loaded->plan.signature;
  }

  Result<std::unique_ptr<Invocation>>
  bind(std::span<const Buffer> arguments) const override {
    return bindPlan(loaded, arguments);
  }

  std::string explain() const override { return plan::print(loaded->plan); }

private:
  std::shared_ptr<const LoadedPlan> loaded;
};
} // namespace

static Status loadConstants(LoadedPlan &loaded) {
  if (loaded.plan.constants.empty())
    return {};
  VYRE_LET(stream, loaded.module->createStream());
  for (const plan::ConstantArray &constant : loaded.plan.constants) {
    VYRE_TRY(loaded.checkSize(constant.contents.getBytes().size(),
                              "a constant array",
                              loaded.plan.signature.location));
    std::span<std::byte> bytes = constant.contents.getBytes();
    VYRE_LET(memory,
             loaded.device->allocate(std::max<size_t>(bytes.size(), 8)));
    if (!bytes.empty())
      VYRE_TRY(stream->upload(memory, bytes));
    loaded.constants.push_back(std::move(memory));
  }
  return {};
}

Result<std::unique_ptr<Executable>>
vyre::loadPlan(plan::Plan plan, std::shared_ptr<Device> device) {
  VYRE_TRY(plan::verify(plan));
  // A driver's compiler folds constants in the calling thread's mode.
  DefaultFloatMode floatMode;
  auto loaded = std::make_shared<LoadedPlan>(
      LoadedPlan{std::move(device), std::move(plan)});
  VYRE_LET(module, loaded->device->load(loaded->plan));
  loaded->module = std::move(module);
  VYRE_TRY(loadConstants(*loaded));
  return std::make_unique<PlanExecutable>(std::move(loaded));
}
