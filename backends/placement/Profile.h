// What was measured of one program on one machine. docs/placement.md gives the
// format.

#ifndef VYRE_BACKENDS_PLACEMENT_PROFILE_H
#define VYRE_BACKENDS_PLACEMENT_PROFILE_H

#include <vyre/Error.h>

#include <map>

namespace vyre::placement {

/// Microseconds, by backend. One that cannot do the work is left out.
using Times = std::map<std::string, double>;

/// For each parameter: a buffer's shape, an `index` scalar's value (at least
/// 0), or nothing.
using Sizes = std::vector<std::vector<int64_t>>;

/// All the runs that had the same sizes.
struct Workload {
  int64_t runs = 1;
  /// The uncut program, from host memory to host memory.
  Times whole = {};
  /// With their data already on the device.
  std::vector<Times> stages = {};
  /// By the name of the buffer.
  std::map<std::string, Times> uploads = {};
  std::map<std::string, Times> downloads = {};
};

using Workloads = std::map<Sizes, Workload>;

struct Profile {
  /// What the times depend on: "program", "compiler", and each backend's name.
  std::map<std::string, std::string> fingerprint = {};
  /// The chosen implementation of each function that has several.
  std::map<std::string, std::string> variants = {};
  Workloads workloads = {};

  /// Fails with `InvalidFile`, located at `name`.
  static Result<Profile> parse(std::string_view json, std::string_view name);
  std::string print() const;

  /// Runs add up. Of two times the lesser is kept, since noise only adds time.
  void add(const Sizes &sizes, const Workload &workload);
  /// Changes nothing, and says what differs, unless the fingerprints are equal.
  Status merge(const Profile &other, std::string_view name);
};

} // namespace vyre::placement

#endif // VYRE_BACKENDS_PLACEMENT_PROFILE_H
