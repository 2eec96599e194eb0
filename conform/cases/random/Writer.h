// Writes one random program as text.
//
// Values are drawn on demand, from the stores and results backwards, so that
// nearly every op bears on an output. Two invariants of `Scope` make a program
// valid by construction: it lists only accesses that cannot race, and it bounds
// how often the present block runs.
//
// C++ leaves the order of a call's arguments and of most operands open. For the
// same program everywhere, two draws in one expression must be in a braced
// list.

#ifndef VYRE_CONFORM_CASES_RANDOM_WRITER_H
#define VYRE_CONFORM_CASES_RANDOM_WRITER_H

#include "conform/cases/Values.h"
#include "conform/cases/random/Sample.h"
#include "dialects/Registry.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

namespace vyre::conform::generator {

/// The most times that a block may run in all.
inline constexpr int64_t maxWork = 30'000;
/// The most times that it may run in one invocation. Some drivers end a kernel
/// after 65,535 trips of all its loops.
inline constexpr int64_t maxSerialWork = 2'200;

/// A size of at most `limit`, near a vector, workgroup, block or tile size.
int64_t drawAwkwardSize(Random &random, int64_t limit, bool isLarge = false);

struct Scalar {
  std::string name;
  DataType type;
};

/// An `index` value that is at most `bound`, and may be negative.
struct Extent {
  std::string name;
  int64_t bound;
  /// How the entry's parameters spell it, if they can.
  std::string declared = {};

  bool isConstant() const { return !declared.empty() && declared != name; }
};

struct Counter {
  std::string name;
  Extent extent;
};

/// A buffer or view, and what the present block may do with it.
struct Array {
  std::string name;
  DataType type;
  std::vector<Extent> sizes;
  /// Equal for the views of one buffer.
  unsigned root;
  bool isReadable = true;
  bool isWritable = true;
  /// Other iterations update it too, so it takes nothing but atomics.
  bool isContended = false;
  /// Nothing ever writes it.
  bool isImmutable = false;
  /// Distinct indices are distinct elements.
  bool isInjective = true;
  /// For each axis that an enclosing form divides among its iterations, the one
  /// index that this iteration may use.
  std::map<size_t, std::string> fixed = {};

  std::vector<size_t> getFreeAxes() const;
  /// "f32[?, ?]".
  std::string formatType() const;
  bool takesAtomics() const;
};

using Scalars = std::vector<Scalar>;
using Extents = std::vector<Extent>;
using Box = std::vector<Counter>;
using Types = std::vector<DataType>;

struct Scope {
  Scalars scalars = {};
  Extents extents = {};
  Box counters = {};
  std::vector<Array> arrays = {};
  std::map<std::string, std::string> constants = {};
  /// Bounds on how often the block runs: in all, and in one invocation.
  int64_t work = 1;
  int64_t serialWork = 1;
  bool inParallel = false;
  bool inCombiner = false;
  bool inCallee = false;
  /// Regions and calls around the block.
  unsigned nesting = 0;
  /// Operations that wait for the value being drawn.
  unsigned depth = 0;
};

/// What a `$` in a pattern stands for. A list is joined by commas.
struct Piece {
  std::string text;

  Piece(std::string text) : text(std::move(text)) {}
  Piece(const char *text) : text(text) {}
  Piece(llvm::StringRef text) : text(text) {}
  Piece(DataType type) : text(getName(type)) {}
  Piece(std::integral auto number) : text(std::to_string(number)) {}
  template <typename Named>
    requires requires(Named named) { named.name; }
  Piece(const Named &named) : text(named.name) {}
  template <typename T>
  Piece(const std::vector<T> &list) {
    for (const T &each : list)
      text += (text.empty() ? "" : ", ") + Piece(each).text;
  }
};
using Pieces = std::initializer_list<Piece>;
std::string fill(llvm::StringRef pattern, Pieces pieces);

Types getTypes(const Scalars &scalars);
Extents getExtents(const Box &box);
int64_t multiplyBounds(const Extents &extents);

/// A parameter of the entry.
struct Declaration {
  std::string name;
  DataType type;
  std::optional<Extents> sizes = std::nullopt;
  BufferAccess access = BufferAccess::Read;
  bool isStrided = false;
};

/// Arguments for the run with this number. Each has data of another kind.
Result<std::vector<Buffer>>
drawArguments(llvm::ArrayRef<Declaration> parameters, unsigned run,
              Random &random);

class Writer {
public:
  Writer(Random &random, Track track);

  std::string writeProgram();
  llvm::ArrayRef<Declaration> getParameters() const { return parameters; }

private:
  using Nested = llvm::SaveAndRestore<Scope>;
  using ArrayTest = llvm::function_ref<bool(const Array &)>;
  /// A way to go on, which gives up by returning false before it has written
  /// anything that needs an ending.
  struct Choice {
    unsigned weight;
    llvm::function_ref<bool()> attempt;
  };

  // Writer.cpp
  bool chance(unsigned percent) { return random.below(100) < percent; }
  template <typename T>
  T pick(const std::vector<T> &list) {
    return list[random.below(list.size())];
  }
  /// Favours the end of the list, where the latest values are.
  template <typename T>
  T pickRecent(const std::vector<T> &list) {
    return list[std::max(
        {random.below(list.size()), random.below(list.size())})];
  }
  /// Tries choices, by weight, until one works.
  bool choose(std::initializer_list<Choice> choices);
  std::string makeName(llvm::StringRef stem);
  Scalars makeScalars(const Types &types, llvm::StringRef stem);
  void emit(llvm::StringRef pattern, Pieces pieces = {});
  /// Emits an op, with names for its results in front. The results of an op
  /// with a region join the scope only when it has ended; see `expose`.
  Scalars begin(const Types &types, llvm::StringRef pattern, Pieces pieces);
  void expose(const Scalars &scalars);
  Scalar define(DataType type, llvm::StringRef pattern, Pieces pieces);
  Scalar apply(llvm::StringRef op, const Scalar &x, const Scalar &y);
  void emitValues(llvm::StringRef terminator, const Scalars &values);
  Scalar constant(DataType type, uint64_t bits);
  Scalar index(int64_t value) { return constant(DataType::Index, value); }
  bool hasRoom() const { return fuel > 0 && scope.nesting < 5; }

