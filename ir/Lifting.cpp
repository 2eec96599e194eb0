#include <vyre/Lifting.h>

#include "dialects/Diagnostics.h"
#include "dialects/Permissions.h"
#include "dialects/lift/Lift.h"
#include "dialects/patterns/Patterns.h"
#include "dialects/transforms/Inline.h"
#include "dialects/transforms/Passes.h"
#include "ir/Module.h"
#include "ir/core/Try.h"

using namespace vyre;

std::string Lifting::str() const {
  std::string text;
  for (const Pattern &pattern : lifted) {
    std::string place = pattern.location.str();
    text +=
        place + (place.empty() ? "" : ": ") + "lifted: " + pattern.str() + "\n";
  }
  for (const Refusal &refusal : refused)
    text += refusal.str() + "\n";
  return text;
}

Status Lifting::requireAll() const {
  if (refused.empty())
    return {};
  auto closest = std::ranges::max_element(refused, {}, &Refusal::kind);
  Error error = closest->toError();
  for (const Refusal &other : refused)
    if (&other != &*closest)
      error.notes.push_back({other.toError().message, other.location});
  return error;
}

Result<Lifting> vyre::explainLifting(const Program &program,
                                     std::string_view entry) {
  bool reassociates =
      isAllowed(*copyModule(program).module, Permission::Reassociate);
  VYRE_LET(prepared, prepareEntry(program, entry));
  DiagnosticCollector diagnostics(prepared.context.get());
  mlir::ModuleOp module = *prepared.module;
  // Patterns are told by the mathematical functions in them.
  if (failed(inlineAllButScalars(module)) || failed(simplify(module)))
    return diagnostics.takeError(ErrorCode::Internal);
  std::vector<Refusal> refused = liftAndExplain(module, reassociates);
  std::ignore = simplify(module);
  return Lifting{findPatterns(prepared.function), std::move(refused)};
}
