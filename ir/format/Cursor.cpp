#include "ir/format/Cursor.h"

#include "ir/core/Envelope.h"

#include "llvm/Support/LEB128.h"

using namespace llvm;
using namespace vyre::vyb;

uint64_t Cursor::readNumber(uint64_t limit) {
  // No 64-bit number needs more.
  StringRef window = rest.take_front(10);
  unsigned size = 0;
  const char *problem = nullptr;
  uint64_t number =
      decodeULEB128(window.bytes_begin(), &size, window.bytes_end(), &problem);
  if (problem)
    fail("a number is cut short or has more than 64 bits");
  else if (number > limit)
    fail(Twine(number) + " stands where the most is " + Twine(limit));
  if (hasFailed())
    return 0;
  rest = rest.drop_front(size);
  return number;
}

size_t Cursor::readCount() {
  uint64_t count = readNumber();
  if (count <= rest.size())
    return count;
  fail("a count of " + Twine(count) + " exceeds the bytes that remain");
  return 0;
}

StringRef Cursor::readString() {
  size_t size = readCount();
  StringRef text = rest.take_front(size);
  rest = rest.drop_front(size);
  return text;
}

void Cursor::readList(function_ref<void()> readItem) {
  for (size_t count = readCount(); count != 0 && !hasFailed(); --count)
    readItem();
}

void Cursor::fail(const Twine &what) {
  fail(ErrorCode::InvalidFile,
       "this .vyb file is malformed near byte " +
           Twine(Envelope::headerSize + body.size() - rest.size()) + ": " +
           what);
}

void Cursor::fail(ErrorCode code, const Twine &message) {
  if (!hasFailed())
    status = vyre::Error{code, message.str(), {name}};
}
