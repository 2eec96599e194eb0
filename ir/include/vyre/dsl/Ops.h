// The scalar, atomic, subgroup and library ops, made from the op records.
//
// An op that C++ has an operator for is that operator. Any other is a function
// with its name in camelCase, and its operands in the order of spec/ops:
//
//   fma(x, y, z)    addSat(x, 1)           randomUniform<float>(key, stream, i)
//   matmul(a, b, c) subgroupAdd<32>(x)     atomicAdd(counts(key), 1)
//
// A number takes the type of the other operands. `&&`, `||` and `select`
// evaluate every operand, unless the right side of `&&` or `||` is a callable.

#ifndef VYRE_DSL_OPS_H
#define VYRE_DSL_OPS_H

#include <vyre/dsl/Array.h>

namespace vyre::dsl {

namespace detail {
template <typename Expected, bool Writes, typename T, size_t Rank>
auto pass(const Array<T, Rank> &array) {
  static_assert(isSame<Expected, T>,
                "vyre: an array has the wrong type of element");
  static_assert(!Writes || !std::is_const_v<T>,
                "vyre: the op would write a const array");
  return array.getValue();
}

/// `first` if it is `decisive`, and otherwise what `second` adds and gives.
Expr<bool> shortCircuit(Arg<bool> first, bool decisive,
                        const std::function<dyn::Value()> &second);
} // namespace detail

#include <vyre/TypedOps.inc>

template <detail::Staged X>
Expr<bool> operator&&(X &&x, detail::Arg<bool> y) {
  return detail::apply<bool>(
      Opcode::And,
      {detail::evaluate<bool>(std::forward<X>(x), y.site), y.value}, y.site);
}

template <detail::Staged X>
Expr<bool> operator||(X &&x, detail::Arg<bool> y) {
  return detail::apply<bool>(
      Opcode::Or, {detail::evaluate<bool>(std::forward<X>(x), y.site), y.value},
      y.site);
}

/// `i < n && [&] { return f(i); }` runs the callable's ops only if they decide.
template <std::invocable Y>
Expr<bool> operator&&(detail::Arg<bool> x, Y y) {
  return detail::shortCircuit(
      x, false, [&] { return detail::evaluate<bool>(y(), x.site); });
}

template <std::invocable Y>
Expr<bool> operator||(detail::Arg<bool> x, Y y) {
  return detail::shortCircuit(
      x, true, [&] { return detail::evaluate<bool>(y(), x.site); });
}

// Comparing two types gives the usual message, and not an ambiguity.
template <detail::Staged X, detail::Staged Y>
  requires(!std::is_same_v<detail::TypeOf<X>, detail::TypeOf<Y>>)
auto operator==(X &&x, Y &&y) {
  return std::forward<X>(x) ==
         Expr<detail::TypeOf<X>>(
             detail::evaluate<detail::TypeOf<X>>(std::forward<Y>(y), Site()));
}
template <detail::Staged X, detail::Staged Y>
  requires(!std::is_same_v<detail::TypeOf<X>, detail::TypeOf<Y>>)
auto operator!=(X &&x, Y &&y) {
  return std::forward<X>(x) !=
         Expr<detail::TypeOf<X>>(
             detail::evaluate<detail::TypeOf<X>>(std::forward<Y>(y), Site()));
}

/// Converts by value.
template <typename U, detail::Operand X>
Expr<U> cast(X &&x, Site site = Site::current()) {
  return detail::apply<U>(
      Opcode::Cast,
      {detail::evaluate<detail::TypeOf<X>>(std::forward<X>(x), site)}, site,
      {dataTypeOf<U>});
}

/// The same bits as another type.
template <typename U, detail::Operand X>
Expr<U> bitcast(X &&x, Site site = Site::current()) {
  using T = detail::TypeOf<X>;
  static_assert(sizeof(T) == sizeof(U) && !detail::isAmong<bool, T, U>,
                "vyre: 'bitcast' is between numbers of one width");
  return detail::apply<U>(Opcode::Bitcast,
                          {detail::evaluate<T>(std::forward<X>(x), site)}, site,
                          {dataTypeOf<U>});
}

} // namespace vyre::dsl

#endif // VYRE_DSL_OPS_H
