// Buffers, views and accesses. A chain of views is known when the C is written,
// so each access spells out its own arithmetic and checks.

#include "Emitter.h"

#include <algorithm>

using namespace c_backend;
using namespace vyre;
using namespace vyre::dyn;

Words Emitter::Table::operator[](const Word &row) const {
  Words words(width);
  for (size_t i = 0; i < width; ++i)
    words[i] = "((word *)" + address + ")[(" + row + ") * " + literal(width) +
               " + " + literal(i) + "]";
  return words;
}

Words Emitter::clampAll(const Words &sizes) {
  Words clamped(sizes.size());
  std::ranges::transform(sizes, clamped.begin(), [&](const Word &size) {
    return let("clamp(" + size + ")");
  });
  return clamped;
}

/// The host owns the memory, and frees it when the op runs again or the run
/// ends.
Emitter::Array Emitter::allocate(const Node &node, DataType type,
                                 const Words &sizes) {
  Array array{.sizes = sizes,
              .address = declare(),
              .strides = Words(sizes.size()),
              .handle = declare()};
  line("if (!host->allocate(" +
       join({"host->context", "&" + array.handle, "&" + array.address,
             std::to_string(static_cast<int>(type)),
             std::to_string(sizes.size()),
             "(word[]){" + join(concat(sizes, {"0"})) + "}"}) +
       ")) " + fail(node));
  for (size_t axis = sizes.size(); axis-- != 0;)
    array.strides[axis] =
        axis + 1 == sizes.size()
            ? "1"
            : let(array.strides[axis + 1] + " * " + sizes[axis + 1]);
  return array;
}

Emitter::Table Emitter::allocateTable(const Node &node, const Word &rows,
                                      size_t width) {
  return {allocate(node, DataType::U64, {rows, literal(width)}).address, width};
}

/// May `break` out of the access.
Words Emitter::mapToSource(const Array &view, const Words &indices) {
  const Node &node = *view.view;
  const Words &sizes = arrays.at(node.operands[0].id).sizes;
  Words mapped(sizes.size());
  switch (node.opcode) {
  case Opcode::Slice: {
    Words offsets = get(node.getList(1));
    Words steps = get(node.getList(3));
    steps.resize(sizes.size(), "1");
    for (size_t axis = 0; axis < sizes.size(); ++axis)
      mapped[axis] =
          let(offsets[axis] + " + " + indices[axis] + " * " + steps[axis]);
    return mapped;
  }
  case Opcode::Transpose:
    for (size_t axis = 0; axis < sizes.size(); ++axis)
      mapped[node.numbers[axis]] = indices[axis];
    return mapped;
  case Opcode::Broadcast:
    for (size_t axis = 0; axis < sizes.size(); ++axis)
      mapped[axis] = indices[node.numbers[axis]];
    return mapped;
  case Opcode::Pick:
    return concat(cut(get(node.operands), 1), indices);
  default:
    Word position = let("0");
    for (size_t axis = 0; axis < indices.size(); ++axis)
      assign({position},
             {position + " * " + view.sizes[axis] + " + " + indices[axis]});
    Word total = "1ULL";
    for (const Word &size : sizes)
      total += " * " + size;
    line("if (" + position + " >= clamp(" + total + ")) break;");
    for (size_t axis = sizes.size(); axis-- != 0;) {
      mapped[axis] = let(position + " % " + sizes[axis]);
      line(position + " /= " + sizes[axis] + ";");
    }
    return mapped;
  }
}

Word Emitter::locate(Value buffer, Words indices) {
  Word address = let("0");
  line("do {");
  const Array *array = &arrays.at(buffer.id);
  while (true) {
    // A negative index is a large word.
    for (size_t axis = 0; axis < indices.size(); ++axis)
      line("if (" + indices[axis] + " >= " + array->sizes[axis] + ") break;");
    if (!array->view)
      break;
    indices = mapToSource(*array, indices);
    array = &arrays.at(array->view->operands[0].id);
  }
  Word offset = "0";
  for (size_t axis = 0; axis < indices.size(); ++axis)
    offset += " + " + indices[axis] + " * " + array->strides[axis];
  assign({address}, {array->address + " + (" + offset + ") * " +
                     literal(getByteSize(buffer.type.element))});
  line("} while (0);");
  return address;
}

Words Emitter::emitMemory(const Node &node) {
  Words operands = get(node.operands);
  DataType type =
      (node.results.empty() ? node.operands : node.results)[0].type.element;
  switch (node.opcode) {
  case Opcode::Alloc:
    arrays[node.results[0].id] = allocate(node, type, clampAll(operands));
    return {};
  case Opcode::Array: {
    Words elements(node.numbers.size());
    std::ranges::transform(node.numbers, elements.begin(), literal);
    Word name = "v" + std::to_string(variableCount++);
    declarations += "static const __UINT" +
                    std::to_string(8 * getByteSize(type)) + "_TYPE__ " + name +
                    "[] = {" + join(concat(elements, {"0"})) + "};\n";
    arrays[node.results[0].id] = {.sizes = {literal(elements.size())},
                                  .address = "(word)" + name,
                                  .strides = {"1"}};
    return {};
  }
  case Opcode::Dim:
    return {arrays.at(node.operands[0].id).sizes[node.numbers[0]]};
  case Opcode::Load:
    return {
        let("load(" +
            join({describe(type), locate(node.operands[0], cut(operands, 1))}) +
            ")")};
  default:
    line("store(" +
         join({describe(type), locate(node.operands[1], cut(operands, 2)),
               operands[0]}) +
         ");");
    return {};
  }
}

/// With one thread, every update is atomic.
Words Emitter::emitAtomic(const Node &node) {
  bool compares = node.opcode == Opcode::AtomicCompareExchange;
  Words operands = get(node.operands);
  DataType type = node.results[0].type.element;
  Word address = locate(node.operands[0], cut(operands, compares ? 3 : 2));
  Word old = let("load(" + join({describe(type), address}) + ")");
  std::string_view op = findOpRecord(node.opcode)->name;
  Word updated =
      compares ? old + " == " + operands[1] + " ? " + operands[2] + " : " + old
               : apply(op.substr(op.find('_') + 1), type, {old, operands[1]});
  line("store(" + join({describe(type), address, updated}) + ");");
  return {old};
}

void Emitter::emitView(const Node &node) {
  const Words &source = arrays.at(node.operands[0].id).sizes;
  Words sizes;
  if (node.opcode == Opcode::Transpose) {
    sizes.resize(source.size());
    std::ranges::transform(node.numbers, sizes.begin(),
                           [&](int64_t axis) { return source[axis]; });
  } else if (node.opcode == Opcode::Pick) {
    sizes = cut(source, node.operands.size() - 1);
  } else {
    sizes = clampAll(node.opcode == Opcode::Slice ? get(node.getList(2))
                                                  : cut(get(node.operands), 1));
  }
  arrays[node.results[0].id] = {sizes, &node};
}
