#include "backends/runtime/vulkan/Needs.h"

#include <unordered_map>
#include <unordered_set>

using namespace vyre;

namespace {
// The numbers of the SPIR-V specification. Debian 12's headers lack the newest.
enum Opcode : uint8_t {
  TypeInt = 21,
  TypeFloat = 22,
  TypeVector = 23,
  TypeArray = 28,
  TypeStruct = 30,
  TypePointer = 32,
  Capability = 17,
  Constant = 43,
  Variable = 59,
  AccessChain = 65,
  AtomicLoad = 227,
  AtomicStore = 228,
  AtomicXor = 242,
};

struct Option {
  uint32_t capability;
  bool DeviceInfo::*isPresent;
  const char *name;
};
} // namespace

static constexpr size_t headerWords = 5;
static constexpr uint32_t workgroupStorage = 4;

static constexpr Option options[] = {
    {4466, &DeviceInfo::canPreserveSignedZeroInfNan,
     "the preservation of signed zeros, infinities and NaNs"},
    {4467, &DeviceInfo::canRoundToNearestEven, "rounding to nearest-even"},
    {5118, &DeviceInfo::hasTensorBF16, "bf16 tensor hardware"},
    {6033, &DeviceInfo::hasAtomicAddF32, "atomic add on f32"},
    {6034, &DeviceInfo::hasAtomicAddF64, "atomic add on f64"},
};

std::optional<std::string>
vulkan::findUnmetNeed(std::span<const uint32_t> words,
                      const DeviceInfo &device) {
  constexpr uint32_t cooperativeMatrix = 6022;
  // By id: a type's size, or its pointee's; a constant's value.
  std::unordered_map<uint32_t, uint64_t> numbers;
  std::unordered_set<uint32_t> workgroupPointers;
  uint64_t workgroupBytes = 0;

  for (size_t next = headerWords; next < words.size();) {
    uint32_t opcode = words[next] & 0xFFFF;
    size_t length = words[next] >> 16;
    if (length == 0 || length > words.size() - next)
      break;
    std::span<const uint32_t> operands = words.subspan(next + 1, length - 1);
    next += length;
    auto at = [&](size_t i) { return i < operands.size() ? operands[i] : 0; };

    switch (opcode) {
    case Capability:
      for (const Option &option : options)
        if (at(0) == option.capability && !(device.*option.isPresent))
          return option.name;
      if (at(0) == cooperativeMatrix && !device.hasTensorF16 &&
          !device.hasTensorBF16)
        return "tensor hardware";
      break;
    case TypeInt:
    case TypeFloat:
      numbers[at(0)] = at(1) / 8;
      break;
    case TypeVector:
      numbers[at(0)] = numbers[at(1)] * at(2);
      break;
    case TypeArray:
      numbers[at(0)] = numbers[at(1)] * numbers[at(2)];
      break;
    case TypeStruct:
      for (size_t member = 1; member < operands.size(); ++member)
        numbers[at(0)] += numbers[at(member)];
      break;
    case TypePointer:
      numbers[at(0)] = numbers[at(2)];
      break;
    case Constant:
      numbers[at(1)] = at(2);
      break;
    case Variable:
      if (at(2) == workgroupStorage) {
        workgroupBytes += numbers[at(0)];
        workgroupPointers.insert(at(1));
      }
      break;
    case AccessChain:
      if (workgroupPointers.contains(at(2)))
        workgroupPointers.insert(at(1));
      break;
    default:
      if (opcode >= AtomicLoad && opcode <= AtomicXor &&
          opcode != AtomicStore && numbers[at(0)] == sizeof(uint64_t) &&
          !(workgroupPointers.contains(at(2)) ? device.hasWorkgroupAtomics64
                                              : device.hasAtomics64))
        return "atomics on 64-bit integers";
    }
  }
  if (workgroupBytes > device.maxWorkgroupBytes)
    return std::to_string(workgroupBytes) + " bytes of workgroup memory";
  return std::nullopt;
}
