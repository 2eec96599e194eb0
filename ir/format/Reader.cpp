// Reads .vyb, trusting nothing. Each function here reads the production of
// spec/vyb.md that it is named for.
//
// The reader checks only what it needs in order to build a module. The verifier
// then judges the program, and writing it again shows whether the file was its
// one encoding.

#include "dialects/Declarations.h"
#include "dialects/Permissions.h"
#include "ir/Module.h"
#include "ir/Structure.h"
#include "ir/core/Envelope.h"
#include "ir/core/Try.h"
#include "ir/format/Cursor.h"
#include "ir/format/Layout.h"
#include "ir/format/Vyb.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::vyb;

namespace {
class Reader : public Cursor {
public:
  Reader(StringRef body, std::string_view name, MLIRContext *context)
      : Cursor(body, name), builder(context),
        nowhere(FileLineColLoc::get(context, name, 0, 0)) {}

  /// The ops in the file's table that this release lacks, as a phrase.
  std::string readUnknownOps();
  /// All that follows the table. It is incomplete if reading failed.
  OwningOpRef<ModuleOp> readModule();

private:
  template <typename ReadItem>
  auto readVector(ReadItem readItem) {
    SmallVector<decltype(readItem())> items;
    readList([&] { items.push_back(readItem()); });
    return items;
  }
  /// A code that must be one of `known`.
  template <typename Enum>
  Enum readCode(ArrayRef<Enum> known, StringRef what);

  Type readType();
  mlir::Location readLocation();
  int64_t readSize();
  Attribute readParameter();
  Attribute readField(FieldKind kind);
  void readOperands(OperationState &state, const Layout &layout);
  void readRegion(Region &region, unsigned depth);
  void readOp(Block &block, unsigned depth);
  void readDeclaration(ArrayRef<FuncOp> functions);

  Builder builder;
  /// Stands for no location: errors then name the file, and writers skip it.
  mlir::Location nowhere;
  SmallVector<StringAttr> files;
  /// The values in scope. An operand can name no other.
  SmallVector<Value> scope;
};
} // namespace

template <typename Enum>
Enum Reader::readCode(ArrayRef<Enum> known, StringRef what) {
  uint64_t code = readNumber();
  for (Enum each : known)
    if (static_cast<uint64_t>(each) == code)
      return each;
  fail("there is no " + what + " " + Twine(code));
  return known.front();
}

Type Reader::readType() {
  uint64_t code = readNumber(2 * bufferFlag - 1);
  auto element = static_cast<DataType>(code % bufferFlag);
  if (!llvm::is_contained(getDataTypes(), element)) {
    fail("there is no type " + Twine(code));
    return builder.getI1Type();
  }
  Type scalar = getScalarType(builder.getContext(), element);
  if (code < bufferFlag)
    return scalar;
  return BufferType::get(scalar, readNumber(maxRank));
}

mlir::Location Reader::readLocation() {
  unsigned line = files.empty() ? 0 : readNumber(UINT32_MAX);
  if (line == 0)
    return nowhere;
  unsigned column = readNumber(UINT32_MAX);
  return FileLineColLoc::get(files[readNumber(files.size() - 1)], line, column);
}

int64_t Reader::readSize() {
  SizeKind kind = readCode<SizeKind>(
      {SizeKind::Any, SizeKind::Fixed, SizeKind::Named}, "kind of size");
  if (kind == SizeKind::Fixed)
    return static_cast<int64_t>(readNumber(INT64_MAX));
  if (kind == SizeKind::Named)
    return ParameterAttr::encodeNamedSize(readNumber(UINT32_MAX));
  return ParameterAttr::anySize;
}

Attribute Reader::readParameter() {
  StringAttr name = builder.getStringAttr(readString());
  unsigned access = readNumber(UINT8_MAX);
  uint64_t flags = readNumber(3);
  return ParameterAttr::get(
      builder.getContext(), name, access, (flags & 1) != 0,
      builder.getDenseI64ArrayAttr(readVector([&] { return readSize(); })),
      (flags & 2) != 0);
}

Attribute Reader::readField(FieldKind kind) {
  auto readInt64 = [&] { return static_cast<int64_t>(readNumber()); };
  switch (kind) {
  case FieldKind::Number32:
    return builder.getI32IntegerAttr(
        static_cast<int32_t>(readNumber(UINT32_MAX)));
  case FieldKind::Number64:
    return builder.getI64IntegerAttr(readInt64());
  case FieldKind::Numbers:
    return builder.getDenseI64ArrayAttr(readVector(readInt64));
  case FieldKind::String:
    return builder.getStringAttr(readString());
  case FieldKind::Strings:
    return builder.getStrArrayAttr(readVector([&] { return readString(); }));
  case FieldKind::Callee:
    return FlatSymbolRefAttr::get(builder.getContext(), readString());
  case FieldKind::Order:
    return OrderAttr::get(builder.getContext(),
                          readCode<Order>({Order::Adjacent, Order::Halving,
                                           Order::Sequential, Order::Blocked},
                                          "order"));
  case FieldKind::Types:
    return builder.getTypeArrayAttr(readVector([&] { return readType(); }));
  case FieldKind::Parameters:
    return builder.getArrayAttr(readVector([&] { return readParameter(); }));
  }
  llvm_unreachable("the table of layouts holds an unknown kind");
}

