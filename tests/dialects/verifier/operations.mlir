// The rules that an op checks by itself. The generic form reaches those that the
// custom syntax cannot break.
// RUN: vyre-opt %s --split-input-file --verify-diagnostics

vyre.func @type(%k: i32) {
  // expected-error @below {{is not defined on i32; it takes f16, bf16, f32, f64}}
  %r = sqrt %k : i32
}

// -----

vyre.func @target_type(%k: i32) {
  // expected-error @below {{is not defined on bool}}
  %r = bitcast %k : i32 to bool
}

// -----

vyre.func @operand_count(%v: f32) {
  // expected-error @below {{has 1 operands, but needs 2}}
  %r = "vyre.add"(%v) : (f32) -> f32
}

// -----

vyre.func @result_count(%v: f32) {
  // expected-error @below {{has 0 results, but needs 1}}
  "vyre.neg"(%v) : (f32) -> ()
}

// -----

vyre.func @operand_types(%v: f32, %k: i32) {
  // expected-error @below {{has operands (f32, i32), but needs (f32, f32)}}
  %r = "vyre.add"(%v, %k) : (f32, i32) -> f32
}

// -----

vyre.func @result_type(%v: f32) {
  // expected-error @below {{has results (f32), but needs (bool)}}
  %r = "vyre.lt"(%v, %v) : (f32, f32) -> f32
}

// -----

vyre.func @bitcast(%v: f32) {
  // expected-error @below {{cannot change the width from 32 to 64 bits}}
  %r = bitcast %v : f32 to u64
}

// -----

vyre.func @width(%v: f32) {
  // expected-error @below {{needs a width of 2, 4, 8, 16, 32 or 64}}
  %r = subgroup_add<3> %v : f32
}

// -----

vyre.func @indices(%x: f32[?]) {
  // expected-error @below {{has indices (), but needs (index)}}
  %r = "vyre.load"(%x) : (!vyre.buffer<f32, 1>) -> f32
}

// -----

vyre.func @stored_type(%n: index, %k: i32, %y: read_write f32[?]) {
  // expected-error @below {{has values (i32), but needs (f32)}}
  "vyre.store"(%k, %y, %n) : (i32, !vyre.buffer<f32, 1>, index) -> ()
}

// -----

vyre.func @atomic_value(%z: read_write u32[?]) {
  // expected-error @below {{lacks a value operand}}
  %r = "vyre.atomic_add"(%z) : (!vyre.buffer<ui32, 1>) -> ui32
}

// -----

vyre.func @atomic_type(%n: index, %v: f32, %y: read_write f32[?]) {
  // expected-error @below {{is not defined on f32}}
  atomic_add %v, %y[%n] : f32
}

// -----

// expected-error @below {{parameter 'a' is a scalar, and so has no access or layout; f32[] is a buffer}}
vyre.func @scalar(%a: write f32) {}

// -----

// expected-error @below {{the name '0' must be unique, hold only letters}}
vyre.func @name(%0: f32) {}

// -----

