#include <vyre/Needs.h>

#include <algorithm>
#include <array>

using namespace vyre;

static constexpr std::pair<Capability, std::string_view> names[] = {
    {Capability::Parallelism, "parallelism"},
    {Capability::Launch, "launch"},
    {Capability::Allocation, "allocation"},
    {Capability::FixedAllocation, "fixed_allocation"},
    {Capability::WorkgroupMemory, "workgroup_memory"},
    {Capability::Barriers, "barriers"},
    {Capability::Checks, "checks"},
    {Capability::Atomics, "atomics"},
    {Capability::Atomics64, "atomics_64"},
    {Capability::AtomicAddF32, "atomic_add_f32"},
    {Capability::AtomicAddF64, "atomic_add_f64"},
    {Capability::Subgroups, "subgroups"},
    {Capability::Approximations, "approximations"},
    {Capability::TensorF16, "tensor_f16"},
    {Capability::TensorBF16, "tensor_bf16"},
};

std::span<const Capability> vyre::getCapabilities() {
  static constexpr auto all = [] {
    std::array<Capability, std::size(names)> list{};
    for (size_t i = 0; i < list.size(); ++i)
      list[i] = names[i].first;
    return list;
  }();
  return all;
}

std::string_view vyre::getName(Capability capability) {
  for (auto [known, name] : names)
    if (known == capability)
      return name;
  return "unknown";
}

void Needs::join(const Needs &other) {
  capabilities |= other.capabilities;
  types |= other.types;
  subgroupWidth = std::max(subgroupWidth, other.subgroupWidth);
  workgroupBytes = std::max(workgroupBytes, other.workgroupBytes);
}

std::string Needs::str() const {
  std::string text;
  auto append = [&](std::string_view name) {
    text.append(text.empty() ? "" : ", ").append(name);
  };
  for (DataType type : getDataTypes())
    if (has(type))
      append(getName(type));
  for (auto [capability, name] : names) {
    if (!has(capability))
      continue;
    append(name);
    if (capability == Capability::Subgroups)
      text += "(" + std::to_string(subgroupWidth) + ")";
    if (capability == Capability::WorkgroupMemory)
      text += "(" + std::to_string(workgroupBytes) + ")";
  }
  return text.empty() ? "nothing" : text;
}
