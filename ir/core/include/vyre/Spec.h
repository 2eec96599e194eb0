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

/// A property of an op `f` at a type. `=` means the same bits, for all bit
/// patterns. The names in brackets are a declaration's arguments; a `side` may
/// restrict a law to one operand. Non-exhaustive.
enum class AlgebraicLaw : uint8_t {
  /// f(x, y) = f(y, x).
  Commutative = 1,
  /// f(f(x, y), z) = f(x, f(y, z)).
  Associative = 2,
  /// [e, side] f(x, e) = f(e, x) = x.
  Identity = 3,
  /// [a, side] f(x, a) = f(a, x) = a.
  Absorbing = 4,
  /// f(x, x) = x, or f(f(x)) = f(x).
  Idempotent = 5,
  /// f(f(x)) = x.
  Involution = 6,
  /// [e] f(x, x) = e.
  SelfInverse = 7,
  /// [g, side] f(g(x, y)) = g(f(x), f(y)), with any other operand of f fixed.
  Distributive = 8,
  /// [n, g] n(f(x, y)) = g(n(x), n(y)).
  DeMorgan = 9,
  /// [side] If x <= y then f(x) is not above f(y), with any other operand
  /// fixed.
  Monotone = 10,
  /// [low, high] f(x) is neither below `low` nor above `high`.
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

/// How far a backend has been tested. Each level includes those before it.
/// Non-exhaustive.
enum class ConformanceLevel : uint8_t {
  /// Every op at every type.
  Ops = 1,
  /// Every declared law.
  Laws = 2,
  /// The frozen corpus, and the parallel forms at awkward shapes.
  Programs = 3,
  /// Random programs.
  Random = 4,
  NonExhaustive = 255,
};

} // namespace vyre

#endif // VYRE_SPEC_H
