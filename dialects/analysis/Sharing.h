// When two positions may be one element. Before calls are inlined, even two
// buffers that are no views may be one. The queries of Nests.h count an access
// to one as an access to the others.

#ifndef VYRE_DIALECTS_ANALYSIS_SHARING_H
#define VYRE_DIALECTS_ANALYSIS_SHARING_H

#include "dialects/analysis/Nests.h"

namespace vyre {

/// Records on a function which parameters its callers may make overlap. An
/// empty set removes the record, which no program may keep.
void setSharedParameters(FuncOp function, const Roots &shared);
bool isSharedParameter(mlir::Value buffer);

/// `buffer` and those that it may be: the other shared parameters, or the other
/// results of its call.
llvm::SmallVector<mlir::Value> getAliases(mlir::Value buffer);

/// Whether a view *repeats*, as spec/permissions.md defines it.
bool mayRepeatElements(mlir::Value buffer);

} // namespace vyre

#endif // VYRE_DIALECTS_ANALYSIS_SHARING_H
