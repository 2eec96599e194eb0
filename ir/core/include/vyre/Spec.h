#ifndef VYRE_SPEC_H
#define VYRE_SPEC_H

#include <compare>
#include <cstdint>

namespace vyre {

/// A version of the specification. A later one only adds to an earlier one.
struct SpecVersion {
  uint16_t major;
  uint16_t minor;

  auto operator<=>(const SpecVersion &) const = default;
};

inline constexpr SpecVersion currentSpec{1, 0};

/// Non-exhaustive.
enum class Category : uint8_t {
  /// Portable: exact on every backend.
  A = 1,
  /// A hardware intrinsic, which a backend has or refuses.
  C = 3,
  NonExhaustive = 255,
};

/// A property of an op at a type, proved on bit patterns. Non-exhaustive.
enum class AlgebraicLaw : uint8_t {
  Commutative = 1,
  Associative = 2,
  Identity = 3,
  Absorbing = 4,
  Idempotent = 5,
  Involution = 6,
  SelfInverse = 7,
  Distributive = 8,
  DeMorgan = 9,
  Monotone = 10,
  Bounded = 11,
  NonExhaustive = 255,
};

/// What a program lets the compiler change. Non-exhaustive.
enum class Permission : uint8_t {
  /// Float accumulation loops become reductions. The bytes change, but are
  /// still the same on every backend.
  Reassociate = 1,
  /// A multiply that feeds an add becomes `fma`. Likewise.
  Contract = 2,
  /// The device may treat subnormals as zero.
  Flush = 3,
  NonExhaustive = 255,
};

} // namespace vyre

#endif // VYRE_SPEC_H
