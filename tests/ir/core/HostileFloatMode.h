#ifndef VYRE_TESTS_IR_CORE_HOSTILEFLOATMODE_H
#define VYRE_TESTS_IR_CORE_HOSTILEFLOATMODE_H

#include <cfenv>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace vyre::test {

/// While it lives the thread rounds upward and, on x86-64, flushes subnormals.
class HostileFloatMode {
public:
  HostileFloatMode() {
    std::fegetenv(&original);
    std::fesetround(FE_UPWARD);
#if defined(__x86_64__)
    _mm_setcsr(_mm_getcsr() | 0x8040);
#endif
  }
  ~HostileFloatMode() { std::fesetenv(&original); }

private:
  std::fenv_t original{};
};

/// Whether arithmetic rounds to nearest and keeps subnormals.
[[gnu::noinline]] inline bool hasDefaultArithmetic() {
  volatile float one = 1;
  volatile float tiny = 0x1p-70F;
  return one + tiny == 1 && tiny * tiny != 0;
}

} // namespace vyre::test

#endif // VYRE_TESTS_IR_CORE_HOSTILEFLOATMODE_H
