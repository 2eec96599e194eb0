// Each error of the custom syntax.
// RUN: vyre-opt %s --split-input-file --verify-diagnostics

vyre.func @type() {
  // expected-error @below {{expected a type: one of bool, i8, u8}}
  %r = const 1 : i7
}

// -----

vyre.func @buffer_type(%x: f32[?]) {
  // expected-error @below {{expected a buffer type, such as f32[?]}}
  %r = dim %x, 0 : f32
}

// -----

vyre.func @no_value() {
  // expected-error @below {{expected a value}}
  %r = const : f32
}

// -----

vyre.func @exponent() {
  // expected-error @below {{malformed number '1e5'; an exponent needs a point}}
  %r = const 1e5 : f32
}

// -----

vyre.func @integer_range() {
  // expected-error @below {{'256' is not a value of u8, which takes an integer from 0 to 255}}
  %r = const 256 : u8
}

// -----

vyre.func @signed_range() {
  // expected-error @below {{takes an integer from -128 to 127}}
  %r = array [1, -129] : i8
}

// -----

vyre.func @float_range() {
  // expected-error @below {{'70000.0' is not a value of f16}}
  %r = const 70000.0 : f16
}

// -----

vyre.func @bits_range() {
  // expected-error @below {{'0x100' is not a value of i8}}
  %r = const 0x100 : i8
}

// -----

vyre.func @truth() {
  // expected-error @below {{takes true or false}}
  %r = const 2 : bool
}

// -----

vyre.func @check_code(%c: bool) {
  // expected-error @below {{'-1' is not a value of u32}}
  check %c, -1
}

// -----

vyre.func @operand_count(%v: f32) {
  // expected-error @below {{expected 2 operands}}
  %r = add %v : f32
}

// -----

vyre.func @conversion(%v: f32) {
  // expected-error @+2 {{expected 'to'}}
  %r = cast %v : f32
  return
}

// -----

vyre.func @combiner_names(%n: index, %v: f32) {
  // expected-error @below {{expected 2 names here, but found 1}}
  %r = reduce (%i) in (%n) init(%v : f32) { yield %v : f32 } combine (%a) { yield %a : f32 }
}

// -----

vyre.func @order(%n: index, %v: f32) {
  // expected-error @below {{unknown order 'random'}}
  %r = reduce random (%i) in (%n) init(%v : f32) {}
}

// -----

vyre.func @pairwise_count(%n: index, %y: read_write f32[?]) {
  // expected-error @below {{takes one count, but has 2}}
  pairwise (%i, %j) in (%n, %n) into(%y : f32[?]) {}
}

// -----

vyre.func @grid_ids(%n: index) {
  // expected-error @below {{names 2 workgroup ids for a grid of 1 axes}}
  dispatch (%g, %f) in (%n) local (%l) in (4) {}
}

// -----

// expected-error @below {{a size cannot be negative}}
vyre.func @negative(%x: f32[-1]) {}

// -----

// expected-error @below {{expected a size: a number, ? or a %name}}
vyre.func @bare_name(%x: f32[n]) {}

// -----

// expected-error @below {{33}}
vyre.func @rank(%x: u8[?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?]) {}

// -----

// expected-error @below {{permission}}
module attributes {vyre.allow = ["fast"]} {}
