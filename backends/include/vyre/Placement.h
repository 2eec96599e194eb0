#ifndef VYRE_PLACEMENT_H
#define VYRE_PLACEMENT_H

#include <vyre/Backend.h>

namespace vyre {

/// What is recorded after each stage and each copy. Every tier includes those
/// before it. Non-exhaustive.
enum class Taps : uint8_t {
  Off = 0,
  Counts = 1,
  /// This waits for the device at every tap.
  Times = 2,
  Shapes = 3,
  NonExhaustive = 255,
};

struct PlaceOptions {
  Taps taps = Taps::Off;
  /// Decides for each stage by itself, as if its data came from the host and
  /// went back. This shows what deciding for the whole program gains.
  bool stageByStage = false;
};

/// A program whose stages may run on several devices. Its arguments and results
/// are in host memory, and `explain` gives each decision with its costs.
class PlacedExecutable : public Executable {
public:
  /// Those on which some stage may run. They live as long as this object.
  virtual std::vector<const Backend *> getBackends() const = 0;
  /// What the taps have recorded of all runs so far, as a Chrome trace.
  virtual std::string getTrace() const = 0;
};

/// Decides where each stage of one program runs, from a profile that starts
/// empty. One thread uses it at a time, and what it places may outlive it.
class Placer {
public:
  /// Opens `backends`, of which the earlier win ties. If none is named, they
  /// are those of cpu, nvvm and spirv that have a device. A program that is not
  /// deterministic stays on the first that compiles it.
  static Result<std::unique_ptr<Placer>>
  create(const Program &program, const CompileOptions &options = {},
         const std::vector<std::string> &backends = {},
         const DeviceOptions &device = {});

  virtual ~Placer() = default;

  /// Times each stage and each copy on every backend that supports it, and adds
  /// one run of these sizes to the profile. It does not change the arguments.
  virtual Status measure(std::span<const Buffer> arguments) = 0;

  /// Merges in a profile, which errors call `name`. Fails with `InvalidFile` if
  /// it is damaged, `NewerSpec` if it is of a later format, and
  /// `InvalidArgument` if it is of another program or machine; nothing of it is
  /// then used.
  virtual Status addProfile(std::string_view json, std::string_view name) = 0;
  virtual std::string getProfile() const = 0;

  /// Fails with `UnsupportedByBackend` if every backend refuses some stage.
  virtual Result<std::unique_ptr<PlacedExecutable>>
  place(const PlaceOptions &options) = 0;
};

} // namespace vyre

#endif // VYRE_PLACEMENT_H
