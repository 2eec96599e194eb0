// Stacks the layers' weights on the device, each as [in, out].

#include "Decoder.h"

#include "../Example.h"

#include <map>

using namespace example;
using namespace vyre;

/// stack[layer, k, j] = tensor[j, k]. The types are known only now, so this is
/// the dynamic layer's job.
static Result<Program> buildPlacing(DataType from, DataType to) {
  dyn::Builder b;
  b.beginFunction("place");
  Dimension in{.name = "in"};
  Dimension out{.name = "out"};
  dyn::Value tensor = b.addParameter({"tensor", from, true, {out, in}});
  dyn::Value stack =
      b.addParameter({"stack", to, true, {{}, in, out}, BufferAccess::Write});
  dyn::Value layer = b.addParameter({"layer", DataType::Index});
  dyn::Values at =
      b.beginForm(Opcode::Map, {b.getSize(stack, 1), b.getSize(stack, 2)});
  dyn::Value element = b.apply(Opcode::Load, {tensor, at[1], at[0]});
  b.apply(Opcode::Store, {b.apply(Opcode::Cast, {element}, {.type = to}), stack,
                          layer, at[0], at[1]});
  b.end();
  b.end();
  return b.finish();
}

std::vector<Buffer> example::loadWeights(const Checkpoint &checkpoint,
                                         const std::vector<Weight> &weights,
                                         const Backend &backend) {
  std::map<DataType, std::unique_ptr<Executable>> placers;
  std::vector<Buffer> stacks;
  std::set<std::string> used;
  for (const Weight &weight : weights) {
    int64_t layers = weight.perLayer ? checkpoint.config.layers : 1;
    for (int64_t layer = 0; layer < layers; ++layer) {
      Buffer tensor = checkpoint.read(weight.getName(layer), weight.shape);
      used.insert(weight.getName(layer));
      int64_t out = weight.shape[0];
      int64_t in = tensor.getElementCount() / out;
      if (layer == 0)
        stacks.push_back(
            must(backend.allocate(checkpoint.type, {layers, in, out})));
      std::unique_ptr<Executable> &placer = placers[tensor.getType()];
      if (!placer)
        placer = must(backend.compile(
            must(buildPlacing(tensor.getType(), checkpoint.type))));
      must(
          placer->run({must(tensor.reshape({out, in})), stacks.back(), layer}));
    }
  }
  checkpoint.requireOnly(used);
  return stacks;
}
