// A batch is launched kernel by kernel when it is first seen, and from then on
// as a graph, in which only the nodes that changed are updated. Graphs are
// built and not captured, so other threads may use the device's stream
// meanwhile.

#include "backends/runtime/cuda/CudaStream.h"

#include "backends/runtime/Batch.h"
#include "ir/core/Try.h"

#include <array>

using namespace vyre;
using namespace vyre::cuda;

/// Fewer launches than this cost no more than a graph's.
static constexpr size_t minGraphCommands = 3;
static constexpr uint32_t zeroWorkgroupSize = 256;
static constexpr uint64_t zeroUnitBytes = 16;

static constexpr std::string_view zeroPtx = R"(
.version 6.0
.target sm_50
.address_size 64

.visible .entry vyre_zero(
    .param .u64 vyre_first, .param .u64 vyre_start, .param .u64 vyre_units)
{
  .reg .pred %outside;
  .reg .u32 %id, %zero;
  .reg .u64 %unit, %word, %address;
  mov.u32 %id, %ctaid.x;
  cvt.u64.u32 %unit, %id;
  ld.param.u64 %word, [vyre_first];
  add.u64 %unit, %unit, %word;
  mov.u32 %id, %tid.x;
  cvt.u64.u32 %word, %id;
  mad.lo.u64 %unit, %unit, 256, %word;
  ld.param.u64 %word, [vyre_units];
  setp.ge.u64 %outside, %unit, %word;
  @%outside ret;
  ld.param.u64 %address, [vyre_start];
  cvta.to.global.u64 %address, %address;
  mad.lo.u64 %address, %unit, 16, %address;
  mov.u32 %zero, 0;
  st.global.v4.u32 [%address], {%zero, %zero, %zero, %zero};
  ret;
}
)";

plan::Kernel cuda::getZeroKernel() {
  return {"vyre_zero",
          zeroWorkgroupSize,
          0,
          {},
          plan::PtxKernel{std::string(zeroPtx)}};
}

namespace {
/// A chain of kernel nodes. The driver frees a graph that is in flight only
/// once it has ended.
struct Graph {
  explicit Graph(const Context &context) : context(context) {}
  Graph(const Graph &) = delete;
  Graph &operator=(const Graph &) = delete;
  ~Graph() {
    if (instance)
      context.call(&Driver::graphExecDestroy, instance);
    if (handle)
      context.call(&Driver::graphDestroy, handle);
  }

  const Context &context;
  /// Kept because an update names a node of the original.
  GraphHandle handle = nullptr;
  std::vector<NodeHandle> nodes;
  GraphExecHandle instance = nullptr;
};

class CudaStream final : public BatchingStream {
public:
  CudaStream(const Context &context, uint32_t maxGroups,
             std::span<const Function> functions)
      : BatchingStream(maxGroups), context(context), functions(functions) {}

  Status beginRun(bool) override {
    replays.beginRun();
    return context.refuseCapture();
  }

  Status zero(const Memory &memory, size_t size) override {
    if (functions.empty())
      return context.require("clear memory", &Driver::memsetD8Async,
                             memory.handle, uint8_t{0}, size, context.stream);
    uint64_t units = (size + zeroUnitBytes - 1) / zeroUnitBytes;
    auto groups = static_cast<int64_t>((units + zeroWorkgroupSize - 1) /
                                       zeroWorkgroupSize);
    return launch({static_cast<uint32_t>(functions.size() - 1), groups, 1,
                   std::array{&memory}, std::array{units}});
  }

  Status upload(const Memory &memory, size_t offset,
                std::span<const std::byte> source) override {
    VYRE_TRY(context.refuseCapture());
    VYRE_TRY(flush());
    return context.require("copy to the device", &Driver::memcpyHtoDAsync,
                           memory.handle + offset, source.data(), source.size(),
                           context.stream);
  }

  Status download(const Memory &memory, size_t offset,
                  std::span<std::byte> destination) override {
    VYRE_TRY(context.refuseCapture());
    VYRE_TRY(flush());
    VYRE_TRY(context.require("finish its work and copy from the device",
                             &Driver::memcpyDtoHAsync, destination.data(),
                             memory.handle + offset, destination.size(),
                             context.stream));
    return context.wait();
  }