  // Expressions.cpp
  DataType drawType();
  Types drawTypes(DataType first);
  Scalar draw(DataType type);
  Scalars draw(const Types &types);
  Scalar drawLeaf(DataType type);
  Scalar drawOp(DataType type);
  /// A value that is computed from `x`.
  Scalar drawUpdate(const Scalar &x);
  Scalar convert(const Scalar &x, DataType type);
  Scalar drawIndex(const Extent &size);
  Extent drawConstantExtent(int64_t limit);
  Extent drawExtent(int64_t limit);
  Extents drawExtents(size_t count, int64_t limit, bool areConstant = false);

  // Arrays.cpp
  std::optional<Array> findArray(ArrayTest test);
  /// The same, as a value that can be passed on: with no axis fixed.
  std::optional<Array> findWholeArray(ArrayTest test);
  std::vector<std::string> drawIndices(const Array &array);
  Scalar load(const Array &array);
  bool writeStore();
  std::string getAtomicName(const Array &array) const;
  bool writeAtomic();
  bool writeView();
  Array addParameter(DataType type, const Extents &sizes, BufferAccess access);
  Array addConstantArray(DataType type);
  Array addInput(DataType type, const Extents &sizes);
  Array addOutput(DataType type, const Extents &sizes);
  Array addOutput();
  bool writeLibraryOp();

  // Control.cpp. Those that take types give values of them, and may take none.
  void writeStatement();
  void writeStatements();
  int64_t getTripLimit() const;
  /// Extents that mostly match the free axes of an array to be written.
  Extents drawLoopExtents(const std::optional<Array> &output, size_t count,
                          int64_t limit);
  bool hasOutput() const;
  void enterLoop(const Box &box);
  Scalars writeBlock(const Types &types, const Scalars &carried = {});
  Scalars writeIf(const Types &types);
  Scalars writeFor(const Types &types);
  Scalars writeWhile(const Types &types);
  Scalars writeCall(const Types &types);
  std::string declareInCallee(Array &array,
                              std::map<std::string, Extent> &sizeNames);
  bool writeCheck();

  // Forms.cpp
  /// An array that the iterations of a form will write, and how they share it.
  struct Claim {
    Array array;
    bool isContended;
    bool isTransposed;
    /// Which one-to-one function of its index an iteration takes.
    unsigned permutation;
  };
  std::vector<Claim> drawClaims();
  void grant(llvm::ArrayRef<Claim> claims, const Box &box, bool mayWrite);
  Scalar flatten(const Box &box);
  bool mayStartForm() const;
  int64_t getFormLimit() const;
  Box drawBox(const std::optional<Array> &output = std::nullopt);
  Box makeBox(const Extents &extents, llvm::StringRef stem = "i");
  void enterForm(const Box &box, bool isSerial);
  void hideRoot(unsigned root);
  void writeCombiner(const Types &types, const Box &box);
  Scalars combine(const Scalars &left, const Scalars &right);
  bool writeMap();
  Scalars writeReduce(const Types &types);
  Scalars writeContract(const Types &types);
  bool writeScan();
  std::vector<Array> findDestinations(std::optional<size_t> rank);
  bool writeScatter();
  bool writePairwise();

  // Chains.cpp
  struct Chain;
  Extent addUndeclaredExtent(int64_t size);
  Extent drawChainExtent(const Extent &extent);
  std::string formatElement(const Chain &chain, const Array &array,
                            const Scalar &row, const Scalar &column);
  Scalar loadFromChain(const Chain &chain, Scalar row, Scalar column);
  Scalar drawChainValue(const Chain &chain, const Scalar &row,
                        const Scalar &column);
  Scalar writeChainFold(const Chain &chain, const Scalar *row = nullptr,
                        const Scalar *column = nullptr);
  void drawChainTarget(Chain &chain, bool hasColumns);
  void storeToChain(const Chain &chain, Scalar value, const Scalar &row,
                    const Scalar &column);
  void writeChainMap(Chain &chain);
  void writeChainAccumulation(Chain &chain);
  void writeChainView(Chain &chain);
  void writeChainStages(Chain &chain);
  void writeChain();

  // Dispatch.cpp
  struct Workgroup;
  bool writeDispatch();
  void writePhase(const Workgroup &workgroup);
  void writeTransfer(const Workgroup &workgroup, const Array &target,
                     const std::optional<Array> &source);
  Scalar drawBetweenPhases(const Workgroup &workgroup);
  void writePhases(const Workgroup &workgroup, unsigned depth);

  Random &random;
  /// The types that the program is mostly about.
  Types palette;
  Types allowedTypes;
  bool usesCompositions;
  /// Varies which kind of atomic goes with which buffer.
  uint64_t atomicOffset;
  /// Once this many more ops are written, only what is needed to finish is.
  int fuel = 0;
  unsigned nameCount = 0;
  unsigned rootCount = 0;
  unsigned indent = 1;
  Scope scope;
  std::string body;
  std::string callees;
  std::vector<Declaration> parameters;
  std::vector<Array> returned;
};

} // namespace vyre::conform::generator

#endif // VYRE_CONFORM_CASES_RANDOM_WRITER_H
