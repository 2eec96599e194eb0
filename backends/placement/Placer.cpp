// Opens the devices, and compiles each range of stages for one when it is first
// asked for. A backend supports what it compiles.

#include "backends/DiskCache.h"
#include "backends/placement/Measure.h"
#include "ir/core/FloatMode.h"
#include "ir/core/Try.h"

#include <vyre/Variants.h>

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"

using namespace vyre;
using namespace vyre::placement;

static std::string getShortHash(llvm::StringRef bytes) {
  return llvm::toHex(llvm::BLAKE3::hash<16>(llvm::arrayRefFromStringRef(bytes)),
                     /*LowerCase=*/true);
}

/// A Vulkan driver that runs on the host has its own memory, but no more speed.
static bool isAccelerator(const OpenDevice &device) {
  std::string name = device.backend->getDeviceName();
  return device.memory != hostMemory && !name.starts_with("llvmpipe") &&
         !name.starts_with("SwiftShader");
}

static Result<std::vector<OpenDevice>>
openDevices(const std::vector<std::string> &named,
            const DeviceOptions &options) {
  static const std::vector<std::string> usual{"cpu", "nvvm", "spirv"};
  const std::vector<std::string> &names = named.empty() ? usual : named;
  if (names.size() >= std::numeric_limits<Residence>::digits)
    return Error{ErrorCode::InvalidArgument,
                 "a program is placed on at most 31 backends"};
  std::vector<OpenDevice> devices;
  for (const std::string &name : names) {
    if (llvm::count(names, name) != 1)
      return Error{ErrorCode::InvalidArgument,
                   "backend '" + name + "' is named twice"};
    // An ordinal picks among GPUs, and a CUDA stream is for one backend.
    DeviceOptions own = options;
    own.ordinal = name == "cpu" && names.size() > 1 ? 0 : own.ordinal;
    own.cuda = name == "nvvm" ? own.cuda : std::nullopt;
    Result<std::unique_ptr<Backend>> backend = openBackend(name, own);
    if (!backend && named.empty() &&
        backend.error().code == ErrorCode::NoDevice)
      continue;
    VYRE_TRY(backend);
    VYRE_LET(sample, (*backend)->allocate(DataType::U8, {1}));
    auto memory = static_cast<MemoryId>(
        sample.getDeviceMemory() ? devices.size() + 1 : hostMemory);
    devices.push_back({*std::move(backend), memory});
  }
  if (named.empty() && options.ordinal != 0 && devices.size() == 1)
    return Error{ErrorCode::NoDevice,
                 "neither 'nvvm' nor 'spirv' has a device " +
                     std::to_string(options.ordinal)};
  return devices;
}

namespace {
class ProgramPlacer final : public Placer {
public:
  ProgramPlacer(Program program, CompileOptions options,
                std::unique_ptr<Cutter> cutter, std::vector<OpenDevice> devices)
      : program(std::move(program)), options(std::move(options)),
        cutter(std::move(cutter)), graph(this->cutter->getGraph()),
        devices(std::move(devices)) {}

  Status pinIfNondeterministic();
  void takeFingerprint();

  Status measure(std::span<const Buffer> arguments) override;
  Status addProfile(std::string_view json, std::string_view name) override;
  std::string getProfile() const override {
    DefaultFloatMode floatMode;
    return profile.print();
  }
  Result<std::unique_ptr<PlacedExecutable>>
  place(const PlaceOptions &wanted) override;

private:
  Result<Piece> compile(size_t first, size_t end, unsigned device);
  Result<Piece> compileAnew(size_t first, size_t end, unsigned device) const;
  Status ruleOut(size_t first, size_t end, unsigned device,
                 std::vector<Candidate> &candidates);
  void addRefusal(Error &error, unsigned device, const Error &refusal) const {
    error.notes.push_back(
        {devices[device].backend->getName() + ": " + refusal.message,
         refusal.location});
  }

  Program program;
  CompileOptions options;
  std::unique_ptr<Cutter> cutter;
  const Graph &graph;
  std::vector<OpenDevice> devices;
  /// Why there is only one device, if the program is the reason.
  std::optional<Note> pin;
  Profile profile;
  std::map<std::tuple<size_t, size_t, const Backend *>, Result<Piece>> pieces;
};
} // namespace

static Error describeRefusal() {
  return {ErrorCode::UnsupportedByBackend,
          "no backend here can run the program"};
}

Result<Piece> ProgramPlacer::compileAnew(size_t first, size_t end,
                                         unsigned device) const {
  const Backend &backend = *devices[device].backend;
  if (end - first != graph.stages.size()) {
    VYRE_LET(cutting, cutter->cut(first, end));
    CompileOptions own = options;
    own.entry = graph.signature.name;
    VYRE_LET(executable, backend.compile(cutting.program, own));
    return Piece{first, end,           device,
                 false, cutting.ports, std::move(executable)};
  }
  Ports ports{.outputs = graph.results};
  for (auto [id, parameter] : llvm::enumerate(graph.signature.parameters)) {
    ports.inputs.push_back(id);
    if (parameter.isWritten())
      ports.written.push_back(id);
  }
  VYRE_LET(executable, backend.compile(program, options));
  return Piece{first, end, device, true, ports, std::move(executable)};
}

Result<Piece> ProgramPlacer::compile(size_t first, size_t end,
                                     unsigned device) {
  std::tuple key(first, end, devices[device].backend.get());
  auto found = pieces.find(key);
  if (found == pieces.end())
    found = pieces.emplace(key, compileAnew(first, end, device)).first;
  if (found->second)
    found->second->device = device;
  return found->second;
}