// expected-error @below {{parameter 'a' has the unknown type}}
"vyre.func"() <{sym_name = "f", return_types = [], size_names = [], parameters = [#vyre.parameter<"a", 1, false, []>]}> ({ ^entry(%a: i7): vyre.return }) : () -> ()

// -----

// expected-error @below {{parameter 'a' has an unknown access}}
"vyre.func"() <{sym_name = "f", return_types = [], size_names = [], parameters = [#vyre.parameter<"a", 9, false, [4]>]}> ({ ^entry(%a: !vyre.buffer<f32, 1>): vyre.return }) : () -> ()

// -----

// expected-error @below {{parameter 'a' needs one size for each axis}}
"vyre.func"() <{sym_name = "f", return_types = [], size_names = [], parameters = [#vyre.parameter<"a", 1, false, []>]}> ({ ^entry(%a: !vyre.buffer<f32, 1>): vyre.return }) : () -> ()

// -----

// expected-error @below {{parameter 'a' uses a named size out of order}}
"vyre.func"() <{sym_name = "f", return_types = [], size_names = [], parameters = [#vyre.parameter<"a", 1, false, [-3]>]}> ({ ^entry(%a: !vyre.buffer<f32, 1>): vyre.return }) : () -> ()

// -----

// expected-error @below {{has 1 arguments, but needs 0}}
"vyre.func"() <{sym_name = "f", return_types = [], size_names = [], parameters = []}> ({ ^entry(%a: f32): vyre.return }) : () -> ()

// -----

// expected-error @below {{has values (), but needs (f32)}}
vyre.func @no_return() -> f32 {}

// -----

// expected-error @below {{may return only a new buffer}}
vyre.func @returns_parameter(%x: f32[?]) -> f32[?] { return %x : f32[?] }

// -----

// expected-error @below {{may return only a new buffer}}
vyre.func @returns_array() -> u8[?] { %a = array [1] : u8 return %a : u8[?] }

// -----

// expected-error @below {{may return only a new buffer}}
vyre.func @returns_view() -> u8[] { %a = alloc [] : u8 %b = pick %a[] : u8[] return %b : u8[] }

// -----

vyre.func @bits() {
  // expected-error @below {{has bits beyond the width of i8}}
  %r = "vyre.const"() <{bits = 256 : i64}> : () -> i8
}

// -----

vyre.func @array_bits() {
  // expected-error @below {{has bits beyond the width of bool}}
  %r = "vyre.array"() <{elements = array<i64: 2>}> : () -> !vyre.buffer<i1, 1>
}

// -----

vyre.func @array_rank() {
  // expected-error @below {{has 0 axes, but needs 1}}
  %r = "vyre.array"() <{elements = array<i64: 2>}> : () -> !vyre.buffer<i8, 0>
}

// -----

vyre.func @for_yield(%n: index, %v: f32, %k: i32) {
  // expected-error @below {{has values (i32), but needs (f32)}}
  %r = for %i = %n to %n carry(%a = %v : f32) { yield %k : i32 }
}

// -----

vyre.func @while_terminator() {
  // expected-error @below {{has a region that must end in 'vyre.condition'}}
  while () {} do () {}
}

// -----

vyre.func @while_condition(%c: bool) {
  // expected-error @below {{has values (bool), but needs (bool, f32)}}
  %r = while () { condition %c } do (%a : f32) {}
}

// -----

vyre.func @missing_else(%c: bool, %v: f32) {
  // expected-error @below {{has values (), but needs (f32)}}
  %r = if %c -> f32 { yield %v : f32 }
}

// -----

vyre.func @alloc_sizes() {
  // expected-error @below {{has 0 sizes, but needs 1}}
  %r = "vyre.alloc"() : () -> !vyre.buffer<f32, 1>
}

// -----

vyre.func @workgroup_size(%n: index) {
  // expected-error @below {{has a negative size}}
  dispatch (%g) in (%n) local (%l) in (4) { %t = workgroup_alloc [-1] : u8 }
}

// -----

vyre.func @axis(%x: f32[?]) {
  // expected-error @below {{names axis 1, but the rank is 1}}
  %r = dim %x, 1 : f32[?]
}

// -----

vyre.func @axis_twice(%m: f32[?, ?]) {
  // expected-error @below {{names axis 0 twice}}
  %r = transpose %m axes [0, 0] : f32[?, ?]
}

// -----

vyre.func @axis_count(%m: f32[?, ?]) {
  // expected-error @below {{has 1 axes, but needs 2}}
  %r = transpose %m axes [0] : f32[?, ?]
}

// -----

vyre.func @broadcast_axis(%n: index, %x: f32[?]) {
  // expected-error @below {{names axis 2, but the rank is 2}}
  %r = broadcast %x axes [2] sizes [%n, %n] : f32[?]
}

// -----

vyre.func @slice_offsets(%n: index, %x: f32[?]) {
  // expected-error @below {{has 0 offsets, but needs 1}}
  %r = slice %x offsets [] sizes [%n] : f32[?]
}

// -----

vyre.func @slice_sizes(%n: index, %x: f32[?]) {
  // expected-error @below {{has 2 sizes, but needs 1}}
  %r = slice %x offsets [%n] sizes [%n, %n] : f32[?]
}

// -----

vyre.func @slice_steps(%n: index, %m: f32[?, ?]) {
  // expected-error @below {{has 1 steps, but needs 2}}
  %r = slice %m offsets [%n, %n] sizes [%n, %n] steps [%n] : f32[?, ?]
}

// -----

vyre.func @view_type(%n: index, %x: f32[?]) {
  // expected-error @below {{has elements (i8), but needs (f32)}}
  %r = "vyre.reshape"(%x, %n) : (!vyre.buffer<f32, 1>, index) -> !vyre.buffer<i8, 1>
}

// -----

vyre.func @view_rank(%x: f32[?]) {
  // expected-error @below {{has 1 axes in its result, but needs 0}}
  %r = "vyre.reshape"(%x) : (!vyre.buffer<f32, 1>) -> !vyre.buffer<f32, 1>
}

// -----

vyre.func @pick(%n: index, %x: f32[?]) {
  // expected-error @below {{has 2 indices, but the rank is 1}}
  %r = pick %x[%n, %n] : f32[?]
}

// -----

vyre.func @no_extents() {
  // expected-error @below {{has 0 extents, but needs 1 to 32}}
  map () in () {}
}

// -----

vyre.func @ids(%n: index) {
  // expected-error @below {{has region arguments (index), but needs (index, index)}}
  map (%i) in (%n, %n) {}
}

// -----

vyre.func @nothing_to_combine(%n: index) {
  // expected-error @below {{has nothing to combine}}
  reduce (%i) in (%n) init() {} combine () {}
}

// -----

vyre.func @reduce_order(%n: index, %v: f32) {
  // expected-error @below {{cannot have the order blocked; it takes adjacent or halving}}
  %r = reduce blocked (%i) in (%n) init(%v : f32) { yield %v : f32 } combine (%a, %b) { yield %a : f32 }
}

// -----

vyre.func @contract_order(%n: index, %v: f32) {
  // expected-error @below {{cannot have the order halving; it takes sequential or blocked}}
  %r = contract halving (%i) in (%n) init(%v : f32) { yield %v : f32 } combine (%a, %b) { yield %a : f32 }
}

// -----

vyre.func @combiner_yield(%n: index, %v: f32, %k: i32) {
  // expected-error @below {{has values (i32), but needs (f32)}}
  %r = reduce (%i) in (%n) init(%v : f32) { yield %v : f32 } combine (%a, %b) { yield %k : i32 }
}

// -----

vyre.func @fused_integers(%n: index, %k: i32) {
  // expected-error @below {{can be fused only on floats, but has i32}}
  %r = contract (%i) in (%n) init(%k : i32) { yield %k, %k : i32, i32 } fused
}

// -----

vyre.func @fused_factors(%n: index, %v: f32) {
  // expected-error @below {{has values (f32), but needs (f32, f32)}}
  %r = contract (%i) in (%n) init(%v : f32) { yield %v : f32 } fused
}

// -----

vyre.func @scatter_position(%n: index, %v: f32, %y: read_write f32[?]) {
  // expected-error @below {{has values (f32), but needs (index, f32)}}
  scatter (%i) in (%n) into(%y : f32[?]) { yield %v : f32 } combine (%a, %b) { yield %a : f32 }
}

// -----

vyre.func @destination_rank(%n: index, %v: f32, %h: read_write f32[?, ?]) {
  // expected-error @below {{has a destination of rank 2, but needs rank 1}}
  pairwise (%i, %j) in (%n) into(%h : f32[?, ?]) { yield %v, %v : f32, f32 } combine (%a, %b) { yield %a : f32 }
}

// -----

vyre.func @grid_axes(%n: index) {
  // expected-error @below {{has a grid or workgroup of 4 axes, but needs 1 to 3}}
  dispatch (%g) in (%n) local (%a, %b, %d, %e) in (1, 1, 1, 1) {}
}

// -----

vyre.func @invocations(%n: index) {
  // expected-error @below {{has a workgroup of (64, 32), but needs 1 to 1024 invocations}}
  dispatch (%g) in (%n) local (%a, %b) in (64, 32) {}
}

// -----

vyre.func @no_invocations(%n: index) {
  // expected-error @below {{has a workgroup of (0)}}
  dispatch (%g) in (%n) local (%a) in (0) {}
}

// -----

vyre.func @workgroup_alloc() {
  // expected-error @below {{expects parent op 'vyre.dispatch'}}
  %t = workgroup_alloc [4] : u8
}
