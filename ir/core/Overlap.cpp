// Both questions reduce to one: is there a solution of
//
//   stride[0] * x[0] + stride[1] * x[1] + ... = target,  0 <= x[i] <= last[i]?
//
// A depth-first search from the largest stride answers it. It is pruned by how
// far the smaller strides reach and by their greatest common divisor, which
// leaves a candidate or two per term for views cut from one array.

#include "ir/core/Overlap.h"

#include <algorithm>
#include <numeric>

using namespace vyre;

namespace {
struct Term {
  uint64_t stride;
  uint64_t last;
  /// The largest sum of the terms before this one.
  uint64_t reachBelow = 0;
  /// The greatest common divisor of the strides up to and including this one.
  uint64_t divisor = 0;
};

class Equation {
public:
  explicit Equation(std::vector<Term> given);
  Overlap solve(uint64_t target) { return search(terms.size(), target); }

private:
  Overlap search(size_t count, uint64_t target);

  std::vector<Term> terms;
  int64_t stepsLeft = int64_t{1} << 24;
};
} // namespace

Equation::Equation(std::vector<Term> given) {
  std::ranges::sort(given, {}, &Term::stride);
  for (const Term &term : given) {
    if (term.stride == 0 || term.last == 0)
      continue;
    // A term whose every step a smaller one can fill just lengthens that one.
    auto filler = std::ranges::find_if(terms, [&](const Term &smaller) {
      return term.stride % smaller.stride == 0 &&
             term.stride / smaller.stride <= smaller.last + 1;
    });
    if (filler == terms.end())
      terms.push_back(term);
    else
      filler->last += term.stride / filler->stride * term.last;
  }
  uint64_t reach = 0;
  uint64_t divisor = 0;
  for (Term &term : terms) {
    term.reachBelow = reach;
    term.divisor = divisor = std::gcd(divisor, term.stride);
    reach += term.stride * term.last;
  }
}

Overlap Equation::search(size_t count, uint64_t target) {
  if (count == 0)
    return target == 0 ? Overlap::Yes : Overlap::No;
  const Term &term = terms[count - 1];
  if (target % term.divisor != 0)
    return Overlap::No;
  uint64_t lowest = target <= term.reachBelow
                        ? 0
                        : (target - term.reachBelow - 1) / term.stride + 1;
  uint64_t highest = std::min(term.last, target / term.stride);
  for (uint64_t x = lowest; x <= highest; ++x) {
    if (--stepsLeft < 0)
      return Overlap::Undecided;
    if (Overlap found = search(count - 1, target - x * term.stride);
        found != Overlap::No)
      return found;
  }
  return Overlap::No;
}

/// Appends a term, in bytes, for each axis of more than one element.
static void appendTerms(const Buffer &buffer, std::vector<Term> &terms) {
  for (unsigned axis = 0; axis < buffer.getRank(); ++axis)
    if (buffer.getShape()[axis] > 1)
      terms.push_back({static_cast<uint64_t>(buffer.getStrides()[axis]) *
                           getByteSize(buffer.getType()),
                       static_cast<uint64_t>(buffer.getShape()[axis] - 1)});
}

/// 0 on a device without addresses, where distinct blocks share nothing.
static uint64_t getBase(const Buffer &buffer) {
  if (const std::shared_ptr<DeviceMemory> &memory = buffer.getDeviceMemory())
    return memory->getAddress();
  return reinterpret_cast<uintptr_t>(buffer.getBytes().data());
}

Overlap vyre::findOverlap(const Buffer &a, const Buffer &b) {
  uint64_t aFirst = getBase(a) + a.getDeviceOffset();
  uint64_t bFirst = getBase(b) + b.getDeviceOffset();
  uint64_t bEnd = bFirst + b.getByteSpan();
  if (a.getByteSpan() == 0 || b.getByteSpan() == 0 || bEnd <= aFirst ||
      aFirst + a.getByteSpan() <= bFirst ||
      (a.getDeviceMemory() != b.getDeviceMemory() &&
       (getBase(a) == 0 || getBase(b) == 0)))
    return Overlap::No;

  // Counting up from a's first byte and down from b's last keeps every stride
  // positive. The offsets within the two elements stay out of the equation,
  // where their stride of 1 would defeat the pruning by divisors.
  std::vector<Term> terms;
  appendTerms(a, terms);
  appendTerms(b, terms);
  Equation equation(std::move(terms));
  uint64_t distance = bEnd - 1 - aFirst;
  uint64_t slack = getByteSize(a.getType()) + getByteSize(b.getType()) - 2;
  for (uint64_t within = 0; within <= std::min(slack, distance); ++within)
    if (Overlap found = equation.solve(distance - within); found != Overlap::No)
      return found;
  return Overlap::No;
}

Overlap vyre::findSelfOverlap(const Buffer &buffer) {
  if (buffer.isDense())
    return Overlap::No;
  std::vector<Term> axes;
  appendTerms(buffer, axes);
  std::ranges::sort(axes, {}, &Term::stride);

  // Take each axis as the last on which two elements differ: by 1 to `last`
  // there, and by -`last` to `last` on each axis before it.
  std::vector<Term> before;
  uint64_t reach = 0;
  for (const Term &axis : axes) {
    if (axis.stride <= reach) {
      std::vector<Term> terms = before;
      terms.push_back({axis.stride, axis.last - 1});
      if (Overlap found = Equation(std::move(terms)).solve(reach - axis.stride);
          found != Overlap::No)
        return found;
    }
    before.push_back({axis.stride, 2 * axis.last});
    reach += axis.stride * axis.last;
  }
  return Overlap::No;
}
