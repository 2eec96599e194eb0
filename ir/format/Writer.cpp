// Writes .vyb. Each function here writes the production of spec/vyb.md that it
// is named for, and has its inverse in Reader.cpp.

#include "dialects/Declarations.h"
#include "dialects/Diagnostics.h"
#include "dialects/Ops.h"
#include "dialects/Permissions.h"
#include "ir/core/Envelope.h"
#include "ir/format/Layout.h"
#include "ir/format/Vyb.h"

#include "llvm/Support/LEB128.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::vyb;

namespace {
class Writer {
public:
  Writer(ModuleOp module, bool withLocations);
  std::string writeFile();

private:
  void writeNumber(uint64_t number) { llvm::encodeULEB128(number, stream); }
  template <typename Enum>
  void writeCode(Enum code) {
    writeNumber(static_cast<uint64_t>(code));
  }
  void writeString(StringRef text) {
    writeNumber(text.size());
    stream << text;
  }
  template <typename Range, typename WriteItem>
  void writeList(Range &&items, WriteItem writeItem) {
    writeNumber(llvm::range_size(items));
    for (auto &&item : items)
      writeItem(item);
  }

  void writeType(Type type);
  void writeLocation(mlir::Location location);
  void writeParameter(ParameterAttr parameter);
  void writeField(FieldKind kind, Attribute value);
  void writeOperands(Operation &op, const Layout &layout);
  void writeRegion(Region &region);
  void writeOp(Operation &op);
  void writeDeclarations();
  void define(ValueRange values);

  ModuleOp module;
  std::string body;
  llvm::raw_string_ostream stream{body};
  std::map<Opcode, const OpInfo *> usedOps;
  /// Each file's number. Empty if no location is written.
  std::map<std::string, size_t> files;
  /// Each value's place among those in scope, and how many are in scope.
  llvm::DenseMap<Value, size_t> places;
  size_t inScope = 0;
};
} // namespace

Writer::Writer(ModuleOp module, bool withLocations) : module(module) {
  auto noteFile = [&](mlir::Location location) {
    if (vyre::Location place = toLocation(location);
        withLocations && place.line != 0)
      files[place.file] = 0;
  };
  module.getBody()->walk([&](Operation *op) {
    const OpInfo *info = lookupOp(op);
    usedOps[info->opcode] = info;
    noteFile(op->getLoc());
    for (Region &region : op->getRegions())
      for (BlockArgument argument : region.getArguments())
        noteFile(argument.getLoc());
  });
  size_t count = 0;
  for (auto &[name, number] : files)
    number = count++;
}

void Writer::writeType(Type type) {
  auto buffer = dyn_cast<BufferType>(type);
  writeNumber(static_cast<uint64_t>(getDataType(type)) +
              (buffer ? bufferFlag : 0));
  if (buffer)
    writeNumber(buffer.getRank());
}

void Writer::writeLocation(mlir::Location location) {
  if (files.empty())
    return;
  vyre::Location place = toLocation(location);
  writeNumber(place.line);
  if (place.line == 0)
    return;
  writeNumber(place.column);
  writeNumber(files.at(place.file));
}

void Writer::writeParameter(ParameterAttr parameter) {
  writeString(parameter.getParameterName());
  writeCode(parameter.getAccess());
  writeNumber((parameter.getStrided() ? 1 : 0) |
              (parameter.getSignless() ? 2 : 0));
  writeList(parameter.getShape(), [&](int64_t size) {
    if (size == ParameterAttr::anySize) {
      writeCode(SizeKind::Any);
      return;
    }
    std::optional<size_t> named = ParameterAttr::decodeNamedSize(size);
    writeCode(named ? SizeKind::Named : SizeKind::Fixed);
    writeNumber(named.value_or(size));
  });
}

