#include "tools/vyre-compile/Header.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace vyre;
using llvm::formatv;

static std::string getCType(DataType type) {
  if (type == DataType::F32 || type == DataType::F64)
    return type == DataType::F32 ? "float" : "double";
  // A bool is a byte, and a 16-bit float is its bits.
  return formatv("{0}int{1}_t", isSigned(type) ? "" : "u",
                 8 * getByteSize(type));
}

static std::string getTypeConstant(DataType type) {
  return "VYRE_" + llvm::StringRef(getName(type)).upper();
}

namespace {
/// Hands out distinct identifiers.
class Scope {
public:
  std::string declare(std::string_view wanted) {
    std::string name;
    for (char letter : wanted)
      name += llvm::isAlnum(letter) ? letter : '_';
    if (name.empty() || !llvm::isAlpha(name.front()))
      name.insert(0, "v");
    std::string unique = name;
    for (unsigned count = 2; !taken.insert(unique).second; ++count)
      unique = name + std::to_string(count);
    return unique;
  }

private:
  llvm::StringSet<> taken;
};

class FunctionWriter {
public:
  std::string write(const Signature &signature, const std::string &name);

private:
  /// The suffix keeps a name apart from every keyword, macro and local.
  std::string declare(const std::string &name) {
    return scope.declare(name + "_");
  }
  std::string getSize(const Parameter &parameter, size_t axis);
  void addParameter(const Parameter &parameter);
  void addResult(const ResultType &result, size_t position);

  Scope scope;
  std::vector<std::string> parameters{"const vyre_module *module"};
  std::vector<std::string> sizes;
  std::vector<std::string> outputs;
  llvm::StringMap<std::string> namedSizes;
  std::string shapes;
  std::vector<std::string> arguments;
  std::string copies;
};
} // namespace

std::string FunctionWriter::getSize(const Parameter &parameter, size_t axis) {
  const Dimension &dimension = parameter.shape[axis];
  if (dimension.size)
    return std::to_string(*dimension.size);
  if (auto known = namedSizes.find(dimension.name); known != namedSizes.end())
    return known->second;
  std::string name = declare(dimension.name.empty() ? parameter.name + "_size" +
                                                          std::to_string(axis)
                                                    : dimension.name);
  if (!dimension.name.empty())
    namedSizes[dimension.name] = name;
  sizes.push_back("int64_t " + name);
  return name;
}

void FunctionWriter::addParameter(const Parameter &parameter) {
  std::string name = declare(parameter.name);
  bool isConst = parameter.isBuffer && !parameter.isWritten();
  parameters.push_back(formatv("{0}{1} {2}{3}", isConst ? "const " : "",
                               getCType(parameter.type),
                               parameter.isBuffer ? "*" : "", name));
  std::string strides = "NULL";
  if (parameter.strided) {
    strides = declare(parameter.name + "_strides");
    parameters.push_back("const int64_t *" + strides);
  }
  std::string shape = "NULL";
  if (!parameter.shape.empty()) {
    std::vector<std::string> extents(parameter.shape.size());
    for (size_t axis = 0; axis < extents.size(); ++axis)
      extents[axis] = getSize(parameter, axis);
    shape = "shape" + std::to_string(arguments.size());
    shapes += "  const int64_t " + shape + "[] = {" +
              llvm::join(extents, ", ") + "};\n";
  }
  arguments.push_back(
      formatv("{{sizeof(vyre_array), {0}, {1}, {2}, {3}, (void *){4}{5}, 0, "
              "NULL}",
              getTypeConstant(parameter.type), parameter.shape.size(), shape,
              strides, parameter.isBuffer ? "" : "&", name));
}

void FunctionWriter::addResult(const ResultType &result, size_t position) {
  std::string name = declare("result" + std::to_string(position));
  std::string type = result.isBuffer ? "vyre_array" : getCType(result.type);
  outputs.push_back(type + " *" + name);
  if (result.isBuffer)
    copies += formatv("  *{0} = results[{1}];\n", name, position);
  else
    copies += formatv("  *{0} = *(const {1} *)results[{2}].data;\n"
                      "  vyre_array_free(&results[{2}]);\n",
                      name, type, position);
}

/// A C string literal. Octal escapes end by themselves, and hex ones do not.
static std::string quote(std::string_view text) {
  std::string literal = "\"";
  for (unsigned char letter : text) {
    if (llvm::isAlnum(static_cast<char>(letter)) || letter == '_')
      literal += static_cast<char>(letter);
    else
      literal +=
          formatv("\\{0}{1}{2}", letter >> 6, letter >> 3 & 7, letter & 7);
  }
  return literal + "\"";
}

/// Declares an array of `vyre_array`, and returns its address and length.
static std::string declareArrays(const std::string &name,
                                 const std::vector<std::string> &items,
                                 std::string &body) {
  if (items.empty())
    return "NULL, 0";
  body += "  vyre_array " + name + "[] = {\n      " +
          llvm::join(items, ",\n      ") + "};\n";
  return name + ", " + std::to_string(items.size());
}

std::string FunctionWriter::write(const Signature &signature,
                                  const std::string &name) {
  for (const Parameter &parameter : signature.parameters)
    addParameter(parameter);
  for (auto [position, result] : llvm::enumerate(signature.results))
    addResult(result, position);
  llvm::append_range(parameters, sizes);
  llvm::append_range(parameters, outputs);

  std::string body = shapes;
  std::string given = declareArrays("arguments", arguments, body);
  std::string returned = declareArrays(
      "results",
      std::vector<std::string>(
          outputs.size(),
          "{sizeof(vyre_array), 0, 0, NULL, NULL, NULL, 0, NULL}"),
      body);
  std::string call = formatv("vyre_module_run(module, {0}, {1}, {2});\n",
                             quote(signature.name), given, returned);
  if (outputs.empty())
    body += "  return " + call;
  else
    body += "  vyre_error *error = " + call +
            "  if (error)\n    return error;\n" + copies + "  return NULL;\n";
  return "static inline vyre_error *" + name + "(\n    " +
         llvm::join(parameters, ",\n    ") + ") {\n" + body + "}\n\n";
}

std::string vyre::writeHeader(std::span<const Signature> entries,
                              std::string_view stem) {
  Scope scope;
  // The runtime has this one.
  scope.declare("vyre_module_run");
  std::string guard =
      scope.declare("VYRE_ARTEFACT_" + llvm::StringRef(stem).upper() + "_H");
  std::string text =
      "// Written by vyre-compile. Each function takes the entry's arguments,\n"
      "// then their sizes, then where to put each result. The caller frees a\n"
      "// result that is an array, with vyre_array_free.\n\n"
      "#ifndef " +
      guard + "\n#define " + guard +
      "\n\n#include <vyre/runtime.h>\n\n"
      "// A later vyre_array may have more fields.\n"
      "#pragma GCC diagnostic push\n"
      "#pragma GCC diagnostic ignored \"-Wmissing-field-initializers\"\n\n";
  for (const Signature &entry : entries)
    text += FunctionWriter().write(
        entry,
        scope.declare((entry.name == "main" ? std::string(stem) : entry.name) +
                      "_run"));
  return text + "#pragma GCC diagnostic pop\n\n#endif\n";
}
