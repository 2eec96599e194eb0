#ifndef VYRE_REFUSAL_H
#define VYRE_REFUSAL_H

#include <vyre/Error.h>

namespace vyre {

/// Why a loop stays serial; `docs/lifting.md` explains each. The order of the
/// values is no part of the API. Non-exhaustive.
enum class RefusalKind : uint8_t {
  /// Its number of trips is not known when it starts.
  UncountedLoop = 10,
  /// It holds an op that may not stand in a parallel form.
  SerialOp = 20,
  /// It has more accesses to one buffer than the analysis compares.
  TooComplex = 30,
  /// A carried value is computed from its own earlier value, and by no fold.
  CarriedValue = 40,
  /// A trip reads an element that an earlier trip wrote.
  CarriedDependence = 50,
  /// A trip overwrites an element that an earlier trip read.
  InPlaceUpdate = 60,
  /// Several trips write one element.
  RepeatedWrite = 70,
  /// Data decides whether two trips touch one element.
  UnknownIndex = 80,
  /// It allocates a buffer whose size has no bound outside the loop.
  UnboundedAllocation = 90,
  /// It folds with an op that does not associate, and no permission helps.
  NotAssociative = 100,
  /// It is a float sum, whose order only `reassociate` may change.
  NeedsReassociate = 110,
  NonExhaustive = 255,
};

/// The enumerator's name, such as "CarriedDependence".
std::string_view getName(RefusalKind kind);

/// A loop that runs serially, and the closest that it came to being lifted.
struct Refusal {
  RefusalKind kind;
  /// The loop.
  Location location;
  std::string message;
  /// What would lift the loop, at the op that is in the way.
  Note fix;

  /// "file:1:2: refused: [CarriedValue] message", and a line for the fix.
  std::string str() const;
  /// The same as a `NotLifted` error.
  Error toError() const;
};

} // namespace vyre

#endif // VYRE_REFUSAL_H
