// The parallel forms, and the explicit dispatch.
//
// A form names a box of indices, and its first region says what each index
// does or contributes. Operands are read by ordinary loads in that region. So
// an axis is chosen by nesting (a row sum is a `reduce` in a `map`), and
// fusing is substitution.

include "Base.td"

def Vyre_MapOp : Vyre_RegionOp<60, "map", "Independent iterations",
    [RecursiveMemoryEffects]> {
  let description = [{
    Runs its body once for each index in a box, in any order or at once. An
    extent that is not positive makes the box empty. Two iterations race if one
    writes an element that the other reads or writes, unless both accesses are
    atomic; a race makes the program invalid. Reference order is row-major.

    ```mlir
    map (%i) in (%n) {
      %v = load %x[%i] : f32
      %w = add %v, %v : f32
      store %w, %y[%i] : f32
    }
    ```
  }];
  let syntax = "map (%index, ...) in (%extent, ...) region";
  let constraints = [
    "It has 1 to 32 extents, and the body receives one `index` for each.",
    "The body yields nothing."
  ];
  let arguments = (ins Variadic<Index>:$extents);
  let regions = (region SizedRegion<1>:$body);
}

def Vyre_ReduceOp : Vyre_RegionOp<61, "reduce", "Reduction in a fixed tree",
    [AttrSizedOperandSegments, RecursiveMemoryEffects]> {
  let description = [{
    Runs its body as `map` does; each iteration yields one element, of one or
    more scalars. The result is `combine(init, tree(x))`, where `x` lists the
    elements in row-major order, or `init` if there are none. `combine` takes
    the left operand's scalars and then the right's. The lower index is always
    on the left, and nothing is padded.

    - `adjacent`, the default: combine neighbouring pairs, carry an odd last
      element up, and repeat.
    - `halving`: in each block of 256, for h = 128, 64, ... 1, set
      `x[i] = combine(x[i], x[i + h])` for each i < h whose partner exists.
      Repeat on the blocks' results.

    ```mlir
    %sum = reduce halving (%i) in (%n) init(%zero : f32) {
      %v = load %x[%i] : f32
      yield %v : f32
    } combine (%a, %b) {
      %s = add %a, %b : f32
      yield %s : f32
    }
    ```
  }];
  let syntax = [{
    %result, ... = reduce [adjacent | halving] (%index, ...) in (%extent, ...)
        init(%init, ... : T, ...) region
        combine (%left, ..., %right, ...) region
  }];
  let constraints = [
    "It has 1 to 32 extents, and the body receives one `index` for each.",
    "It has at least one initial value. Those values, the results and an " #
      "element are scalars of the same types.",
    "The body yields an element. The combiner receives two elements and " #
      "yields one."
  ];
  let types = Scalars;
  let arguments = (ins Vyre_OrderAttr:$order, Variadic<Index>:$extents,
                       Variadic<Vyre_Scalar>:$inits);
  let results = (outs Variadic<Vyre_Scalar>:$outputs);
  let regions = (region SizedRegion<1>:$body, SizedRegion<1>:$combiner);
}

def Vyre_ScanOp : Vyre_RegionOp<62, "scan", "Inclusive prefix scan",
    [RecursiveMemoryEffects]> {
  let description = [{
    The body yields an element for each index, and writes no outer buffer. The
    `then` region receives each index and its prefix. An iteration is the body
    and the `then` of one index, and iterations must not race, as in `map`.
    Reference order runs every body, and then every `then`.

    Elements are taken in row-major order, in tiles of 4,096. A prefix is the
    `adjacent` tree of its tile's elements up to and including its own. After
    the first tile, the previous tile's last prefix is then combined on its
    left.

    ```mlir
    scan (%i) in (%n) {
      %v = load %x[%i] : f32
      yield %v : f32
    } combine (%a, %b) {
      %s = add %a, %b : f32
      yield %s : f32
    } then (%i, %prefix) {
      store %prefix, %y[%i] : f32
    }
    ```
  }];
  let syntax = [{
    scan (%index, ...) in (%extent, ...) region
        combine (%left, ..., %right, ...) region
        then (%index, ..., %prefix, ...) region
  }];
  let constraints = [
    "It has 1 to 32 extents, and the body receives one `index` for each.",
    "The body yields an element of at least one scalar. The combiner " #
      "receives two elements and yields one.",
    "The `then` region receives the indices and an element, and yields " #
      "nothing.",
    "The body writes no buffer from outside it."
  ];
  let types = Scalars;
  let arguments = (ins Variadic<Index>:$extents);
  let regions = (region SizedRegion<1>:$body, SizedRegion<1>:$combiner,
                        SizedRegion<1>:$consumer);
}

