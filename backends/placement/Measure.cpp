// The harness. Each stage is timed on the data that the stages before it made,
// since its time may depend on the values.

#include "backends/placement/Measure.h"

#include "backends/placement/Trace.h"
#include "ir/core/Try.h"

#include "llvm/ADT/STLExtras.h"

using namespace vyre;
using namespace vyre::placement;

/// The least time of several runs of `work`, each after an untimed `prepare`.
static Result<double> timeLeast(llvm::function_ref<Status()> prepare,
                                llvm::function_ref<Status()> work) {
  // The first run allocates, and the second may record a graph.
  constexpr unsigned fewestRuns = 3, mostRuns = 16;
  constexpr double enough = 50'000;
  double least = std::numeric_limits<double>::max(), spent = 0;
  for (unsigned run = 0; run < fewestRuns || (run < mostRuns && spent < enough);
       ++run) {
    VYRE_TRY(prepare());
    Clock::time_point start = Clock::now();
    VYRE_TRY(work());
    double time = getMicroseconds(Clock::now() - start);
    least = std::min(least, time);
    spent += time;
  }
  return least;
}

static bool isRefusal(const Error &error) {
  return error.code == ErrorCode::UnsupportedByBackend ||
         error.code == ErrorCode::OutOfMemory;
}

namespace {
class Harness {
public:
  Harness(const Graph &graph, std::span<const OpenDevice> devices,
          const PieceCompiler &compile, std::span<const Buffer> arguments)
      : graph(graph), devices(devices), compile(compile),
        data(getInitialData(graph, arguments)) {}

  Result<Workload> run();

private:
  using Data = std::vector<std::optional<Buffer>>;

  Result<Times> timePieces(size_t first, size_t end, bool advances);
  Result<double> timePiece(const Piece &piece, Data *after);
  Status timeCopies(DatumId id, const Backend &backend);

  const Graph &graph;
  std::span<const OpenDevice> devices;
  const PieceCompiler &compile;
  /// In host memory, as they are before the stage in hand. Never written.
  Data data;
  Workload workload;
};
} // namespace

/// Puts what the piece wrote and made in `after`, if that is given.
Result<double> Harness::timePiece(const Piece &piece, Data *after) {
  const OpenDevice &device = devices[piece.device];
  const Ports &ports = piece.ports;
  bool isOnDevice = !piece.isWhole && device.memory != hostMemory;
  std::vector<Buffer> inputs, outputs;
  for (DatumId id : ports.inputs) {
    Result<Buffer> input = *data[id];
    if (graph.data[id].isBuffer && isOnDevice)
      input = device.backend->upload(*data[id]);
    else if (llvm::is_contained(ports.written, id))
      input = data[id]->clone();
    VYRE_TRY(input);
    inputs.push_back(*std::move(input));
  }

  auto restore = [&]() -> Status {
    outputs.clear();
    for (auto [id, input] : llvm::zip_equal(ports.inputs, inputs))
      if (llvm::is_contained(ports.written, id))
        VYRE_TRY(input.copyFrom(*data[id]));
    return {};
  };
  VYRE_LET(time, timeLeast(restore, [&]() -> Status {
             VYRE_LET(made, piece.isWhole ? piece.executable->run(inputs)
                                          : piece.executable->enqueue(inputs));
             outputs = std::move(made);
             return piece.isWhole ? Status() : device.backend->wait();
           }));
  if (!after)
    return time;

  auto keep = [&](DatumId id, const Buffer &value) -> Status {
    VYRE_LET(copy, value.getDeviceMemory() ? value.clone() : value);
    (*after)[id] = std::move(copy);
    return {};
  };
  for (auto [id, input] : llvm::zip_equal(ports.inputs, inputs))
    if (llvm::is_contained(ports.written, id))
      VYRE_TRY(keep(id, input));
  for (auto [id, output] : llvm::zip_equal(ports.outputs, outputs))
    VYRE_TRY(keep(id, output));
  return time;
}

Result<Times> Harness::timePieces(size_t first, size_t end, bool advances) {
  Times times;
  Data after = data;
  std::optional<Error> refusal;
  for (unsigned device = 0; device < devices.size(); ++device) {
    Result<Piece> piece = compile(first, end, device);
    Result<double> time =
        piece ? timePiece(*piece, advances && times.empty() ? &after : nullptr)
              : piece.error();
    if (time)
      times[devices[device].backend->getName()] = *time;
    else if (!isRefusal(time.error()))
      return time.error();
    else if (!refusal)
      refusal = time.error();
  }
  if (advances && times.empty())
    return *refusal;
  data = std::move(after);
  return times;
}

Status Harness::timeCopies(DatumId id, const Backend &backend) {
  VYRE_LET(near, data[id]->clone());
  VYRE_LET(far, backend.upload(near));
  auto nothing = [] { return Status(); };
  VYRE_LET(up, timeLeast(nothing, [&] { return far.copyFrom(*data[id]); }));
  VYRE_LET(down, timeLeast(nothing, [&] { return near.copyFrom(far); }));
  workload.uploads[graph.data[id].name][backend.getName()] = up;
  workload.downloads[graph.data[id].name][backend.getName()] = down;
  return {};
}

Result<Workload> Harness::run() {
  size_t count = graph.stages.size();
  VYRE_LET(whole, timePieces(0, count, /*advances=*/count == 1));
  workload.whole = whole;
  // A lone stage is never cut out, so it has no other time and no seam.
  if (count == 1) {
    workload.stages = {whole};
    return workload;
  }
  for (size_t stage = 0; stage < count; ++stage) {
    VYRE_LET(times, timePieces(stage, stage + 1, /*advances=*/true));
    workload.stages.push_back(std::move(times));
  }
  for (auto [id, datum] : llvm::enumerate(graph.data))
    for (const OpenDevice &device : devices)
      if (datum.isBuffer && device.memory != hostMemory)
        if (Status timed = timeCopies(id, *device.backend);
            !timed && !isRefusal(timed.error()))
          return timed.error();
  return workload;
}

Result<Workload> placement::measure(const Graph &graph,
                                    std::span<const OpenDevice> devices,
                                    const PieceCompiler &compile,
                                    std::span<const Buffer> arguments) {
  return Harness(graph, devices, compile, arguments).run();
}
