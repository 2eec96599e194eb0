// What code asks of a device, and of the place where it stands.

#ifndef VYRE_NEEDS_H
#define VYRE_NEEDS_H

#include <vyre/DataType.h>

#include <bitset>
#include <span>
#include <string>

namespace vyre {

/// `docs/capabilities.md` lists the ops that need each. Non-exhaustive.
enum class Capability : uint8_t {
  Parallelism = 1,
  /// Only the host can launch, or allocate by size.
  Launch = 2,
  Allocation = 3,
  FixedAllocation = 4,
  WorkgroupMemory = 5,
  Barriers = 6,
  Checks = 7,
  Atomics = 8,
  Atomics64 = 9,
  AtomicAddF32 = 10,
  AtomicAddF64 = 11,
  Subgroups = 12,
  Approximations = 13,
  TensorF16 = 14,
  TensorBF16 = 15,
  NonExhaustive = 255,
};

std::span<const Capability> getCapabilities();
/// Such as "workgroup_memory".
std::string_view getName(Capability capability);

/// An element of a lattice, whose least element is the empty `Needs`.
class Needs {
public:
  /// The widest subgroup.
  unsigned subgroupWidth = 0;
  /// The most that one `dispatch` declares, before any padding.
  uint64_t workgroupBytes = 0;

  bool has(Capability what) const { return capabilities[uint8_t(what)]; }
  bool has(DataType type) const { return types[uint8_t(type)]; }
  void add(Capability what) { capabilities[uint8_t(what)] = true; }
  void add(DataType type) { types[uint8_t(type)] = true; }
  /// Becomes the least `Needs` that covers both.
  void join(const Needs &other);

  /// Whether such code may stand in a kernel.
  bool isGpuLegal() const {
    return !has(Capability::Launch) && !has(Capability::Allocation);
  }
  /// Such as "f32, index, subgroups(32)", or "nothing".
  std::string str() const;
  bool operator==(const Needs &) const = default;

private:
  std::bitset<256> capabilities;
  std::bitset<256> types;
};

} // namespace vyre

#endif // VYRE_NEEDS_H
