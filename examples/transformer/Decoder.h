#ifndef VYRE_EXAMPLES_TRANSFORMER_DECODER_H
#define VYRE_EXAMPLES_TRANSFORMER_DECODER_H

#include "Checkpoint.h"

#include <vyre/Backend.h>

namespace example {

/// A parameter of the shape [layers, in, out], and where its elements come
/// from.
struct Weight {
  /// In the checkpoint, and after "model.layers.N." if `perLayer`.
  std::string name;
  bool perLayer;
  /// As stored: [out, in], or [out] with an `in` of 1.
  std::vector<int64_t> shape;

  std::string getName(int64_t layer) const {
    return perLayer ? "model.layers." + std::to_string(layer) + "." + name
                    : name;
  }
};

/// One step of the model, for any batch, number of new tokens and position. Its
/// parameters are
///
///   tokens  index[batch, count]   the new tokens
///   start   index                 how many tokens came before them
///   keys    f32[layers, batch, room, keyHeads * headSize]   the cache
///   values  likewise
///   logits  f32[batch, vocabulary]   after each sequence's last token
///   next    index[batch]             the first of the highest logits
///
/// and then one for each of `weights`.
struct Decoder {
  vyre::Program program;
  std::vector<Weight> weights;
};

Decoder buildDecoder(const Checkpoint &checkpoint);

/// The arguments for `weights`, on the device.
std::vector<vyre::Buffer> loadWeights(const Checkpoint &checkpoint,
                                      const std::vector<Weight> &weights,
                                      const vyre::Backend &backend);

} // namespace example

#endif // VYRE_EXAMPLES_TRANSFORMER_DECODER_H
