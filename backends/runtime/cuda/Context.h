#ifndef VYRE_BACKENDS_RUNTIME_CUDA_CONTEXT_H
#define VYRE_BACKENDS_RUNTIME_CUDA_CONTEXT_H

#include "backends/runtime/cuda/Driver.h"
#include "ir/core/Try.h"

namespace vyre::cuda {

/// A context, and the one stream that orders all of a device's work. It owns
/// neither. Thread-safe.
struct Context {
  Driver driver;
  ContextHandle handle = nullptr;
  StreamHandle stream = nullptr;
  /// Whether the application has the stream too.
  bool isShared = false;

  /// Calls an entry point with the context current, and leaves the thread with
  /// the one that it had.
  template <typename Function, typename... Arguments>
  Code call(Function Driver::*function, Arguments... arguments) const {
    ContextHandle current = nullptr;
    bool isCurrent =
        driver.ctxGetCurrent(&current) == Code::Success && current == handle;
    if (!isCurrent)
      if (Code pushed = driver.ctxPushCurrent(handle); pushed != Code::Success)
        return pushed;
    // By default, while any thread captures a graph on any stream, the driver
    // refuses to allocate or wait, and that spoils the capture.
    CaptureMode mode = CaptureMode::Relaxed;
    driver.threadExchangeStreamCaptureMode(&mode);
    Code code = (driver.*function)(arguments...);
    driver.threadExchangeStreamCaptureMode(&mode);
    if (!isCurrent)
      driver.ctxPopCurrent(&current);
    return code;
  }

  /// The same, where a failure is an error saying that `action` failed.
  template <typename Function, typename... Arguments>
  Status require(std::string_view action, Function Driver::*function,
                 Arguments... arguments) const {
    return driver.check(call(function, arguments...), action);
  }

  /// A stream under capture would record work and not do it, and to wait for it
  /// would spoil the application's graph.
  Status refuseCapture() const {
    CaptureStatus capture = CaptureStatus::None;
    if (isShared)
      VYRE_TRY(require("use the stream", &Driver::streamIsCapturing, stream,
                       &capture));
    if (capture == CaptureStatus::None)
      return {};
    return Error{ErrorCode::InvalidArgument,
                 "the CUDA stream is being captured into a graph"};
  }

  Status wait() const {
    VYRE_TRY(refuseCapture());
    return require("finish its work", &Driver::streamSynchronize, stream);
  }
  /// Waits before something is freed. A kernel's failure lasts as long as the
  /// context, so the next call reports it.
  void drain() const { call(&Driver::streamSynchronize, stream); }
};

} // namespace vyre::cuda

#endif // VYRE_BACKENDS_RUNTIME_CUDA_CONTEXT_H
