#ifndef VYRE_BACKENDS_RUNTIME_CUDA_CONTEXT_H
#define VYRE_BACKENDS_RUNTIME_CUDA_CONTEXT_H

#include "backends/runtime/cuda/Driver.h"

namespace vyre::cuda {

/// A context, and the one stream that orders all of a device's work. It owns
/// neither. Thread-safe.
struct Context {
  Driver driver;
  ContextHandle handle = nullptr;
  StreamHandle stream = nullptr;

  /// Calls an entry point with the context current, and leaves the thread with
  /// the one that it had.
  template <typename Function, typename... Arguments>
  Code call(Function Driver::*function, Arguments... arguments) const {
    ContextHandle current = nullptr;
    if (driver.ctxGetCurrent(&current) == Code::Success && current == handle)
      return (driver.*function)(arguments...);
    if (Code pushed = driver.ctxPushCurrent(handle); pushed != Code::Success)
      return pushed;
    Code code = (driver.*function)(arguments...);
    driver.ctxPopCurrent(&current);
    return code;
  }

  /// The same, where a failure is an error saying that `action` failed.
  template <typename Function, typename... Arguments>
  Status require(std::string_view action, Function Driver::*function,
                 Arguments... arguments) const {
    return driver.check(call(function, arguments...), action);
  }

  Status wait() const {
    return require("finish its work", &Driver::streamSynchronize, stream);
  }
  /// Waits before something is freed. A kernel's failure lasts as long as the
  /// context, so the next call reports it.
  void drain() const { call(&Driver::streamSynchronize, stream); }
};

} // namespace vyre::cuda

#endif // VYRE_BACKENDS_RUNTIME_CUDA_CONTEXT_H
