// The parallel forms that accumulate, and `dispatch`; `map` is `parallel`.
// spec/ops/parallel.md gives each its order.
//
// A body takes an Index for each extent. An element is a scalar or a std::tuple
// of them. A combiner takes the left element and the right and returns one, or
// is a `BinOp` to apply to each scalar.

#ifndef VYRE_DSL_FORMS_H
#define VYRE_DSL_FORMS_H

#include <vyre/dsl/Function.h>

namespace vyre::dsl {

namespace detail {

template <size_t Count, typename... Tail>
struct Indexed : Indexed<Count - 1, Index, Tail...> {};
/// A tuple of `Count` indices, and then `Tail`.
template <typename... V>
struct Indexed<0, V...> {
  using Type = std::tuple<V...>;
  template <typename Body>
  using Element = Given<Body, V...>;
  template <typename Body>
  static constexpr bool suits = std::is_invocable_v<Body &, V...>;
};

template <typename Body, size_t Count = 1>
constexpr size_t countIndices() {
  if constexpr (Indexed<Count>::template suits<Body>) {
    return Count;
  } else if constexpr (Count < maxRank) {
    return countIndices<Body, Count + 1>();
  } else {
    static_assert(never<Body>, "vyre: a body takes an Index for each extent");
    return 1;
  }
}
template <typename Body>
inline constexpr size_t rankOf = countIndices<Body>();
/// The extents of a body, whose last `Others` indices come from elsewhere.
template <typename Body, size_t Others = 0>
using Extents = std::type_identity_t<Box<rankOf<Body> - Others>>;
template <typename Body>
using ElementOf = typename Indexed<rankOf<Body>>::template Element<Body>;

/// Runs `body` on the arguments of a region, and gives what it yields as a V.
template <typename V, typename Arguments, typename Body>
auto fill(Body &body, const dyn::Values &arguments, Site site) {
  static_assert(std::is_void_v<V> || !std::is_void_v<decltype(std::apply(
                                         body, std::declval<Arguments>()))>,
                "vyre: the body must return its element");
  return collect<V>(body, unpack<Arguments>(arguments, site), site);
}

/// Opens a form, and gives what its body yields.
template <typename V, typename Body>
auto open(Opcode opcode, const dyn::Values &extents,
          const dyn::Values &operands, dyn::Attributes attributes, Body &body,
          Site site) {
  return fill<V, typename Indexed<rankOf<Body>>::Type>(
      body,
      getBuilder().beginForm(opcode, extents, operands, std::move(attributes),
                             site),
      site);
}

dyn::Values combineEach(BinOp op, const dyn::Values &both, Site site);

/// Ends the body with `yielded`, and gives what the combiner yields.
template <typename Element, typename Combine>
auto combine(const dyn::Values &yielded, Combine &combiner, Site site) {
  dyn::Values both = getBuilder().next(yielded, site);
  if constexpr (std::is_same_v<Combine, BinOp>)
    return combineEach(combiner, both, site);
  else
    return fill<Element, std::tuple<Element, Element>>(combiner, both, site);
}

template <typename Init, typename Body, typename Combine>
auto fold(Opcode opcode, const dyn::Values &extents, Init &&init, Body &body,
          Combine &combiner, Order order, Site site) {
  using Element = ElementOf<Body>;
  dyn::Values term = open<Element>(
      opcode, extents, Pack<Element>::put(std::forward<Init>(init), site),
      {.order = order}, body, site);
  return unpack<Element>(
      getBuilder().end(combine<Element>(term, combiner, site), site), site);
}

} // namespace detail

/// `reduce(n, init, [&](Index i) { return x(i); }, BinOp::Max)`, in the order
/// `Adjacent` or `Halving`.
template <typename Init, typename Body, typename Combine>
auto reduce(const detail::Extents<Body> &extents, Init &&init, Body body,
            Combine combine, Order order = Order::Adjacent) {
  return detail::fold(Opcode::Reduce, extents.values, std::forward<Init>(init),
                      body, combine, order, extents.site);
}

/// The `Halving` sum of the scalars that `body` returns, from zero.
template <typename Body>
auto sum(const detail::Extents<Body> &extents, Body body) {
  return reduce(extents, 0, std::move(body), BinOp::Add, Order::Halving);
}

/// Like `reduce`, in the order `Sequential` or `Blocked`.
template <typename Init, typename Body, typename Combine>
auto contract(const detail::Extents<Body> &extents, Init &&init, Body body,
              Combine combine, Order order = Order::Sequential) {
  return detail::fold(Opcode::Contract, extents.values,
                      std::forward<Init>(init), body, combine, order,
                      extents.site);
}

/// A `contract` whose body returns two factors, and whose steps are `fma`.
template <typename Init, typename Body>
auto contractFused(const detail::Extents<Body> &extents, Init &&init, Body body,
                   Order order = Order::Sequential) {
  using Factor = std::tuple_element_t<0, detail::ElementOf<Body>>;
  static_assert(detail::isFloating<detail::TypeOf<Factor>>,
                "vyre: only floats can be fused");
  Site site = extents.site;
  dyn::Values factors = detail::open<std::tuple<Factor, Factor>>(
      Opcode::Contract, extents.values,
      detail::Pack<Factor>::put(std::forward<Init>(init), site),
      {.order = order}, body, site);
  return detail::unpack<Factor>(getBuilder().end(factors, site), site);
}

/// Calls `then` with each position's indices and its inclusive prefix.
template <typename Body, typename Combine, typename Then>
void scan(const detail::Extents<Body> &extents, Body body, Combine combine,
          Then then) {
  using Element = detail::ElementOf<Body>;
  Site site = extents.site;
  dyn::Values term =
      detail::open<Element>(Opcode::Scan, extents.values, {}, {}, body, site);
  dyn::Values prefix =
      getBuilder().next(detail::combine<Element>(term, combine, site), site);
  detail::fill<void,
               typename detail::Indexed<detail::rankOf<Body>, Element>::Type>(
      then, prefix, site);
  getBuilder().end({}, site);
}

/// The arrays that a form accumulates into. An element has a scalar of each.
template <size_t Rank, typename... T>
struct Destinations {
  // Not part of the API.
  using Element = typename detail::Group<Expr<T>...>::Type;
  dyn::Values arrays;
};

template <size_t Rank, typename... T>
Destinations<Rank, T...> into(const Array<T, Rank> &...arrays) {
  return {{detail::pass<T, /*Writes=*/true>(arrays)...}};
}

/// `body` returns a std::tuple of the position's indices, and then a term for
/// each destination. The order is `Sequential` or `Blocked`.
template <size_t Rank, typename... T, typename Body, typename Combine>
void scatter(const detail::Extents<Body> &extents,
             const Destinations<Rank, T...> &destinations, Body body,
             Combine combine, Order order = Order::Sequential) {
  using Element = typename Destinations<Rank, T...>::Element;
  dyn::Values term =
      detail::open<typename detail::Indexed<Rank, Expr<T>...>::Type>(
          Opcode::Scatter, extents.values, destinations.arrays,
          {.order = order}, body, extents.site);
  getBuilder().end(detail::combine<Element>(term, combine, extents.site),
                   extents.site);
}

/// For each `lower < higher` below `count`, `body` returns a std::tuple of the
/// element that the lower gains and the element that the higher gains.
template <typename... T, typename Body, typename Combine>
void pairwise(detail::Arg<Idx> count, const Destinations<1, T...> &destinations,
              Body body, Combine combine) {
  using Element = typename Destinations<1, T...>::Element;
  static_assert(detail::rankOf<Body> == 2,
                "vyre: the body of 'pairwise' takes two indices");
  dyn::Values terms = detail::open<std::tuple<Element, Element>>(
      Opcode::Pairwise, {count.value}, destinations.arrays, {}, body,
      count.site);
  getBuilder().end(detail::combine<Element>(terms, combine, count.site),
                   count.site);
}

/// `dispatch<64>(groups, [&](Index group, Index lane) { ... })`. The body takes
/// the workgroup's ids, and then the invocation's. The last axis varies
/// fastest.
template <int64_t... Sizes, typename Body>
void dispatch(const detail::Extents<Body, sizeof...(Sizes)> &grid, Body body) {
  detail::open<void>(Opcode::Dispatch, grid.values, {}, {.numbers = {Sizes...}},
                     body, grid.site);
  getBuilder().end({}, grid.site);
}

} // namespace vyre::dsl

#endif // VYRE_DSL_FORMS_H
