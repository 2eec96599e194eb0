// The ops that scheduling adds. They are never stored, and promise nothing.
//
// Unlike vyre's own, their accesses are flat and unchecked and their memory
// starts undefined: whoever creates one answers for that.

include "Base.td"

def Sched_Dialect : Dialect {
  let name = "sched";
  let cppNamespace = "::vyre::sched";
  let summary = "Launches, kernels and raw memory, between vyre and a backend";
  let dependentDialects = ["::vyre::VyreDialect"];
}

class Sched_Op<string mnemonic, string summary_, list<Trait> traits = []>
    : Op<Sched_Dialect, mnemonic, traits> {
  let summary = summary_;
}

class Sched_RegionOp<string mnemonic, string summary, list<Trait> traits = []>
    : Sched_Op<mnemonic, summary, traits # [OpAsmOpInterface]> {
  let regions = (region SizedRegion<1>:$body);
  code members = "";
  let extraClassDeclaration = [{
    static ::llvm::StringRef getDefaultDialect() { return "vyre"; }
  }] # members;
}

defvar IdAccessors = [{
  ::mlir::BlockArgument getGroupId() { return getBody().getArgument(0); }
  ::mlir::BlockArgument getLocalId() { return getBody().getArgument(1); }
}];

//===----------------------------------------------------------------------===//
// The host. Each of these becomes a step of the Plan.
//===----------------------------------------------------------------------===//

def Sched_LaunchOp : Sched_RegionOp<"launch",
    "A row of workgroups, whose body is not yet outlined"> {
  let arguments = (ins Index:$groups, Index:$grain, I32Attr:$size,
                       I32Attr:$subgroup_size,
                       // How many should fit a GPU's multiprocessor at once.
                       OptionalAttr<I32Attr>:$resident);
  let assemblyFormat = "$groups `grain` $grain `size` $size attr-dict-with-keyword $body";
  let members = IdAccessors;
}

def Sched_KernelOp : Sched_RegionOp<"kernel",
    "Code for one invocation. It takes two ids, its buffers, then 64-bit words",
    [IsolatedFromAbove, Symbol]> {
  let arguments = (ins SymbolNameAttr:$sym_name, I32Attr:$size,
                       OptionalAttr<I32Attr>:$resident);
  let assemblyFormat = "$sym_name `size` $size attr-dict-with-keyword $body";
  let members = IdAccessors # [{
    ::mlir::Block::BlockArgListType getParameters() {
      return getBody().getArguments().drop_front(2);
    }
  }];
}

// The kernel is not a symbol use, since a backend replaces the kernel op.
def Sched_RunOp : Sched_Op<"run", "Launches an outlined kernel"> {
  let arguments = (ins StrAttr:$kernel, Index:$groups, Index:$grain,
                       I32Attr:$size, I32Attr:$subgroup_size,
                       Variadic<AnyType>:$inputs);
  let assemblyFormat = [{
    $kernel $groups `grain` $grain `size` $size `(` $inputs `)` attr-dict
    `:` `(` type($inputs) `)`
  }];
}

def Sched_ScratchOp : Sched_Op<"scratch", "Device memory"> {
  let arguments = (ins Index:$count);
  let results = (outs Res<Vyre_BufferType, "", [MemAlloc]>:$result);
  let assemblyFormat = "$count attr-dict `:` qualified(type($result))";
}

def Sched_StrideOp : Sched_Op<"stride", "A stride of an argument", [Pure]> {
  let arguments = (ins Vyre_BufferType:$buffer, I32Attr:$axis);
  let results = (outs Index:$result);
  let assemblyFormat = "$buffer `,` $axis attr-dict `:` qualified(type($buffer))";
}

def Sched_AddressOp : Sched_Op<"address", "Where an argument starts", [Pure]> {
  let arguments = (ins Vyre_BufferType:$buffer);
  let results = (outs Index:$result);
  let assemblyFormat = "$buffer attr-dict `:` qualified(type($buffer))";
}

def Sched_ReadOp : Sched_Op<"read", "A scalar that a kernel left in a word"> {
  let arguments = (ins Arg<Vyre_BufferType, "", [MemRead]>:$buffer,
                       I64Attr:$element);
  let results = (outs AnyType:$result);
  let assemblyFormat = [{
    $buffer `[` $element `]` attr-dict `:` qualified(type($buffer)) `->` type($result)
  }];
}

