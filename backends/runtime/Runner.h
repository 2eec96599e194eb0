#ifndef VYRE_BACKENDS_RUNTIME_RUNNER_H
#define VYRE_BACKENDS_RUNTIME_RUNNER_H

#include "backends/runtime/LoadedPlan.h"
#include "backends/runtime/MemoryPool.h"

namespace vyre {

/// Runs a Plan again and again, for one thread at a time, in the default
/// floating-point mode. It keeps its memory and every container's capacity, so
/// a run like the last allocates nothing but the handles of its results.
class Runner {
public:
  enum class Results : uint8_t { InHostMemory, OnDevice };

  static Result<std::unique_ptr<Runner>>
  create(std::shared_ptr<const LoadedPlan> loaded);

  /// Checks the arguments, and starts to copy to the device those that it
  /// cannot reach. They must stay alive until `unbind`, even after a failure.
  Status bind(std::span<const Buffer> arguments);
  /// After this, changing an argument in host memory changes no copy.
  Status finishUploads();
  void unbind();

  /// Takes the steps, and waits for the device.
  Status run() { return takeAll(/*waits=*/true); }
  /// The same, but waits only if a step needs to or fails.
  Status enqueue() { return takeAll(/*waits=*/false); }

  /// After a run that succeeded: copies back the written arguments that are in
  /// host memory, and returns the results.
  Result<std::vector<Buffer>> collect(Results where);

  uint64_t getDispatchCount() const { return dispatchCount; }
  /// The sum of `LoadedPlan::prepare` over the kernels that it has launched.
  double getPreparingMilliseconds() const { return preparingMilliseconds; }

private:
  struct SlotState {
    enum class Kind : uint8_t {
      Empty,
      /// A constant, or an argument that the device reaches where it is.
      Borrowed,
      /// The pool's copy of an argument.
      Staged,
      Temporary,
      /// A result whose memory the caller now has.
      Lent,
    };
    Kind kind = Kind::Empty;
    Memory memory = {};
    /// For a temporary.
    std::vector<int64_t> shape = {};
    /// The argument or the constant.
    const Buffer *source = nullptr;
    std::optional<Buffer> loan = std::nullopt;
  };

  Runner(std::shared_ptr<const LoadedPlan> given,
         std::unique_ptr<Stream> stream);

  Status bindBuffer(const Parameter &parameter, const Buffer &argument,
                    SlotState &slot);
  void release(SlotState &slot);
  void releaseTemporaries();
  Status downloadArgument(const Buffer &argument, const Memory &memory);
  Result<Buffer> collectBuffer(SlotState &slot, DataType type, Results where);

  // RunPlan.cpp.
  Status takeAll(bool waits);
  Status take(const plan::Steps &steps);
  Status take(const plan::Set &set);
  Status take(const plan::Compute &compute);
  Status take(const plan::Inspect &inspect);
  Status take(const plan::Allocate &allocate);
  Status take(const plan::Release &release);
  Status take(const plan::Dispatch &dispatch);
  Status take(const plan::Read &read);
  Status take(const plan::Loop &loop);
  Status take(const plan::Branch &branch);
  Status take(const plan::Raise &raise);

  std::shared_ptr<const LoadedPlan> loaded;
  const plan::Plan &plan;
  Device &device;
  uint64_t maxBufferBytes;
  std::unique_ptr<Stream> stream;
  MemoryPool pool;

  std::span<const Buffer> arguments;
  std::vector<int64_t> registers;
  std::vector<SlotState> slots;
  /// Read before the steps, since a scalar may lie in a buffer that they write.
  std::vector<int64_t> scalarArguments;
  std::vector<const Memory *> launchBuffers;
  std::vector<uint64_t> launchScalars;
  /// For each kernel, whether this runner has seen it ready; so no later launch
  /// takes a lock.
  std::vector<bool> isPrepared;
  double preparingMilliseconds = 0;
  uint64_t dispatchCount = 0;
  bool isUploading = false;
};

} // namespace vyre

#endif // VYRE_BACKENDS_RUNTIME_RUNNER_H
