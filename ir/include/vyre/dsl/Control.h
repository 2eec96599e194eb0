// Loops and branches of the program. C++'s own `if` and `while` run while it is
// built, and so choose and unroll.

#ifndef VYRE_DSL_CONTROL_H
#define VYRE_DSL_CONTROL_H

#include <vyre/dsl/Ops.h>

#include <tuple>

namespace vyre::dsl {

namespace detail {

/// A C++ range of one item. Its iterator opens a region, and advancing that
/// closes it.
template <size_t Rank>
struct Loop {
  class Iterator {
  public:
    Iterator(dyn::Values indices, Site site)
        : indices(std::move(indices)), site(site) {}
    Iterator(const Iterator &) = delete;
    Iterator &operator=(const Iterator &) = delete;
    ~Iterator() {
      if (isOpen)
        getBuilder().fail("C++'s own 'break' or 'return' left this loop while "
                          "it was built; use breakLoop() or a Return",
                          site);
    }

    auto operator*() const {
      if constexpr (Rank == 1)
        return Index(indices[0], site);
      else
        return [&]<size_t... I>(std::index_sequence<I...>) {
          return std::tuple{Index(indices[I], site)...};
        }(std::make_index_sequence<Rank>());
    }
    void operator++() {
      isOpen = false;
      getBuilder().end({}, site);
    }
    bool operator!=(std::nullptr_t) const { return isOpen; }

  private:
    dyn::Values indices;
    Site site;
    bool isOpen = true;
  };

  Iterator begin() const {
    if (opcode == Opcode::Map)
      return {getBuilder().beginForm(opcode, operands, {}, {}, site), site};
    auto step = operands.size() > 2 ? std::optional(operands[2]) : std::nullopt;
    return {{getBuilder().beginFor(operands[0], operands[1], step, site)},
            site};
  }
  std::nullptr_t end() const { return nullptr; }

  Opcode opcode;
  dyn::Values operands;
  Site site;
};

template <typename Body, typename... X>
auto runStatements(Body &body, X &&...arguments) {
  static_assert(std::is_void_v<std::invoke_result_t<Body &, X...>>,
                "vyre: this body gives no value; assign a Var, or leave the "
                "function through its Return");
  body(std::forward<X>(arguments)...);
}

} // namespace detail

/// `for (Index i : range(n))` is a `for`: its trips run in order.
[[nodiscard]] detail::Loop<1> range(detail::Arg<Idx> upper);
[[nodiscard]] detail::Loop<1> range(detail::Arg<Idx> lower,
                                    detail::Arg<Idx> upper);
[[nodiscard]] detail::Loop<1>
range(detail::Arg<Idx> lower, detail::Arg<Idx> upper, detail::Arg<Idx> step);

/// `for (auto [i, j] : parallel(m, n))` is a `map`: its iterations may run at
/// once, and must not race.
template <size_t Rank>
[[nodiscard]] detail::Loop<Rank> parallel(const Box<Rank> &extents) {
  return {Opcode::Map, extents.values, extents.site};
}
template <typename... X>
[[nodiscard]] auto parallel(detail::Arg<Idx> extent, X &&...extents) {
  return parallel(detail::makeBox(extent, std::forward<X>(extents)...));
}

template <typename Then, typename Otherwise>
void when(detail::Arg<bool> condition, Then then, Otherwise otherwise) {
  getBuilder().beginIf(condition.value, condition.site);
  detail::runStatements(then);
  getBuilder().next({}, condition.site);
  detail::runStatements(otherwise);
  getBuilder().end({}, condition.site);
}
template <typename Then>
void when(detail::Arg<bool> condition, Then then) {
  getBuilder().beginIf(condition.value, condition.site);
  detail::runStatements(then);
  getBuilder().end({}, condition.site);
}

/// Runs `body` for as long as `test` returns true.
template <std::invocable Test, typename Body>
void whileLoop(Test test, Body body, Site site = Site::current()) {
  getBuilder().beginWhile(site);
  getBuilder().next({detail::evaluate<bool>(test(), site)}, site);
  detail::runStatements(body);
  getBuilder().end({}, site);
}

/// `break` and `continue`, for the closest `range` or `whileLoop`.
void breakLoop(Site site = Site::current());
void continueLoop(Site site = Site::current());

/// Fails the run with `CheckFailed` if the condition is false.
void check(detail::Arg<bool> condition, uint32_t code,
           std::string message = {});

/// Waits for the whole workgroup of a `dispatch`.
void barrier(Site site = Site::current());

} // namespace vyre::dsl

#endif // VYRE_DSL_CONTROL_H