def Sched_RaiseOp : Sched_Op<"raise",
    "Fails the run with entry `site - 1` of its tables, unless `site` is 0"> {
  let arguments = (ins Index:$site, DenseI32ArrayAttr:$codes,
                       StrArrayAttr:$messages, ArrayAttr:$places);
  let assemblyFormat = "$site attr-dict";
}

//===----------------------------------------------------------------------===//
// Kernels
//===----------------------------------------------------------------------===//

def Sched_LocalOp : Sched_Op<"local", "Private or workgroup memory"> {
  let arguments = (ins I64Attr:$count, UnitAttr:$shared);
  let results = (outs Res<Vyre_BufferType, "", [MemAlloc]>:$result);
  let assemblyFormat = [{
    (`shared` $shared^)? $count attr-dict `:` qualified(type($result))
  }];
}

// Once vectorised, a vector at a scalar offset is contiguous, a vector of
// offsets gathers or scatters, and a mask names the lanes that take part. An
// access may state that its address has a greater `alignment` than its type's.

def Sched_LoadOp : Sched_Op<"load", "Reads at an element offset"> {
  let arguments = (ins Arg<Vyre_BufferType, "", [MemRead]>:$buffer,
                       AnyType:$offset, Optional<AnyType>:$mask,
                       // It sees the atomics of other workgroups.
                       UnitAttr:$polling, OptionalAttr<I32Attr>:$alignment);
  let results = (outs AnyType:$result);
  let assemblyFormat = [{
    $buffer `[` $offset `]` (`where` $mask^ `:` type($mask))? attr-dict `:`
    qualified(type($buffer)) `,` type($offset) `->` type($result)
  }];
}

def Sched_StoreOp : Sched_Op<"store", "Writes at an element offset"> {
  let arguments = (ins AnyType:$value,
                       Arg<Vyre_BufferType, "", [MemWrite]>:$buffer,
                       AnyType:$offset, Optional<AnyType>:$mask,
                       OptionalAttr<I32Attr>:$alignment,
                       // Its vectors are aligned, and need not be cached.
                       UnitAttr:$streaming);
  let assemblyFormat = [{
    $value `,` $buffer `[` $offset `]` (`where` $mask^ `:` type($mask))? attr-dict
    `:` type($value) `,` qualified(type($buffer)) `,` type($offset)
  }];
}

def Sched_PrefetchOp : Sched_Op<"prefetch",
    "Tells a CPU that an element, which need not exist, will soon be read"> {
  let arguments = (ins Vyre_BufferType:$buffer, AnyType:$offset,
                       I32Attr:$element_bytes);
  let assemblyFormat = "operands attr-dict `:` type(operands)";
}

def Sched_CopyOp : Sched_Op<"copy",
    "Starts to copy 4, 8 or 16 aligned bytes from a buffer to workgroup memory"> {
  let arguments = (ins Vyre_BufferType:$source, AnyType:$from,
                       Vyre_BufferType:$target, AnyType:$to, I32Attr:$count,
                       I32Attr:$element_bytes);
  let assemblyFormat = "operands attr-dict `:` type(operands)";
}

def Sched_AwaitOp : Sched_Op<"await",
    "Ends a group of this invocation's copies, and waits for all but `pending`"> {
  // With `warpgroup`, a warpgroup's product may read them after a barrier.
  let arguments = (ins I32Attr:$pending, UnitAttr:$warpgroup);
  let assemblyFormat = "attr-dict";
}

def Sched_AtomicOp : Sched_Op<"atomic",
    "The vyre atomic of the given id, at an element offset"> {
  let arguments = (ins I16Attr:$id,
                       Arg<Vyre_BufferType, "", [MemRead, MemWrite]>:$buffer,
                       AnyType:$offset, Variadic<AnyType>:$values,
                       UnitAttr:$is_signed);
  let results = (outs AnyType:$result);
  let assemblyFormat = [{
    $id $buffer `[` $offset `]` `,` $values attr-dict `:`
    functional-type(operands, results)
  }];
  let extraClassDeclaration = [{
    Opcode getKind() { return static_cast<Opcode>(getId()); }
  }];
}

