// What the matchers of the kinds share.

#ifndef VYRE_DIALECTS_PATTERNS_MATCH_H
#define VYRE_DIALECTS_PATTERNS_MATCH_H

#include "dialects/patterns/Writes.h"

#include <vyre/Pattern.h>

namespace vyre::patterns {

/// A write, whose value and guard may have had earlier writes forwarded in.
struct Subject {
  Pool &pool;
  const Write &write;
  Formula value;
  Formula guard;

  Place getPlace() const { return pool.getPlace(write.indices); }
  Place getPlace(Formula load) const { return pool.getPlace(load->operands); }
  /// Whether a formula is a load whose place is plain.
  bool isPlainLoad(Formula formula) const {
    return formula && formula->is(Node::Kind::Load) && formula->value &&
           getPlace(formula).isPlain();
  }
  /// The loads in a formula that vary, if all are plain and it follows its axes
  /// through them alone.
  std::optional<Formulas> getPlainLoads(Formula formula) const;
  /// The axes of the write in the order of its indices.
  Formulas getAxes() const { return getPlace().getAtoms(); }
};

/// A record, in formulas.
struct Match {
  PatternKind kind;
  /// Roles, each with a load or an axis.
  llvm::SmallVector<std::pair<llvm::StringRef, Formula>> operands = {};
  llvm::SmallVector<std::pair<llvm::StringRef, Formula>> sizes = {};
  /// A word, or else a formula.
  struct Parameter {
    llvm::StringRef name;
    std::variant<llvm::StringRef, Product> value;
  };
  llvm::SmallVector<Parameter> parameters = {};
  /// An earlier write that is part of the pattern without being read by it.
  const Write *partner = nullptr;

  /// Adds the loads in `formula`: all of them, or those that follow `axis`.
  Match &read(llvm::StringRef role, Formula formula, Formula axis = nullptr);
  Match &size(llvm::StringRef role, llvm::ArrayRef<Formula> axes);
  Match &set(llvm::StringRef name,
             std::variant<llvm::StringRef, Product> value) {
    parameters.push_back({name, std::move(value)});
    return *this;
  }
  bool has(llvm::StringRef role) const {
    return llvm::is_contained(llvm::make_first_range(operands), role);
  }
};

using Matcher = std::optional<Match>(const Subject &);

/// The axes of `all` that are not in `some`.
Formulas without(llvm::ArrayRef<Formula> all, llvm::ArrayRef<Formula> some);

// These may span several writes.
Matcher matchAttention, matchLayerNorm, matchRmsNorm, matchSoftmax, matchSwiGlu,
    matchKMeans, matchAllPairs, matchLastRecord, matchScan;

// These look at one write, of their own sort, and always give some name.
Match nameScatter(const Subject &subject);
Match nameFold(const Subject &subject);
Match nameMap(const Subject &subject);
Match namePlain(PatternKind kind, const Subject &subject);

} // namespace vyre::patterns

#endif // VYRE_DIALECTS_PATTERNS_MATCH_H
