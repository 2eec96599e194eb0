// A placed Plan as an Executable, and what its taps record.

#include "backends/placement/Trace.h"
#include "ir/DefaultLocale.h"
#include "ir/core/FloatMode.h"
#include "ir/core/Try.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/JSON.h"

#include <bit>

using namespace vyre;
using namespace vyre::placement;

/// Past this, taps only count, so that a long-lived process stays small.
static constexpr size_t mostEvents = 100'000;

void Trace::record(Event event) {
  std::scoped_lock lock(mutex);
  ++counts[event.tap->name];
  if (plan.taps != Taps::Counts && events.size() < mostEvents)
    events.push_back(std::move(event));
}

template <typename T>
static llvm::json::Object toObject(const std::map<std::string, T> &fields) {
  llvm::json::Object object;
  for (const auto &[key, value] : fields)
    object[key] = value;
  return object;
}

std::string Trace::print() const {
  namespace json = llvm::json;
  DefaultFloatMode floatMode;
  DefaultLocale locale;
  std::scoped_lock lock(mutex);
  json::Array list;
  for (const Event &event : events) {
    const std::optional<unsigned> &device = event.tap->device;
    json::Object fields{{"name", event.tap->name},
                        {"ph", "X"},
                        {"pid", 0},
                        {"tid", device ? *device + 1 : 0},
                        {"ts", getMicroseconds(event.start - origin)},
                        {"dur", getMicroseconds(event.end - event.start)}};
    if (plan.taps == Taps::Shapes)
      fields["args"] = toObject(event.shapes);
    list.push_back(std::move(fields));
  }
  std::string text;
  llvm::raw_string_ostream(text) << json::Value(json::Object{
      {"counts", toObject(counts)}, {"traceEvents", std::move(list)}});
  return text + "\n";
}

std::vector<int64_t> placement::getSizes(const Parameter &parameter,
                                         const Buffer &argument) {
  if (!parameter.isBuffer && parameter.type == DataType::Index)
    return {std::max<int64_t>(static_cast<int64_t>(argument.getBits()), 0)};
  return {argument.getShape().begin(), argument.getShape().end()};
}

std::vector<std::optional<Buffer>>
placement::getInitialData(const Graph &graph,
                          std::span<const Buffer> arguments) {
  std::vector<std::optional<Buffer>> data;
  data.reserve(graph.data.size());
  // A scalar may lie in a buffer that a stage writes.
  for (auto [parameter, argument] :
       llvm::zip_equal(graph.signature.parameters, arguments))
    data.emplace_back(parameter.isBuffer
                          ? argument
                          : Buffer::scalar(parameter.type, argument.getBits()));
  for (auto [parameter, axis] : graph.sizes)
    data.emplace_back(
        Buffer::scalar(DataType::Index, arguments[parameter].getShape()[axis]));
  data.resize(graph.data.size());
  return data;
}

static const Steps &getArm(const PlacedPlan &plan, const Branch &branch,
                           std::span<const Buffer> arguments) {
  const Buffer &argument = arguments[branch.test.parameter];
  int64_t size = plan.graph.data[branch.test.parameter].isBuffer
                     ? argument.getElementCount()
                     : static_cast<int64_t>(argument.getBits());
  return size >= branch.test.threshold ? branch.whenTrue : branch.whenFalse;
}

namespace {
/// Runs a placed Plan again and again, for one thread at a time.
class Runner {
public:
  Runner(const PlacedPlan &plan, Trace &trace)
      : plan(plan), trace(trace), held(plan.devices.size() + 1),
        spares(held.size(), Data(plan.graph.data.size())) {}

  Result<std::vector<Buffer>> run(std::span<const Buffer> given);

private:
  using Data = std::vector<std::optional<Buffer>>;

  Status take(const Steps &steps);
  Status take(const Run &run);
  Status take(const Copy &copy);
  Status take(const Branch &branch) {
    return take(getArm(plan, branch, arguments));
  }
  Status take(const Tap &tap);
  Result<std::vector<Buffer>> collect();

  /// The latest contents of a datum, from the host if it has them.
  const Buffer &getLatest(DatumId id) const {
    return *held[std::countr_zero(residences[id])][id];
  }

  const PlacedPlan &plan;
  Trace &trace;
  std::span<const Buffer> arguments;
  /// By memory: the buffers of this run, and the targets of earlier copies,
  /// which serve again while their shapes stay the same.
  std::vector<Data> held, spares;
  std::vector<Residence> residences;
  std::vector<bool> isBusy;
  Clock::time_point lastTap;
  bool hasWorked = false;
};
} // namespace

