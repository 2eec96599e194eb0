// Writes one random program of naive loop nests as text, for lifting to work
// on.
//
// Most indices and statements are those of a liftable loop, and a few miss by a
// little. Sequential code cannot race, so every program is valid. As in
// Writer.h, two draws in one expression must be in a braced list.

#ifndef VYRE_CONFORM_CASES_RANDOM_NESTS_H
#define VYRE_CONFORM_CASES_RANDOM_NESTS_H

#include "conform/cases/random/Writer.h"

namespace vyre::conform::generator {

class NestWriter {
public:
  /// If `isExact`, the values are `f64`, and only added, subtracted, multiplied
  /// and compared; and no permission is granted.
  NestWriter(Random &random, Track track, bool isExact = false);

  std::string writeProgram();
  llvm::ArrayRef<Declaration> getParameters() const { return parameters; }

private:
  using Name = std::string;
  using Names = std::vector<Name>;
  struct Table {
    Name name;
    Extents sizes;
    bool isWritable;
    /// It has rank 1, and stands for a table of these sizes.
    bool isFlat = false;
  };
  /// A buffer and its indices, as in `%a[%i, %j]`.
  using Element = std::string;
  struct Scope {
    Box counters = {};
    Names values = {};
    std::vector<Table> tables = {};
    int64_t work = 1;
  };
  /// Writes a trip's code for some carried values, and gives their next values.
  struct Carry {
    Scalars inits;
    std::function<Names(const Scalars &)> step;
  };

  // NestExpressions.cpp
  bool chance(unsigned percent) { return random.below(100) < percent; }
  template <typename T>
  T pick(const std::vector<T> &list) {
    return list[random.below(list.size())];
  }
  void emit(llvm::StringRef pattern, Pieces pieces = {});
  Name define(llvm::StringRef pattern, Pieces pieces);
  Name makeName();
  Name constant(int64_t value, DataType of);
  Name apply(llvm::StringRef op, const Name &x, const Name &y, DataType of);
  Name shift(const Name &index, int64_t amount);
  Name drawIndex(const Extent &size, Names &used);
  Name flatten(const Name &row, const Extent &width, const Name &column);
  Element drawElement(const Table &table, Names indices = {});
  Table drawTable(bool isWritten);
  Name load(const Element &element);
  void store(const Name &value, const Element &element);
  Name drawValue(unsigned depth = 0);
  Name drawCondition();
  Name drawCombiner();
  Name combine(const Name &running, const Name &combiner);

  // Nests.cpp
  Carry drawCarry();
  Carry drawChoice();
  void writeLoop(const Extent &extent, const std::vector<Carry> &carries,
                 llvm::function_ref<void()> writeBody);
  void writeNest(std::vector<Carry> carries = {});
  void writeUpdate(const Element &element);
  void writeScratch();
  void writeInOrder(const Extent &extent, llvm::function_ref<void(Name)> body);
  void writePairs();
  void writeStatement();
  Extent drawExtent();
  bool hasRoom() const;

  Random &random;
  bool isExact;
  DataType type;
  /// How often, in percent, a draw departs from the liftable shape.
  unsigned missRate;
  Extents extents;
  std::vector<Declaration> parameters;
  Scope scope;
  Scalars results;
  std::string body;
  unsigned indent = 1;
  unsigned nameCount = 0;
};

} // namespace vyre::conform::generator

#endif // VYRE_CONFORM_CASES_RANDOM_NESTS_H
