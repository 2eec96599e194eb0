// Where cases come from. Each function adds its batches to a suite.

#ifndef VYRE_CONFORM_CASES_SOURCES_H
#define VYRE_CONFORM_CASES_SOURCES_H

#include "conform/cases/Expression.h"
#include "conform/cases/Suite.h"

namespace vyre {
struct OpInfo;
} // namespace vyre

namespace vyre::conform {

/// Every op of the registry with a scalar signature, at every type.
Status addScalarOps(Suite &suite, const SuiteOptions &options);
/// The expressions of `known-values.txt`.
Status addKnownValues(Suite &suite, const SuiteOptions &options);
/// The files of `options.vectors`.
Status addVectors(Suite &suite, const SuiteOptions &options);
/// The templates in `programs`.
Status addTemplates(Suite &suite, const SuiteOptions &options);

/// Every declared law.
Status addLaws(Suite &suite, const SuiteOptions &options);
/// The frozen corpus, as text and as .vyb.
Status addCorpus(Suite &suite, const SuiteOptions &options);
/// The first programs of `random/Sample.h`.
Status addRandomPrograms(Suite &suite, const SuiteOptions &options);

/// A scalar op at the types T and U; the latter matters to conversions alone.
Expression makeOpExpression(const OpInfo &op, DataType t, DataType u);

/// A file that is built into the library.
struct EmbeddedFile {
  llvm::StringRef name;
  llvm::StringRef text;
};

} // namespace vyre::conform

#endif // VYRE_CONFORM_CASES_SOURCES_H
