// The buffers of the typed builder: parameters, new buffers and views.

#ifndef VYRE_DSL_ARRAY_H
#define VYRE_DSL_ARRAY_H

#include <vyre/dsl/Expr.h>

#include <array>

namespace vyre::dsl {

/// One index for each of `Rank` axes, written `n` or `{m, n}`.
template <size_t Rank>
struct Box {
  template <detail::Operand X>
  Box(X &&x, Site site = Site::current())
      : values{detail::evaluate<Idx>(std::forward<X>(x), site)}, site(site) {
    static_assert(Rank == 1, "vyre: each axis needs one size or index");
  }
  template <detail::Operand... X>
    requires(sizeof...(X) > 0)
  Box(detail::Arg<Idx> first, X &&...rest)
      : values{first.value,
               detail::evaluate<Idx>(std::forward<X>(rest), first.site)...},
        site(first.site) {
    static_assert(Rank == 1 + sizeof...(X),
                  "vyre: each axis needs one size or index");
  }

  // Not part of the API.
  Box(dyn::Values values, Site site) : values(std::move(values)), site(site) {}
  dyn::Values values;
  Site site;
};

namespace detail {

template <typename... X>
Box<1 + sizeof...(X)> makeBox(Arg<Idx> first, X &&...rest) {
  return {dyn::Values{first.value,
                      evaluate<Idx>(std::forward<X>(rest), first.site)...},
          first.site};
}

dyn::Values join(std::initializer_list<dyn::Values> lists);

/// An element of a writable array. Using it loads, and assigning it stores.
template <typename T>
class Ref : public Scalar<T> {
public:
  Ref(dyn::Value buffer, dyn::Values indices)
      : buffer(buffer), indices(std::move(indices)) {}
  Ref(Ref &&) = default;

  // As in Var.
  void operator=(const Ref &) & = delete;
  void operator=(Arg<T> x) && { assign(x); }

  dyn::Value evaluate(Site site) && {
    return getBuilder().apply(Opcode::Load, join({{buffer}, indices}), {},
                              site);
  }
  template <typename Never = T>
  auto evaluate(Site) const & {
    static_assert(never<Never>,
                  "vyre: 'auto v = a(i)' names an element, and does "
                  "not load it; write 'Expr v = a(i)'");
    return dyn::Value();
  }
  void assign(Arg<T> x) {
    apply<void>(Opcode::Store, join({{x.value, buffer}, indices}), x.site);
  }
  Expr<T> update(Opcode atomic, const dyn::Values &values, Site site) const {
    return apply<T>(atomic, join({{buffer}, values, indices}), site);
  }

private:
  dyn::Value buffer;
  dyn::Values indices;
};

} // namespace detail

/// A buffer or a view of one; copies name the same elements. With a const `T`
/// it cannot be written. Outside its sizes a load gives 0, and a store does
/// nothing.
template <typename T, size_t Rank>
class Array {
  using Plain = std::remove_const_t<T>;
  using Axes = std::array<int64_t, Rank>;
  using IndexArg = detail::Arg<Idx>;

public:
  /// From the dynamic layer. It is an error if the value has another type.
  explicit Array(dyn::Value value, Site site = Site::current())
      : value(detail::expect(value, {dataTypeOf<Plain>, Rank}, site)) {}
  template <std::same_as<Plain> U>
    requires std::is_const_v<T>
  Array(const Array<U, Rank> &other) : value(other.getValue()) {}
  Array(const Array &) = default;
  /// Control flow carries no buffers. To swap two, `pick` a row of one.
  Array &operator=(const Array &) = delete;

  dyn::Value getValue() const { return value; }

  auto size(Site site = Site::current()) const {
    static_assert(Rank == 1, "vyre: say which axis, as in size(0)");
    return size(0, site);
  }
  Index size(unsigned axis, Site site = Site::current()) const {
    return Index(getBuilder().getSize(value, axis, site), site);
  }
  Box<Rank> shape(Site site = Site::current()) const {
    dyn::Values sizes(Rank);
    for (unsigned axis = 0; axis < Rank; ++axis)
      sizes.at(axis) = size(axis, site).getValue();
    return {std::move(sizes), site};
  }

  /// An element: its value if `T` is const, and otherwise a place that can also
  /// be assigned, or given to an atomic.
  template <typename... X>
  auto operator()(IndexArg first, X &&...rest) const {
    return access(detail::makeBox(first, std::forward<X>(rest)...));
  }
  auto operator()(Site site = Site::current()) const {
    return access(Box<0>(dyn::Values(), site));
  }

  // The views. Each is the op of its name.

  Array slice(const Box<Rank> &offsets, const Box<Rank> &sizes) const {
    return view<Rank>(Opcode::Slice, {offsets.values, sizes.values}, {},
                      offsets.site);
  }
  Array slice(const Box<Rank> &offsets, const Box<Rank> &sizes,
              const Box<Rank> &steps) const {
    return view<Rank>(Opcode::Slice,
                      {offsets.values, sizes.values, steps.values}, {},
                      offsets.site);
  }
  Array transpose(Axes axes, Site site = Site::current()) const {
    return view<Rank>(Opcode::Transpose, {}, {axes.begin(), axes.end()}, site);
  }
  template <typename... X>
  auto broadcast(Axes axes, IndexArg size, X &&...sizes) const {
    auto box = detail::makeBox(size, std::forward<X>(sizes)...);
    return view<1 + sizeof...(X)>(Opcode::Broadcast, {box.values},
                                  {axes.begin(), axes.end()}, box.site);
  }
  template <typename... X>
  auto reshape(IndexArg size, X &&...sizes) const {
    auto box = detail::makeBox(size, std::forward<X>(sizes)...);
    return view<1 + sizeof...(X)>(Opcode::Reshape, {box.values}, {}, box.site);
  }
  template <typename... X>
  auto pick(IndexArg index, X &&...indices) const {
    constexpr size_t count = 1 + sizeof...(X);
    static_assert(count <= Rank, "vyre: there are more indices than axes");
    auto box = detail::makeBox(index, std::forward<X>(indices)...);
    return view<count <= Rank ? Rank - count : 0>(Opcode::Pick, {box.values},
                                                  {}, box.site);
  }

private:
  template <size_t Count>
  auto access(Box<Count> at) const {
    static_assert(Count == Rank, "vyre: an element needs one index per axis");
    detail::Ref<Plain> element(value, std::move(at.values));
    if constexpr (std::is_const_v<T>)
      return Expr<Plain>(std::move(element), at.site);
    else
      return element;
  }

