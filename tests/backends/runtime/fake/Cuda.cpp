// A stand-in for libcuda.so.1, so that the host's side of the CUDA device is
// tested where there is no GPU. It knows the tests' kernels by name. It is as
// lazy as a driver may be: nothing runs until its stream is synchronised. A use
// that a real driver would refuse, or that could corrupt memory, is an error.

#include "backends/runtime/cuda/Driver.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <span>
#include <utility>

using namespace vyre::cuda;

namespace vyre::cuda {
struct OpaqueContext {};
struct OpaqueModule {};
struct OpaqueStream {
  std::vector<std::function<void()>> queue;
};
struct OpaqueFunction {
  std::string_view name;
  size_t parameterCount;
  void (*run)(const uint64_t *words, uint64_t invocation);
};
struct OpaqueNode {
  FunctionHandle function;
  uint64_t invocations;
  unsigned blockSize;
  std::vector<uint64_t> words;
};
struct OpaqueGraph {
  std::vector<std::unique_ptr<OpaqueNode>> nodes;
};
struct OpaqueGraphExec {
  std::vector<std::pair<NodeHandle, OpaqueNode>> nodes;
};
} // namespace vyre::cuda

static constexpr auto invalidValue = static_cast<Code>(1);
static constexpr auto invalidContext = static_cast<Code>(201);
static constexpr auto invalidPtx = static_cast<Code>(218);
static constexpr auto illegalAddress = static_cast<Code>(700);
static constexpr auto captureSpoiled = static_cast<Code>(901);

static std::mutex mutex;
static OpaqueContext primary;
static OpaqueStream defaultStream;
static thread_local std::vector<ContextHandle> contexts;
static std::map<Address, std::vector<std::byte>> blocks;
static Address nextAddress = Address{1} << 60;
static Code lastingFault = Code::Success;
static std::map<std::string, uint64_t, std::less<>> callCounts;
static StreamHandle captured = nullptr;
static size_t queuedBeforeCapture = 0;
static bool isCaptureSpoiled = false;
static thread_local CaptureMode captureMode = CaptureMode::Global;

/// For a call that a capture forbids, unless the thread has said that it is
/// safe.
static void spoilCapture() {
  isCaptureSpoiled |= captured && captureMode != CaptureMode::Relaxed;
}

/// Null unless one block holds all the bytes.
static std::byte *findBytes(Address address, size_t size) {
  auto after = blocks.upper_bound(address);
  if (after == blocks.begin())
    return nullptr;
  auto &[start, bytes] = *--after;
  return address - start + size <= bytes.size() ? &bytes[address - start]
                                                : nullptr;
}

template <typename Use>
static void touch(Address address, size_t size, Use use) {
  if (std::byte *bytes = findBytes(address, size))
    use(bytes);
  else
    lastingFault = illegalAddress;
}

static OpaqueFunction functions[] = {
    {"addBytes", 4,
     [](const uint64_t *words, uint64_t i) {
       touch(words[1] + i * words[2], 1, [&](std::byte *byte) {
         *byte = std::byte(static_cast<uint8_t>(*byte) + words[3] + i);
       });
     }},
    {"accumulate", 20,
     [](const uint64_t *words, uint64_t) {
       uint64_t sum = words[17] * words[18] - words[19];
       auto add = [&](std::byte *bytes) {
         sum += *reinterpret_cast<uint64_t *>(bytes);
       };
       touch(words[1], 8, add);
       touch(words[2] + 8, 8, add);
       touch(words[2] + 8, 8, [&](std::byte *to) { std::memcpy(to, &sum, 8); });
     }},
    {"vyre_zero", 3,
     [](const uint64_t *words, uint64_t i) {
       if (i < words[2])
         touch(words[1] + 16 * i, 16,
               [](std::byte *bytes) { std::memset(bytes, 0, 16); });
     }},
};

static OpaqueNode copyNode(const KernelNode &given) {
  OpaqueNode node{
      given.function, uint64_t{given.gridX} * given.blockX, given.blockX, {}};
  for (void *word : std::span(given.parameters, given.function->parameterCount))
    node.words.push_back(*static_cast<uint64_t *>(word));
  return node;
}

static OpaqueStream &resolve(StreamHandle stream) {
  return stream ? *stream : defaultStream;
}

static void enqueue(StreamHandle stream, OpaqueNode node) {
  resolve(stream).queue.emplace_back([node = std::move(node)] {
    for (uint64_t i = 0; i < node.invocations; ++i)
      node.function->run(node.words.data(), node.words[0] * node.blockSize + i);
  });
}

static void drain(StreamHandle stream) {
  for (const auto &work : std::exchange(resolve(stream).queue, {}))
    work();
}

/// Runs the body of an entry point that needs a current context.
template <typename Body>
static Code inContext(std::string_view name, Body body) {
  if (contexts.empty())
    return invalidContext;
  std::scoped_lock lock(mutex);
  ++callCounts[std::string(name)];
  // A context that has faulted takes no more work.
  if (lastingFault != Code::Success)
    return lastingFault;
  if constexpr (std::is_void_v<decltype(body())>)
    body();
  else if (Code code = body(); code != Code::Success)
    return code;
  return lastingFault;
}