Status ProgramPlacer::pinIfNondeterministic() {
  VYRE_LET(reason, program.findNondeterminism(options.entry));
  if (!reason)
    return {};
  Error refusal = describeRefusal();
  for (unsigned device = 0; device < devices.size(); ++device) {
    Result<Piece> whole = compile(0, graph.stages.size(), device);
    if (whole) {
      devices = {devices[device]};
      pin = {"the program stays on " + devices[0].backend->getName() +
                 ", since it is not deterministic: " + reason->message,
             reason->location};
      return {};
    }
    if (whole.error().code != refusal.code || devices.size() == 1)
      return whole.error();
    addRefusal(refusal, device, whole.error());
  }
  return refusal;
}

void ProgramPlacer::takeFingerprint() {
  profile.variants = getVariantChoices(program);
  profile.fingerprint = {
      {"program", getShortHash(graph.signature.name + ":" +
                               program.encode(/*withLocations=*/false))},
      {"compiler", getShortHash(getCompilerIdentity())}};
  for (const OpenDevice &device : devices)
    profile.fingerprint[device.backend->getName()] =
        device.backend->getDeviceName() + "; " +
        device.backend->getDriverVersion();
}

Status ProgramPlacer::measure(std::span<const Buffer> arguments) {
  VYRE_TRY(graph.signature.check(arguments));
  DefaultFloatMode floatMode;
  VYRE_LET(workload,
           placement::measure(graph, devices,
                              std::bind_front(&ProgramPlacer::compile, this),
                              arguments));
  Sizes sizes;
  sizes.reserve(arguments.size());
  for (auto [parameter, argument] :
       llvm::zip_equal(graph.signature.parameters, arguments))
    sizes.push_back(placement::getSizes(parameter, argument));
  profile.add(sizes, workload);
  return {};
}

Status ProgramPlacer::addProfile(std::string_view json, std::string_view name) {
  DefaultFloatMode floatMode;
  VYRE_LET(given, Profile::parse(json, name));
  Profile merged = profile;
  VYRE_TRY(merged.merge(given, name));
  for (const auto &[sizes, workload] : given.workloads)
    if (sizes.size() != graph.signature.parameters.size() ||
        workload.stages.size() != graph.stages.size())
      return Error{ErrorCode::InvalidFile,
                   llvm::formatv("cannot read the profile: a workload has {0} "
                                 "parameters and {1} stages, but the program "
                                 "has {2} and {3}",
                                 sizes.size(), workload.stages.size(),
                                 graph.signature.parameters.size(),
                                 graph.stages.size()),
                   {std::string(name)}};
  profile = std::move(merged);
  return {};
}

/// After a device refused the stages [first, end), withdraws those that it
/// refuses alone, or else all. Fails if that leaves one with no candidate.
Status ProgramPlacer::ruleOut(size_t first, size_t end, unsigned device,
                              std::vector<Candidate> &candidates) {
  std::vector<bool> &supports = candidates[device].supports;
  bool hasCulprit = false;
  for (size_t stage = first; stage < end; ++stage)
    if (!compile(stage, stage + 1, device)) {
      supports[stage] = false;
      hasCulprit = true;
    }
  for (size_t stage = first; stage < end; ++stage) {
    supports[stage] = supports[stage] && hasCulprit;
    if (llvm::none_of(candidates, [&](const Candidate &candidate) {
          return candidate.supports[stage];
        })) {
      Error error = describeRefusal();
      for (unsigned each = 0; each < devices.size(); ++each) {
        Result<Piece> alone = compile(stage, stage + 1, each);
        if (Result<Piece> piece = alone ? compile(first, end, each) : alone;
            !piece)
          addRefusal(error, each, piece.error());
      }
      return error;
    }
  }
  return {};
}

Result<std::unique_ptr<PlacedExecutable>>
ProgramPlacer::place(const PlaceOptions &wanted) {
  if (wanted.taps > Taps::Shapes)
    return Error{ErrorCode::InvalidArgument,
                 "unknown taps " +
                     std::to_string(static_cast<int>(wanted.taps))};
  DefaultFloatMode floatMode;
  std::vector<Candidate> candidates;
  candidates.reserve(devices.size());
  for (const OpenDevice &device : devices)
    candidates.push_back({device.backend->getName(), device.memory,
                          isAccelerator(device),
                          std::vector<bool>(graph.stages.size(), true)});

  // Each round that meets a refusal rules out some stage on some device.
  while (true) {
    Decision decision =
        decide(graph, candidates, profile.workloads, wanted.stageByStage);
    PlacedPlan plan{graph, devices, wanted.taps, {}, decision.reasons};
    if (pin)
      plan.reasons = {*pin};
    std::tuple<size_t, size_t, unsigned> last;
    Status built = addSteps(plan, decision.choices,
                            [&](size_t first, size_t end, unsigned device) {
                              last = {first, end, device};
                              return compile(first, end, device);
                            });
    if (built)
      return load(std::move(plan));
    if (built.error().code != ErrorCode::UnsupportedByBackend ||
        devices.size() == 1)
      return built.error();
    auto [first, end, device] = last;
    VYRE_TRY(ruleOut(first, end, device, candidates));
  }
}

Result<std::unique_ptr<Placer>>
Placer::create(const Program &program, const CompileOptions &options,
               const std::vector<std::string> &backends,
               const DeviceOptions &device) {
  VYRE_LET(cutter, Cutter::create(program, options.entry));
  VYRE_LET(devices, openDevices(backends, device));
  auto placer = std::make_unique<ProgramPlacer>(
      program, options, std::move(cutter), std::move(devices));
  VYRE_TRY(placer->pinIfNondeterministic());
  placer->takeFingerprint();
  return placer;
}