  template <size_t ViewRank>
  Array<T, ViewRank> view(Opcode opcode,
                          std::initializer_list<dyn::Values> lists,
                          std::vector<int64_t> axes, Site site) const {
    return Array<T, ViewRank>(
        getBuilder().apply(opcode, detail::join({{value}, detail::join(lists)}),
                           {.numbers = std::move(axes)}, site),
        site);
  }

  dyn::Value value;
};

//===----------------------------------------------------------------------===//
// Parameters. Each call adds the next one to the function being built.
//===----------------------------------------------------------------------===//

/// One size of a parameter: a number, a name, or "?" for any.
class Size {
public:
  template <std::integral N>
  Size(N number) : dimension{number} {}
  Size(const std::string &name)
      : dimension{std::nullopt, name == "?" ? "" : name} {}
  Size(const char *name) : Size(std::string(name)) {}

  operator Dimension() const { return dimension; }

private:
  Dimension dimension;
};

/// Non-exhaustive.
enum class Layout : uint8_t {
  /// The argument is row-major, with no gaps.
  Dense = 1,
  /// It may have any strides.
  Strided = 2,
  NonExhaustive = 255,
};

namespace detail {
template <typename T, size_t Rank>
Array<T, Rank> addArray(std::string name, const Size *shape,
                        BufferAccess access, Layout layout, Site site) {
  return Array<T, Rank>(
      getBuilder().addParameter({std::move(name),
                                 dataTypeOf<std::remove_const_t<T>>,
                                 /*isBuffer=*/true,
                                 {shape, shape + Rank},
                                 access,
                                 layout == Layout::Strided},
                                site),
      site);
}
} // namespace detail

/// A scalar.
template <typename T>
Expr<T> input(std::string name, Site site = Site::current()) {
  return Expr<T>(
      getBuilder().addParameter({std::move(name), dataTypeOf<T>}, site), site);
}

/// An array that is only read, as in `input<float>("a", {"rows", 4})`.
template <typename T, size_t Rank>
Array<const T, Rank> input(std::string name, const Size (&shape)[Rank],
                           Layout layout = Layout::Dense,
                           Site site = Site::current()) {
  return detail::addArray<const T, Rank>(std::move(name), shape,
                                         BufferAccess::Read, layout, site);
}

/// One that is only written.
template <typename T, size_t Rank>
Array<T, Rank> output(std::string name, const Size (&shape)[Rank],
                      Layout layout = Layout::Dense,
                      Site site = Site::current()) {
  return detail::addArray<T, Rank>(std::move(name), shape, BufferAccess::Write,
                                   layout, site);
}

/// One that is read and written.
template <typename T, size_t Rank>
Array<T, Rank> inout(std::string name, const Size (&shape)[Rank],
                     Layout layout = Layout::Dense,
                     Site site = Site::current()) {
  return detail::addArray<T, Rank>(std::move(name), shape,
                                   BufferAccess::ReadWrite, layout, site);
}

//===----------------------------------------------------------------------===//
// New buffers
//===----------------------------------------------------------------------===//

/// A zeroed array. In a parallel form, its sizes must be numbers.
template <typename T, size_t Rank>
Array<T, Rank> alloc(const Box<Rank> &sizes) {
  return Array<T, Rank>(getBuilder().apply(Opcode::Alloc, sizes.values,
                                           {dataTypeOf<T>}, sizes.site),
                        sizes.site);
}
template <typename T, typename... X>
auto alloc(detail::Arg<Idx> size, X &&...sizes) {
  return alloc<T>(detail::makeBox(size, std::forward<X>(sizes)...));
}
template <typename T>
Array<T, 0> alloc(Site site = Site::current()) {
  return alloc<T>(Box<0>(dyn::Values(), site));
}

/// A zeroed array that a workgroup shares, made directly in a `dispatch`.
template <typename T, int64_t... Sizes>
auto workgroupAlloc(Site site = Site::current()) {
  return Array<T, sizeof...(Sizes)>(
      getBuilder().apply(Opcode::WorkgroupAlloc, {},
                         {dataTypeOf<T>, {Sizes...}}, site),
      site);
}

/// An array that is part of the program.
template <typename T>
Array<const T, 1> constantArray(const std::vector<T> &elements,
                                Site site = Site::current()) {
  dyn::Attributes attributes{dataTypeOf<T>};
  attributes.numbers.reserve(elements.size());
  for (T element : elements)
    attributes.numbers.push_back(
        static_cast<int64_t>(detail::getBits(element)));
  return Array<const T, 1>(
      getBuilder().apply(Opcode::Array, {}, std::move(attributes), site), site);
}

} // namespace vyre::dsl

#endif // VYRE_DSL_ARRAY_H
