#ifndef VYRE_EXECUTABLE_H
#define VYRE_EXECUTABLE_H

#include <vyre/Signature.h>

namespace vyre {

/// A compiled program with its arguments resident on the device. One thread
/// uses it at a time. It keeps the executable's code and the arguments' handles
/// alive.
class Invocation {
public:
  virtual ~Invocation() = default;

  /// Runs the entry function once, and waits for it. A second run sees what
  /// the first wrote.
  virtual Status run() = 0;

  /// Makes the written arguments current in host memory, and returns the last
  /// run's results.
  virtual Result<std::vector<Buffer>> collect() = 0;

  /// Kernels launched by the last run.
  virtual uint64_t getDispatchCount() const { return 0; }

  /// What the last run did that is valid but suspect, such as an access
  /// outside a buffer. Only the reference looks for these.
  virtual std::vector<Note> getRemarks() const { return {}; }
};

/// A program compiled for one device. Any number of threads may use it.
class Executable {
public:
  virtual ~Executable() = default;

  virtual const Signature &getSignature() const = 0;

  /// Checks the arguments against the signature and moves them to the device.
  virtual Result<std::unique_ptr<Invocation>>
  bind(std::span<const Buffer> arguments) const = 0;

  /// The steps of a run and the compiler's remarks, for people to read.
  virtual std::string explain() const = 0;

  /// Binds, runs once and collects.
  Result<std::vector<Buffer>> run(std::span<const Buffer> arguments) const;
};

} // namespace vyre

#endif // VYRE_EXECUTABLE_H
