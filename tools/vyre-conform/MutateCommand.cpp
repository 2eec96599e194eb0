#include "tools/vyre-conform/MutateCommand.h"

#include "conform/mutate/Mutate.h"
#include "ir/core/Try.h"

using namespace vyre;
using namespace vyre::conform;
using llvm::formatv;

static Result<std::vector<InjectedFault>>
chooseFaults(const MutateRequest &request) {
  VYRE_LET(faults, listFaults());
  for (const std::string &name : request.faults)
    if (llvm::none_of(faults,
                      [&](const InjectedFault &f) { return f.name == name; }))
      return Error{ErrorCode::InvalidArgument,
                   "there is no fault '" + name + "'"};
  llvm::erase_if(faults, [&](const InjectedFault &fault) {
    return (!request.backend.empty() && fault.backend != request.backend) ||
           (!request.faults.empty() &&
            !llvm::is_contained(request.faults, fault.name));
  });
  if (faults.empty())
    return Error{ErrorCode::InvalidArgument,
                 "none of the faults is in backend '" + request.backend + "'"};
  return std::move(faults);
}

static std::string describe(const Mutation &mutation) {
  if (mutation.fate == Fate::Caught)
    return "caught by " + mutation.detail;
  return mutation.fate == Fate::Survived ? "SURVIVED"
                                         : "VOID: " + mutation.detail;
}

Status conform::mutateCommand(const MutateRequest &request) {
  VYRE_LET(faults, chooseFaults(request));
  RunOptions options;
  // Random programs would catch a fault by luck, and hide a gap in the rest.
  options.suite.level = ConformanceLevel::Programs;
  VYRE_LET(suite, buildSuite(options.suite));

  size_t caught = 0;
  for (const InjectedFault &fault : faults) {
    VYRE_LET(mutation, tryFault(fault, suite, options));
    caught += mutation.fate == Fate::Caught;
    llvm::outs() << formatv("{0,-5} {1,-36} {2}\n", fault.backend, fault.name,
                            describe(mutation));
    llvm::outs().flush();
  }
  llvm::outs() << formatv("{0} of {1} faults were caught\n", caught,
                          faults.size());
  if (caught != faults.size())
    return Error{ErrorCode::ResultMismatch,
                 "the suite did not catch every fault"};
  return {};
}
