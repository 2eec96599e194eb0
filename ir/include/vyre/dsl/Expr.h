// The scalars of the typed builder. C++ code that uses them runs once, and adds
// ops to the function that `build` is making on this thread.

#ifndef VYRE_DSL_EXPR_H
#define VYRE_DSL_EXPR_H

#include <vyre/dyn/Builder.h>

#include <cstring>

namespace vyre::dsl {

// The types that C++ lacks. The others are bool, float, double and integers.
struct F16 {
  uint16_t bits;
};
struct BF16 {
  uint16_t bits;
};
struct Idx {
  int64_t value;
};

} // namespace vyre::dsl

namespace vyre {
template <>
inline constexpr DataType dataTypeOf<dsl::F16> = DataType::F16;
template <>
inline constexpr DataType dataTypeOf<dsl::BF16> = DataType::BF16;
template <>
inline constexpr DataType dataTypeOf<dsl::Idx> = DataType::Index;
} // namespace vyre

namespace vyre::dsl {

using dyn::BinOp;
using dyn::Order;
using dyn::Site;

template <typename T>
class Expr;

/// The builder that ops go to on this thread, for mixing in the dynamic layer.
/// If no function is being built, any op is an error of the next `build`.
dyn::Builder &getBuilder();

/// While it lives, ops and errors are blamed on a place in the frontend's own
/// source, and not on C++ code.
class Located {
public:
  explicit Located(Location location)
      : builder(getBuilder()), outer(builder.setLocation(std::move(location))) {
  }
  ~Located() { builder.setLocation(std::move(outer)); }
  Located(const Located &) = delete;
  Located &operator=(const Located &) = delete;

private:
  dyn::Builder &builder;
  std::optional<Location> outer;
};

/// Nothing in this namespace is part of the API.
namespace detail {

template <typename...>
inline constexpr bool never = false;

/// An Expr, a Var or an array's element: what has a value when the program
/// runs.
template <typename X>
concept Staged = requires { typename std::remove_cvref_t<X>::StagedType; };
template <typename X>
concept Number = BufferElement<std::remove_cvref_t<X>>;
template <typename X>
concept Operand = Staged<X> || Number<X>;

/// The type of the first staged operand, or else of the first number.
template <typename X, typename... Rest>
auto findCommon() {
  if constexpr (Staged<X>)
    return typename std::remove_cvref_t<X>::StagedType{};
  else if constexpr ((Staged<Rest> || ...))
    return findCommon<Rest...>();
  else
    return std::remove_cvref_t<X>{};
}
template <typename... X>
using TypeOf = decltype(findCommon<X...>());

template <typename T, typename U>
inline constexpr bool isSame =
    dataTypeOf<std::remove_const_t<T>> == dataTypeOf<std::remove_const_t<U>>;
template <typename T, typename... Types>
inline constexpr bool isAmong = (isSame<T, Types> || ...);
template <typename T>
inline constexpr bool isFloating = isAmong<T, F16, BF16, float, double>;

template <typename T>
uint64_t getBits(T number) {
  uint64_t bits = 0;
  std::memcpy(&bits, &number, sizeof number);
  return bits;
}

/// A constant of type `to`. An integer must fit, and a float is rounded once.
dyn::Value convertNumber(DataType from, uint64_t bits, DataType to, Site site);
/// `value`, after an error unless it has the type.
dyn::Value expect(dyn::Value value, dyn::Type type, Site site);

// What holds a static_assert returns `auto`, so that it is instantiated at once
// and the compiler's message names the caller's line.
template <typename T, typename X>
auto evaluate(X &&x, Site site) {
  using From = TypeOf<X>;
  if constexpr (Staged<X>) {
    static_assert(isSame<T, From>, "vyre: a value has the wrong type; no op "
                                   "converts unasked, so write cast<T>(value)");
    return std::forward<X>(x).evaluate(site);
  } else {
    static_assert(Number<X>, "vyre: expected a scalar or a number");
    static_assert(isSame<T, bool> == isSame<From, bool>,
                  "vyre: a bool is not a number");
    static_assert(isFloating<T> || !isFloating<From>,
                  "vyre: a floating-point number cannot stand for an integer");
    return convertNumber(dataTypeOf<From>, getBits(x), dataTypeOf<T>, site);
  }
}

/// An operand of type T. An operator can have no default argument, so this
/// conversion is what finds the caller's line.
template <typename T>
struct Arg {
  template <Operand X>
  Arg(X &&x, Site site = Site::current())
      : value(evaluate<T>(std::forward<X>(x), site)), site(site) {}