def Sched_LanesOp : Sched_RegionOp<"lanes",
    "Independent iterations from 0 to `count`, for a CPU's vector lanes",
    [RecursiveMemoryEffects]> {
  // `serial` keeps them out of the lanes, since they update shared elements.
  // `width` says how many run at once, if not one register's worth, and `whole`
  // that `count` is a multiple of that.
  let arguments = (ins AnyType:$count, UnitAttr:$serial,
                       OptionalAttr<I32Attr>:$width, UnitAttr:$whole);
  let assemblyFormat = "$count `:` type($count) attr-dict-with-keyword $body";
}

def Sched_PermuteOp : Sched_Op<"permute",
    "In `lanes` that all run at once, lane i gets lane `from[i]` of the two", [Pure]> {
  let arguments = (ins AnyType:$first, AnyType:$second, DenseI32ArrayAttr:$from);
  let results = (outs AnyType:$result);
  let assemblyFormat = "operands $from attr-dict `:` functional-type(operands, results)";
}

def Sched_BarrierOp : Sched_Op<"barrier", "Workgroup barrier"> {
  // With `local` it orders workgroup memory alone, which costs Vulkan less.
  let arguments = (ins UnitAttr:$local);
  let assemblyFormat = "(`local` $local^)? attr-dict";
}

// `members` has a bit for each lane of the hardware's subgroup that takes part.

def Sched_ShuffleOp : Sched_Op<"shuffle", "32 bits from a lane of the hardware"> {
  let arguments = (ins I32:$value, I32:$lane, I64:$members);
  let results = (outs I32:$result);
  let assemblyFormat = "operands attr-dict";
}

def Sched_BallotOp : Sched_Op<"ballot", "A bit from each lane of the hardware"> {
  let arguments = (ins I1:$value, I64:$members);
  let results = (outs I64:$result);
  let assemblyFormat = "operands attr-dict";
}

def Sched_MmaOp : Sched_Op<"mma",
    "c += a * b by one subgroup, on row-major 16 x 16 tiles of workgroup memory"> {
  // It sums the products of `count` tiles of each, which follow one another.
  let arguments = (ins Vyre_BufferType:$a, AnyType:$a_offset,
                       Vyre_BufferType:$b, AnyType:$b_offset,
                       Vyre_BufferType:$c, AnyType:$c_offset,
                       TypeAttr:$element, I32Attr:$count);
  let assemblyFormat = "operands attr-dict `:` type(operands)";
  let extraClassDeclaration = "static constexpr int64_t tileSize = 16;";
}

//===----------------------------------------------------------------------===//
// NVIDIA's tensor cores
//===----------------------------------------------------------------------===//

def Sched_ArenaOp : Sched_Op<"arena",
    "A kernel's one array of dynamic shared memory, aligned to 1,024 bytes"> {
  let arguments = (ins I64Attr:$count);
  let results = (outs Res<Vyre_BufferType, "", [MemAlloc]>:$result);
  let assemblyFormat = "$count attr-dict `:` qualified(type($result))";
}

// A panel is lines of 64 elements of 16 bits. In line i, the 16 bytes that
// belong at position p are at p ^ (i % 8), so a column spans all the banks.
// `left` is the offset of a panel with a line for each row, and `right` of one
// for each 64 columns, with a line for each term.
//
// A warp sums `rows` rows, in blocks of 16 x 8 in row-major order. Of each block,
// lane l has columns 2 (l % 4) and the next, in row l / 4 and then 8 rows below.
//
// With `warpgroup`, four warps take 16 rows each of the same `left`, and the
// sums may only be passed to another product until they are settled.
def Sched_PanelProductOp : Sched_Op<"panel_product", "Adds 64 terms to sums"> {
  let arguments = (ins Vyre_BufferType:$arena, AnyType:$left, AnyType:$right,
                       Variadic<F32>:$sums, TypeAttr:$element, I32Attr:$rows,
                       UnitAttr:$warpgroup);
  let results = (outs Variadic<F32>:$updated);
  let assemblyFormat = "operands attr-dict `:` functional-type(operands, results)";
  let extraClassDeclaration = "static constexpr int64_t width = 64;";
}

def Sched_SettleOp : Sched_Op<"settle",
    "Waits for all but `pending` of a warpgroup's products, and passes sums on"> {
  let arguments = (ins Variadic<F32>:$sums, I32Attr:$pending);
  let results = (outs Variadic<F32>:$settled);
  let assemblyFormat = "operands attr-dict `:` functional-type(operands, results)";
}
