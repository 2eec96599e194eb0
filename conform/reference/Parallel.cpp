// The parallel forms of records/Parallel.td, and `tensor_matmul`.
//
// A combiner has no effect and cannot fail a check, so when it runs is free.
// It belongs to no iteration, and so races with every iteration's writes.

#include "conform/reference/Machine.h"

#include "ir/core/Try.h"

#include <unordered_map>

using namespace vyre;
using namespace vyre::reference;

using SlotRange = llvm::ArrayRef<Slot>;

static Indices getBox(const Frame &frame, const Instruction &form) {
  return frame.getSizes(
      SlotRange(form.operands).take_front(form.bodies[0].arguments.size()));
}

/// A form's initial values or destinations, which follow its extents.
static SlotRange getRest(const Instruction &form) {
  return SlotRange(form.operands).drop_front(form.bodies[0].arguments.size());
}

static Element getYield(const Frame &frame, const Instruction &form) {
  return frame.get(form.bodies[0].yielded);
}

static Element readRow(const Buffer &table, int64_t row) {
  int64_t width = table.getShape().back();
  const auto *first =
      reinterpret_cast<const uint64_t *>(table.getBytes().data()) + row * width;
  return {first, first + width};
}

static void writeRow(const Buffer &table, int64_t row, const Element &element) {
  llvm::copy(element, reinterpret_cast<uint64_t *>(table.getBytes().data()) +
                          row * table.getShape().back());
}

Result<Buffer> Machine::allocateTable(Op op, Indices extents,
                                      size_t width) const {
  int64_t rows = llvm::is_contained(extents, 0) ? 0 : 1;
  for (int64_t extent : extents)
    if (llvm::MulOverflow(rows, extent, rows))
      rows = INT64_MAX;
  Result<Buffer> table =
      Buffer::allocate(DataType::U64, {rows, static_cast<int64_t>(width)});
  if (!table)
    return fail(op, ErrorCode::OutOfMemory,
                "the reference has no room for a box of " +
                    formatIndices(extents));
  return table;
}

Status Machine::runBody(Frame &frame, Op op, const Indices &index) {
  frame.set(op.bodies[0].arguments, index);
  return execute(frame, op.bodies[0].entry);
}

Status Machine::runCombiner(Frame &frame, Op op, Element &left,
                            const Element &right) {
  const Body &combiner = op.bodies[1];
  frame.set(combiner.arguments, left);
  frame.set(SlotRange(combiner.arguments).drop_front(left.size()), right);
  VYRE_TRY(execute(frame, combiner.entry));
  for (size_t i = 0; i < left.size(); ++i)
    left[i] = frame.scalars[combiner.yielded[i]];
  return {};
}

/// `left = combine(left, tree)`, unless the tree is empty.
template <typename Tree>
static Status combineTotal(Element &left, Tree &tree, Combine combine) {
  if (tree.isEmpty())
    return {};
  VYRE_LET(total, tree.getTotal(combine));
  return combine(left, total);
}

Status Machine::runMap(Frame &frame, Op op) {
  RaceDetector::Form form(races);
  return forEachIndex(getBox(frame, op), [&](const Indices &index) {
    form.beginIteration();
    return runBody(frame, op, index);
  });
}

Status Machine::runReduce(Frame &frame, Op op) {
  RaceDetector::Form form(races);
  auto combine = [&](Element &left, const Element &right) {
    form.beginIteration();
    return runCombiner(frame, op, left, right);
  };
  auto reduce = [&](auto tree) -> Status {
    VYRE_TRY(
        forEachIndex(getBox(frame, op), [&](const Indices &index) -> Status {
          form.beginIteration();
          VYRE_TRY(runBody(frame, op, index));
          return tree.append(getYield(frame, op), combine);
        }));
    Element result = frame.get(getRest(op));
    VYRE_TRY(combineTotal(result, tree, combine));
    frame.set(op.results, result);
    return {};
  };
  return llvm::cast<ReduceOp>(op.op).getOrder() == Order::Halving
             ? reduce(HalvingTree())
             : reduce(AdjacentTree());
}

