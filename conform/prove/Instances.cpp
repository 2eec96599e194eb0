#include "conform/prove/Instances.h"

#include "conform/cases/Values.h"
#include "conform/prove/Model.h"

using namespace llvm;
using namespace vyre;
using namespace vyre::conform;
using namespace vyre::prove;

DataType OpInstance::getOperandType(unsigned position) const {
  const SlotInfo &slot = op->inputs[position];
  return slot.variable == TypeVariable::T ? type : slot.type;
}

std::string OpInstance::str() const {
  std::string text = formatv("{0} : {1}", op->name, getName(type));
  return op->isConversion() ? text + " to " + std::string(getName(result))
                            : text;
}

std::vector<OpInstance> prove::getModelledInstances() {
  std::vector<OpInstance> instances;
  for (const OpInfo &op : make_filter_range(getRegistry(), hasModel)) {
    const SlotInfo &output = op.outputs.front();
    for (DataType type : op.types) {
      if (!op.isConversion()) {
        instances.push_back(
            {&op, type,
             output.variable == TypeVariable::T ? type : output.type});
        continue;
      }
      for (DataType result : op.types)
        if (op.opcode != Opcode::Bitcast ||
            getBitWidth(type) == getBitWidth(result))
          instances.push_back({&op, type, result});
    }
  }
  return instances;
}

std::vector<Sample> prove::getSamples(const OpInstance &instance,
                                      unsigned randomCount) {
  unsigned arity = instance.op->inputs.size();
  std::vector<Sample> samples;
  auto addSample = [&](auto getOperand) {
    Sample &sample = samples.emplace_back();
    for (unsigned position = 0; position < arity; ++position)
      sample.push_back(getOperand(instance.getOperandType(position), position));
  };
  auto getEdge = [](DataType type, size_t rank) {
    ArrayRef<uint64_t> edges = getEdges(type);
    return edges[rank % edges.size()];
  };

  // Every combination of the most telling edges: 64 for each arity above one.
  unsigned bitsEach = 6 / arity;
  if (arity > 1)
    for (unsigned combination = 0; combination < 64; ++combination)
      addSample([&](DataType type, unsigned position) {
        return getEdge(type, (combination >> (position * bitsEach)) &
                                 maxUIntN(bitsEach));
      });
  // Every edge in every place.
  for (size_t rank = 0; rank < getEdges(instance.type).size(); ++rank)
    addSample([&](DataType type, unsigned position) {
      return getEdge(type, rank + position);
    });
  if (instance.op->opcode == Opcode::Cast &&
      (isFloat(instance.type) || isFloat(instance.result)))
    for (uint64_t bits : getConversionEdges(instance.type))
      samples.push_back({bits});

  Random random(0, instance.op->name);
  for (unsigned count = 0; count < randomCount; ++count)
    addSample([&](DataType type, unsigned) { return drawAny(type, random); });
  return samples;
}
