// The dialect, its types, and the record classes that every op derives from.
//
// A record is the one definition of an op. mlir-tblgen makes the op's class
// from it, and generate_registry.py makes its opcode and its registry entry.

#ifndef VYRE_RECORDS_BASE
#define VYRE_RECORDS_BASE

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Vyre_Dialect : Dialect {
  let name = "vyre";
  let cppNamespace = "::vyre";
  let summary = "A compute IR that gives the same bytes on every backend";
  let useDefaultTypePrinterParser = 1;
  let useDefaultAttributePrinterParser = 1;
  let hasConstantMaterializer = 1;
  let hasOperationAttrVerify = 1;
  let extraClassDeclaration = [{
    // Ops with a signature share one syntax, which the dialect supplies.
    std::optional<ParseOpHook>
    getParseOperationHook(::llvm::StringRef name) const override;
    ::llvm::unique_function<void(::mlir::Operation *, ::mlir::OpAsmPrinter &)>
    getOperationPrinter(::mlir::Operation *op) const override;

  private:
    // Each family is compiled on its own, to keep rebuilds short.
    void registerStructureOps();
    void registerScalarOps();
    void registerCompositionOps();
    void registerHardwareOps();
  }];
}

// Sizes are values, not part of the type. So one function serves every shape,
// and an access needs no annotation but the element type.
def Vyre_BufferType : TypeDef<Vyre_Dialect, "Buffer"> {
  let mnemonic = "buffer";
  let summary = "buffer";
  let parameters = (ins "::mlir::Type":$elementType, "unsigned":$rank);
  let assemblyFormat = "`<` $elementType `,` $rank `>`";
  let genVerifyDecl = 1;
  let builders = [TypeBuilderWithInferredContext<
      (ins "::mlir::Type":$elementType, "unsigned":$rank),
      "return $_get(elementType.getContext(), elementType, rank);">];
}

def Vyre_ParameterAttr : AttrDef<Vyre_Dialect, "Parameter"> {
  let mnemonic = "parameter";
  let summary = "The name of a parameter and, for a buffer, its declaration";
  let parameters = (ins "::mlir::StringAttr":$parameterName,
                        "unsigned":$accessValue, "bool":$strided,
                        "::mlir::DenseI64ArrayAttr":$shapeAttr,
                        DefaultValuedParameter<"bool", "false">:$signless);
  let builders = [AttrBuilder<
      (ins "::mlir::StringAttr":$name, "unsigned":$access, "bool":$strided,
           "::mlir::DenseI64ArrayAttr":$shape),
      "return $_get($_ctxt, name, access, strided, shape, false);">];
  let assemblyFormat = "`<` params `>`";
  let extraClassDeclaration = [{
    BufferAccess getAccess() const {
      return static_cast<BufferAccess>(getAccessValue());
    }

    /// Per axis: a fixed size, `anySize`, or a reference to a named size.
    ::llvm::ArrayRef<int64_t> getShape() const { return getShapeAttr(); }
    static constexpr int64_t anySize = -1;
    static int64_t encodeNamedSize(size_t position) {
      return -2 - static_cast<int64_t>(position);
    }
    static std::optional<size_t> decodeNamedSize(int64_t size) {
      if (size >= anySize)
        return std::nullopt;
      return static_cast<size_t>(-(size + 2));
    }
  }];
}

def Vyre_Order : I32Enum<"Order", "order of accumulation", [
    I32EnumCase<"Adjacent", 1, "adjacent">,
    I32EnumCase<"Halving", 2, "halving">,
    I32EnumCase<"Sequential", 3, "sequential">,
    I32EnumCase<"Blocked", 4, "blocked">]> {
  let cppNamespace = "::vyre";
}
def Vyre_OrderAttr : EnumAttr<Vyre_Dialect, Vyre_Order, "order"> {
  let assemblyFormat = "`<` $value `>`";
}

def Vyre_Scalar : Type<CPred<"::vyre::isScalarType($_self)">, "scalar">;
def Vyre_Value : AnyTypeOf<[Vyre_Scalar, Vyre_BufferType]>;

//===----------------------------------------------------------------------===//
// Sets of types
//===----------------------------------------------------------------------===//

defvar Bools = ["bool"];
defvar SignedIntegers = ["i8", "i16", "i32", "i64", "index"];
defvar UnsignedIntegers = ["u8", "u16", "u32", "u64"];
defvar Integers = SignedIntegers # UnsignedIntegers;
defvar Floats = ["f16", "bf16", "f32", "f64"];
defvar Numbers = Integers # Floats;
defvar Bits = Bools # Integers;
defvar Scalars = Bools # Numbers;

//===----------------------------------------------------------------------===//
// Laws
//===----------------------------------------------------------------------===//

