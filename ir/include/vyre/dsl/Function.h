// Programs and their functions.
//
// A function's body is a C++ callable, which runs once. Its parameters are the
// Exprs and Arrays that it takes, and then those that it declares by `input`,
// `output` and `inout`. It returns nothing, a scalar, a new array, or a
// std::tuple of those.

#ifndef VYRE_DSL_FUNCTION_H
#define VYRE_DSL_FUNCTION_H

#include <vyre/dsl/Control.h>

namespace vyre::dsl {

namespace detail {

/// Carries a V, which is an Expr, an Array or a tuple of those, to and from the
/// dynamic layer.
template <typename V>
struct Pack {
  static_assert(never<V>, "vyre: expected an Expr, an Array or a std::tuple");
};

template <typename T>
struct Pack<Expr<T>> {
  template <typename X>
  static auto put(X &&x, Site site) {
    return dyn::Values{evaluate<T>(std::forward<X>(x), site)};
  }
  static Expr<T> take(const dyn::Values &values, size_t &next, Site site) {
    return Expr<T>(values[next++], site);
  }
  static Expr<T> declare(std::string name, Site site) {
    return input<T>(std::move(name), site);
  }
};

template <typename T, size_t Rank>
struct Pack<Array<T, Rank>> {
  static dyn::Values put(const Array<T, Rank> &array, Site) {
    return {array.getValue()};
  }
  static auto take(const dyn::Values &values, size_t &next, Site site) {
    return Array<T, Rank>(values[next++], site);
  }
  static auto declare(std::string name, Site site) {
    return addArray<T, Rank>(
        std::move(name), std::vector(Rank, Size("?")).data(),
        std::is_const_v<T> ? BufferAccess::Read : BufferAccess::ReadWrite,
        Layout::Dense, site);
  }
};

template <typename... V>
struct Pack<std::tuple<V...>> {
  template <typename... X>
  static auto put(std::tuple<X...> parts, [[maybe_unused]] Site site) {
    static_assert(sizeof...(X) == sizeof...(V),
                  "vyre: the tuple has the wrong number of values");
    if constexpr (sizeof...(X) == sizeof...(V))
      return std::apply(
          [&](X &&...x) {
            return join({Pack<V>::put(std::forward<X>(x), site)...});
          },
          std::move(parts));
    else
      return dyn::Values();
  }
  static auto take([[maybe_unused]] const dyn::Values &values,
                   [[maybe_unused]] size_t &next, [[maybe_unused]] Site site) {
    return std::tuple<V...>{Pack<V>::take(values, next, site)...};
  }
};

/// The V that stands for what a body returns.
template <typename X>
struct Canonical {
  using Type = X;
};
template <Operand X>
struct Canonical<X> {
  using Type = Expr<TypeOf<X>>;
};
template <typename... X>
struct Canonical<std::tuple<X...>> {
  using Type = std::tuple<typename Canonical<std::remove_cvref_t<X>>::Type...>;
};
template <typename Body, typename... X>
using Given = typename Canonical<
    std::remove_cvref_t<std::invoke_result_t<Body &, X...>>>::Type;

/// Nothing, the one V, or a tuple of them.
template <typename... V>
struct Group {
  using Type = std::conditional_t<sizeof...(V) == 0, void, std::tuple<V...>>;
};
template <typename V>
struct Group<V> {
  using Type = V;
};

template <typename V>
V unpack(const dyn::Values &values, Site site) {
  [[maybe_unused]] size_t next = 0;
  if constexpr (!std::is_void_v<V>)
    return Pack<V>::take(values, next, site);
}

/// Calls `body`, and gives what it returns as a V.
template <typename V, typename Body, typename Arguments>
auto collect(Body &body, Arguments &&arguments, Site site) {
  auto call = [&] {
    return std::apply(body, std::forward<Arguments>(arguments));
  };
  if constexpr (std::is_void_v<decltype(call())>) {
    call();
    return dyn::Values();
  } else {
    static_assert(!std::is_void_v<V>,
                  "vyre: the body returns a value, but should not");
    return Pack<V>::put(call(), site);
  }
}

void define(dyn::Builder &builder, std::string name,
            const std::function<dyn::Values()> &body, Site site);
/// The error of any op that had no function to go to, since the last call.
Status takeStrayError();

} // namespace detail

/// A body that takes one of these first may call it, to leave its function with
/// results of the types `V`.
template <typename... V>
struct Return {
  void operator()(V... results, Site site = Site::current()) const {
    getBuilder().returnEarly({results.getValue()...}, site);
  }
};

/// A function of the program; calling it adds a `call`.
template <typename Results, typename... Parameters>
class Function {
public:
  explicit Function(std::string name) : name(std::move(name)) {}

