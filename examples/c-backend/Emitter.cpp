// Variables, scalar ops and control flow.

#include "Emitter.h"

#include <algorithm>

using namespace c_backend;
using namespace vyre;
using namespace vyre::dyn;

static constexpr const char *prelude =
#include "Prelude.inc"
    ;

Word c_backend::literal(uint64_t bits) { return std::to_string(bits) + "ULL"; }

std::string c_backend::join(const Words &words) {
  std::string text;
  for (const Word &word : words)
    text += (text.empty() ? "" : ", ") + word;
  return text;
}

Words c_backend::concat(Words first, const Words &second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Words c_backend::cut(const Words &words, size_t start, size_t count) {
  std::span<const Word> rest = std::span(words).subspan(start);
  rest = rest.first(std::min(count, rest.size()));
  return {rest.begin(), rest.end()};
}

/// The number that `TYPE` gives in the prelude.
Word Emitter::describe(DataType type) {
  static const std::map<DataType, int> fractionBits = {{DataType::F16, 10},
                                                       {DataType::BF16, 7},
                                                       {DataType::F32, 23},
                                                       {DataType::F64, 52}};
  return "TYPE(" +
         join({std::to_string(getBitWidth(type)), isSigned(type) ? "1" : "0",
               std::to_string(isFloat(type) ? fractionBits.at(type) : 0)}) +
         ")";
}

Word Emitter::apply(std::string_view op, DataType type, const Words &operands) {
  return (isFloat(type) ? "float_" : "int_") + std::string(op) + "(" +
         join(concat({describe(type)}, operands)) + ")";
}

void Emitter::block(const std::string &head, const Action &inside) {
  line(head + " {");
  inside();
  line("}");
}

/// All variables are declared at the top, so that a `goto` may enter any block.
Word Emitter::declare() {
  if (frame)
    return "((word *)" + frame->address + ")[" + std::to_string(frame->size++) +
           "]";
  Word name = "v" + std::to_string(variableCount++);
  declarations += "word " + name + " = 0;\n";
  return name;
}

Word Emitter::let(const Word &value) {
  Word name = declare();
  line(name + " = " + value + ";");
  return name;
}

Words Emitter::let(const Words &values) {
  Words names(values.size());
  std::ranges::transform(values, names.begin(),
                         [&](const Word &value) { return let(value); });
  return names;
}

/// All at once, since a value may be one of the targets.
void Emitter::assign(const Words &targets, const Words &values) {
  Words copies = targets.size() > 1 ? let(values) : values;
  for (size_t i = 0; i < targets.size(); ++i)
    line(targets[i] + " = " + copies[i] + ";");
}

Words Emitter::get(const Values &list) const {
  Words words(list.size());
  std::ranges::transform(list, words.begin(), [&](const Value &value) {
    return value.type.isBuffer() ? arrays.at(value.id).handle
                                 : scalars.at(value.id);
  });
  return words;
}

void Emitter::bind(const Values &list, const Words &words) {
  for (size_t i = 0; i < words.size(); ++i)
    scalars[list[i].id] = words[i];
}

std::string Emitter::fail(const Node &node) {
  sites.push_back(&node);
  return "return " + std::to_string(sites.size()) + ";";
}

void Emitter::loop(const Word &count, const std::function<void(Word)> &inside) {
  Word i = declare();
  block("for (" + i + " = 0; " + i + " < " + count + "; ++" + i + ")",
        [&] { inside(i); });
}

Words Emitter::emitScalar(const Node &node) {
  Words operands = get(node.operands);
  DataType type = node.operands.back().type.element;
  Word result = describe(node.results[0].type.element);
  switch (node.opcode) {
  case Opcode::Select:
    return {let(operands[0] + " ? " + operands[1] + " : " + operands[2])};
  case Opcode::Bitcast:
    return {let("wrap(" + join({result, operands[0]}) + ")")};
  case Opcode::Cast:
    return {let(apply("cast", type, {result, operands[0]}))};
  default:
    // The prelude gives a unary op a second operand, which it ignores.
    operands.resize(std::max<size_t>(operands.size(), 2), "0");
    return {let(apply(findOpRecord(node.opcode)->name, type, operands))};
  }
}

Words Emitter::emitIf(const Node &node) {
  Words results = let(Words(node.results.size(), "0"));
  block("if (" + get(node.operands)[0] + ")",
        [&] { assign(results, emit(node.regions[0], {})); });
  block("else", [&] { assign(results, emit(node.regions[1], {})); });
  return results;
}

Words Emitter::emitFor(const Node &node) {
  Word counter = let(get(node.getList(0))[0]);
  Word upper = get(node.getList(1))[0];
  Word step = concat(get(node.getList(2)), {"1"})[0];
  Words carried = let(get(node.getList(3)));
  block("while ((integer)" + step + " > 0 && (integer)" + counter +
            " < (integer)" + upper + ")",
        [&] {
          assign(carried, emit(node.regions[0], concat({counter}, carried)));
          // Testing the distance keeps the counter from overflowing.
          line("if (" + upper + " - " + counter + " <= " + step + ") break;");
          line(counter + " += " + step + ";");
        });
  return carried;
}

Words Emitter::emitWhile(const Node &node) {
  Words carried = let(get(node.operands));
  Words results;
  block("for (;;)", [&] {
    Words passed = emit(node.regions[0], carried);
    results = let(cut(passed, 1));
    line("if (!" + passed[0] + ") break;");
    assign(carried, emit(node.regions[1], results));
  });
  return results;
}

Words Emitter::emit(const Node &node) {
  switch (node.opcode) {
  case Opcode::Const: {
    DataType type = node.results[0].type.element;
    unsigned spare = isSigned(type) ? 64 - getBitWidth(type) : 0;
    return {literal(node.numbers[0] << spare >> spare)};
  }
  case Opcode::If:
    return emitIf(node);
  case Opcode::For:
    return emitFor(node);
  case Opcode::While:
    return emitWhile(node);
  case Opcode::Check:
    line("if (!" + get(node.operands)[0] + ") " + fail(node));
    return {};
  default:
    break;
  }
  switch (findOpRecord(node.opcode)->kind) {
  case NodeKind::Memory:
    return emitMemory(node);
  case NodeKind::Atomic:
    return emitAtomic(node);
  case NodeKind::View:
    emitView(node);
    return {};
  case NodeKind::Parallel:
    return emitParallel(node);
  default:
    return emitScalar(node);
  }
}

Words Emitter::emit(const Region &region, const Words &arguments) {
  bind(region.arguments, arguments);
  for (const Node &node :
       std::span(region.nodes).first(region.nodes.size() - 1))
    bind(node.results, emit(node));
  return get(region.nodes.back().operands);
}

Translation Emitter::run(const Function &function) {
  size_t inputCount = 0;
  auto input = [&] { return let("in[" + std::to_string(inputCount++) + "]"); };
  std::map<std::string, Word> namedSizes;
  const std::vector<Parameter> &parameters = function.signature.parameters;
  for (size_t position = 0; position < parameters.size(); ++position) {
    const Parameter &parameter = parameters[position];
    uint64_t id = function.body.arguments[position].id;
    if (!parameter.isBuffer) {
      scalars[id] =
          let("load(" + join({describe(parameter.type), input()}) + ")");
      continue;
    }
    Array &array = arrays[id];
    array.address = input();
    for (const Dimension &dimension : parameter.shape) {
      array.sizes.push_back(namedSizes[dimension.name] = input());
      array.strides.push_back(input());
    }
  }
  size_t position = parameters.size();
  for (const std::string &name : function.getSizeNames())
    scalars[function.body.arguments[position++].id] = namedSizes.at(name);

  position = 0;
  for (const Word &result : emit(function.body, {}))
    line("out[" + std::to_string(position++) + "] = " + result + ";");
  return {
      std::string(prelude) +
          "int run(const struct host *host, const word *in, word *out) {\n" +
          declarations + body + "return 0;\n}\n",
      sites};
}

Translation c_backend::translate(const Function &function) {
  return Emitter().run(function);
}
