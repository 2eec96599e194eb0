// Turns one function into C that runs on one thread, in reference order.
//
// No text of the program reaches the C. Values are numbered, and an op that
// fails reports its own number, so no name or message can become code.

#ifndef C_BACKEND_EMITTER_H
#define C_BACKEND_EMITTER_H

#include <vyre/dyn/Tree.h>

#include <functional>
#include <map>

namespace c_backend {

/// A C expression of type `word`.
using Word = std::string;
using Words = std::vector<Word>;

/// The C defines
///
///   int run(const struct host *, const word *in, word *out)
///
/// `in` holds the address of each parameter, and then the size and stride of
/// each of its axes. `out` receives each scalar result, and the handle of each
/// buffer. It returns 0, or 1 more than the position in `sites` of the op that
/// failed.
struct Translation {
  std::string code;
  std::vector<const vyre::dyn::Node *> sites;
};

/// `function` must hold primitives of category A alone, and outlive the result.
Translation translate(const vyre::dyn::Function &function);

class Emitter {
public:
  Translation run(const vyre::dyn::Function &function);

private:
  using Node = vyre::dyn::Node;
  using Region = vyre::dyn::Region;
  using Value = vyre::dyn::Value;
  using Values = vyre::dyn::Values;
  using Action = std::function<void()>;

  /// A buffer, or with `view` set a view of that op's first operand.
  struct Array {
    Words sizes;
    const Node *view = nullptr;
    Word address = {};
    Words strides = {};
    Word handle = {};
  };

  /// Scratch memory that holds `width` words for each element.
  struct Table {
    Word address;
    size_t width;

    Words operator[](const Word &row) const;
  };

  // Emitter.cpp
  static Word describe(vyre::DataType type);
  static Word apply(std::string_view op, vyre::DataType type,
                    const Words &operands);
  void line(const std::string &text) { body += text + "\n"; }
  void block(const std::string &head, const Action &inside);
  Word declare();
  Word let(const Word &value);
  Words let(const Words &values);
  void assign(const Words &targets, const Words &values);
  Words get(const Values &list) const;
  void bind(const Values &list, const Words &words);
  std::string fail(const Node &node);
  void loop(const Word &count, const std::function<void(Word)> &inside);
  /// Gives the operands of the region's terminator.
  Words emit(const Region &region, const Words &arguments);
  Words emit(const Node &node);
  Words emitScalar(const Node &node);
  Words emitIf(const Node &node);
  Words emitFor(const Node &node);
  Words emitWhile(const Node &node);

  // Memory.cpp
  Words clampAll(const Words &sizes);
  Array allocate(const Node &node, vyre::DataType type, const Words &sizes);
  Table allocateTable(const Node &node, const Word &rows, size_t width);
  Words mapToSource(const Array &view, const Words &indices);
  /// The address of an element, or 0 if it is out of bounds.
  Word locate(Value buffer, Words indices);
  Words emitMemory(const Node &node);
  Words emitAtomic(const Node &node);
  void emitView(const Node &node);

  // Forms.cpp
  Word count(const Words &extents);
  /// `inside` receives the indices, and their row-major position.
  void forEachIndex(const Words &extents,
                    const std::function<void(Words, Word)> &inside);
  Words combine(const Node &form, const Words &left, const Words &right);
  Table collect(const Node &form, const Words &extents, size_t width);
  void foldAdjacent(const Node &form, const Table &table, const Word &rows);
  void foldHalving(const Node &form, const Table &table, const Word &rows);
  Words emitReduce(const Node &node);
  Words emitContract(const Node &node);
  void emitScan(const Node &node);
  void emitScatter(const Node &node);
  void emitPairwise(const Node &node);
  void emitDispatch(const Node &node);
  void emitBarrier();
  Words emitParallel(const Node &node);

  /// The invocations of a workgroup take turns, so each keeps its variables in
  /// a frame. Word 0 of a frame says after which barrier it goes on.
  struct Frame {
    Word address;
    size_t size = 1;
    /// The prefix of the labels.
    std::string label;
    size_t barriers = 0;
  };

  std::string declarations;
  std::string body;
  size_t variableCount = 0;
  std::optional<Frame> frame;
  std::map<uint64_t, Word> scalars;
  std::map<uint64_t, Array> arrays;
  std::vector<const Node *> sites;
};

Word literal(uint64_t bits);
std::string join(const Words &words);
Words concat(Words first, const Words &second);
/// `count` words from `start` on, or as many as there are.
Words cut(const Words &words, size_t start, size_t count = SIZE_MAX);

} // namespace c_backend

#endif // C_BACKEND_EMITTER_H
