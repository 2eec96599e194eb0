#ifndef VYRE_CAPABILITIES_H
#define VYRE_CAPABILITIES_H

#include <vyre/Needs.h>
#include <vyre/Program.h>

namespace vyre {

/// What a function's body or another region needs, with all that it calls.
struct RegionNeeds {
  /// "@name" for a function. Otherwise the op that has the region, such as
  /// "map", with ".1" for its second region.
  std::string name;
  Location location;
  Needs needs = {};
  /// Those of the ops that stand directly in it, in order.
  std::vector<RegionNeeds> regions = {};

  /// A line for this region, and an indented one for each within it.
  std::string str() const;
};

/// One for each function, in order. It tells of the program as written, with
/// its selected variants; a compile may add to the needs or remove from them.
Result<std::vector<RegionNeeds>> inferNeeds(const Program &program);

} // namespace vyre

#endif // VYRE_CAPABILITIES_H
