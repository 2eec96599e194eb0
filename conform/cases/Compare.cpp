#include "conform/cases/Compare.h"

#include "conform/cases/Values.h"

using namespace vyre;
using namespace vyre::conform;

bool conform::haveOneShape(const Buffer &first, const Buffer &second) {
  return isPassableAs(first.getType(), second.getType()) &&
         llvm::equal(first.getShape(), second.getShape());
}

std::string conform::describeShape(const Buffer &buffer) {
  return llvm::formatv("{0}[{1}]", getName(buffer.getType()),
                       llvm::iterator_range(buffer.getShape()));
}

static void compareElement(llvm::StringRef name, const Buffer &buffer,
                           int64_t position, uint64_t expected,
                           Evidence &evidence) {
  uint64_t actual = buffer.getBits(position);
  if (actual == expected)
    return;
  evidence.addWrong([&] {
    llvm::SmallVector<int64_t> indices;
    for (int64_t size : llvm::reverse(buffer.getShape())) {
      indices.insert(indices.begin(), position % size);
      position /= size;
    }
    return llvm::formatv(
               indices.empty() ? "{0}{1} : {2}: expected {3}, got {4}"
                               : "{0}[{1}] : {2}: expected {3}, got {4}",
               name, llvm::iterator_range(indices), getName(buffer.getType()),
               describeValue(buffer.getType(), expected),
               describeValue(buffer.getType(), actual))
        .str();
  });
}

void conform::compareBuffers(llvm::StringRef name, const Buffer &actual,
                             const Buffer &expected, Evidence &evidence) {
  evidence.checked += actual.getElementCount();
  bool isLaidOutAlike = llvm::equal(actual.getStrides(), expected.getStrides());
  if (isLaidOutAlike && llvm::equal(actual.getBytes(), expected.getBytes()))
    return;
  uint64_t wrongBefore = evidence.wrong;
  for (int64_t position : llvm::seq(actual.getElementCount()))
    compareElement(name, actual, position, expected.getBits(position),
                   evidence);
  if (isLaidOutAlike && evidence.wrong == wrongBefore)
    evidence.addWrong(
        [&] { return name.str() + ": bytes between its elements changed"; });
}

void conform::compareWithPattern(llvm::StringRef name, const Buffer &actual,
                                 llvm::ArrayRef<uint64_t> pattern,
                                 Evidence &evidence) {
  evidence.checked += actual.getElementCount();
  size_t next = 0;
  for (int64_t position : llvm::seq(actual.getElementCount())) {
    compareElement(name, actual, position, pattern[next], evidence);
    next = next + 1 == pattern.size() ? 0 : next + 1;
  }
}

void conform::hashElements(const Buffer &buffer, Evidence &evidence) {
  evidence.addToHash(std::as_bytes(buffer.getShape()));
  if (buffer.isDense())
    return evidence.addToHash(buffer.getBytes());
  if (Result<Buffer> dense = buffer.clone())
    evidence.addToHash(dense->getBytes());
  else
    evidence.addWrong([&] { return dense.error().str(); });
}
