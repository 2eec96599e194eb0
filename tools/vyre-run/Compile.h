#ifndef VYRE_TOOLS_RUN_COMPILE_H
#define VYRE_TOOLS_RUN_COMPILE_H

#include "tools/vyre-run/Options.h"

namespace vyre::run {

struct Compiled {
  std::string backend;
  std::string device;
  std::unique_ptr<Executable> executable;
  /// Not counting the opening of the device.
  double milliseconds;
  /// The same executable, if it is a placed one.
  const PlacedExecutable *placed = nullptr;
};

struct ProfileFile {
  std::string name;
  std::string json;
};

/// The files of --profile, or that of --measure if it exists. Each is read just
/// once, since it may be a pipe.
Result<std::vector<ProfileFile>> readProfiles(const Options &options);

/// Compiles as the command line asks, which may be to measure the arguments
/// first, and to write the profile.
Result<Compiled> compileAsAsked(const Options &options,
                                std::span<const ProfileFile> profiles,
                                const Program &program,
                                std::span<const Buffer> arguments);

Result<Compiled> compileFor(const std::string &backend, const Program &program,
                            const CompileOptions &options,
                            const DeviceOptions &device);

/// The program with the variants of --variants or, without that, of the first
/// profile that is not stale.
Result<Program> selectAsAsked(const Options &options,
                              std::span<const ProfileFile> profiles,
                              const Program &program);

} // namespace vyre::run

#endif // VYRE_TOOLS_RUN_COMPILE_H
