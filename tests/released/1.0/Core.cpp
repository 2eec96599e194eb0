// Types, errors, buffers, signatures and the other plain data.

#include "Check.h"

#include <vyre/Buffer.h>
#include <vyre/DataType.h>
#include <vyre/Digest.h>
#include <vyre/Needs.h>
#include <vyre/Npy.h>
#include <vyre/Opcode.h>
#include <vyre/Pattern.h>
#include <vyre/Refusal.h>
#include <vyre/Signature.h>
#include <vyre/Spec.h>

using namespace vyre;
using Floats = std::vector<float>;

namespace {
struct Half {
  uint16_t bits;
};
} // namespace
template <>
inline constexpr DataType vyre::dataTypeOf<Half> = DataType::F16;

static void checkTypes() {
  using enum DataType;
  static_assert(dataTypeOf<bool> == Bool && dataTypeOf<int8_t> == I8 &&
                dataTypeOf<uint8_t> == U8 && dataTypeOf<int16_t> == I16 &&
                dataTypeOf<uint16_t> == U16 && dataTypeOf<int32_t> == I32 &&
                dataTypeOf<uint32_t> == U32 && dataTypeOf<int64_t> == I64 &&
                dataTypeOf<uint64_t> == U64 && dataTypeOf<float> == F32 &&
                dataTypeOf<double> == F64);
  static_assert(BufferElement<Half> && !BufferElement<std::string>);
  CHECK(getDataTypes().size() >= 14 && getDataTypes()[0] == Bool);
  CHECK(getName(U32) == "u32" && parseDataType("bf16") == BF16);
  CHECK(!parseDataType("no type"));
  CHECK(getByteSize(Index) == 8 && getBitWidth(Bool) == 1);
  CHECK(isFloat(F16) && isInteger(U8) && !isInteger(Bool) && isSigned(Index));
  CHECK(isPassableAs(I64, Index) && !isPassableAs(U64, Index));

  constexpr SpecVersion version{1, 0};
  static_assert(version.major == 1 && version.minor == 0);
  static_assert(currentSpec >= version && version != SpecVersion{1, 1});
  static_assert(maxRank >= 32);
}

static void checkErrors() {
  Location place{"f", 1, 2};
  CHECK(place.file == "f" && place.line == 1 && place.column == 2);
  CHECK(place.str() == "f:1:2" && place != Location());
  Note note{"fix", place};
  CHECK(note.message == "fix" && note.location == place);
  Error error{ErrorCode::CheckFailed, "bad", place, {note}, 7};
  CHECK(error.code == ErrorCode::CheckFailed && error.message == "bad");
  CHECK(error.location == place && error.notes.size() == 1 &&
        error.checkCode == 7);
  CHECK(error.str().starts_with("f:1:2: error: [E0501 CheckFailed] bad"));
  CHECK(getName(ErrorCode::DataRace) == "DataRace");
  for (int code :
       {101, 102, 103, 104, 105, 106, 107, 201, 202, 203, 204, 205, 206})
    CHECK(getExitStatus(ErrorCode(code)) == 2);
  for (int code : {301, 302, 303})
    CHECK(getExitStatus(ErrorCode(code)) == 3);
  for (int code : {401, 402, 403, 901})
    CHECK(getExitStatus(ErrorCode(code)) == 4);
  for (int code : {501, 502, 503})
    CHECK(getExitStatus(ErrorCode(code)) == 1);

  Result<std::string> good = "abc";
  const Result<std::string> constant = good, bad = error;
  CHECK(good && *good == *constant && good->size() == constant->size());
  CHECK(*std::move(good) == "abc" && !bad && bad.error().checkCode == 7);
  bool threw = false;
  try {
    (void)*bad;
  } catch (const std::logic_error &) {
    threw = true;
  }
  CHECK(threw);
  static_assert(std::is_same_v<Status, Result<void>>);
  CHECK(Status() && failsWith(Status(error), error.code));
}