void Writer::writeField(FieldKind kind, Attribute value) {
  switch (kind) {
  case FieldKind::Number32:
  case FieldKind::Number64:
    return writeNumber(cast<IntegerAttr>(value).getValue().getZExtValue());
  case FieldKind::Numbers:
    return writeList(cast<DenseI64ArrayAttr>(value).asArrayRef(),
                     [&](int64_t item) { writeNumber(item); });
  case FieldKind::String:
    return writeString(cast<StringAttr>(value));
  case FieldKind::Strings:
    return writeList(cast<ArrayAttr>(value), [&](Attribute item) {
      writeString(cast<StringAttr>(item));
    });
  case FieldKind::Callee:
    return writeString(cast<FlatSymbolRefAttr>(value).getValue());
  case FieldKind::Order:
    return writeCode(cast<OrderAttr>(value).getValue());
  case FieldKind::Types:
    return writeList(cast<ArrayAttr>(value), [&](Attribute item) {
      writeType(cast<TypeAttr>(item).getValue());
    });
  case FieldKind::Parameters:
    return writeList(cast<ArrayAttr>(value), [&](Attribute item) {
      writeParameter(cast<ParameterAttr>(item));
    });
  }
}

void Writer::writeOperands(Operation &op, const Layout &layout) {
  auto writeValue = [&](Value value) {
    writeNumber(inScope - 1 - places.at(value));
  };
  OperandRange rest = op.getOperands();
  if (layout.operandLists == 1)
    return writeList(rest, writeValue);
  for (int32_t size :
       op.getAttrOfType<DenseI32ArrayAttr>(listSizesAttribute).asArrayRef()) {
    writeList(rest.take_front(size), writeValue);
    rest = rest.drop_front(size);
  }
}

void Writer::define(ValueRange values) {
  for (Value value : values)
    places[value] = inScope++;
}

void Writer::writeRegion(Region &region) {
  size_t outer = inScope;
  writeList(region.getArguments(), [&](BlockArgument argument) {
    writeType(argument.getType());
    writeLocation(argument.getLoc());
  });
  define(region.getArguments());
  writeList(region.getOps(), [&](Operation &op) { writeOp(op); });
  inScope = outer;
}

void Writer::writeOp(Operation &op) {
  const OpInfo &info = *lookupOp(&op);
  const Layout &layout = getLayout(info);
  writeCode(info.opcode);
  writeLocation(op.getLoc());
  writeOperands(op, layout);
  writeList(op.getResultTypes(), [&](Type type) { writeType(type); });
  for (const Field &field : layout.fields)
    writeField(field.kind, op.getAttr(field.attribute));
  writeList(op.getRegions(), [&](Region &region) { writeRegion(region); });
  define(op.getResults());
}

void Writer::writeDeclarations() {
  for (auto [position, function] : llvm::enumerate(module.getOps<FuncOp>())) {
    if (isGpuLegal(function)) {
      writeNumber(position);
      writeCode(DeclarationKind::GpuLegal);
    }
    if (std::optional<VariantDeclaration> variant = getVariant(function)) {
      writeNumber(position);
      writeCode(variant->isSelected ? DeclarationKind::SelectedVariant
                                    : DeclarationKind::Variant);
      writeString(variant->function);
      writeString(variant->name);
    }
  }
}

std::string Writer::writeFile() {
  // The lowest version that has all that the program uses, and not this
  // release's, so that every later release writes the same bytes.
  SpecVersion version{1, 0};
  writeList(llvm::make_second_range(usedOps), [&](const OpInfo *info) {
    version = std::max(version, info->since);
    writeCode(info->opcode);
    writeString(info->name);
  });
  writeList(llvm::make_filter_range(
                getPermissions(),
                [&](Permission each) { return isAllowed(module, each); }),
            [&](Permission permission) { writeCode(permission); });
  writeList(llvm::make_first_range(files),
            [&](StringRef name) { writeString(name); });
  writeList(module.getOps(), [&](Operation &op) { writeOp(op); });
  writeDeclarations();
  return vybFile.seal({version, body});
}

std::string vyre::encodeVyb(ModuleOp module, bool withLocations) {
  return Writer(module, withLocations).writeFile();
}
