#include "backends/runtime/cpu/Processor.h"

#include <algorithm>
#include <array>
#include <thread>

#include <sched.h>
#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__aarch64__)
#include <sys/auxv.h>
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

namespace {
enum Word : uint8_t { Basic, Extended, Leaf7B, Leaf7C, Capabilities = 0 };
using Words = std::array<uint64_t, 4>;
} // namespace

static constexpr cpu::Feature x86Features[] = {
    {"sse3", Basic, 0},           {"ssse3", Basic, 9},
    {"fma", Basic, 12},           {"sse4.1", Basic, 19},
    {"sse4.2", Basic, 20},        {"movbe", Basic, 22},
    {"popcnt", Basic, 23},        {"avx", Basic, 28},
    {"f16c", Basic, 29},          {"lzcnt", Extended, 5},
    {"bmi", Leaf7B, 3},           {"avx2", Leaf7B, 5},
    {"bmi2", Leaf7B, 8},          {"avx512f", Leaf7B, 16},
    {"avx512dq", Leaf7B, 17},     {"avx512cd", Leaf7B, 28},
    {"avx512bw", Leaf7B, 30},     {"avx512vl", Leaf7B, 31},
    {"avx512vbmi", Leaf7C, 1},    {"avx512vbmi2", Leaf7C, 6},
    {"gfni", Leaf7C, 8},          {"avx512vnni", Leaf7C, 11},
    {"avx512bitalg", Leaf7C, 12}, {"avx512vpopcntdq", Leaf7C, 14},
};

static constexpr cpu::Feature armFeatures[] = {
    {"lse", Capabilities, 8},
    {"dotprod", Capabilities, 20},
};

std::span<const cpu::Feature> cpu::getFeatures(std::string_view architecture) {
  if (architecture == "x86_64")
    return x86Features;
  if (architecture == "aarch64")
    return armFeatures;
  return {};
}

#if defined(__x86_64__)

std::string_view cpu::getHostArchitecture() { return "x86_64"; }

static Words readFeatureWords() {
  auto query = [](unsigned leaf) {
    std::array<unsigned, 4> r{};
    __get_cpuid_count(leaf, 0, r.data(), &r[1], &r[2], &r[3]);
    return r;
  };
  Words words{query(1)[2], query(0x80000001)[2], query(7)[1], query(7)[2]};

  // Wide registers are usable only if the system saves them.
  constexpr unsigned canAskBit = 27;
  constexpr uint32_t avxState = 0x06;
  constexpr uint32_t avx512State = 0xE6;
  uint32_t saved = 0;
  if (words[Basic] >> canAskBit & 1)
    asm("xgetbv" : "=a"(saved) : "c"(0) : "edx");
  for (auto [name, word, bit] : x86Features) {
    uint32_t needed = 0;
    if (name.starts_with("avx512"))
      needed = avx512State;
    else if (name.starts_with("avx") || name == "fma" || name == "f16c")
      needed = avxState;
    if ((saved & needed) != needed)
      words[word] &= ~(uint64_t{1} << bit);
  }
  return words;
}

#elif defined(__aarch64__)

std::string_view cpu::getHostArchitecture() { return "aarch64"; }
static Words readFeatureWords() { return {getauxval(AT_HWCAP)}; }

#else

std::string_view cpu::getHostArchitecture() { return ""; }
static Words readFeatureWords() { return {}; }

#endif

bool cpu::hasFeature(std::string_view name) {
  static const Words words = readFeatureWords();
  return std::ranges::any_of(
      getFeatures(getHostArchitecture()), [&](const Feature &feature) {
        return feature.name == name && (words[feature.word] >> feature.bit & 1);
      });
}