// `kind` is an enumerator of AlgebraicLaw, which says what `arguments` hold.
// `vyre-conform prove` must prove a law at each of its types; see docs/laws.md.
class Law<string kind_, list<string> types_, list<string> arguments_ = []> {
  string kind = kind_;
  list<string> types = types_;
  list<string> arguments = arguments_;
}

class Commutative<list<string> types> : Law<"Commutative", types>;
class Associative<list<string> types> : Law<"Associative", types>;
class Identity<list<string> types, string element, string side = "both">
    : Law<"Identity", types, [element, side]>;
class Absorbing<list<string> types, string element, string side = "both">
    : Law<"Absorbing", types, [element, side]>;
class Idempotent<list<string> types> : Law<"Idempotent", types>;
class Involution<list<string> types> : Law<"Involution", types>;
class SelfInverse<list<string> types, string result>
    : Law<"SelfInverse", types, [result]>;
class Distributive<list<string> types, string over, string side = "both">
    : Law<"Distributive", types, [over, side]>;
class DeMorgan<list<string> types, string complement, string dual>
    : Law<"DeMorgan", types, [complement, dual]>;
class Monotone<list<string> types, string side = "both">
    : Law<"Monotone", types, [side]>;
class Bounded<list<string> types, string low, string high>
    : Law<"Bounded", types, [low, high]>;

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

class Vyre_Op<int id_, string mnemonic, list<Trait> traits = []>
    : Op<Vyre_Dialect, mnemonic, traits> {
  // Permanent: stored programs name the op by it.
  int id = id_;
  string since = "1.0";
  // "A" is portable; "C" is a hardware intrinsic.
  string category = "A";
  // For a C op, the hardware that it needs, as a refusal names it.
  string needs = "";
  // The types that T may stand for; empty if the op has no T.
  list<string> types = [];
  list<Law> laws = [];
  // For the op's page in spec/ops: how it is written, unless its signature says
  // so, and what the verifier asks of it.
  string syntax = "";
  list<string> constraints = [];
  // For a composition written in vyre, its file in dialects/compositions.
  string composition = "";
  // Whether that composition allocates by size, and so may not stand in a
  // parallel form or a dispatch.
  bit needsHost = 0;
}

// An operand or result. `type` is a scalar type, or a variable: T, or U for
// the second type of a conversion.
class Slot<string name_, string type_ = "T"> {
  string name = name_;
  string type = type_;
  int rank = -1;
  // An enumerator of BufferAccess.
  string access = "Read";
}

class BufferSlot<string name, int rank_, string access_ = "Read",
                 string type = "T"> : Slot<name, type> {
  let rank = rank_;
  let access = access_;
}

def Vyre_HasSignature : NativeOpTrait<"HasSignature"> {
  let cppNamespace = "::vyre";
}

// An op that its signature describes in full. All such ops share one parser,
// printer and verifier:  %r = name %a, %b : T
class Vyre_SignatureOp<int id, string mnemonic, string summary_,
                       list<string> types_, list<Slot> inputs_,
                       list<Slot> outputs_, list<Trait> traits = []>
    : Vyre_Op<id, mnemonic, traits # [Vyre_HasSignature]> {
  let summary = summary_;
  let types = types_;
  list<Slot> inputs = inputs_;
  list<Slot> outputs = outputs_;
  // Whether the op names a subgroup width:  name<32> %a : T
  bit hasWidth = 0;

  let arguments = (ins Variadic<AnyType>:$inputs);
  let results = (outs Variadic<AnyType>:$outputs);
}

class Vyre_ScalarOp<int id, string mnemonic, string summary,
                    list<string> types, list<Slot> inputs, string result = "T">
    : Vyre_SignatureOp<id, mnemonic, summary, types, inputs,
                       [Slot<"result", result>], [Pure]>;

class Vyre_UnaryOp<int id, string mnemonic, string summary, list<string> types,
                   string result = "T">
    : Vyre_ScalarOp<id, mnemonic, summary, types, [Slot<"x">], result>;

class Vyre_BinaryOp<int id, string mnemonic, string summary, list<string> types,
                    string result = "T">
    : Vyre_ScalarOp<id, mnemonic, summary, types, [Slot<"x">, Slot<"y">],
                    result>;

// An op with a syntax of its own, in dialects/syntax.
class Vyre_CustomOp<int id, string mnemonic, string summary_,
                    list<Trait> traits = []> : Vyre_Op<id, mnemonic, traits> {
  let summary = summary_;
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
}

// A custom op whose regions are single blocks, in which `vyre.` may be left out.
class Vyre_RegionOp<int id, string mnemonic, string summary,
                    list<Trait> traits = []>
    : Vyre_CustomOp<id, mnemonic, summary, traits # [OpAsmOpInterface]> {
  code members = "";
  let extraClassDeclaration = [{
    static ::llvm::StringRef getDefaultDialect() { return "vyre"; }
  }] # members;
}

#endif // VYRE_RECORDS_BASE
