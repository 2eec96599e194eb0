// Kernels as values that compose:
//
//   launch(load<Workgroup<64>>(x) | map(twice) | map(relu) | store(y), n);
//
// Composition is that of functions, so a chain is one dispatch, and nothing
// lies in memory between its steps.

#ifndef VYRE_DSL_KERNEL_H
#define VYRE_DSL_KERNEL_H

#include <vyre/dsl/Forms.h>

namespace vyre::dsl {

/// The invocations of a workgroup. X varies fastest.
template <int64_t X, int64_t Y = 1, int64_t Z = 1>
struct Workgroup {
  static_assert(X >= 1 && Y >= 1 && Z >= 1 && X * Y * Z <= 1024,
                "vyre: a workgroup has 1 to 1,024 invocations");
  static constexpr std::array<int64_t, 3> sizes{Z, Y, X};
};

/// Composes with any `Workgroup`, and otherwise leaves it to the compiler.
struct AnyWorkgroup {};

/// The input or the output of a kernel that has none.
struct Unit {};

template <typename Out>
struct Recorded {
  Out value;
  /// As `dyn::Builder::record` gives them.
  std::vector<dyn::Node> statements;
};

namespace detail {

template <typename First, typename Second>
auto unify() {
  if constexpr (std::is_same_v<First, AnyWorkgroup>) {
    return Second();
  } else {
    static_assert(std::is_same_v<First, Second> ||
                      std::is_same_v<Second, AnyWorkgroup>,
                  "vyre: kernels with different workgroup sizes cannot be "
                  "composed");
    return First();
  }
}

template <typename R, typename P>
std::remove_cvref_t<P> getParameter(const std::function<R(P)> &);
template <typename F>
auto findParameter() {
  static_assert(
      requires(F f) { getParameter(std::function(f)); },
      "vyre: the function must take one parameter, and name its "
      "type, such as Expr<float>; 'auto' does not");
  return std::type_identity<decltype(getParameter(
      std::function(std::declval<F>())))>();
}
template <typename F>
using ParameterOf = typename decltype(findParameter<F>())::type;

/// Runs `body` for each index below `count`, in workgroups of these sizes.
void dispatchEach(std::array<int64_t, 3> sizes, Arg<Idx> count,
                  const std::function<void(Index)> &body);

} // namespace detail

/// What one invocation does: a function from `In` to `Out`, which also sees the
/// invocation's index, and whose statements go to the function being built.
template <typename W, typename In, typename Out>
class Kernel {
public:
  using Group = W;
  using Input = In;
  using Output = Out;

  explicit Kernel(std::function<Out(Index, In)> body) : body(std::move(body)) {}

  /// Adds the statements for one index here, and gives the output.
  Out operator()(Index index, In input) const {
    return body(index, std::move(input));
  }

  /// The same, with a copy of the statements.
  Recorded<Out> run(Index index, In input) const {
    std::optional<Out> output;
    std::vector<dyn::Node> statements = getBuilder().record(
        [&] { output.emplace(body(index, std::move(input))); });
    return {*std::move(output), std::move(statements)};
  }

  /// Bind: `choose` makes a kernel from this one's output, and that kernel then
  /// runs on the same input.
  template <typename Choose>
  auto andThen(Choose choose) const {
    using Next = std::invoke_result_t<const Choose &, Out>;
    static_assert(std::is_same_v<In, typename Next::Input>,
                  "vyre: andThen needs a kernel with the same input");
    return Kernel<decltype(detail::unify<W, typename Next::Group>()), In,
                  typename Next::Output>(
        [first = body, choose = std::move(choose)](Index index, In input) {
          return choose(first(index, input))(index, input);
        });
  }

private:
  std::function<Out(Index, In)> body;
};

/// `second` on the output of `first`. It is associative.
template <typename W1, typename In, typename Given, typename W2, typename Taken,
          typename Out>
auto operator|(Kernel<W1, In, Given> first, Kernel<W2, Taken, Out> second) {
  constexpr bool fits = std::is_same_v<Given, Taken>;
  static_assert(fits, "vyre: a kernel's output must be the next one's input");
  using Composed = Kernel<decltype(detail::unify<W1, W2>()), In, Out>;
  if constexpr (fits)
    return Composed([first = std::move(first),
                     second = std::move(second)](Index index, In input) {
      return second(index, first(index, std::move(input)));
    });
  else
    return Composed(nullptr);
}

/// The identity of `|`.
template <typename V, typename W = AnyWorkgroup>
Kernel<W, V, V> identity() {
  return Kernel<W, V, V>([](Index, V input) { return input; });
}

/// Applies a function, which names the type of its one parameter.
template <typename W = AnyWorkgroup, typename F>
auto map(F function, Site site = Site::current()) {
  using In = detail::ParameterOf<F>;
  using Out = detail::Given<F, In>;
  return Kernel<W, In, Out>(
      [=, function = std::move(function)](Index, In input) -> Out {
        if constexpr (detail::Staged<Out>)
          return Out(detail::evaluate<detail::TypeOf<Out>>(
                         function(std::move(input)), site),
                     site);
        else
          return function(std::move(input));
      });
}

/// Gives the invocation's element of `x`.
template <typename W = AnyWorkgroup, typename T>
auto load(const Array<T, 1> &x, Site site = Site::current()) {
  using Out = Expr<std::remove_const_t<T>>;
  return Kernel<W, Unit, Out>([x, site](Index index, Unit) {
    return Out(x({index, site}).evaluate(site), site);
  });
}

/// Stores its input in the invocation's element of `y`.
template <typename W = AnyWorkgroup, typename T>
auto store(const Array<T, 1> &y, Site site = Site::current()) {
  using In = Expr<std::remove_const_t<T>>;
  return Kernel<W, In, Unit>([y, site](Index index, In value) {
    y(index).assign(detail::Arg<std::remove_const_t<T>>(value, site));
    return Unit();
  });
}

/// Pairs its input with the invocation's index.
template <typename V, typename W = AnyWorkgroup>
auto withIndex() {
  return Kernel<W, V, std::tuple<Index, V>>([](Index index, V input) {
    return std::tuple<Index, V>(index, std::move(input));
  });
}

/// Runs one or more statements in order, and passes its input on. A statement
/// is a function of that input which returns nothing.
template <typename W = AnyWorkgroup, typename First, typename... Rest>
auto emit(First first, Rest... rest) {
  using V = detail::ParameterOf<First>;
  return Kernel<W, V, V>([=](Index, V input) {
    detail::runStatements(first, input);
    (detail::runStatements(rest, input), ...);
    return input;
  });
}

/// Runs a kernel for each index below `count`: as one `dispatch`, or as a `map`
/// if it names no workgroup.
template <typename W, typename In, typename Out>
void launch(const Kernel<W, In, Out> &kernel, detail::Arg<Idx> count) {
  constexpr bool whole = std::is_same_v<In, Unit> && std::is_same_v<Out, Unit>;
  static_assert(whole, "vyre: a kernel to launch has no input and no output; "
                       "start it with load, and end it with store");
  if constexpr (whole && std::is_same_v<W, AnyWorkgroup>)
    for (Index index : parallel(count))
      kernel(index, {});
  else if constexpr (whole)
    detail::dispatchEach(W::sizes, count,
                         [&](Index index) { kernel(index, {}); });
}

} // namespace vyre::dsl

#endif // VYRE_DSL_KERNEL_H
