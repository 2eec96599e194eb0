#include "conform/runner/CallerMode.h"

#include "ir/core/FloatMode.h"

#include <bit>

#if defined(__x86_64__)
#include <pmmintrin.h>
#endif

using namespace vyre;

static void flushSubnormals() {
#if defined(__x86_64__)
  _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
#elif defined(__aarch64__)
  constexpr uint64_t flushToZero = 1 << 24;
  uint64_t fpcr = 0;
  asm volatile("mrs %0, fpcr" : "=r"(fpcr));
  asm volatile("msr fpcr, %0" ::"r"(fpcr | flushToZero) : "memory");
#endif
}

/// Results that between them differ in every mode.
static std::array<uint32_t, 5> probeMode() {
  volatile float one = 1;
  volatile float small = 0x1p-70F;
  volatile float subnormal = 0x1p-140F;
  volatile float results[] = {small * small, subnormal / small, one + small,
                              -one - small, one - small};
  std::array<uint32_t, 5> bits{};
  for (size_t i = 0; i < bits.size(); ++i)
    bits[i] = std::bit_cast<uint32_t>(static_cast<float>(results[i]));
  return bits;
}

bool conform::keepsFloatMode(bool isOdd, llvm::function_ref<void()> work) {
  DefaultFloatMode restorer;
  int rounding = std::fegetround();
  if (isOdd) {
    std::fesetround(FE_UPWARD);
    flushSubnormals();
  }
  auto before = probeMode();
  work();
  bool isKept = probeMode() == before;
  std::fesetround(rounding);
  return isKept;
}
