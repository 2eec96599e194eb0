// A function while it is built. Beside ops, a draft holds accesses of variables
// and jumps, and its `if`, `for` and `while` have no `yield` and no results.
// Jumps.cpp turns jumps into variables, and Variables.cpp variables into
// values.

#ifndef VYRE_IR_DYN_DRAFT_H
#define VYRE_IR_DYN_DRAFT_H

#include <vyre/dyn/Builder.h>

namespace vyre::dyn {

using Nodes = std::vector<Node>;

/// The nodes that only a draft has. `numbers[0]` of the first three is the
/// variable.
namespace drafted {
inline constexpr auto declare = static_cast<Opcode>(0xfff0);
inline constexpr auto write = static_cast<Opcode>(0xfff1);
inline constexpr auto read = static_cast<Opcode>(0xfff2);
/// Marks where control leaves a trip of the closest loop, or the function.
inline constexpr auto leaveTrip = static_cast<Opcode>(0xfff3);
inline constexpr auto leaveFunction = static_cast<Opcode>(0xfff4);
} // namespace drafted

/// Hands out the ids of one function's values and variables. No two functions
/// of a process share an id, so a value from another is always noticed.
class Ids {
public:
  Ids();
  uint64_t take() { return ++last; }
  Value define(Type type, ExprKind kind = ExprKind::Result) {
    return {take(), type, kind};
  }

private:
  uint64_t last;
};

/// Appends to a list of a draft's nodes, and checks nothing.
struct Appender {
  Nodes &nodes;
  Ids &ids;
  Location location;

  Value apply(Opcode opcode, Values operands, DataType result,
              std::vector<int64_t> numbers = {}) const;
  Value constant(DataType type, int64_t bits) const {
    return apply(Opcode::Const, {}, type, {bits});
  }
  void declare(Variable variable, Value initial) const;
  void write(Variable variable, Value value) const;
  void read(Variable variable, Value result) const;
  Value read(Variable variable, DataType type) const;
  /// An `if` that runs `body` when `flag` is false.
  void unless(Variable flag, Nodes body) const;
};

/// The flags by which a loop or a function is left; each has no id until a jump
/// sets it.
struct Exits {
  /// The rest of this trip, or of the function, is not to run.
  Variable skipped;
  /// The loop is to have no more trips.
  Variable stopped;
};

/// Whether control never reaches the end of `nodes`.
bool alwaysJumps(const Nodes &nodes);

/// Makes what follows each jump in the body of a loop or a function run only if
/// the jump was not taken. Fails if that nests too deep.
Status skipAfterJumps(Nodes &body, Variable skipped, Ids &ids);

/// Makes `loop` end once `stopped` is set, as a `while`. What must come before
/// it is appended to `outer`.
void stopAfterJumps(Node &loop, Variable stopped, const Appender &outer);

/// Turns the variables of a function's draft into values, and so into a tree.
void removeVariables(Region &body, Ids &ids);

Error getNestingError(Location location);

} // namespace vyre::dyn

#endif // VYRE_IR_DYN_DRAFT_H