Status Runner::take(const Steps &steps) {
  for (const Step &step : steps)
    VYRE_TRY(std::visit([this](const auto &action) { return take(action); },
                        step.action));
  return {};
}

Status Runner::take(const Run &run) {
  const Piece &piece = run.piece;
  hasWorked = true;
  if (piece.isWhole) {
    VYRE_LET(results, piece.executable->run(arguments));
    for (auto [id, result] : llvm::zip_equal(plan.graph.results, results))
      held[hostMemory][id] = std::move(result);
    return {};
  }

  auto getMemory = [&](DatumId id) {
    return plan.graph.data[id].isBuffer ? plan.devices[piece.device].memory
                                        : hostMemory;
  };
  std::vector<Buffer> inputs;
  inputs.reserve(piece.ports.inputs.size());
  for (DatumId id : piece.ports.inputs)
    inputs.push_back(*held[getMemory(id)][id]);
  isBusy[piece.device] = true;
  VYRE_LET(outputs, piece.executable->enqueue(inputs));
  for (auto [id, output] : llvm::zip_equal(piece.ports.outputs, outputs))
    held[getMemory(id)][id] = std::move(output);
  for (DatumId id :
       llvm::concat<const DatumId>(piece.ports.written, piece.ports.outputs))
    residences[id] = Residence{1} << getMemory(id);
  return {};
}

Status Runner::take(const Copy &copy) {
  DatumId id = copy.buffer;
  MemoryId memory =
      copy.device ? plan.devices[*copy.device].memory : hostMemory;
  if (residences[id] >> memory & 1)
    return {};
  // No device reaches another's memory.
  if (memory != hostMemory)
    VYRE_TRY(take(Copy{id, std::nullopt}));

  const Buffer &source = getLatest(id);
  std::optional<Buffer> &target = held[memory][id];
  if (!target) {
    std::optional<Buffer> &spare = spares[memory][id];
    std::span<const int64_t> shape = source.getShape();
    if (!spare || spare->getType() != source.getType() ||
        !llvm::equal(spare->getShape(), shape)) {
      spare.reset();
      std::vector<int64_t> sizes(shape.begin(), shape.end());
      VYRE_LET(made, copy.device ? plan.devices[*copy.device].backend->allocate(
                                       source.getType(), std::move(sizes))
                                 : Buffer::allocate(source.getType(),
                                                    std::move(sizes)));
      spare = std::move(made);
    }
    target = spare;
  }
  VYRE_TRY(target->copyFrom(source));
  residences[id] |= Residence{1} << memory;
  hasWorked = true;
  return {};
}

Status Runner::take(const Tap &tap) {
  if (!std::exchange(hasWorked, false))
    return {};
  if (plan.taps != Taps::Counts && tap.device)
    VYRE_TRY(plan.devices[*tap.device].backend->wait());
  Trace::Event event{&tap, lastTap, Clock::now()};
  if (plan.taps == Taps::Shapes)
    for (DatumId id : tap.data) {
      const Datum &datum = plan.graph.data[id];
      const Buffer &value = getLatest(id);
      Parameter kind{datum.name, value.getType(), datum.isBuffer};
      if (datum.isBuffer || value.getType() == DataType::Index)
        event.shapes[datum.name] = getSizes(kind, value);
    }
  trace.record(std::move(event));
  lastTap = Clock::now();
  return {};
}

Result<std::vector<Buffer>> Runner::collect() {
  std::vector<Buffer> results;
  results.reserve(plan.graph.results.size());
  for (auto [position, id] : llvm::enumerate(plan.graph.results)) {
    // A result is the caller's alone, and shares its elements with no other.
    spares[hostMemory][id].reset();
    results.push_back(*held[hostMemory][id]);
    if (llvm::is_contained(std::span(plan.graph.results).first(position), id)) {
      VYRE_LET(copy, results.back().clone());
      results.back() = std::move(copy);
    }
  }
  return results;
}

