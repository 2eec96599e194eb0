// Building a Program by opcode, for frontends that learn types at run time.

#ifndef VYRE_DYN_BUILDER_H
#define VYRE_DYN_BUILDER_H

#include <vyre/dyn/Tree.h>

#include <functional>
#include <source_location>

namespace vyre::dyn {

/// The C++ code that an op, or an error, is blamed on.
using Site = std::source_location;

/// What an op needs beside its operands; see `Node`.
struct Attributes {
  /// The result's type where no operand gives it, as for `cast` and `alloc`.
  std::optional<DataType> type = std::nullopt;
  std::vector<int64_t> numbers = {};
  std::string text = {};
  /// By default `Adjacent` for `reduce`, and otherwise `Sequential`.
  std::optional<Order> order = std::nullopt;
};

/// A scalar that can be assigned. It takes no memory: loops and branches carry
/// it, where they assign it and it is read afterwards.
struct Variable {
  uint64_t id = 0;
};

/// Appends ops to the region that was opened last.
///
/// No call fails. The builder keeps its first error for `finish`, and from then
/// on does nothing and gives no values. A value or a variable can be used until
/// its region ends, and only in its own function. One thread uses a builder at
/// a time.
class Builder {
public:
  Builder();
  ~Builder();
  Builder(const Builder &) = delete;
  Builder &operator=(const Builder &) = delete;

  /// Blames what follows on a place in the frontend's own source or, given
  /// none, on each call's site again. Returns the former setting.
  std::optional<Location> setLocation(std::optional<Location> location);

  /// Opens a function, which `end` closes with its results. A function that is
  /// already open resumes after that.
  void beginFunction(std::string name, Site site = Site::current());
  /// Adds the next parameter, at any time while its function is open.
  Value addParameter(Parameter parameter, Site site = Site::current());
  /// Has `finish` refuse the open function unless it may stand in a kernel.
  void declareGpuLegal(Site site = Site::current());
  /// Makes the open function an implementation of another.
  void declareVariant(Variant variant, Site site = Site::current());

  /// Any op that has no region and at most one result, other than a terminator.
  Value apply(Opcode opcode, Values operands, Attributes attributes = {},
              Site site = Site::current());
  /// The constant whose bits are the low bits of `bits`.
  Value constant(DataType type, uint64_t bits, Site site = Site::current());
  /// A constant spelled as in program text, such as "-3", "0.1" or "inf".
  Value literal(DataType type, std::string_view text,
                Site site = Site::current());
  /// The size of an axis. Sizes with one name are one value.
  Value getSize(Value buffer, unsigned axis, Site site = Site::current());
  /// Calls a function that has ended.
  Values call(std::string callee, Values arguments,
              Site site = Site::current());

  Variable declare(Value initial, Site site = Site::current());
  Value read(Variable variable, Site site = Site::current());
  /// A region of a form cannot assign a variable from outside it.
  void write(Variable variable, Value value, Site site = Site::current());

  /// beginIf(condition) ... [next() ...] end()
  void beginIf(Value condition, Site site = Site::current());
  /// counter = beginFor(lower, upper) ... end()
  Value beginFor(Value lower, Value upper,
                 std::optional<Value> step = std::nullopt,
                 Site site = Site::current());
  /// beginWhile() ... next({condition}) ... end()
  void beginWhile(Site site = Site::current());
  /// Opens the body of a parallel form or a `dispatch`, and gives its indices.
  /// `operands` are its initial values or its destinations. A `contract` that
  /// ends after its body is fused.
  Values beginForm(Opcode opcode, Values extents, Values operands = {},
                   Attributes attributes = {}, Site site = Site::current());
  /// Ends a region with `yielded`, opens its op's next, and gives what that
  /// receives.
  Values next(const Values &yielded = {}, Site site = Site::current());
  /// Ends the last region of an op or a function, and gives the op's results.
  Values end(const Values &yielded = {}, Site site = Site::current());

  /// As C++'s `break`, `continue` and `return`. None can leave a form, or the
  /// test of a `while`. A `for` that may be left early becomes a `while`. All
  /// the returns of a function must give the same buffers.
  void breakLoop(Site site = Site::current());
  void continueLoop(Site site = Site::current());
  void returnEarly(const Values &results, Site site = Site::current());

  /// Runs `body`, and gives a copy of the ops that it added to the open region.
  /// Variables and jumps become ops only later, and are left out.
  std::vector<Node> record(const std::function<void()> &body);

  /// Reports an error of the frontend's own, as `InvalidProgram`.
  void fail(std::string message, Site site = Site::current());
  /// The first error so far. Most of an op's rules wait for `finish`.
  Status getStatus() const;
  /// Verifies the functions so far. More may be added afterwards.
  Result<Program> finish() const;

private:
  struct State;
  std::unique_ptr<State> state;
};

} // namespace vyre::dyn

#endif // VYRE_DYN_BUILDER_H