def Vyre_ContractOp : Vyre_RegionOp<63, "contract", "One output of a contraction",
    [AttrSizedOperandSegments, RecursiveMemoryEffects]> {
  let description = [{
    Accumulates the terms that its body yields, in row-major order. The body
    writes no outer buffer. A matrix product is a `contract` in a `map`.

    - `sequential`: start from `init`, and combine each term on the right.
    - `blocked`: within each block of 1,024 terms, start from the first and
      combine each other on the right. The result is
      `combine(init, adjacent tree of the blocks)`, or `init` with no terms.

    With `fused` in place of a combiner, the results are floats and the body
    yields two factors `a, b` for each. A step is then `fma(a, b, acc)`, a
    block's first term is `mul(a, b)`, and blocks and `init` combine by `add`.

    ```mlir
    %c = contract sequential (%k) in (%depth) init(%zero : f32) {
      %x = load %a[%i, %k] : f32
      %y = load %b[%k, %j] : f32
      yield %x, %y : f32, f32
    } fused
    ```
  }];
  let syntax = [{
    %result, ... = contract [sequential | blocked] (%index, ...) in (%extent, ...)
        init(%init, ... : T, ...) region
        (fused | combine (%left, ..., %right, ...) region)
  }];
  let constraints = [
    "It has 1 to 32 extents, and the body receives one `index` for each.",
    "It has at least one initial value. Those values, the results and an " #
      "element are scalars of the same types.",
    "With a combiner, the body yields an element. The combiner receives " #
      "two elements and yields one.",
    "With `fused`, each result is a float, and the body yields the two " #
      "factors of the first, then those of the second, and so on.",
    "The body writes no buffer from outside it."
  ];
  let types = Scalars;
  let arguments = (ins Vyre_OrderAttr:$order, Variadic<Index>:$extents,
                       Variadic<Vyre_Scalar>:$inits);
  let results = (outs Variadic<Vyre_Scalar>:$outputs);
  let regions = (region SizedRegion<1>:$body, MaxSizedRegion<1>:$combiner);
  let members = [{
    bool isFused() { return getCombiner().empty(); }
  }];
}

// The ops that accumulate into buffers leave their effects unknown.
def Vyre_ScatterOp : Vyre_RegionOp<64, "scatter", "Scatter-accumulate",
    [AttrSizedOperandSegments]> {
  let description = [{
    For each source index the body yields a position, one `index` per axis of
    the destinations, and then a term, one scalar per destination. A term whose
    position is outside the sizes of any destination is dropped. The body
    writes no outer buffer. It is a race if the body or the combiner reads an
    element that the op accumulates into, or if two positions or destinations
    that receive terms are one element. Sources are taken in row-major order.

    - `sequential`: each element starts from its own value, and combines its
      terms on the right.
    - `blocked`: sources are cut into blocks of 1,024. An element's terms within
      a block are combined from left to right. The blocks that have a term for
      it are combined by the `adjacent` tree, and that is combined on the right
      of the element. An element with no term keeps its bytes.

    ```mlir
    scatter sequential (%i) in (%n) into(%totals : f32[?]) {
      %key = load %keys[%i] : index
      %v = load %x[%i] : f32
      yield %key, %v : index, f32
    } combine (%a, %b) {
      %s = add %a, %b : f32
      yield %s : f32
    }
    ```
  }];
  let syntax = [{
    scatter [sequential | blocked] (%index, ...) in (%extent, ...)
        into(%destination, ... : T[?, ...], ...) region
        combine (%left, ..., %right, ...) region
  }];
  let constraints = [
    "It has 1 to 32 extents, and the body receives one `index` for each.",
    "It has at least one destination, and all have one rank. An element is " #
      "a scalar of each.",
    "The body yields an `index` for each axis of that rank, and then an " #
      "element. The combiner receives two elements and yields one.",
    "The body writes no buffer from outside it.",
    "It reads and writes its destinations, and is held to the rules of " #
      "access accordingly."
  ];
  let types = Scalars;
  let arguments = (ins Vyre_OrderAttr:$order, Variadic<Index>:$extents,
                       Variadic<Vyre_BufferType>:$destinations);
  let regions = (region SizedRegion<1>:$body, SizedRegion<1>:$combiner);
}

