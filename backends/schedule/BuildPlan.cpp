#include "backends/schedule/Host.h"

#include "backends/schedule/Sched.h"
#include "dialects/Diagnostics.h"
#include "dialects/Failure.h"

#include "dialects/fuse/Fuse.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace vyre;
using plan::Operator;
using plan::Register;

namespace {
class PlanBuilder {
public:
  plan::Plan build(FuncOp function);

private:
  using Registers = std::vector<Register>;

  /// A value's register or, for a buffer, its slot.
  uint32_t get(Value value);
  Registers get(ValueRange values);
  template <typename Action>
  void add(Action action) {
    steps->push_back({std::move(action)});
  }
  Register constant(int64_t value);
  Register compute(Operator op, Registers operands);
  /// All at once: a target may also be a source.
  void assign(const Registers &targets, const Registers &sources);
  /// The steps that `emit` adds.
  plan::Steps collect(function_ref<void()> emit);

  void addBlock(Block &block);
  /// Adds a region, and assigns what it yields.
  void addRegion(Region &region, ValueRange targets);
  void addOp(Operation *op);
  Register computeScalar(Operation *op);
  void addFor(ForOp loop);
  void addWhile(WhileOp loop);
  void addRun(sched::RunOp run);
  void addRaise(sched::RaiseOp raise);
  void addArray(ArrayOp array);

  plan::Plan result;
  plan::Steps *steps = &result.steps;
  llvm::DenseMap<Value, uint32_t> places;
};
} // namespace

uint32_t PlanBuilder::get(Value value) {
  uint32_t &count = isa<BufferType>(value.getType()) ? result.slotCount
                                                     : result.registerCount;
  auto [entry, isNew] = places.try_emplace(value, count);
  count += isNew;
  return entry->second;
}

PlanBuilder::Registers PlanBuilder::get(ValueRange values) {
  Registers registers;
  for (Value value : values)
    registers.push_back(get(value));
  return registers;
}

Register PlanBuilder::constant(int64_t value) {
  add(plan::Set{result.registerCount, value});
  return result.registerCount++;
}

Register PlanBuilder::compute(Operator op, Registers operands) {
  add(plan::Compute{op, result.registerCount, std::move(operands)});
  return result.registerCount++;
}

void PlanBuilder::assign(const Registers &targets, const Registers &sources) {
  Registers safe = sources;
  for (Register &source : safe)
    if (llvm::is_contained(targets, source))
      source = compute(Operator::Move, {source});
  for (auto [target, source] : llvm::zip_equal(targets, safe))
    add(plan::Compute{Operator::Move, target, {source}});
}

plan::Steps PlanBuilder::collect(function_ref<void()> emit) {
  plan::Steps collected;
  plan::Steps *outer = std::exchange(steps, &collected);
  emit();
  steps = outer;
  return collected;
}

void PlanBuilder::addBlock(Block &block) {
  // A buffer is released after the last op of its block that uses it.
  llvm::DenseMap<Operation *, SmallVector<Value>> lastUses;
  for (Operation &op : block.without_terminator()) {
    if (isa<AllocOp, sched::ScratchOp>(op)) {
      Operation *last = &op;
      for (Operation *user : op.getUsers())
        if (Operation *use = block.findAncestorOpInBlock(*user);
            last->isBeforeInBlock(use))
          last = use;
      lastUses[last].push_back(op.getResult(0));
    }
    addOp(&op);
    for (Value buffer : lastUses.lookup(&op))
      add(plan::Release{get(buffer)});
  }
}

void PlanBuilder::addRegion(Region &region, ValueRange targets) {
  addBlock(region.front());
  assign(get(targets), get(getYielded(region).take_back(targets.size())));
}

