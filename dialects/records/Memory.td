// Buffers, views, accesses and atomics.

include "Base.td"

def Vyre_AllocOp : Vyre_CustomOp<20, "alloc", "Local buffer"> {
  let description = [{
    A new zeroed buffer, which lasts until its block ends unless the function
    returns it. A negative size counts as 0. Inside a parallel form or a
    `dispatch` each size must be a `const`, and each iteration or invocation
    has a buffer of its own.

    ```mlir
    %t = alloc [%rows, %columns] : f32
    ```
  }];
  let syntax = "%buffer = alloc [%size, ...] : T";
  let constraints = [
    "It has 0 to 32 sizes, which are `index` values.",
    "In a parallel form or a `dispatch`, each size is the result of a " #
      "`const`."
  ];
  let types = Scalars;
  let arguments = (ins Variadic<Index>:$sizes);
  let results = (outs Res<Vyre_BufferType, "", [MemAlloc]>:$result);
}

def Vyre_ArrayOp : Vyre_CustomOp<21, "array", "Constant array", [Pure]> {
  let description = [{
    A read-only buffer of rank 1, whose elements are written as in `const`.

    ```mlir
    %primes = array [2, 3, 5, 7] : u8
    ```
  }];
  let syntax = "%buffer = array [literal, ...] : T";
  let constraints = [
    "No op writes it, directly or through a view."
  ];
  let types = Scalars;
  // Each element's bits, zero-extended.
  let arguments = (ins DenseI64ArrayAttr:$elements);
  let results = (outs Vyre_BufferType:$result);
}

def Vyre_DimOp : Vyre_CustomOp<22, "dim", "Size of an axis", [Pure]> {
  let description = [{
    The size of one axis of a buffer or view. It is never negative.

    ```mlir
    %columns = dim %x, 1 : f32[?, ?]
    ```
  }];
  let syntax = "%size = dim %buffer, axis : T[?, ...]";
  let constraints = [
    "The axis is at least 0 and below the buffer's rank."
  ];
  let types = Scalars;
  let arguments = (ins Vyre_BufferType:$buffer, I32Attr:$axis);
  let results = (outs Index:$result);
}

def Vyre_LoadOp : Vyre_CustomOp<23, "load", "Read an element"> {
  let description = [{
    Gives the element's bits, or zero bits if any index is outside its axis. A
    `bool` is true if its byte is not 0.

    ```mlir
    %v = load %x[%i, %j] : f32
    ```
  }];
  let syntax = "%value = load %buffer[%index, ...] : T";
  let constraints = [
    "It has one `index` for each axis of the buffer.",
    "The buffer, under any views, is not a `write` parameter."
  ];
  let types = Scalars;
  let arguments = (ins Arg<Vyre_BufferType, "", [MemRead]>:$buffer,
                       Variadic<Index>:$indices);
  let results = (outs Vyre_Scalar:$result);
}

def Vyre_StoreOp : Vyre_CustomOp<24, "store", "Write an element"> {
  let description = [{
    Writes the value's bits, or nothing if any index is outside its axis. A
    `bool` is written as the byte 0 or 1.

    ```mlir
    store %v, %x[%i, %j] : f32
    ```
  }];
  let syntax = "store %value, %buffer[%index, ...] : T";
  let constraints = [
    "It has one `index` for each axis of the buffer.",
    "The buffer, under any views, is neither a `read` parameter nor a " #
      "constant array."
  ];
  let types = Scalars;
  let arguments = (ins Vyre_Scalar:$value,
                       Arg<Vyre_BufferType, "", [MemWrite]>:$buffer,
                       Variadic<Index>:$indices);
}

//===----------------------------------------------------------------------===//
// Views. An access to a view is checked against the view's own sizes, and is
// then an access to the source, checked in its turn.
//===----------------------------------------------------------------------===//

class Vyre_ViewOp<int id, string mnemonic, string summary,
                  list<Trait> traits = []>
    : Vyre_CustomOp<id, mnemonic, summary, traits # [Pure]> {
  let types = Scalars;
  let results = (outs Vyre_BufferType:$result);
}

def Vyre_SliceOp : Vyre_ViewOp<25, "slice", "View of a box",
    [AttrSizedOperandSegments]> {
  let description = [{
    On each axis, index `i` of the view is index `offset + i * step` of the
    source, in wrapping arithmetic. Steps are 1 by default, and may be 0 or
    negative. A negative size counts as 0.

    ```mlir
    %odd = slice %x offsets [%one] sizes [%half] steps [%two] : f32[?]
    ```
  }];
  let syntax = [{
    %view = slice %source offsets [%offset, ...] sizes [%size, ...]
        [steps [%step, ...]] : T[?, ...]
  }];
  let constraints = [
    "It has an offset and a size for each axis of the source, and a step " #
      "for each or for none. All are `index` values."
  ];
  let arguments = (ins Vyre_BufferType:$source, Variadic<Index>:$offsets,
                       Variadic<Index>:$sizes, Variadic<Index>:$steps);
}

