// Functions, constants and sequential control flow.

include "Base.td"

def Vyre_FuncOp : Vyre_RegionOp<1, "func", "Function",
    [IsolatedFromAbove, Symbol, HasParent<"::mlir::ModuleOp">]> {
  let description = [{
    Each parameter is a named scalar or buffer. A buffer parameter states its
    access (`read` by default, `write` or `read_write`), whether it may be
    `strided`, and each size: a number, `?` for any, or a name. A name is an
    `index` value in the body, and all its uses must be given equal sizes. A
    `signless` parameter also takes the bits of unsigned data of its width.

    A function returns scalars, and buffers that it or a callee allocated. No
    function may reach itself through calls.

    ```mlir
    vyre.func @first(%x: f32[%n], %copy: write f32[%n]) -> f32 {
      %zero = const 0 : index
      %v = load %x[%zero] : f32
      store %v, %copy[%zero] : f32
      return %v : f32
    }
    ```
  }];
  let syntax = [{
    vyre.func @name(parameter, ...) [-> types] [gpu_legal]
        [[selected] variant word of @function] region
  }];
  let constraints = [
    "It stands at the top level, and no other function has its name.",
    "Its parameters and named sizes have distinct names, of ASCII letters, " #
      "digits and `_`, that do not start with a digit.",
    "A scalar parameter is neither `write`, `read_write` nor `strided`.",
    "A `signless` parameter is of `i8`, `i16`, `i32` or `i64`.",
    "A fixed size is not negative.",
    "The body ends in `return`.",
    "If it is `gpu_legal`, it holds only what a parallel form may hold.",
    "If it is a `variant`, it obeys the [rules of variants]" #
      "(../semantics.md#variants)."
  ];
  let arguments = (ins SymbolNameAttr:$sym_name,
      TypedArrayAttrBase<Vyre_ParameterAttr, "parameters">:$parameters,
      StrArrayAttr:$size_names, TypeArrayAttr:$return_types);
  let regions = (region SizedRegion<1>:$body);
  let hasRegionVerifier = 1;
  let members = [{
    /// The body's arguments are the parameters, then the named sizes.
    ::mlir::Block::BlockArgListType getParameterValues() {
      return getBody().getArguments().take_front(getParameters().size());
    }
    ::mlir::Block::BlockArgListType getNamedSizes() {
      return getBody().getArguments().drop_front(getParameters().size());
    }
    ParameterAttr getParameter(unsigned position) {
      return ::llvm::cast<ParameterAttr>(getParameters()[position]);
    }
    ::llvm::SmallVector<::mlir::Type> getReturnTypeList() {
      return ::llvm::to_vector(
          getReturnTypes().getAsValueRange<::mlir::TypeAttr>());
    }
    void getAsmBlockArgumentNames(::mlir::Region &region,
                                  ::mlir::OpAsmSetValueNameFn setName);
  }];
}

def Vyre_ReturnOp : Vyre_CustomOp<2, "return", "End of a function",
    [Terminator, Pure, HasParent<"FuncOp">]> {
  let description = [{
    Gives the function's results. It may be left out when there are none.
  }];
  let syntax = "return [%value, ... : type, ...]";
  let constraints = [
    "It ends the body of a function, and its values have the function's " #
      "result types.",
    "A buffer among them is the result of an `alloc` or a `call`: never a " #
      "parameter, a view or a constant array."
  ];
  let arguments = (ins Variadic<Vyre_Value>:$values);
}

def Vyre_CallOp : Vyre_CustomOp<3, "call", "Function call",
    [DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let description = [{
    Runs a function. Buffers and views are passed by reference, whatever their
    layout, and may overlap. If their sizes are not those that the callee
    declares, the run fails as if by a `check` with code 0 at the call.

    ```mlir
    %v = call @first(%x, %y) : (f32[?], f32[?]) -> f32
    ```
  }];
  let syntax = [{
    [%result, ... =] call @name(%argument, ...) : (type, ...) [-> types]
  }];
  let constraints = [
    "It names a function of the program, and has the types of that " #
      "function's parameters and results.",
    "The callee does not reach the caller.",
    "It reads and writes each buffer as the callee declares, and is held " #
      "to the rules of access accordingly.",
    "Each op that the callee reaches obeys the rules of placement as if it " #
      "stood at the call."
  ];
  let arguments = (ins FlatSymbolRefAttr:$callee, Variadic<Vyre_Value>:$inputs);
  let results = (outs Variadic<Vyre_Value>:$outputs);
  let hasVerifier = 0;
}

def Vyre_ConstOp : Vyre_CustomOp<4, "const", "Scalar constant",
    [ConstantLike, Pure]> {
  let description = [{
    A decimal integer must fit its type. A decimal float is rounded once, to
    nearest-even, and must not overflow. `0x` gives the bits of any type.
    `true`, `false`, `inf`, `-inf` and `nan` (the canonical NaN) name
    themselves.

    ```mlir
    %half = const 0.5 : f32
    %mask = const 0xff00 : u16
    ```
  }];
  let syntax = "%result = const literal : T";
  let types = Scalars;
  // The value's bits, zero-extended.
  let arguments = (ins I64Attr:$bits);
  let results = (outs Vyre_Scalar:$result);
  let hasFolder = 1;
}