  Status flush() override {
    bool isLong = batch.getCommands().size() >= minGraphCommands;
    Status status =
        isLong && context.driver.hasGraphs ? replay() : launchEach();
    batch.clear();
    return status;
  }

  Status wait() override {
    Status flushed = flush();
    Status waited = context.wait();
    return waited ? flushed : waited;
  }

private:
  /// Valid until the next call, which is enough: the driver copies it all.
  KernelNode describe(const Batch::Command &command);
  Status locateFailure(Status status, const Batch::Command &command) const;
  Status launchEach();
  Status replay();
  Status build(Graph &graph);
  Status update(const Graph &graph, const Batch &earlier);

  const Context &context;
  std::span<const Function> functions;
  Replays<std::unique_ptr<Graph>> replays;
  std::vector<void *> parameters;
};
} // namespace

KernelNode CudaStream::describe(const Batch::Command &command) {
  parameters.clear();
  for (const uint64_t &word : batch.getWords(command))
    parameters.push_back(const_cast<uint64_t *>(&word));
  const Function &function = functions[command.kernel];
  return {.function = function.handle,
          .gridX = command.groups,
          .blockX = function.workgroupSize,
          .dynamicSharedBytes = function.dynamicSharedBytes,
          .parameters = parameters.data()};
}

Status CudaStream::locateFailure(Status status,
                                 const Batch::Command &command) const {
  if (status)
    return status;
  return locate(status.error(), functions[command.kernel].location);
}

Status CudaStream::launchEach() {
  for (const Batch::Command &command : batch.getCommands()) {
    KernelNode node = describe(command);
    VYRE_TRY(locateFailure(
        context.require("launch the kernel", &Driver::launchKernel,
                        node.function, node.gridX, 1U, 1U, node.blockX, 1U, 1U,
                        node.dynamicSharedBytes, context.stream,
                        node.parameters, nullptr),
        command));
  }
  return {};
}

Status CudaStream::build(Graph &graph) {
  GraphHandle handle = nullptr;
  VYRE_TRY(
      context.require("create a graph", &Driver::graphCreate, &handle, 0U));
  graph.handle = handle;
  for (const Batch::Command &command : batch.getCommands()) {
    KernelNode description = describe(command);
    const NodeHandle *previous =
        graph.nodes.empty() ? nullptr : &graph.nodes.back();
    NodeHandle node = nullptr;
    VYRE_TRY(locateFailure(
        context.require("add a kernel to a graph", &Driver::graphAddKernelNode,
                        &node, handle, previous, size_t{previous != nullptr},
                        &description),
        command));
    graph.nodes.push_back(node);
  }
  GraphExecHandle instance = nullptr;
  VYRE_TRY(context.require("instantiate a graph",
                           &Driver::graphInstantiateWithFlags, &instance,
                           handle, 0ULL));
  graph.instance = instance;
  return {};
}

/// Launches of the graph that are in flight keep their own parameters.
Status CudaStream::update(const Graph &graph, const Batch &earlier) {
  for (size_t i = 0; i < graph.nodes.size(); ++i) {
    if (batch.hasSameCommand(earlier, i))
      continue;
    const Batch::Command &command = batch.getCommands()[i];
    KernelNode description = describe(command);
    VYRE_TRY(locateFailure(
        context.require("update a kernel of a graph",
                        &Driver::graphExecKernelNodeSetParams, graph.instance,
                        graph.nodes[i], &description),
        command));
  }
  return {};
}

Status CudaStream::replay() {
  auto &entry = replays.find(batch);
  // The entry has no graph until this one is known to match its batch.
  std::unique_ptr<Graph> graph = std::move(entry.recording);
  if (!entry.batch.isLike(batch)) {
    entry.batch = batch;
    return launchEach();
  }
  if (graph) {
    VYRE_TRY(update(*graph, entry.batch));
  } else {
    graph = std::make_unique<Graph>(context);
    VYRE_TRY(build(*graph));
  }
  entry.batch = batch;
  entry.recording = std::move(graph);
  return context.require("launch a graph", &Driver::graphLaunch,
                         entry.recording->instance, context.stream);
}

std::unique_ptr<Stream>
cuda::createStream(const Context &context, uint32_t maxGroups,
                   std::span<const Function> functions) {
  return std::make_unique<CudaStream>(context, maxGroups, functions);
}