def Vyre_PairwiseOp : Vyre_RegionOp<65, "pairwise", "Relation over all pairs"> {
  let description = [{
    For each pair `lower < higher` below `count`, the body yields a term for
    the lower element and then a term for the higher, each one scalar per
    destination. The body writes no outer buffer, and sees the destinations as
    they were before the op. Each element starts from its own value, and
    combines its terms on the right in ascending order of partner; the results
    are then stored as by a `map`. Reference order is by `lower`, then
    `higher`. It may not stand in a parallel form or a `dispatch`.

    ```mlir
    pairwise (%i, %j) in (%n) into(%force : f32[?]) {
      %p = load %x[%i] : f32
      %q = load %x[%j] : f32
      %pull = sub %q, %p : f32
      %push = neg %pull : f32
      yield %pull, %push : f32, f32
    } combine (%a, %b) {
      %s = add %a, %b : f32
      yield %s : f32
    }
    ```
  }];
  let syntax = [{
    pairwise (%lower, %higher) in (%count)
        into(%destination, ... : T[?], ...) region
        combine (%left, ..., %right, ...) region
  }];
  let constraints = [
    "The count is an `index`, and the body receives two.",
    "It has at least one destination, and all have rank 1. An element is a " #
      "scalar of each.",
    "The body yields two elements. The combiner receives two elements and " #
      "yields one.",
    "The body writes no buffer from outside it.",
    "It reads and writes its destinations, and is held to the rules of " #
      "access accordingly.",
    "It does not stand in a parallel form or a `dispatch`."
  ];
  let types = Scalars;
  let arguments = (ins Index:$count, Variadic<Vyre_BufferType>:$destinations);
  let regions = (region SizedRegion<1>:$body, SizedRegion<1>:$combiner);
}

def Vyre_DispatchOp : Vyre_RegionOp<66, "dispatch", "Explicit grid of workgroups",
    [RecursiveMemoryEffects]> {
  let description = [{
    Runs its body once for each invocation of each workgroup. The grid and the
    workgroup have one to three axes each, of which the last varies fastest. A
    workgroup has 1 to 1,024 invocations. The body receives the workgroup's id
    and the invocation's id within it.

    Invocations race as the iterations of a `map` do, except that a `barrier`
    orders the accesses of one workgroup. No invocation may wait for another
    except at a barrier. Reference order takes the workgroups in turn; within
    one, it runs each invocation in turn up to its next barrier.

    A `dispatch` may not stand in a parallel form or another `dispatch`.

    ```mlir
    dispatch (%group) in (%groups) local (%lane) in (64) {
      store %lane, %out[%group, %lane] : index
    }
    ```
  }];
  let syntax = [{
    dispatch (%group, ...) in (%extent, ...) local (%id, ...) in (size, ...) region
  }];
  let constraints = [
    "The grid has 1 to 3 extents, which are `index` values.",
    "The workgroup has 1 to 3 sizes. Each is at least 1, and their product " #
      "is at most 1,024.",
    "The body receives an `index` for each extent and then for each size, " #
      "and yields nothing.",
    "It does not stand in a parallel form or another `dispatch`."
  ];
  let arguments = (ins Variadic<Index>:$grid, DenseI64ArrayAttr:$workgroup);
  let regions = (region SizedRegion<1>:$body);
  let members = [{
    ::mlir::Block::BlockArgListType getGroupIds() {
      return getBody().getArguments().take_front(getGrid().size());
    }
    ::mlir::Block::BlockArgListType getLocalIds() {
      return getBody().getArguments().drop_front(getGrid().size());
    }
    int64_t getInvocationCount() { return ::llvm::product_of(getWorkgroup()); }
  }];
}

def Vyre_WorkgroupAllocOp : Vyre_CustomOp<67, "workgroup_alloc",
    "Workgroup memory", [HasParent<"DispatchOp">]> {
  let description = [{
    A buffer that the invocations of one workgroup share. It is zeroed when the
    workgroup starts. It stands directly in the body of a `dispatch`.

    ```mlir
    %bins = workgroup_alloc [256] : u32
    ```
  }];
  let syntax = "%buffer = workgroup_alloc [size, ...] : T";
  let constraints = [
    "It has 0 to 32 sizes, and none is negative.",
    "It stands directly in the body of a `dispatch`."
  ];
  let types = Scalars;
  let arguments = (ins DenseI64ArrayAttr:$shape);
  let results = (outs Res<Vyre_BufferType, "", [MemAlloc]>:$result);
}

def Vyre_BarrierOp : Vyre_Op<68, "barrier"> {
  let summary = "Workgroup barrier";
  let description = [{
    Waits for the whole workgroup, and orders its earlier accesses, to any
    memory, before its later ones. It stands in a `dispatch`, under nothing but
    `if`, `for` and `while`. All invocations of a workgroup must take the same
    branches and trips of the ops around it, or the program is invalid. The
    verifier refuses control that is computed from an invocation's id other
    than through memory; the reference reports the rest.
  }];
  let syntax = "barrier";
  let constraints = [
    "It stands in a `dispatch` of its own function, under nothing but " #
      "`if`, `for` and `while`.",
    "No condition, bound or step of those ops is computed from an " #
      "invocation's id by scalar ops and control flow alone. An id on an " #
      "axis of size 1 does not count. Breaking this is a `DivergentBarrier`."
  ];
  let assemblyFormat = "attr-dict";
}
