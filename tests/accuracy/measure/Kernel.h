#ifndef VYRE_TESTS_ACCURACY_MEASURE_KERNEL_H
#define VYRE_TESTS_ACCURACY_MEASURE_KERNEL_H

#include "tests/accuracy/measure/Functions.h"

#include <vyre/Backend.h>

namespace vyre::accuracy {

/// The bits of many calls' arguments. The two lists have one length.
struct Arguments {
  std::vector<uint64_t> first;
  std::vector<uint64_t> second;

  size_t size() const { return first.size(); }
  void add(uint64_t a, uint64_t b = 0) {
    first.push_back(a);
    second.push_back(b);
  }
};

/// A `map` of one function at one type, compiled for a backend.
class Kernel {
public:
  /// A run uses one host thread. "reference" is among the backends.
  static Result<Kernel> compile(std::string_view backend,
                                const Function &function, DataType type);

  /// Replaces `results` by the bits of each call's result.
  Status run(Arguments &arguments, std::vector<uint64_t> &results) const;

private:
  explicit Kernel(std::unique_ptr<Executable> executable)
      : executable(std::move(executable)) {}

  std::unique_ptr<Executable> executable;
};

} // namespace vyre::accuracy

#endif // VYRE_TESTS_ACCURACY_MEASURE_KERNEL_H