  dyn::Value value;
  Site site;
};

/// The same for a number alone, on the left of an operator.
template <typename T>
struct NumberArg : Arg<T> {
  template <Number X>
  NumberArg(X x, Site site = Site::current()) : Arg<T>(x, site) {}
};

/// An op whose result is a T, or which has none if that is void.
template <typename T>
auto apply(Opcode opcode, dyn::Values operands, Site site,
           dyn::Attributes attributes = {}) {
  dyn::Value result = getBuilder().apply(opcode, std::move(operands),
                                         std::move(attributes), site);
  if constexpr (!std::is_void_v<T>)
    return Expr<T>(result, site);
}

/// The base of all that is staged. The other operators are in Ops.h.
template <typename T>
struct Scalar {
  static_assert(BufferElement<T> && !std::is_const_v<T>,
                "vyre: a scalar is a bool, an integer, a float, a double, an "
                "F16, a BF16 or an Idx");
  using StagedType = T;

  friend Expr<T> operator-(Arg<T> x) {
    static_assert(!isSame<T, bool>, "vyre: '-' takes a number");
    return apply<T>(Opcode::Neg, {x.value}, x.site);
  }
  friend Expr<T> operator~(Arg<T> x) {
    static_assert(!isFloating<T>, "vyre: '~' takes an integer or a bool");
    return apply<T>(Opcode::Not, {x.value}, x.site);
  }
  friend Expr<T> operator!(Arg<T> x) {
    static_assert(isSame<T, bool>, "vyre: '!' takes a bool");
    return apply<T>(Opcode::Not, {x.value}, x.site);
  }

  // These two are symmetric, or C++20's reversed forms would be ambiguous.
  friend auto operator==(Arg<T> x, Arg<T> y) {
    return apply<bool>(Opcode::Eq, {x.value, y.value}, y.site);
  }
  friend auto operator!=(Arg<T> x, Arg<T> y) {
    return apply<bool>(Opcode::Ne, {x.value, y.value}, y.site);
  }
};

/// What may initialise a scalar of type T, other than a `Self`.
template <typename X, typename T, typename Self>
concept Initial = !std::is_same_v<std::remove_cvref_t<X>, Self> &&
                  (Number<X> || (Staged<X> && isSame<T, TypeOf<X>>));

} // namespace detail

/// A scalar that the program computes once. It can be used until the loop,
/// branch or form that made it ends.
template <typename T>
class Expr : public detail::Scalar<T> {
public:
  /// A number, or the present value of a variable or an element.
  template <detail::Initial<T, Expr> X>
  Expr(X &&x, Site site = Site::current())
      : value(detail::evaluate<T>(std::forward<X>(x), site)) {}
  /// From the dynamic layer. It is an error if the value is not a T.
  explicit Expr(dyn::Value value, Site site = Site::current())
      : value(detail::expect(value, {dataTypeOf<T>}, site)) {}
  Expr(const Expr &) = default;

  dyn::Value getValue() const { return value; }

  // Rebinding an Expr would look like an assignment, and carry nothing round a
  // loop.
  Expr &operator=(const Expr &) = delete; // vyre: assign a Var, not an Expr
  template <typename X>
  void operator=(X &&x) {
    assign(std::forward<X>(x));
  }

  // Not part of the API.
  dyn::Value evaluate(Site) const { return value; }
  template <typename X>
  auto assign(X &&) const {
    static_assert(detail::never<X>, "vyre: only a Var, or an element of an "
                                    "array that is not const, can be assigned");
  }

private:
  dyn::Value value;
};

template <detail::Operand X>
Expr(X &&) -> Expr<detail::TypeOf<X>>;

/// A size or a position.
using Index = Expr<Idx>;

/// A scalar that can be assigned, in loops and branches too. It takes no
/// memory. A copy is a new variable.
template <typename T>
class Var : public detail::Scalar<T> {
public:
  template <detail::Initial<T, Var> X>
  Var(X &&x, Site site = Site::current())
      : variable(getBuilder().declare(
            detail::evaluate<T>(std::forward<X>(x), site), site)) {}
  Var(const Var &other, Site site = Site::current())
      : variable(getBuilder().declare(other.evaluate(site), site)) {}

  // A copy assignment cannot find its caller's line, so it must never match.
  void operator=(const Var &) && = delete;
  void operator=(detail::Arg<T> x) & { assign(x); }

  // Not part of the API.
  dyn::Value evaluate(Site site) const {
    return getBuilder().read(variable, site);
  }
  void assign(detail::Arg<T> x) {
    getBuilder().write(variable, x.value, x.site);
  }

private:
  dyn::Variable variable;
};

template <detail::Operand X>
Var(X &&) -> Var<detail::TypeOf<X>>;

} // namespace vyre::dsl

#endif // VYRE_DSL_EXPR_H