void Reader::readOperands(OperationState &state, const Layout &layout) {
  SmallVector<int32_t> sizes(layout.operandLists);
  for (int32_t &size : sizes)
    readList([&] {
      uint64_t distance = readNumber();
      if (distance >= scope.size())
        return fail("an operand names a value that is not in scope");
      state.addOperands(scope[scope.size() - 1 - distance]);
      ++size;
    });
  if (sizes.size() > 1)
    state.addAttribute(listSizesAttribute, builder.getDenseI32ArrayAttr(sizes));
}

void Reader::readRegion(Region &region, unsigned depth) {
  if (depth > maxNesting)
    return fail(ErrorCode::LimitExceeded,
                "regions nest more than " + Twine(maxNesting) + " deep");
  size_t outer = scope.size();
  Block &block = region.emplaceBlock();
  readList([&] {
    Type type = readType();
    scope.push_back(block.addArgument(type, readLocation()));
  });
  readList([&] { readOp(block, depth); });
  scope.truncate(outer);
  if (block.empty() && block.args_empty())
    block.erase();
}

void Reader::readOp(Block &block, unsigned depth) {
  uint64_t id = readNumber(UINT16_MAX);
  const OpInfo *info = lookupOp(static_cast<Opcode>(id));
  if (!info)
    return fail("op " + Twine(id) + " is not in the table of ops");
  const Layout &layout = getLayout(*info);
  OperationState state(readLocation(), ("vyre." + info->name).str());
  readOperands(state, layout);
  readList([&] { state.addTypes(readType()); });
  for (const Field &field : layout.fields)
    state.addAttribute(field.attribute, readField(field.kind));
  readList([&] { readRegion(*state.addRegion(), depth + 1); });
  // MLIR counts an op's regions in 23 bits.
  if (state.regions.size() > UINT8_MAX)
    fail("an op has " + Twine(state.regions.size()) + " regions");
  if (hasFailed())
    return;
  block.push_back(Operation::create(state));
  llvm::append_range(scope, block.back().getResults());
}

void Reader::readDeclaration(ArrayRef<FuncOp> functions) {
  uint64_t position = readNumber();
  auto kind = readCode<DeclarationKind>({DeclarationKind::GpuLegal,
                                         DeclarationKind::Variant,
                                         DeclarationKind::SelectedVariant},
                                        "kind of declaration");
  if (position >= functions.size())
    return fail("a declaration names no function");
  if (kind == DeclarationKind::GpuLegal)
    return setGpuLegal(functions[position]);
  setVariant(functions[position], {readString(), readString(),
                                   kind == DeclarationKind::SelectedVariant});
}

std::string Reader::readUnknownOps() {
  std::string phrase;
  llvm::raw_string_ostream stream(phrase);
  llvm::ListSeparator separator;
  readList([&] {
    uint64_t id = readNumber();
    StringRef name = readString();
    const OpInfo *info = lookupOp(name);
    if (hasFailed() || (info && static_cast<uint64_t>(info->opcode) == id))
      return;
    stream << separator << '\'';
    llvm::printEscapedString(name, stream);
    stream << "' (id " << id << ')';
  });
  return phrase;
}

OwningOpRef<ModuleOp> Reader::readModule() {
  OwningOpRef<ModuleOp> module = ModuleOp::create(nowhere);
  readList([&] {
    setAllowed(*module, readCode(getPermissions(), "permission"), true);
  });
  readList([&] { files.push_back(builder.getStringAttr(readString())); });
  readList([&] { readOp(*module->getBody(), 0); });
  auto functions = llvm::to_vector(module->getOps<FuncOp>());
  while (!hasFailed() && !isAtEnd())
    readDeclaration(functions);
  return module;
}

static std::string formatVersion(SpecVersion version) {
  return llvm::formatv("{0}.{1}", version.major, version.minor);
}

Result<Program> vyre::decodeVyb(std::string_view bytes, std::string_view name) {
  VYRE_LET(envelope, vybFile.unseal(bytes, name));
  vyre::Location place{std::string(name)};
  OwnedModule read;
  Reader reader(envelope.body, name, read.context.get());

  std::string unknown = reader.readUnknownOps();
  if (envelope.version > currentSpec)
    return vyre::Error{
        ErrorCode::NewerSpec,
        "this file needs specification " + formatVersion(envelope.version) +
            (unknown.empty() ? "" : " and uses " + unknown) +
            ", but this release of vyre has " + formatVersion(currentSpec),
        place,
        {{"use a newer release"}}};
  VYRE_TRY(reader.getStatus());
  if (!unknown.empty())
    return vyre::Error{ErrorCode::UnknownOp,
                       "this file uses " + unknown + ", which specification " +
                           formatVersion(currentSpec) + " does not have",
                       place};

  read.module = reader.readModule();
  VYRE_TRY(reader.getStatus());
  VYRE_LET(program, createProgram(*read.module));
  if (encodeVyb(*read.module, /*withLocations=*/true) != bytes)
    return vyre::Error{ErrorCode::InvalidFile,
                       "this .vyb file is not the one encoding of its program",
                       place,
                       {{"see \"One encoding\" in spec/vyb.md"}}};
  return program;
}

bool vyre::isVyb(std::string_view bytes) { return vybFile.matches(bytes); }
