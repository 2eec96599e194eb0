// A model's shape and weights, named as in the transformers library. Whatever
// fails here ends the process with a coded error.

#ifndef VYRE_EXAMPLES_TRANSFORMER_CHECKPOINT_H
#define VYRE_EXAMPLES_TRANSFORMER_CHECKPOINT_H

#include <vyre/Buffer.h>

#include <set>

namespace example {

struct Config {
  int64_t layers;
  int64_t hidden;
  /// The width inside each layer's feed-forward block.
  int64_t inner;
  int64_t heads;
  int64_t keyHeads;
  int64_t headSize;
  int64_t vocabulary;
  /// Whether the embedding also gives the logits.
  bool tied;
  float ropeTheta = 10'000;
  float epsilon = 1e-5F;
};

class Checkpoint {
public:
  virtual ~Checkpoint() = default;

  virtual bool has(const std::string &name) const = 0;
  /// A tensor, which must have this shape, in the type in which it is stored.
  virtual vyre::Buffer read(const std::string &name,
                            const std::vector<int64_t> &shape) const = 0;
  /// Refuses a weight that is not among `used`, since the logits would be those
  /// of another model.
  virtual void requireOnly(const std::set<std::string> & /*used*/) const {}

  Config config = {};
  /// `f32`, `f16` or `bf16`: a type that holds every weight exactly.
  vyre::DataType type = vyre::DataType::F32;
};

/// The config.json and the .safetensors files of a folder.
std::unique_ptr<Checkpoint> openFolder(const std::string &folder);

/// Random `f32` weights, in the shape "tiny", "135m" or "1b".
std::unique_ptr<Checkpoint> makeSynthetic(const std::string &shape,
                                          uint32_t seed);

} // namespace example

#endif // VYRE_EXAMPLES_TRANSFORMER_CHECKPOINT_H
