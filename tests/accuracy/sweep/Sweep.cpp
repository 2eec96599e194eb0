#include "tests/accuracy/sweep/Sweep.h"

#include "ir/core/Try.h"
#include "tests/accuracy/measure/Samples.h"

#include <atomic>
#include <future>

using namespace vyre;
using namespace vyre::accuracy;

/// Arguments per run, few enough to stay in a core's cache.
static constexpr uint64_t chunkSize = 1 << 14;

namespace {
class Sweeper {
public:
  Sweeper(const Ruler &ruler, const SweepOptions &options)
      : ruler(ruler), options(options),
        isExhaustive(ruler.format.type == DataType::F32 &&
                     !ruler.function.isBinary) {
    int log2Inputs = isExhaustive                         ? 32
                     : ruler.format.type == DataType::F32 ? 28
                                                          : 25;
    uint64_t allChunks = (uint64_t{1} << log2Inputs) / chunkSize;
    chunks.resize((allChunks - 1) / options.stride + 1);
  }

  /// Takes chunks until there are none. Many threads may call it.
  Status work() {
    VYRE_LET(kernel, Kernel::compile(options.backend, ruler.function,
                                     ruler.format.type));
    Arguments arguments;
    std::vector<uint64_t> results;
    for (uint64_t chunk = next++; chunk < chunks.size(); chunk = next++) {
      if (isExhaustive)
        enumerate(chunk, arguments);
      else
        arguments = drawSamples(ruler.function, ruler.format, chunk, chunkSize);
      VYRE_TRY(kernel.run(arguments, results));
      Worst worst = findWorst(arguments, results);
      worst.error =
          ruler.measureExactly(worst.first, worst.second, worst.result);
      chunks[chunk] = {worst, arguments.size()};
    }
    return {};
  }

  Measurement getTotal() const {
    Measurement total;
    for (const Measurement &chunk : chunks) {
      total.worst.keep(chunk.worst);
      total.inputs += chunk.inputs;
    }
    return total;
  }

private:
  /// Each magnitude is followed by its negation.
  void enumerate(uint64_t chunk, Arguments &arguments) const {
    uint64_t sign = ruler.format.getSignBit();
    arguments.first.clear();
    for (uint64_t magnitude = chunk * chunkSize / 2 * options.stride;
         magnitude < sign && arguments.size() < chunkSize;
         magnitude += options.stride) {
      arguments.first.push_back(magnitude);
      arguments.first.push_back(magnitude | sign);
    }
    arguments.second.resize(arguments.size());
  }

  Worst findWorst(const Arguments &arguments,
                  const std::vector<uint64_t> &results) const {
    // The C library takes most of the time, so a negation reuses its answer.
    Symmetry symmetry = isExhaustive ? ruler.function.symmetry : Symmetry::None;
    Worst worst;
    double exact = 0;
    for (size_t i = 0; i < results.size(); ++i) {
      uint64_t a = arguments.first[i];
      uint64_t b = arguments.second[i];
      if (symmetry == Symmetry::None) {
        worst.keep({ruler.measureQuickly(a, b, results[i]), a, b, results[i]});
        continue;
      }
      if (i % 2 == 0)
        exact = ruler.function.quick(ruler.format.decode(a), 0);
      else if (symmetry == Symmetry::Odd)
        exact = -exact;
      worst.keep({ruler.measure(exact, results[i]), a, b, results[i]});
    }
    return worst;
  }

  const Ruler &ruler;
  const SweepOptions &options;
  bool isExhaustive;
  std::vector<Measurement> chunks;
  std::atomic<uint64_t> next = 0;
};
} // namespace

Result<Measurement> accuracy::sweep(const Ruler &ruler,
                                    const SweepOptions &options) {
  Sweeper sweeper(ruler, options);
  std::vector<std::future<Status>> workers(options.threads);
  for (std::future<Status> &worker : workers)
    worker = std::async(std::launch::async, &Sweeper::work, &sweeper);
  for (std::future<Status> &worker : workers)
    VYRE_TRY(worker.get());
  return sweeper.getTotal();
}