void PlanBuilder::addFor(ForOp loop) {
  Register counter = get(loop.getCounter());
  Register upper = get(loop.getUpper());
  Register step = loop.getStep() ? get(loop.getStep()) : constant(1);
  assign({counter}, {get(loop.getLower())});
  assign(get(loop.getCarried()), get(loop.getInits()));
  auto isBetween = [&](Register low, Register high) {
    return compute(Operator::And, {compute(Operator::Lt, {low, high}),
                                   compute(Operator::Lt, {counter, upper})});
  };
  Register proceed = isBetween(constant(0), step);

  plan::Steps body = collect([&] {
    addRegion(loop.getBody(), loop.getCarried());
    // A counter that wraps round has passed the upper bound.
    Register previous = compute(Operator::Move, {counter});
    add(plan::Compute{Operator::Add, counter, {counter, step}});
    assign({proceed}, {isBetween(previous, counter)});
  });
  add(plan::Loop{{}, proceed, std::move(body)});
  assign(get(loop.getResults()), get(loop.getCarried()));
}

void PlanBuilder::addWhile(WhileOp loop) {
  Region &before = loop.getBefore();
  Region &after = loop.getAfter();
  assign(get(before.getArguments()), get(loop.getInits()));
  plan::Steps test = collect([&] { addRegion(before, after.getArguments()); });
  plan::Steps body = collect([&] { addRegion(after, before.getArguments()); });
  add(plan::Loop{std::move(test), get(getYielded(before)[0]), std::move(body)});
  assign(get(loop.getResults()), get(after.getArguments()));
}

void PlanBuilder::addRun(sched::RunOp run) {
  plan::Dispatch dispatch{static_cast<uint32_t>(result.kernels.size()),
                          get(run.getGroups()),
                          get(run.getGrain()),
                          {},
                          {}};
  for (Value input : run.getInputs())
    (isa<BufferType>(input.getType()) ? dispatch.buffers : dispatch.scalars)
        .push_back(get(input));
  add(std::move(dispatch));
  result.kernels.push_back({run.getKernel().str(),
                            run.getSize(),
                            run.getSubgroupSize(),
                            toLocation(run.getLoc()),
                            {}});
}

void PlanBuilder::addRaise(sched::RaiseOp raise) {
  Register site = get(raise.getSite());
  Register failure =
      compute(Operator::Add,
              {site, constant(static_cast<int64_t>(result.failures.size()))});
  add(plan::Raise{
      compute(Operator::Select,
              {compute(Operator::Ne, {site, constant(0)}), failure, site})});
  for (auto [code, message, place] : llvm::zip_equal(
           raise.getCodes(), raise.getMessages(), raise.getPlaces()))
    result.failures.push_back(getCheckFailure(code, cast<StringAttr>(message),
                                              cast<LocationAttr>(place)));
}

void PlanBuilder::addArray(ArrayOp array) {
  ArrayRef<int64_t> elements = array.getElements();
  auto storage = std::make_shared<std::vector<uint64_t>>(elements.size());
  Buffer contents =
      *Buffer::wrap(getDataType(array.getType()), {std::ssize(*storage)},
                    storage->data(), {}, storage);
  for (auto [position, bits] : llvm::enumerate(elements))
    contents.setBits(static_cast<int64_t>(position), bits);
  result.constants.push_back({get(array.getResult()), std::move(contents)});
}

Register PlanBuilder::computeScalar(Operation *op) {
  using enum Operator;
  Registers operands = get(op->getOperands());
  Register x = operands.front(), y = operands.back();
  DataType type = getDataType(op->getResult(0));
  Opcode opcode = getOpcode(op);
  Register value = 0;
  if (std::optional<Operator> simple = getHostOperator(op)) {
    value = compute(*simple, operands);
  } else if (opcode == Opcode::Neg) {
    value = compute(Sub, {constant(0), x});
  } else if (opcode == Opcode::Not) {
    value = compute(Xor, {x, constant(type == DataType::Bool ? 1 : -1)});
  } else {
    // A saturating difference: x is first kept to where subtracting is safe.
    Register zero = constant(0);
    Register low = compute(Add, {constant(INT64_MIN), compute(Max, {y, zero})});
    Register high =
        compute(Add, {constant(INT64_MAX), compute(Min, {y, zero})});
    value = compute(Sub, {compute(Min, {compute(Max, {x, low}), high}), y});
  }
  unsigned width = getBitWidth(type);
  if (type == DataType::Bool || width == 64)
    return value;
  Register bias = constant(isSigned(type) ? int64_t{1} << (width - 1) : 0);
  Register mask = constant(static_cast<int64_t>(llvm::maxUIntN(width)));
  return compute(Sub,
                 {compute(And, {compute(Add, {value, bias}), mask}), bias});
}