  Results operator()(Parameters... arguments,
                     Site site = Site::current()) const {
    return detail::unpack<Results>(
        getBuilder().call(name, {arguments.getValue()...}, site), site);
  }

  const std::string &getName() const { return name; }

private:
  std::string name;
};

namespace detail {

template <typename Results, typename... P, typename Body, typename... Leading>
auto defineTyped(dyn::Builder &builder, std::string name, Body &body, Site site,
                 Leading... leading) {
  auto fill = [&] {
    [[maybe_unused]] auto getNextName = [position = 0]() mutable {
      return "arg" + std::to_string(position++);
    };
    return collect<Results>(
        body,
        std::tuple<Leading..., P...>{leading...,
                                     Pack<P>::declare(getNextName(), site)...},
        site);
  };
  define(builder, name, fill, site);
  return Function<Results, P...>(std::move(name));
}

template <typename R, typename... P>
auto defineBody(dyn::Builder &builder, std::string name,
                std::function<R(P...)> body, Site site) {
  return defineTyped<typename Canonical<R>::Type, std::remove_cvref_t<P>...>(
      builder, std::move(name), body, site);
}

template <typename R, typename... V, typename... P>
auto defineBody(dyn::Builder &builder, std::string name,
                std::function<R(Return<V...>, P...)> body, Site site) {
  return defineTyped<typename Group<V...>::Type, std::remove_cvref_t<P>...>(
      builder, std::move(name), body, site, Return<V...>());
}

template <typename R, typename... P, typename Prologue>
std::function<R(P...)> withPrologue(std::function<R(P...)> body,
                                    Prologue prologue) {
  return [body = std::move(body), prologue](P... parameters) -> R {
    prologue();
    return body(std::forward<P>(parameters)...);
  };
}

} // namespace detail

/// Adds a function to a builder. From within another function, that builder is
/// `getBuilder()`.
template <typename Body>
auto define(dyn::Builder &builder, std::string name, Body body,
            Site site = Site::current()) {
  return detail::defineBody(builder, std::move(name),
                            std::function(std::move(body)), site);
}

/// Adds an implementation of `function`, as the function "<function>.<name>".
template <typename Results, typename... P, typename Body>
void defineVariant(dyn::Builder &builder,
                   const Function<Results, P...> &function, std::string name,
                   Body body, Site site = Site::current()) {
  std::string own = function.getName() + "." + name;
  auto defined = detail::defineBody(
      builder, std::move(own),
      detail::withPrologue(std::function(std::move(body)),
                           [&] {
                             builder.declareVariant(
                                 {function.getName(), std::move(name)}, site);
                           }),
      site);
  static_assert(std::is_same_v<decltype(defined), Function<Results, P...>>,
                "vyre: a variant must have the types of its function");
}

/// Has the program refused unless the open function may stand in a kernel.
inline void declareGpuLegal(Site site = Site::current()) {
  getBuilder().declareGpuLegal(site);
}

/// A program whose entry is `body`, or the first error in it.
template <typename Body>
Result<Program> build(std::string name, Body body,
                      Site site = Site::current()) {
  if (Status stray = detail::takeStrayError(); !stray)
    return stray.error();
  dyn::Builder builder;
  define(builder, std::move(name), std::move(body), site);
  return builder.finish();
}

} // namespace vyre::dsl

#endif // VYRE_DSL_FUNCTION_H
