// What a Builder holds. Builder.cpp adds plain ops, and Regions.cpp opens and
// closes functions and regions.

#ifndef VYRE_IR_DYN_STATE_H
#define VYRE_IR_DYN_STATE_H

#include "ir/dyn/Draft.h"

#include <deque>
#include <unordered_map>

namespace vyre::dyn {

/// An op whose last region is open. The outermost stands for the function.
struct OpenOp {
  Node node;
  /// An id that names the open region.
  uint64_t region = 0;
  Exits exits = {};
  /// For a form, the types of an element.
  std::vector<Type> element = {};
};

/// Where a value or a variable was made.
struct Definition {
  /// The position of its region among the open ones, and that region's name.
  size_t depth;
  uint64_t region;
  Type type;
  Location location;
  bool isVariable = false;
  /// A `write` parameter, or a view of one.
  bool isWriteOnly = false;
};

struct OpenFunction {
  Signature signature;
  Ids ids = {};
  Values parameters = {};
  std::vector<std::pair<std::string, Value>> namedSizes = {};
  std::deque<OpenOp> open = {};
  std::unordered_map<uint64_t, Definition> definitions = {};
  /// What the first early return gave, and a variable for each scalar of it.
  std::optional<Values> returned = std::nullopt;
  std::vector<Variable> resultVariables = {};
  bool isGpuLegal = false;
  std::optional<Variant> variant = std::nullopt;
};

struct Builder::State {
  Module module;
  std::deque<OpenFunction> functions;
  Status status;
  std::optional<Location> supplied;
  /// Of the call in progress.
  Location location;

  /// Starts a call that uses `values` in the open function. If it gives false,
  /// there is an error, and the call must do nothing.
  bool enter(Site site, const Values &values = {});
  void locate(Site site);
  /// These keep the first error, and give false.
  bool fail(Error error);
  bool fail(std::string message, std::vector<Note> notes = {});

  OpenFunction &getFunction() { return functions.back(); }
  OpenOp &getOpen() { return getFunction().open.back(); }
  Nodes &getNodes() { return getOpen().node.regions.back().nodes; }
  Appender append() { return {getNodes(), getFunction().ids, location}; }

  /// A new value of the open region.
  Value define(Type type, ExprKind kind = ExprKind::Result);
  /// Null, with an error, unless the value or variable is in scope.
  const Definition *find(uint64_t id, bool isVariable);
  /// Whether a jump or an assignment stays within one form, if it reaches out
  /// to the region at `depth`.
  bool checkReach(size_t depth, const std::string &what);

  Values openOp(Node node, const std::vector<Type> &arguments);
  Values openRegion(const std::vector<Type> &arguments);
  bool closeRegion(const Values &yielded);
  Values closeOp();
  void closeFunction(Values results);
  void jump(size_t depth, bool stops);
  void leaveLoop(bool stops, const std::string &what);
  bool setResults(const Values &results);
};

} // namespace vyre::dyn

#endif // VYRE_IR_DYN_STATE_H