template <typename T, typename U>
static Code give(T *result, U value) {
  *result = std::move(value);
  return Code::Success;
}

// NOLINTBEGIN(readability-identifier-naming): the names are the driver's.
extern "C" {

/// Not the driver's: makes every call fail, as after a kernel's fault, or not.
void setFakeFault(bool isLost) {
  std::scoped_lock lock(mutex);
  lastingFault = isLost ? illegalAddress : Code::Success;
}

/// Not the driver's: how often an entry point was called.
uint64_t countFakeCalls(const char *name) {
  std::scoped_lock lock(mutex);
  return callCounts[name];
}

Code cuInit(unsigned) { return Code::Success; }
Code cuDriverGetVersion(int *version) { return give(version, 12000); }
Code cuGetErrorName(Code, const char **name) { return give(name, nullptr); }
Code cuGetErrorString(Code, const char **text) { return give(text, "refused"); }
Code cuDeviceGetCount(int *count) { return give(count, 1); }
Code cuDeviceGet(DeviceHandle *device, int) { return give(device, 0); }
Code cuDeviceGetName(char *name, int room, DeviceHandle) {
  std::strncpy(name, "a fake GPU", room);
  return Code::Success;
}
Code cuDeviceGetAttribute(int *value, DeviceAttribute attribute, DeviceHandle) {
  // A small grid, so that launches are split.
  static const std::map<DeviceAttribute, int> values{
      {DeviceAttribute::MaxThreadsPerBlock, 1024},
      {DeviceAttribute::MaxGridX, 65535},
      {DeviceAttribute::MaxSharedMemoryPerBlock, 48 << 10},
      {DeviceAttribute::WarpSize, 32},
      {DeviceAttribute::ComputeCapabilityMajor, 8},
      {DeviceAttribute::ComputeCapabilityMinor, 6},
      {DeviceAttribute::MaxSharedMemoryPerBlockOptIn, 99 << 10}};
  auto found = values.find(attribute);
  return found == values.end() ? invalidValue : give(value, found->second);
}
Code cuDevicePrimaryCtxRetain(ContextHandle *context, DeviceHandle) {
  return give(context, &primary);
}
Code cuDevicePrimaryCtxRelease_v2(DeviceHandle) { return Code::Success; }
Code cuCtxGetCurrent(ContextHandle *context) {
  return give(context, contexts.empty() ? nullptr : contexts.back());
}
Code cuCtxGetDevice(DeviceHandle *device) {
  return inContext(__func__, [&] { *device = 0; });
}
Code cuCtxPushCurrent_v2(ContextHandle context) {
  contexts.push_back(context);
  return Code::Success;
}
Code cuCtxPopCurrent_v2(ContextHandle *context) {
  if (contexts.empty())
    return invalidContext;
  *context = contexts.back();
  contexts.pop_back();
  return Code::Success;
}

Code cuModuleLoadDataEx(ModuleHandle *module, const void *image, unsigned,
                        JitOption *, void **values) {
  return inContext(__func__, [&] {
    if (!std::strstr(static_cast<const char *>(image), "nonsense"))
      return give(module, new OpaqueModule);
    std::strncpy(static_cast<char *>(values[0]), "ptxas: syntax error",
                 reinterpret_cast<size_t>(values[1]));
    return invalidPtx;
  });
}
Code cuModuleUnload(ModuleHandle module) {
  return inContext(__func__, [&] { delete module; });
}
Code cuModuleGetFunction(FunctionHandle *function, ModuleHandle,
                         const char *name) {
  return inContext(__func__, [&] {
    auto *found = std::ranges::find(functions, name, &OpaqueFunction::name);
    return found == std::end(functions) ? invalidValue : give(function, found);
  });
}
Code cuFuncGetAttribute(int *value, FunctionAttribute, FunctionHandle) {
  return give(value, 1024);
}

Code cuFuncSetAttribute(FunctionHandle, FunctionAttribute, int) {
  return inContext(__func__, [] {});
}

Code cuMemAlloc_v2(Address *address, size_t size) {
  return inContext(__func__, [&] {
    spoilCapture();
    if (size > size_t{1} << 30)
      return Code::OutOfMemory;
    blocks[nextAddress].assign(size, std::byte{0xAB});
    return give(address,
                std::exchange(nextAddress, nextAddress + (Address{1} << 31)));
  });
}
Code cuMemFree_v2(Address address) {
  return inContext(__func__, [&] { blocks.erase(address); });
}
Code cuPointerGetAttribute(void *value, PointerAttribute attribute,
                           Address address) {
  return inContext(__func__, [&] {
    if (!findBytes(address, 1))
      return invalidValue;
    const auto &[start, bytes] = *std::prev(blocks.upper_bound(address));
    if (attribute == PointerAttribute::RangeSize)
      return give(static_cast<size_t *>(value), bytes.size());
    return give(static_cast<Address *>(value),
                attribute == PointerAttribute::RangeStart ? start : address);
  });
}
Code cuMemcpyHtoDAsync_v2(Address to, const void *from, size_t size,
                          StreamHandle stream) {
  return inContext(__func__, [&] {
    resolve(stream).queue.emplace_back([=] {
      touch(to, size, [&](std::byte *at) { std::memcpy(at, from, size); });
    });
  });
}
Code cuMemcpyDtoHAsync_v2(void *to, Address from, size_t size,
                          StreamHandle stream) {
  return inContext(__func__, [&] {
    resolve(stream).queue.emplace_back([=] {
      touch(from, size, [&](std::byte *at) { std::memcpy(to, at, size); });
    });
  });
}
Code cuMemsetD8Async(Address to, unsigned char value, size_t size,
                     StreamHandle stream) {
  return inContext(__func__, [&] {
    resolve(stream).queue.emplace_back([=] {
      touch(to, size, [&](std::byte *at) { std::memset(at, value, size); });
    });
  });
}

Code cuStreamCreate(StreamHandle *stream, unsigned) {
  return inContext(__func__, [&] { *stream = new OpaqueStream; });
}
Code cuStreamDestroy_v2(StreamHandle stream) {
  return inContext(__func__, [&] {
    drain(stream);
    delete stream;
  });
}
Code cuStreamGetCtx(StreamHandle, ContextHandle *context) {
  return inContext(__func__, [&] { *context = &primary; });
}
Code cuStreamSynchronize(StreamHandle stream) {
  return inContext(__func__, [&] {
    spoilCapture();
    isCaptureSpoiled |= captured && stream == captured;
    drain(stream);
  });
}
Code cuThreadExchangeStreamCaptureMode(CaptureMode *mode) {
  return give(mode, std::exchange(captureMode, *mode));
}
Code cuStreamBeginCapture_v2(StreamHandle stream, CaptureMode) {
  return inContext(__func__, [&] {
    captured = stream;
    queuedBeforeCapture = stream->queue.size();
  });
}
Code cuStreamIsCapturing(StreamHandle stream, CaptureStatus *status) {
  return inContext(__func__, [&] {
    *status = captured && stream == captured ? CaptureStatus::Active
                                             : CaptureStatus::None;
  });
}
Code cuStreamEndCapture(StreamHandle stream, GraphHandle *graph) {
  return inContext(__func__, [&] {
    captured = nullptr;
    if (std::exchange(isCaptureSpoiled, false))
      return captureSpoiled;
    *graph = new OpaqueGraph;
    (*graph)->nodes.resize(stream->queue.size() - queuedBeforeCapture);
    stream->queue.resize(queuedBeforeCapture);
    return Code::Success;
  });
}
Code cuLaunchKernel(FunctionHandle function, unsigned gridX, unsigned, unsigned,
                    unsigned blockX, unsigned, unsigned, unsigned,
                    StreamHandle stream, void **parameters, void **) {
  return inContext(__func__, [&] {
    enqueue(stream, copyNode({.function = function,
                              .gridX = gridX,
                              .blockX = blockX,
                              .parameters = parameters}));
  });
}

Code cuGraphCreate(GraphHandle *graph, unsigned) {
  return inContext(__func__, [&] { *graph = new OpaqueGraph; });
}
Code cuGraphDestroy(GraphHandle graph) {
  return inContext(__func__, [&] { delete graph; });
}
Code cuGraphGetNodes(GraphHandle graph, NodeHandle *, size_t *count) {
  return inContext(__func__, [&] { *count = graph->nodes.size(); });
}
Code cuGraphAddKernelNode(NodeHandle *node, GraphHandle graph,
                          const NodeHandle *dependencies, size_t count,
                          const KernelNode *description) {
  return inContext(__func__, [&] {
    // Anything but a chain would let kernels overlap.
    if (count != (graph->nodes.empty() ? 0 : 1) ||
        (count == 1 && *dependencies != graph->nodes.back().get()))
      return invalidValue;
    graph->nodes.push_back(
        std::make_unique<OpaqueNode>(copyNode(*description)));
    return give(node, graph->nodes.back().get());
  });
}
Code cuGraphInstantiateWithFlags(GraphExecHandle *instance, GraphHandle graph,
                                 unsigned long long) {
  return inContext(__func__, [&] {
    *instance = new OpaqueGraphExec;
    for (const auto &node : graph->nodes)
      (*instance)->nodes.emplace_back(node.get(), *node);
  });
}
Code cuGraphExecDestroy(GraphExecHandle instance) {
  return inContext(__func__, [&] { delete instance; });
}
Code cuGraphExecKernelNodeSetParams(GraphExecHandle instance, NodeHandle node,
                                    const KernelNode *description) {
  return inContext(__func__, [&] {
    for (auto &[original, copy] : instance->nodes)
      if (original == node)
        return give(&copy, copyNode(*description));
    return invalidValue;
  });
}
Code cuGraphLaunch(GraphExecHandle instance, StreamHandle stream) {
  return inContext(__func__, [&] {
    for (const auto &[original, copy] : instance->nodes)
      enqueue(stream, copy);
  });
}
}
// NOLINTEND(readability-identifier-naming)
