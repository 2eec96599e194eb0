#include "backends/runtime/cpu/Processor.h"

#include <algorithm>
#include <array>
#include <thread>

#include <sched.h>
#if defined(__x86_64__)
#include <cpuid.h>
#endif

using namespace vyre;

std::string cpu::getProcessorName() {
  std::string name;
#if defined(__x86_64__)
  // Three leaves hold 16 characters each. The last word ends the string.
  std::array<unsigned, 13> words{};
  for (size_t leaf = 0; leaf < 3; ++leaf) {
    unsigned *part = &words[4 * leaf];
    __get_cpuid(0x80000002 + leaf, part, part + 1, part + 2, part + 3);
  }
  name = reinterpret_cast<const char *>(words.data());
#endif
  name.erase(0, name.find_first_not_of(' '));
  name.erase(name.find_last_not_of(' ') + 1);
  return name.empty() ? "CPU" : name;
}

unsigned cpu::countProcessors() {
#if defined(__linux__)
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
    return CPU_COUNT(&allowed);
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}
