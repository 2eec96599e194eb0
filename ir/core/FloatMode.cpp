#include "ir/core/FloatMode.h"

using namespace vyre;

// Writing a control register stalls the pipeline, and reading one does not, so
// each write is skipped where it would change nothing.

#if defined(__x86_64__)

#include <xmmintrin.h>

static constexpr uint32_t allTrapsMasked = 0x1F80;
static constexpr uint32_t exceptionFlags = 0x3F;

DefaultFloatMode::DefaultFloatMode() : mxcsr(_mm_getcsr()) {
  if ((mxcsr & ~exceptionFlags) != allTrapsMasked)
    _mm_setcsr(allTrapsMasked);
}

DefaultFloatMode::~DefaultFloatMode() {
  if (_mm_getcsr() != mxcsr)
    _mm_setcsr(mxcsr);
}

#elif defined(__aarch64__)

DefaultFloatMode::DefaultFloatMode() {
  asm volatile("mrs %0, fpcr" : "=r"(fpcr));
  asm volatile("mrs %0, fpsr" : "=r"(fpsr));
  if (fpcr != 0)
    asm volatile("msr fpcr, xzr" ::: "memory");
}

DefaultFloatMode::~DefaultFloatMode() {
  uint64_t current = 0;
  asm volatile("mrs %0, fpcr" : "=r"(current));
  if (current != fpcr)
    asm volatile("msr fpcr, %0" ::"r"(fpcr) : "memory");
  asm volatile("msr fpsr, %0" ::"r"(fpsr) : "memory");
}

#else

DefaultFloatMode::DefaultFloatMode() {
  std::fegetenv(&environment);
  std::fesetenv(FE_DFL_ENV);
}

DefaultFloatMode::~DefaultFloatMode() { std::fesetenv(&environment); }

#endif