static void checkBuffers() {
  CHECK(*Buffer(2.5f).get<float>() == 2.5f && Buffer(true).getRank() == 0);
  CHECK(Buffer(Half{0x3c00}).getBits() == 0x3c00);
  CHECK(*Buffer::scalar(DataType::I8, 0xff).get<int8_t>() == -1);
  CHECK(!Buffer(1).get<float>());

  Floats values{1, 2, 3, 4, 5, 6};
  CHECK(!Buffer(values).isReadOnly() &&
        Buffer(std::as_const(values)).isReadOnly());
  CHECK(Buffer(std::span(values)).getElementCount() == 6);
  static_assert(!std::is_constructible_v<Buffer, Floats>);

  Buffer matrix = *Buffer(values).reshape({2, 3});
  CHECK(matrix.getType() == DataType::F32 && matrix.getRank() == 2);
  CHECK(matrix.getShape()[1] == 3 && matrix.getStrides()[0] == 3);
  CHECK(matrix.getByteSpan() == 24 && matrix.getBytes().size() == 24);
  CHECK(!matrix.getDeviceMemory() && matrix.getDeviceOffset() == 0);
  Buffer column = *matrix.slice(1, 2, 1);
  CHECK(!column.isDense() && column.clone()->isDense());
  CHECK(*column.toVector<float>() == Floats{3, 6} &&
        *column.get<float>(1) == 6);

  Buffer zeros = *Buffer::allocate(DataType::F32, {2, 1});
  CHECK(zeros.getBits(1) == 0 && zeros.copyFrom(column));
  zeros.setBits(0, 0x3f800000);
  CHECK(*zeros.toVector<float>() == Floats{1, 6});

  auto owner = std::make_shared<int>();
  const float *fixed = values.data();
  CHECK(*Buffer::wrap(DataType::F32, {6}, values.data())->get<float>(5) == 6);
  CHECK(*Buffer::wrap(DataType::F32, {2}, values.data(), {2}, owner)
             ->toVector<float>() == Floats{1, 3});
  CHECK(Buffer::wrap(DataType::F32, {6}, fixed)->isReadOnly());
  CHECK(Buffer::wrap(DataType::F32, {2}, fixed, {2}, owner)->isReadOnly());

  CHECK(*decodeNpy(*encodeNpy(column))->toVector<float>() == Floats{3, 6});
  CHECK(writeNpy("released.npy", matrix));
  CHECK(*readNpy("released.npy")->toVector<float>() == values);
  CHECK(failsWith(decodeNpy("not NumPy's"), ErrorCode::InvalidFile));

  std::vector<uint8_t> ab{'a', 'b'}, c{'c'};
  std::vector<Buffer> parts{ab, c};
  CHECK(*getDigest(parts) == *getDigest({ab, c}));
  CHECK(*getDigest(parts) ==
        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

static void checkSignatures() {
  Location place{"f", 1, 2};
  Dimension four{4, ""}, named{std::nullopt, "n"};
  CHECK(four.size == 4 && named.name == "n");
  Parameter x{"x",   DataType::I32, true, {named, four}, BufferAccess::Write,
              false, place,         true};
  CHECK(x.name == "x" && x.type == DataType::I32 && x.isBuffer &&
        x.shape.size() == 2);
  CHECK(x.access == BufferAccess::Write && !x.strided && x.location == place &&
        x.signless);
  CHECK(x.accepts(DataType::U32) && x.isWritten() &&
        x.formatType().ends_with("i32[n, 4]"));
  ResultType result{DataType::U8, true, 3};
  CHECK(result.type == DataType::U8 && result.isBuffer && result.rank == 3);
  Signature signature{
      "f", {x}, {result}, Convention::Positional, ExecutionMode::Batch, place};
  CHECK(signature.name == "f" && signature.parameters.size() == 1 &&
        signature.results.size() == 1);
  CHECK(signature.convention == Convention::Positional &&
        signature.mode == ExecutionMode::Batch && signature.location == place);
  std::vector<Buffer> right{*Buffer::allocate(DataType::I32, {2, 4})};
  std::vector<Buffer> wrong{*Buffer::allocate(DataType::I32, {2, 5})};
  CHECK(signature.check(right) &&
        failsWith(signature.check(wrong, true), ErrorCode::ShapeMismatch));
}

static void checkNeeds() {
  CHECK(getCapabilities().size() >= 15);
  CHECK(getName(Capability::WorkgroupMemory) == "workgroup_memory");
  Needs needs, other;
  needs.add(DataType::F32);
  other.add(Capability::Launch);
  other.subgroupWidth = 8;
  other.workgroupBytes = 16;
  CHECK(needs.isGpuLegal() && needs != other && !needs.str().empty());
  needs.join(other);
  CHECK(needs.has(Capability::Launch) && needs.has(DataType::F32) &&
        !needs.isGpuLegal());
  CHECK(needs.subgroupWidth == 8 && needs.workgroupBytes == 16);
}

static void checkFindings() {
  Location place{"f", 1, 2};
  PatternOperand operand{"left", "x", DataType::F32, place};
  CHECK(operand.role == "left" && operand.name == "x" &&
        operand.type == DataType::F32 && operand.location == place);
  PatternSize size{"length", "4", 4};
  CHECK(size.role == "length" && size.expression == "4" && size.value == 4);
  PatternParameter ties{"ties", "first"};
  CHECK(ties.name == "ties" && ties.value == "first");
  Pattern pattern{PatternKind::Dot, place, {operand}, {size}, {ties}};
  CHECK(pattern.kind == PatternKind::Dot && pattern.location == place);
  CHECK(pattern.operands[0] == operand && pattern.sizes[0] == size &&
        pattern.parameters[0] == ties);
  CHECK(getName(pattern.kind) == "Dot" && !pattern.str().empty());

  Refusal refusal{RefusalKind::CarriedValue, place, "why", {"how"}};
  CHECK(getName(refusal.kind) == "CarriedValue" && refusal.location == place);
  CHECK(refusal.message == "why" && refusal.fix.message == "how");
  CHECK(!refusal.str().empty());
  CHECK(refusal.toError().code == ErrorCode::NotLifted);
}

void checkCore() {
  checkTypes();
  checkErrors();
  checkBuffers();
  checkSignatures();
  checkNeeds();
  checkFindings();
}