void PlanBuilder::addOp(Operation *op) {
  using Property = plan::Inspect::Property;
  auto inspect = [&](Property property, auto query) {
    add(plan::Inspect{property, get(query.getResult()), get(query.getBuffer()),
                      query.getAxis()});
  };
  TypeSwitch<Operation *>(op)
      .Case([&](ConstOp constant) {
        DataType type = getDataType(constant.getType());
        add(plan::Set{
            get(constant.getResult()),
            llvm::SignExtend64(constant.getBits(),
                               isSigned(type) ? getBitWidth(type) : 64)});
      })
      .Case([&](DimOp dim) { inspect(Property::Size, dim); })
      .Case([&](sched::StrideOp stride) { inspect(Property::Stride, stride); })
      .Case([&](sched::AddressOp address) {
        add(plan::Inspect{Property::Address, get(address.getResult()),
                          get(address.getBuffer())});
      })
      .Case<AllocOp, sched::ScratchOp>([&](auto alloc) {
        add(plan::Allocate{get(alloc.getResult()), getDataType(alloc.getType()),
                           get(op->getOperands()),
                           isa<AllocOp>(op) &&
                               !op->hasAttr(overwrittenAttrName),
                           toLocation(op->getLoc())});
      })
      .Case([&](sched::ReadOp read) {
        if (!read->use_empty())
          add(plan::Read{get(read.getResult()), get(read.getBuffer()),
                         static_cast<int64_t>(read.getElement())});
      })
      .Case([&](IfOp branch) {
        auto addBranch = [&](Region &region) {
          return collect([&] { addRegion(region, branch.getResults()); });
        };
        add(plan::Branch{get(branch.getCondition()),
                         addBranch(branch.getThenRegion()),
                         addBranch(branch.getElseRegion())});
      })
      .Case([&](ForOp loop) { addFor(loop); })
      .Case([&](WhileOp loop) { addWhile(loop); })
      .Case([&](ArrayOp array) { addArray(array); })
      .Case([&](sched::RunOp run) { addRun(run); })
      .Case([&](sched::RaiseOp raise) { addRaise(raise); })
      .Default(
          [&](Operation *) { places[op->getResult(0)] = computeScalar(op); });
}

plan::Plan PlanBuilder::build(FuncOp function) {
  using Property = plan::Inspect::Property;

  result.slotCount = function.getParameters().size();
  for (BlockArgument parameter : function.getParameterValues()) {
    uint32_t position = parameter.getArgNumber();
    if (isa<BufferType>(parameter.getType()))
      places[parameter] = position;
    else
      add(plan::Inspect{Property::Scalar, get(parameter), position});
    for (auto [axis, size] :
         llvm::enumerate(function.getParameter(position).getShape()))
      if (std::optional<size_t> named = ParameterAttr::decodeNamedSize(size);
          named && !places.contains(function.getNamedSizes()[*named]))
        add(plan::Inspect{Property::Size, get(function.getNamedSizes()[*named]),
                          position, static_cast<uint32_t>(axis)});
  }
  addBlock(function.getBody().front());
  result.results = get(getYielded(function.getBody()));
  return std::move(result);
}

plan::Plan vyre::buildPlan(FuncOp function) {
  return PlanBuilder().build(function);
}