def Vyre_TransposeOp : Vyre_ViewOp<26, "transpose", "View with axes permuted"> {
  let description = [{
    Axis `k` of the view is axis `axes[k]` of the source.

    ```mlir
    %t = transpose %x axes [1, 0] : f32[?, ?]
    ```
  }];
  let syntax = "%view = transpose %source axes [axis, ...] : T[?, ...]";
  let constraints = [
    "`axes` names each axis of the source once."
  ];
  let arguments = (ins Vyre_BufferType:$source, DenseI64ArrayAttr:$axes);
}

def Vyre_BroadcastOp : Vyre_ViewOp<27, "broadcast", "View with axes added"> {
  let description = [{
    Axis `k` of the source is indexed by axis `axes[k]` of the view; the view's
    other axes repeat it. No axis is named twice. A negative size counts as 0.

    ```mlir
    %rows = broadcast %bias axes [1] sizes [%m, %n] : f32[?]
    ```
  }];
  let syntax = [{
    %view = broadcast %source axes [axis, ...] sizes [%size, ...] : T[?, ...]
  }];
  let constraints = [
    "It has at most 32 sizes, which are `index` values: one for each axis " #
      "of the view.",
    "`axes` names a distinct axis of the view for each axis of the source."
  ];
  let arguments = (ins Vyre_BufferType:$source, DenseI64ArrayAttr:$axes,
                       Variadic<Index>:$sizes);
}

def Vyre_ReshapeOp : Vyre_ViewOp<28, "reshape", "View with another shape"> {
  let description = [{
    An element of the view is the source's element of the same row-major
    position, and is out of bounds if the source has none. Positions and element
    counts are computed in wrapping `index` arithmetic. A negative size counts
    as 0.

    ```mlir
    %flat = reshape %x sizes [%count] : f32[?, ?]
    ```
  }];
  let syntax = "%view = reshape %source sizes [%size, ...] : T[?, ...]";
  let constraints = [
    "It has at most 32 sizes, which are `index` values: one for each axis " #
      "of the view."
  ];
  let arguments = (ins Vyre_BufferType:$source, Variadic<Index>:$sizes);
}

def Vyre_PickOp : Vyre_ViewOp<29, "pick", "View with leading axes fixed"> {
  let description = [{
    Fixes the first indices of the source. The view has the remaining axes.

    ```mlir
    %row = pick %x[%i] : f32[?, ?]
    ```
  }];
  let syntax = "%view = pick %source[%index, ...] : T[?, ...]";
  let constraints = [
    "Its indices are `index` values, and are no more than the source has " #
      "axes."
  ];
  let arguments = (ins Vyre_BufferType:$source, Variadic<Index>:$indices);
}

//===----------------------------------------------------------------------===//
// Atomics
//===----------------------------------------------------------------------===//

def Vyre_IsAtomic : NativeOpTrait<"IsAtomic"> { let cppNamespace = "::vyre"; }

// The operands are the buffer, `valueCount` values and the indices; see
// AtomicAccess in dialects/Ops.h.
class Vyre_AtomicOp<int id, string mnemonic, string summary_, string update,
                    string values = "%value">
    : Vyre_Op<id, mnemonic, [Vyre_IsAtomic]> {
  let summary = summary_;
  let description = "In one indivisible step, reads the element `old`, " #
      update # ", and gives `old`. It orders no other access. If any index " #
      "is outside its axis, it writes nothing and gives 0.";
  let syntax = "%old = " # mnemonic # " " # values #
      ", %buffer[%index, ...] : T";
  let constraints = [
    "It has one `index` for each axis of the buffer.",
    "The buffer, under any views, is not a constant array, and is " #
      "`read_write` if it is a parameter."
  ];
  let types = ["i32", "u32", "i64", "u64", "index"];
  let arguments = (ins Arg<Vyre_BufferType, "", [MemRead, MemWrite]>:$buffer,
                       Variadic<Vyre_Scalar>:$rest);
  let results = (outs Vyre_Scalar:$result);
}

class Vyre_AtomicUpdateOp<int id, string op>
    : Vyre_AtomicOp<id, "atomic_" # op, "Atomic `" # op # "`",
                    "writes `" # op # "(old, value)`">;

def Vyre_AtomicAddOp : Vyre_AtomicUpdateOp<40, "add">;
def Vyre_AtomicMinOp : Vyre_AtomicUpdateOp<41, "min">;
def Vyre_AtomicMaxOp : Vyre_AtomicUpdateOp<42, "max">;
def Vyre_AtomicAndOp : Vyre_AtomicUpdateOp<43, "and">;
def Vyre_AtomicOrOp : Vyre_AtomicUpdateOp<44, "or">;
def Vyre_AtomicXorOp : Vyre_AtomicUpdateOp<45, "xor">;
def Vyre_AtomicExchangeOp : Vyre_AtomicOp<46, "atomic_exchange",
    "Atomic exchange", "writes `value`">;
def Vyre_AtomicCompareExchangeOp : Vyre_AtomicOp<47, "atomic_compare_exchange",
    "Atomic compare and exchange",
    "writes the second value if `old` equals the first",
    "%expected, %desired">;

def Vyre_AtomicFloatAddOp : Vyre_AtomicOp<420, "atomic_float_add",
    "Atomic float add",
    "writes `old + value` (the hardware may treat subnormals as zero, and " #
    "chooses the bits of a NaN)"> {
  let category = "C";
  let needs = "atomic float hardware";
  let types = ["f32", "f64"];
}