Result<std::vector<Buffer>> Runner::run(std::span<const Buffer> given) {
  VYRE_TRY(plan.graph.signature.check(given));
  arguments = given;
  for (Data &data : held)
    data.resize(plan.graph.data.size());
  held[hostMemory] = getInitialData(plan.graph, arguments);
  residences.assign(plan.graph.data.size(), inHostMemory);
  isBusy.assign(plan.devices.size(), false);
  lastTap = Clock::now();

  Status status = take(plan.steps);
  // A launch that failed came before the step that did.
  for (auto [position, device] : llvm::enumerate(plan.devices))
    if (Status waited = isBusy[position] ? device.backend->wait() : Status();
        !waited)
      status = waited;
  Result<std::vector<Buffer>> results = status ? collect() : status.error();
  for (Data &data : held)
    data.clear();
  return results;
}

namespace {
/// What an executable and its invocations share.
struct Loaded {
  explicit Loaded(PlacedPlan given) : plan(std::move(given)), trace(plan) {}

  /// The one piece that these arguments need, if there is no other step.
  const Executable *findWhole(std::span<const Buffer> arguments) const {
    if (arguments.size() != plan.graph.signature.parameters.size())
      return nullptr;
    const Steps *steps = &plan.steps;
    while (steps->size() == 1) {
      if (const auto *run = std::get_if<Run>(&steps->front().action))
        return run->piece.isWhole ? run->piece.executable.get() : nullptr;
      const auto &branch = std::get<Branch>(steps->front().action);
      if (!plan.graph.data[branch.test.parameter].isBuffer &&
          arguments[branch.test.parameter].getRank() != 0)
        return nullptr;
      steps = &getArm(plan, branch, arguments);
    }
    return nullptr;
  }

  Result<std::vector<Buffer>> run(std::span<const Buffer> arguments) {
    std::unique_ptr<Runner> runner;
    if (std::scoped_lock lock(mutex); !idle.empty()) {
      runner = std::move(idle.back());
      idle.pop_back();
    }
    if (!runner)
      runner = std::make_unique<Runner>(plan, trace);
    DefaultFloatMode floatMode;
    Result<std::vector<Buffer>> results = runner->run(arguments);
    std::scoped_lock lock(mutex);
    idle.push_back(std::move(runner));
    return results;
  }

  const PlacedPlan plan;
  Trace trace;
  std::mutex mutex;
  std::vector<std::unique_ptr<Runner>> idle;
};

class PlacedInvocation final : public Invocation {
public:
  PlacedInvocation(std::shared_ptr<Loaded> loaded,
                   std::span<const Buffer> arguments)
      : loaded(std::move(loaded)),
        arguments(arguments.begin(), arguments.end()) {}

  Status run() override {
    results.reset();
    VYRE_LET(made, loaded->run(arguments));
    results = std::move(made);
    return {};
  }

  Result<std::vector<Buffer>> collect() override {
    if (!results)
      return Error{ErrorCode::InvalidArgument,
                   "there is nothing to collect until a run succeeds"};
    return *results;
  }

private:
  std::shared_ptr<Loaded> loaded;
  std::vector<Buffer> arguments;
  std::optional<std::vector<Buffer>> results;
};

class LoadedExecutable final : public PlacedExecutable {
public:
  explicit LoadedExecutable(PlacedPlan plan)
      : loaded(std::make_shared<Loaded>(std::move(plan))) {}

  const Signature &getSignature() const override {
    return loaded->plan.graph.signature;
  }
  std::string explain() const override { return print(loaded->plan); }
  std::string getTrace() const override { return loaded->trace.print(); }

  std::vector<const Backend *> getBackends() const override {
    std::vector<const Piece *> pieces = getPieces(loaded->plan);
    std::vector<const Backend *> backends;
    for (unsigned device = 0; device < loaded->plan.devices.size(); ++device)
      if (llvm::any_of(pieces, [&](const Piece *piece) {
            return piece->device == device;
          }))
        backends.push_back(loaded->plan.devices[device].backend.get());
    return backends;
  }

  Result<std::unique_ptr<Invocation>>
  bind(std::span<const Buffer> arguments) const override {
    VYRE_TRY(getSignature().check(arguments));
    if (const Executable *whole = loaded->findWhole(arguments))
      return whole->bind(arguments);
    return std::make_unique<PlacedInvocation>(loaded, arguments);
  }

  Result<std::vector<Buffer>>
  run(std::span<const Buffer> arguments) const override {
    const Executable *whole = loaded->findWhole(arguments);
    return whole ? whole->run(arguments) : loaded->run(arguments);
  }

private:
  std::shared_ptr<Loaded> loaded;
};
} // namespace

std::unique_ptr<PlacedExecutable> placement::load(PlacedPlan plan) {
  return std::make_unique<LoadedExecutable>(std::move(plan));
}
