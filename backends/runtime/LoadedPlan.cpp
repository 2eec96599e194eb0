// A Plan as an Executable.

#include "backends/runtime/LoadedPlan.h"

#include "backends/runtime/Runner.h"
#include "backends/runtime/Runtime.h"
#include "backends/runtime/VerifyPlan.h"
#include "ir/core/FloatMode.h"
#include "ir/core/Try.h"

#include <algorithm>
#include <chrono>

using namespace vyre;

Error LoadedPlan::describeOversize(size_t size, std::string_view subject,
                                   const Location &location) const {
  const DeviceInfo &info = device->getInfo();
  return {ErrorCode::UnsupportedByBackend,
          std::string(subject) + " needs " + std::to_string(size) +
              " bytes, but backend '" + plan.backend + "' on " + info.name +
              " limits a buffer to " + std::to_string(info.maxBufferBytes),
          location};
}

Result<double> LoadedPlan::prepare(uint32_t kernel) const {
  using Clock = std::chrono::steady_clock;
  auto &[mutex, milliseconds] = preparations[kernel];
  std::scoped_lock lock(mutex);
  if (!milliseconds) {
    Clock::time_point start = Clock::now();
    if (Status status = module->prepare(kernel); !status)
      return locate(status.error(), plan.kernels[kernel].location);
    milliseconds =
        std::chrono::duration<double, std::milli>(Clock::now() - start).count();
  }
  return *milliseconds;
}

namespace {
class PlanInvocation final : public Invocation {
public:
  PlanInvocation(std::span<const Buffer> arguments,
                 std::unique_ptr<Runner> runner)
      : arguments(arguments.begin(), arguments.end()),
        runner(std::move(runner)) {}

  Status bind() {
    VYRE_TRY(runner->bind(arguments));
    return runner->finishUploads();
  }

  Status run() override {
    DefaultFloatMode floatMode;
    Status status = runner->run();
    hasResults = static_cast<bool>(status);
    return status;
  }

  Result<std::vector<Buffer>> collect() override {
    if (!hasResults)
      return Error{ErrorCode::InvalidArgument,
                   "there is nothing to collect until a run succeeds"};
    DefaultFloatMode floatMode;
    return runner->collect(Runner::Results::InHostMemory);
  }

  uint64_t getDispatchCount() const override {
    return runner->getDispatchCount();
  }
  const Runner &getRunner() const { return *runner; }

private:
  std::vector<Buffer> arguments;
  std::unique_ptr<Runner> runner;
  bool hasResults = false;
};

class PlanExecutable final : public Executable {
public:
  explicit PlanExecutable(std::shared_ptr<const LoadedPlan> loaded)
      : loaded(std::move(loaded)) {}

  const Signature &getSignature() const override {
    return loaded->plan.signature;
  }
  std::string explain() const override { return plan::print(loaded->plan); }

  Result<std::unique_ptr<Invocation>>
  bind(std::span<const Buffer> arguments) const override {
    DefaultFloatMode floatMode;
    VYRE_LET(runner, Runner::create(loaded));
    auto invocation =
        std::make_unique<PlanInvocation>(arguments, std::move(runner));
    VYRE_TRY(invocation->bind());
    return invocation;
  }

  Result<std::vector<Buffer>>
  run(std::span<const Buffer> arguments) const override {
    return withRunner([&](Runner &runner) -> Result<std::vector<Buffer>> {
      VYRE_TRY(runner.bind(arguments));
      VYRE_TRY(runner.run());
      return runner.collect(Runner::Results::InHostMemory);
    });
  }

  Result<std::vector<Buffer>>
  enqueue(std::span<const Buffer> arguments) const override {
    return withRunner([&](Runner &runner) -> Result<std::vector<Buffer>> {
      VYRE_TRY(runner.bind(arguments));
      VYRE_TRY(runner.finishUploads());
      VYRE_TRY(runner.enqueue());
      return runner.collect(Runner::Results::OnDevice);
    });
  }

private:
  /// Lends `work` a runner that no other thread has. The one used last has the
  /// warmest memory and recordings.
  template <typename Work>
  Result<std::vector<Buffer>> withRunner(Work work) const {
    DefaultFloatMode floatMode;
    std::unique_ptr<Runner> runner;
    if (std::scoped_lock lock(mutex); !idle.empty()) {
      runner = std::move(idle.back());
      idle.pop_back();
    }
    if (!runner) {
      VYRE_LET(created, Runner::create(loaded));
      runner = std::move(created);
    }
    Result<std::vector<Buffer>> results = work(*runner);
    runner->unbind();
    std::scoped_lock lock(mutex);
    idle.push_back(std::move(runner));
    return results;
  }

  std::shared_ptr<const LoadedPlan> loaded;
  mutable std::mutex mutex;
  mutable std::vector<std::unique_ptr<Runner>> idle;
};
} // namespace

static Status loadConstants(LoadedPlan &loaded) {
  if (loaded.plan.constants.empty())
    return {};
  VYRE_LET(stream, loaded.module->createStream());
  for (const plan::ConstantArray &constant : loaded.plan.constants) {
    std::span<std::byte> bytes = constant.contents.getBytes();
    if (bytes.size() > loaded.device->getInfo().maxBufferBytes)
      return loaded.describeOversize(bytes.size(), "a constant array",
                                     loaded.plan.signature.location);
    // Even an empty buffer gets an address at which an element can be loaded.
    VYRE_LET(memory,
             loaded.device->allocate(std::max(bytes.size(), sizeof(uint64_t))));
    loaded.constants.push_back(std::move(memory));
    if (!bytes.empty())
      VYRE_TRY(stream->upload(loaded.constants.back(), 0, bytes));
  }
  return stream->wait();
}

Result<std::unique_ptr<Executable>>
vyre::loadPlan(plan::Plan plan, std::shared_ptr<Device> device) {
  VYRE_TRY(plan::verify(plan));
  DefaultFloatMode floatMode;
  auto loaded = std::make_shared<LoadedPlan>(
      LoadedPlan{std::move(device), std::move(plan)});
  VYRE_LET(module, loaded->device->load(loaded->plan));
  loaded->module = std::move(module);
  VYRE_TRY(loadConstants(*loaded));
  return std::make_unique<PlanExecutable>(std::move(loaded));
}

double vyre::getDriverCompileMilliseconds(const Invocation &invocation) {
  const auto *own = dynamic_cast<const PlanInvocation *>(&invocation);
  return own ? own->getRunner().getPreparingMilliseconds() : 0;
}
