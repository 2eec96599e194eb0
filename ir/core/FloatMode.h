#ifndef VYRE_IR_CORE_FLOATMODE_H
#define VYRE_IR_CORE_FLOATMODE_H

#include <cfenv>
#include <cstdint>

namespace vyre {

/// While it lives, the thread rounds to nearest-even, keeps subnormals and
/// traps nothing. It then restores the caller's mode and exception flags.
///
/// A C++ compiler may move inline arithmetic across the guard, so do the work
/// in a function that is called under it.
class DefaultFloatMode {
public:
  DefaultFloatMode();
  ~DefaultFloatMode();
  DefaultFloatMode(const DefaultFloatMode &) = delete;
  DefaultFloatMode &operator=(const DefaultFloatMode &) = delete;

private:
#if defined(__x86_64__)
  uint32_t mxcsr;
#elif defined(__aarch64__)
  uint64_t fpcr;
  uint64_t fpsr;
#else
  std::fenv_t environment;
#endif
};

} // namespace vyre

#endif // VYRE_IR_CORE_FLOATMODE_H
