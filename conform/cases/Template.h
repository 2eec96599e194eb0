// Cases written as vyre text. docs/conformance.md describes the directives.

#ifndef VYRE_CONFORM_CASES_TEMPLATE_H
#define VYRE_CONFORM_CASES_TEMPLATE_H

#include "conform/cases/Case.h"

#include "llvm/ADT/StringRef.h"

namespace vyre::conform {

/// Pairs of a name and the text of its value.
using Bindings = std::vector<std::pair<std::string, std::string>>;

/// One run of a template, with every alternative chosen.
struct TemplateRun {
  ConformanceLevel level = ConformanceLevel::Ops;
  /// Sizes and arguments; any argument that is left out is random.
  Bindings inputs = {};
  /// Right values, of parameters by name and of results by number.
  Bindings outputs = {};
  std::optional<uint32_t> checkCode = std::nullopt;
  bool mayExceedLimit = false;
  /// It needs gigabytes, and is checked against `outputs` alone.
  bool isLarge = false;
  bool hasOddFloatMode = false;
};

struct Template {
  std::string name;
  std::string text = {};
  /// The ops that it is evidence for, which may name a variable.
  std::vector<std::string> covers = {};
  std::vector<DataType> types = {DataType::U32};
  /// Each has values for the text's variables, such as $ORDER.
  std::vector<Bindings> instances = {{}};
  std::vector<TemplateRun> runs = {};
  std::vector<Permission> permissions = {};
  bool hasDivergentBarrier = false;
  /// Whether it is a function that other templates may call, and no case.
  bool isHelper = false;
};

/// Fails with a located `InvalidFile`.
Result<std::vector<Template>> parseTemplates(llvm::StringRef file,
                                             llvm::StringRef text);

} // namespace vyre::conform

#endif // VYRE_CONFORM_CASES_TEMPLATE_H
