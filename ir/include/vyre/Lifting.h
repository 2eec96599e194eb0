#ifndef VYRE_LIFTING_H
#define VYRE_LIFTING_H

#include <vyre/Pattern.h>
#include <vyre/Program.h>
#include <vyre/Refusal.h>

namespace vyre {

/// What becomes of an entry's loops. It is the same for every backend.
struct Lifting {
  /// The operations that run in parallel, in the program's order.
  std::vector<Pattern> lifted;
  /// One for each loop that stays serial, in the program's order.
  std::vector<Refusal> refused;

  /// A line or two for each of both.
  std::string str() const;
  /// Fails with `NotLifted`, for the closest miss, if any loop is refused.
  Status requireAll() const;
};

/// Lifts the entry's loops as a compile would, under the program's permissions.
/// Where lifting rests on a test of sizes at run time, this tells of a run that
/// passes it.
Result<Lifting> explainLifting(const Program &program,
                               std::string_view entry = {});

} // namespace vyre

#endif // VYRE_LIFTING_H
