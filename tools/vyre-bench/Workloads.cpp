#include "tools/vyre-bench/Workloads.h"

#include "ir/core/Try.h"
#include "tools/vyre-bench/Peers.h"

#include <algorithm>
#include <bit>
#include <random>

using namespace vyre;
using namespace vyre::bench;

static std::string_view getExample(std::string_view name) {
  static const std::pair<std::string_view, std::string_view> examples[] = {
#include "tools/BenchExamples.inc"
  };
  return std::ranges::find(examples, name,
                           [](auto &each) { return each.first; })
      ->second;
}

static std::span<float> getFloats(const Buffer &buffer) {
  return {reinterpret_cast<float *>(buffer.getBytes().data()),
          static_cast<size_t>(buffer.getElementCount())};
}

static Result<Buffer> createRandom(int64_t count, unsigned seed) {
  VYRE_LET(buffer, Buffer::allocate(DataType::F32, {count}));
  std::minstd_rand generator(seed);
  std::uniform_real_distribution<float> uniform(-1, 1);
  std::ranges::generate(getFloats(buffer), [&] { return uniform(generator); });
  return buffer;
}

static float sumByHalving(std::span<const float> x) {
  if (x.size() == 1)
    return x[0];
  std::vector<float> blocks;
  for (size_t first = 0; first < x.size(); first += 256) {
    std::span<const float> part =
        x.subspan(first, std::min<size_t>(256, x.size() - first));
    std::vector<float> block(part.begin(), part.end());
    for (size_t half = 128; half != 0; half /= 2)
      for (size_t i = 0; i < half && i + half < block.size(); ++i)
        block[i] += block[i + half];
    blocks.push_back(block[0]);
  }
  return sumByHalving(blocks);
}

Result<std::vector<Workload>> bench::createWorkloads(int64_t count) {
  constexpr float a = 1.5F;
  VYRE_LET(x, createRandom(count, 1));
  VYRE_LET(b, createRandom(count, 2));
  VYRE_LET(y, createRandom(count, 3));
  std::span<float> xs = getFloats(x), bs = getFloats(b), ys = getFloats(y);

  Workload relu{
      "multiply-add-ReLU",
      getExample("relu"),
      {Buffer::scalar(DataType::F32, std::bit_cast<uint32_t>(a)), x, b, y},
      3 * xs.size_bytes(),
      [=](std::span<const Buffer>) {
        for (size_t i = 0; i < xs.size(); ++i)
          if (std::bit_cast<uint32_t>(std::max(0.0F, a * xs[i] + bs[i])) !=
              std::bit_cast<uint32_t>(ys[i]))
            return false;
        return true;
      },
      [=](int threads) {
        runReluLoop(a, xs.data(), bs.data(), ys.data(), count, threads);
      }};
  Workload sum{"sum",
               getExample("sum"),
               {x},
               xs.size_bytes(),
               [=](std::span<const Buffer> results) {
                 return results[0].getBits() ==
                        std::bit_cast<uint32_t>(sumByHalving(xs));
               },
               [=](int threads) { runSumLoop(xs.data(), count, threads); }};
  return std::vector{relu, sum};
}
