// A decoder of the Llama and Qwen families, as sequential loops. Which of them
// run in parallel, and how, is the compiler's business.

#include "Decoder.h"

#include "../Example.h"

#include <algorithm>
#include <cmath>
#include <limits>

using namespace vyre::dsl;
using namespace example;

namespace {

/// A vector for each new token of each sequence.
using Rows = Array<float, 3>;

constexpr float infinity = std::numeric_limits<float>::infinity();

/// Weights have the type W, and all arithmetic is in `f32`.
template <typename W>
class Model {
public:
  Model(const Checkpoint &checkpoint, std::vector<Weight> &weights)
      : checkpoint(checkpoint), weights(weights) {}

  void forward() {
    auto logits = inout<float>("logits", {"batch", c.vocabulary});
    auto next = output<Idx>("next", {"batch"});
    auto embedding =
        declare({"model.embed_tokens.weight", false, {c.vocabulary, c.hidden}});

    Rows x = allocRows(c.hidden);
    for (Index b : range(batch))
      for (Index t : range(count))
        for (Index j : range(c.hidden))
          x(b, t, j) = cast<float>(embedding(0, j, tokens(b, t)));
    computeAngles();
    for (Index layer : range(c.layers)) {
      add(x, attend(layer, normalize(x, layer, "input_layernorm")));
      add(x,
          feedForward(layer, normalize(x, layer, "post_attention_layernorm")));
    }

    auto last = alloc<float>(batch, c.hidden);
    auto gain = declare({"model.norm.weight", false, {c.hidden}}).pick(0, 0);
    auto head =
        c.tied ? embedding
               : declare({"lm_head.weight", false, {c.vocabulary, c.hidden}});
    for (Index b : range(batch))
      rmsNorm(x.pick(b, count - 1), gain, last.pick(b));
    for (Index b : range(batch))
      for (Index j : range(c.vocabulary))
        logits(b, j) = product(last.pick(b), head.pick(0), j);
    for (Index b : range(batch))
      next(b) = argmax(logits.pick(b));
  }

private:
  /// Makes a weight the program's next parameter.
  Array<const W, 3> declare(const Weight &weight) {
    weights.push_back(weight);
    std::string name = weight.name;
    std::ranges::replace(name, '.', '_');
    return input<W>(name, {weight.perLayer ? c.layers : 1,
                           weight.shape.size() == 2 ? weight.shape[1] : 1,
                           weight.shape[0]});
  }

  /// One layer's vector, if the model has it.
  std::optional<Array<const W, 1>> findVector(Index layer, std::string name,
                                              int64_t size) {
    Weight weight{std::move(name), true, {size}};
    if (!checkpoint.has(weight.getName(0)))
      return std::nullopt;
    return declare(weight).pick(layer, 0);
  }

  Rows allocRows(int64_t width) { return alloc<float>(batch, count, width); }

  void add(Rows x, Rows y) {
    for (Index b : range(batch))
      for (Index t : range(count))
        for (Index j : range(c.hidden))
          x(b, t, j) += y(b, t, j);
  }

  /// Element j of the vector x times the matrix w.
  Expr<float> product(Array<float, 1> x, Array<const W, 2> w, Index j) {
    Var<float> sum = 0;
    for (Index k : range(x.size()))
      sum += x(k) * cast<float>(w(k, j));
    return sum;
  }

  Rows linear(Rows x, Index layer, const std::string &name, int64_t in,
              int64_t out) {
    auto w = declare({name + ".weight", true, {out, in}}).pick(layer);
    auto bias = findVector(layer, name + ".bias", out);
    Rows y = allocRows(out);
    for (Index b : range(batch))
      for (Index t : range(count))
        for (Index j : range(out)) {
          Expr sum = product(x.pick(b, t), w, j);
          y(b, t, j) = bias ? sum + cast<float>((*bias)(j)) : sum;
        }
    return y;
  }

  void rmsNorm(Array<float, 1> x, Array<const W, 1> gain, Array<float, 1> y) {
    Var<float> squares = 0;
    for (Index j : range(x.size()))
      squares += x(j) * x(j);
    Expr scale = rsqrt(squares / cast<float>(x.size()) + c.epsilon);
    for (Index j : range(x.size()))
      y(j) = x(j) * scale * cast<float>(gain(j));
  }

  Rows normalize(Rows x, Index layer, const std::string &name) {
    auto gain = declare({name + ".weight", true, {c.hidden}}).pick(layer, 0);
    Rows y = allocRows(c.hidden);
    for (Index b : range(batch))
      for (Index t : range(count))
        rmsNorm(x.pick(b, t), gain, y.pick(b, t));
    return y;
  }

  void computeAngles() {
    for (Index t : range(count))
      for (Index d : range(half)) {
        Expr frequency = 1 / pow(c.ropeTheta, cast<float>(d) / half);
        Expr angle = cast<float>(start + t) * frequency;
        cosines(t, d) = cos(angle);
        sines(t, d) = sin(angle);
      }
  }

