// A Program as plain data, for tools and outside backends. A tree owns all that
// it holds, and changing it changes no Program.

#ifndef VYRE_DYN_TREE_H
#define VYRE_DYN_TREE_H

#include <vyre/Program.h>
#include <vyre/dyn/Registry.h>

namespace vyre::dyn {

struct Type {
  DataType element = DataType::NonExhaustive;
  /// Set for a buffer.
  std::optional<unsigned> rank = std::nullopt;

  bool isBuffer() const { return rank.has_value(); }
  /// As in program text, such as "f32[?, ?]".
  std::string str() const;
  bool operator==(const Type &) const = default;
};

/// Where a value comes from. Non-exhaustive.
enum class ExprKind : uint8_t {
  Parameter = 1,
  /// A named size of the function's parameters.
  Size = 2,
  /// A region receives it, as a loop's body does its counter.
  Argument = 3,
  Result = 4,
  NonExhaustive = 255,
};

/// A scalar or a buffer that is defined once, or no value at all.
struct Value {
  /// Unique in its function, and 0 for no value.
  uint64_t id = 0;
  Type type = {};
  ExprKind kind = ExprKind::Result;

  explicit operator bool() const { return id != 0; }
  bool operator==(const Value &other) const { return id == other.id; }
};

/// A list that gives no value, and does not fail, when read past its end.
struct Values : std::vector<Value> {
  using std::vector<Value>::vector;
  Value operator[](size_t i) const { return i < size() ? data()[i] : Value(); }
};

struct Node;

/// Ops that run in order. The last is a `NodeKind::Terminator`, except that the
/// combiner of a fused `contract` has no ops at all.
struct Region {
  Values arguments = {};
  std::vector<Node> nodes;
};

/// One op. Its operands and regions are in the order of its syntax in spec/ops,
/// except that an atomic has its buffer first, then its values, then indices.
///
///   op                    numbers                          text
///   const, array          each element's bits
///   dim                   the axis
///   transpose, broadcast  the axes
///   dispatch              the workgroup's sizes
///   workgroup_alloc       the buffer's sizes
///   a subgroup op         the width
///   check                 the code                         the message
///   call                                                   the callee
struct Node {
  Opcode opcode = Opcode::None;
  Values operands = {};
  Values results = {};
  std::vector<Region> regions = {};
  /// Bits are zero-extended.
  std::vector<int64_t> numbers = {};
  std::string text = {};
  /// For `reduce`, `contract` and `scatter`.
  std::optional<Order> order = std::nullopt;
  Location location = {};

  /// One of the lists into which the operands fall. Most ops have only list 0.
  ///
  ///   for               lower; upper; the step or nothing; initial values
  ///   slice             source; offsets; sizes; the steps or nothing
  ///   reduce, contract  extents; initial values
  ///   scatter           extents; destinations
  Values getList(unsigned list) const;
};

/// Makes a function one of the implementations of another.
struct Variant {
  std::string function;
  std::string name;
  bool isSelected = false;
};

struct Function {
  Signature signature;
  /// It receives the parameters, and then a value for each of `getSizeNames`.
  Region body = {};
  bool isGpuLegal = false;
  std::optional<Variant> variant = std::nullopt;

  /// The names of sizes in the signature, in order of first use.
  std::vector<std::string> getSizeNames() const;
};

struct Module {
  std::vector<Function> functions = {};
  std::vector<Permission> permissions = {};
};

/// The program as it was written. Ids count from 1 in each function.
Module inspect(const Program &program);

/// One entry as a backend must run it: the selected variants and the
/// permissions are applied, and each call and composition is replaced by its
/// body. Ids count from 1.
Result<Function> expand(const Program &program, std::string_view entry = {});

/// The inverse of `inspect`. It takes any tree, and refuses an invalid one as
/// `Program::parse` would.
Result<Program> assemble(const Module &module);

/// Calls `visit` on each node at any depth, before those of its regions.
template <typename Visit>
void walk(const Region &region, Visit &&visit) {
  for (const Node &node : region.nodes) {
    visit(node);
    for (const Region &inner : node.regions)
      walk(inner, visit);
  }
}

} // namespace vyre::dyn

#endif // VYRE_DYN_TREE_H