def Vyre_ForOp : Vyre_RegionOp<5, "for", "Counted loop",
    [AttrSizedOperandSegments, RecursiveMemoryEffects]> {
  let description = [{
    Runs its body, in order, for `lower`, `lower + step`, ... while that is
    below `upper`. The bounds and the step (1 by default) are read once, the
    counter never overflows, and there is no trip if `step <= 0`. Carried
    scalars pass from each trip to the next, and are the results.

    ```mlir
    %sum = for %i = %zero to %n carry(%acc = %start : i32) {
      %v = load %x[%i] : i32
      %next = add %acc, %v : i32
      yield %next : i32
    }
    ```
  }];
  let syntax = [{
    [%result, ... =] for %counter = %lower to %upper [step %step]
        [carry(%carried = %init : type, ...)] region
  }];
  let constraints = [
    "The bounds, the step and the counter are `index` values.",
    "The initial values, the carried values, what the body yields and the " #
      "results are scalars of the same types."
  ];
  let arguments = (ins Index:$lower, Index:$upper, Optional<Index>:$step,
                       Variadic<Vyre_Scalar>:$inits);
  let results = (outs Variadic<Vyre_Scalar>:$outputs);
  let regions = (region SizedRegion<1>:$body);
  let members = [{
    ::mlir::BlockArgument getCounter() { return getBody().getArgument(0); }
    ::mlir::Block::BlockArgListType getCarried() {
      return getBody().getArguments().drop_front();
    }
  }];
}

// Its effects are left unknown, so that no pass assumes that it ends.
def Vyre_WhileOp : Vyre_RegionOp<6, "while", "General loop"> {
  let description = [{
    Runs its first region, which ends in `condition`. If the condition is
    false, the values given with it are the results. Otherwise they pass to the
    `do` region, whose `yield` starts the first region again. It may never end.

    ```mlir
    %last = while (%x = %start : u32) {
      %more = gt %x, %ten : u32
      condition %more, %x : u32
    } do (%x : u32) {
      %next = div %x, %ten : u32
      yield %next : u32
    }
    ```
  }];
  let syntax = [{
    [%result, ... =] while (%carried = %init : type, ...) region
        do (%passed : type, ...) region
  }];
  let constraints = [
    "The first region receives scalars of the initial values' types, and " #
      "ends in `condition`.",
    "The values of that `condition`, those that the `do` region receives " #
      "and the results have the same types.",
    "The `do` region yields the initial values' types."
  ];
  let arguments = (ins Variadic<Vyre_Scalar>:$inits);
  let results = (outs Variadic<Vyre_Scalar>:$outputs);
  let regions = (region SizedRegion<1>:$before, SizedRegion<1>:$after);
}

def Vyre_IfOp : Vyre_RegionOp<7, "if", "Branch", [RecursiveMemoryEffects]> {
  let description = [{
    Runs one of two regions, and gives what that one yields. The `else` region
    may be left out when there are no results.

    ```mlir
    %r = if %flag -> i32 {
      yield %a : i32
    } else {
      yield %b : i32
    }
    ```
  }];
  let syntax = "[%result, ... =] if %condition [-> types] region [else region]";
  let constraints = [
    "The condition is a `bool`.",
    "The results are scalars, and both regions yield their types."
  ];
  let arguments = (ins I1:$condition);
  let results = (outs Variadic<Vyre_Scalar>:$outputs);
  let regions = (region SizedRegion<1>:$thenRegion, SizedRegion<1>:$elseRegion);
}

def Vyre_YieldOp : Vyre_CustomOp<8, "yield", "End of a region",
    [Terminator, Pure]> {
  let description = [{
    Hands scalars to the enclosing op. It may be left out when there are none.
  }];
  let syntax = "yield [%value, ... : type, ...]";
  let constraints = [
    "It is the last op of its region, and gives the scalars that the " #
      "enclosing op asks for."
  ];
  let arguments = (ins Variadic<Vyre_Scalar>:$values);
  let hasVerifier = 0;
}

def Vyre_ConditionOp : Vyre_CustomOp<9, "condition", "Exit test of a `while`",
    [Terminator, Pure, HasParent<"WhileOp">]> {
  let description = [{
    Continues the loop if `proceed` is true, and otherwise leaves it.
  }];
  let syntax = "condition %proceed [, %value, ... : type, ...]";
  let constraints = [
    "It is the last op of the first region of a `while`.",
    "`proceed` is a `bool`, and the values are scalars."
  ];
  let arguments = (ins I1:$proceed, Variadic<Vyre_Scalar>:$values);
  let hasVerifier = 0;
}

def Vyre_CheckOp : Vyre_CustomOp<10, "check", "Assertion"> {
  let description = [{
    If `condition` is false, fails the run with `CheckFailed`, the given code
    and message, and this op's location. Of several failures, the first in
    reference order is reported. The outputs are then unspecified.

    ```mlir
    check %sorted, 7 "keys must ascend"
    ```
  }];
  let syntax = [{
    check %condition, code ["message"]
  }];
  let constraints = [
    "The condition is a `bool`, and the code fits in a `u32`.",
    "It does not stand in a combiner."
  ];
  let arguments = (ins I1:$condition, I32Attr:$code, StrAttr:$message);
  let hasVerifier = 0;
}