Status Machine::runScan(Frame &frame, Op op) {
  Indices box = getBox(frame, op);
  VYRE_LET(table, allocateTable(op, box, op.bodies[0].yielded.size()));
  RaceDetector::Form form(races);
  int64_t count = 0;
  VYRE_TRY(forEachIndex(box, [&](const Indices &index) -> Status {
    form.resumeIteration(count);
    VYRE_TRY(runBody(frame, op, index));
    writeRow(table, count++, getYield(frame, op));
    return {};
  }));

  form.resumeIteration(-1);
  auto combine = [&](Element &left, const Element &right) {
    return runCombiner(frame, op, left, right);
  };
  for (int64_t start = 0; start < count; start += scanTileSize) {
    AdjacentTree tile;
    for (int64_t i = start; i < std::min(start + scanTileSize, count); ++i) {
      VYRE_TRY(tile.append(readRow(table, i), combine));
      VYRE_LET(prefix, tile.getTotal(combine));
      if (start != 0) {
        Element carried = readRow(table, start - 1);
        VYRE_TRY(combine(carried, prefix));
        prefix = std::move(carried);
      }
      writeRow(table, i, prefix);
    }
  }

  const Body &consumer = op.bodies[2];
  int64_t position = 0;
  return forEachIndex(box, [&](const Indices &index) {
    form.resumeIteration(position);
    frame.set(consumer.arguments, index);
    frame.set(SlotRange(consumer.arguments).drop_front(index.size()),
              readRow(table, position++));
    return execute(frame, consumer.entry);
  });
}

// The body writes no outer buffer, so its iterations cannot race.
Status Machine::runContract(Frame &frame, Op op) {
  auto contract = llvm::cast<ContractOp>(op.op);
  struct Arithmetic {
    ScalarFunction add, mul, fma;
  };
  llvm::SmallVector<Arithmetic, 2> fused;
  if (contract.isFused())
    for (mlir::Value result : contract.getResults()) {
      DataType type = getDataType(result);
      fused.push_back(
          {{Opcode::Add, type}, {Opcode::Mul, type}, {Opcode::Fma, type}});
    }

  auto combine = [&](Element &left, const Element &right) -> Status {
    for (size_t i = 0; i < fused.size(); ++i)
      left[i] = fused[i].add(left[i], right[i]);
    return fused.empty() ? runCombiner(frame, op, left, right) : Status();
  };
  // An accumulator that is empty starts from the term.
  auto accumulate = [&](Element &sum, const Element &term) -> Status {
    if (sum.empty()) {
      for (size_t i = 0; i < op.results.size(); ++i)
        sum.push_back(fused.empty()
                          ? term[i]
                          : fused[i].mul(term[2 * i], term[2 * i + 1]));
      return {};
    }
    for (size_t i = 0; i < fused.size(); ++i)
      sum[i] = fused[i].fma(term[2 * i], term[2 * i + 1], sum[i]);
    return fused.empty() ? combine(sum, term) : Status();
  };

  bool isBlocked = contract.getOrder() == Order::Blocked;
  Element result = frame.get(getRest(op));
  Element block;
  AdjacentTree blocks;
  int64_t count = 0;
  VYRE_TRY(forEachIndex(getBox(frame, op), [&](const Indices &index) -> Status {
    VYRE_TRY(runBody(frame, op, index));
    VYRE_TRY(accumulate(isBlocked ? block : result, getYield(frame, op)));
    if (isBlocked && ++count % accumulationBlockSize == 0)
      return blocks.append(std::exchange(block, {}), combine);
    return {};
  }));
  if (!block.empty())
    VYRE_TRY(blocks.append(block, combine));
  VYRE_TRY(combineTotal(result, blocks, combine));
  frame.set(op.results, result);
  return {};
}

namespace {
/// A position of a `scatter` that has received a term.
struct Bin {
  Indices position;
  Element value = {};
  /// For `blocked`: the terms of block `blockNumber`, and the blocks before.
  Element block = {};
  int64_t blockNumber = -1;
  AdjacentTree blocks = {};

  Status addBlocked(int64_t number, Element term, Combine combine) {
    if (number == blockNumber)
      return combine(block, term);
    VYRE_TRY(closeBlock(combine));
    block = std::move(term);
    blockNumber = number;
    return {};
  }
  Status closeBlock(Combine combine) {
    return block.empty() ? Status() : blocks.append(block, combine);
  }
};

struct HashIndices {
  size_t operator()(const Indices &indices) const {
    return llvm::hash_combine_range(indices);
  }
};
} // namespace