  /// The queries or the keys: projected, normalised if the model does that, and
  /// turned by their positions.
  Rows project(Rows x, Index layer, const std::string &name, int64_t heads) {
    Rows y = linear(x, layer, name + "_proj", c.hidden, heads * c.headSize);
    auto gain = findVector(layer, name + "_norm.weight", c.headSize);
    for (Index b : range(batch))
      for (Index t : range(count))
        for (Index h : range(heads)) {
          auto head = y.pick(b, t).slice(h * c.headSize, c.headSize);
          if (gain)
            rmsNorm(head, *gain, head);
          for (Index d : range(half)) {
            Expr u = head(d);
            Expr v = head(half + d);
            head(d) = u * cosines(t, d) - v * sines(t, d);
            head(half + d) = v * cosines(t, d) + u * sines(t, d);
          }
        }
    return y;
  }

  Rows attend(Index layer, Rows x) {
    Rows q = project(x, layer, "self_attn.q", c.heads);
    Rows k = project(x, layer, "self_attn.k", c.keyHeads);
    Rows v = linear(x, layer, "self_attn.v_proj", c.hidden, keyWidth);
    for (Index b : range(batch))
      for (Index t : range(count))
        for (Index j : range(keyWidth)) {
          keys(layer, b, start + t, j) = k(b, t, j);
          values(layer, b, start + t, j) = v(b, t, j);
        }

    float scale = 1 / std::sqrt(static_cast<float>(c.headSize));
    auto scores = alloc<float>(batch, count, c.heads, keys.size(2));
    Rows y = allocRows(c.heads * c.headSize);
    for (Index b : range(batch))
      for (Index t : range(count))
        for (Index h : range(c.heads)) {
          Index own = h * c.headSize;
          Index shared = h / (c.heads / c.keyHeads) * c.headSize;
          Index seen = start + t + 1;
          auto score = scores.pick(b, t, h);
          for (Index s : range(seen)) {
            Var<float> sum = 0;
            for (Index d : range(c.headSize))
              sum += q(b, t, own + d) * keys(layer, b, s, shared + d);
            score(s) = sum * scale;
          }
          Var<float> top = -infinity;
          for (Index s : range(seen))
            top = max(top, score(s));
          Var<float> total = 0;
          for (Index s : range(seen)) {
            score(s) = exp(score(s) - top);
            total += score(s);
          }
          for (Index d : range(c.headSize)) {
            Var<float> sum = 0;
            for (Index s : range(seen))
              sum += score(s) * values(layer, b, s, shared + d);
            y(b, t, own + d) = sum / total;
          }
        }
    return linear(y, layer, "self_attn.o_proj", c.heads * c.headSize, c.hidden);
  }

  Rows feedForward(Index layer, Rows x) {
    Rows gate = linear(x, layer, "mlp.gate_proj", c.hidden, c.inner);
    Rows up = linear(x, layer, "mlp.up_proj", c.hidden, c.inner);
    Rows y = allocRows(c.inner);
    for (Index b : range(batch))
      for (Index t : range(count))
        for (Index j : range(c.inner)) {
          Expr g = gate(b, t, j);
          y(b, t, j) = g * sigmoid(g) * up(b, t, j);
        }
    return linear(y, layer, "mlp.down_proj", c.inner, c.hidden);
  }

  Index argmax(Array<float, 1> x) {
    Var<float> best = -infinity;
    Var<Idx> where = 0;
    for (Index j : range(x.size())) {
      Expr candidate = x(j);
      when(candidate > best, [&] {
        best = candidate;
        where = j;
      });
    }
    return where;
  }

  const Checkpoint &checkpoint;
  std::vector<Weight> &weights;
  const Config &c = checkpoint.config;
  int64_t half = c.headSize / 2;
  int64_t keyWidth = c.keyHeads * c.headSize;

  Array<const Idx, 2> tokens = input<Idx>("tokens", {"batch", "count"});
  Index start = input<Idx>("start");
  Array<float, 4> keys =
      inout<float>("keys", {c.layers, "batch", "room", keyWidth});
  Array<float, 4> values =
      inout<float>("values", {c.layers, "batch", "room", keyWidth});
  Index batch = tokens.size(0);
  Index count = tokens.size(1);
  Array<float, 2> cosines = alloc<float>(count, half);
  Array<float, 2> sines = alloc<float>(count, half);
};

} // namespace

Decoder example::buildDecoder(const Checkpoint &checkpoint) {
  std::vector<Weight> weights;
  vyre::Program program = must(build("forward", [&] {
    if (checkpoint.type == vyre::DataType::BF16)
      Model<BF16>(checkpoint, weights).forward();
    else if (checkpoint.type == vyre::DataType::F16)
      Model<F16>(checkpoint, weights).forward();
    else
      Model<float>(checkpoint, weights).forward();
  }));
  return {program, weights};
}