Status Machine::runScatter(Frame &frame, Op op) {
  SlotRange destinations = getRest(op);
  SlotRange yielded = op.bodies[0].yielded;
  bool isBlocked = llvm::cast<ScatterOp>(op.op).getOrder() == Order::Blocked;
  auto combine = [&](Element &left, const Element &right) {
    return runCombiner(frame, op, left, right);
  };

  // The bodies and combiners, which only read, count as one iteration, and each
  // final store as another. That makes exactly the races that the record names.
  RaceDetector::Form form(races);
  std::vector<Bin> bins;
  std::unordered_map<Indices, size_t, HashIndices> binNumbers;
  int64_t count = 0;
  VYRE_TRY(forEachIndex(getBox(frame, op), [&](const Indices &index) -> Status {
    int64_t blockNumber = count++ / accumulationBlockSize;
    VYRE_TRY(runBody(frame, op, index));
    auto position = frame.get<Indices>(yielded.drop_back(destinations.size()));
    Element term = frame.get(yielded.take_back(destinations.size()));
    for (Slot destination : destinations)
      if (!findElement(op, frame.views[destination], position).memory)
        return {};
    auto [number, isNew] = binNumbers.try_emplace(position, bins.size());
    if (isNew) {
      bins.push_back({position});
      for (Slot destination : destinations)
        bins.back().value.push_back(
            findElement(op, frame.views[destination], position).read());
    }
    Bin &bin = bins[number->second];
    return isBlocked ? bin.addBlocked(blockNumber, std::move(term), combine)
                     : combine(bin.value, term);
  }));
  for (Bin &bin : bins) {
    VYRE_TRY(bin.closeBlock(combine));
    VYRE_TRY(combineTotal(bin.value, bin.blocks, combine));
  }

  for (const Bin &bin : bins)
    for (auto [destination, bits] : llvm::zip_equal(destinations, bin.value)) {
      form.beginIteration();
      VYRE_TRY(store(
          op, findElement(op, frame.views[destination], bin.position), bits));
    }
  return {};
}

Status Machine::runPairwise(Frame &frame, Op op) {
  int64_t count = frame.getSizes(op.operands[0]).front();
  SlotRange destinations = SlotRange(op.operands).drop_front();
  SlotRange yielded = op.bodies[0].yielded;
  VYRE_LET(table, allocateTable(op, {count}, destinations.size()));
  for (int64_t i = 0; i < count; ++i) {
    if (++steps > stepLimit)
      return failForSteps(op);
    Element own;
    for (Slot destination : destinations)
      own.push_back(findElement(op, frame.views[destination], {i}).read());
    writeRow(table, i, own);
  }

  auto contribute = [&](int64_t i, const Element &term) -> Status {
    Element value = readRow(table, i);
    VYRE_TRY(runCombiner(frame, op, value, term));
    writeRow(table, i, value);
    return {};
  };
  // In this order each element meets its partners in ascending order.
  for (int64_t lower = 0; lower < count; ++lower)
    for (int64_t higher = lower + 1; higher < count; ++higher) {
      VYRE_TRY(runBody(frame, op, {lower, higher}));
      Element forLower = frame.get(yielded.take_front(destinations.size()));
      Element forHigher = frame.get(yielded.take_back(destinations.size()));
      VYRE_TRY(contribute(lower, forLower));
      VYRE_TRY(contribute(higher, forHigher));
    }

  RaceDetector::Form form(races);
  for (int64_t i = 0; i < count; ++i) {
    form.beginIteration();
    for (auto [destination, bits] :
         llvm::zip_equal(destinations, readRow(table, i)))
      VYRE_TRY(store(op, findElement(op, frame.views[destination], {i}), bits));
  }
  return {};
}

Status Machine::runTensorMatmul(Frame &frame, Op op) {
  const View &a = frame.views[op.operands[0]];
  const View &b = frame.views[op.operands[1]];
  const View &c = frame.views[op.operands[2]];
  const NumberFormat &input = NumberFormat::get(getTypeOf(op.op));
  RaceDetector::Form form(races);
  return forEachIndex(c.sizes, [&](const Indices &index) -> Status {
    // Reading and storing count as two iterations, since an element of `c` may
    // not be even one of its own factors.
    form.beginIteration();
    double sum = 0;
    for (int64_t k = 0; ++steps <= stepLimit && k < a.sizes[1]; ++k) {
      Place x = findElement(op, a, {index[0], k});
      Place y = findElement(op, b, {k, index[1]});
      VYRE_TRY(access(op, x, AccessKind::Read));
      VYRE_TRY(access(op, y, AccessKind::Read));
      sum += input.toReal(x.read()) * input.toReal(y.read());
    }
    if (steps > stepLimit)
      return failForSteps(op);
    form.beginIteration();
    return store(op, findElement(op, c, index),
                 NumberFormat::get(DataType::F32).round(sum));
  });
}
