// What cannot be imported is refused by name and place.
// RUN: vyre-opt %s --split-input-file --vyre-import --verify-diagnostics

// An op of a dialect that is not loaded, in either syntax.
// RUN: echo 'func.func @f() { gpu.barrier return }' | %status 2 vyre-run - | FileCheck %s
// RUN: echo 'func.func @f() { "gpu.barrier"() : () -> () return }' | %status 2 vyre-run - | FileCheck %s
// CHECK: <stdin>:1:18: error: [E0107 UnknownOp] 'gpu.barrier' has no counterpart in vyre

func.func @f(%x: f32) -> f32 {
  // expected-error @+2 {{[E0107 UnknownOp] 'math.expm1' has no counterpart in vyre}}
  // expected-note @+1 {{less accurate}}
  %y = math.expm1 %x : f32
  return %y : f32
}

// -----

// expected-error @+2 {{'func.func' uses the type tensor<4xf32>, which vyre lacks}}
// expected-note @+1 {{bufferise}}
func.func @f(%x: tensor<4xf32>) { return }

// -----

func.func @f(%x: i32) {
  // expected-error @+1 {{'arith.trunci' uses the type i4, which vyre lacks}}
  %y = arith.trunci %x : i32 to i4
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{'arith.truncf' has a rounding mode other than to_nearest_even}}
  %y = arith.truncf %x upward : f32 to f16
  return
}

// -----

func.func @f() {
  // expected-error @+2 {{'cf.br' has no counterpart in vyre}}
  // expected-note @+1 {{structured control flow}}
  cf.br ^end
^end:
  return
}

// -----

func.func private @elsewhere()
func.func @f() {
  // expected-error @+1 {{'func.call' calls 'elsewhere', which has no body}}
  call @elsewhere() : () -> ()
  return
}

// -----

func.func @f() {
  // expected-error @+2 {{[E0102 InvalidProgram] 'func.call' makes 'f' reach itself}}
  // expected-note @+1 {{use a loop}}
  call @f() : () -> ()
  return
}

// -----

func.func @f(%n: index, %m: memref<f32>) {
  // expected-error @+2 {{'scf.for' carries a memref that changes from trip to trip}}
  // expected-note @+1 {{swap two}}
  %r = scf.for %i = %n to %n step %n iter_args(%old = %m) -> memref<f32> {
    %new = memref.alloc() : memref<f32>
    scf.yield %new : memref<f32>
  }
  return
}

// -----

func.func @f(%c: i1, %m: memref<f32>) {
  // expected-error @+2 {{'scf.if' yields a memref that is made inside it}}
  // expected-note @+1 {{before the branch}}
  %r = scf.if %c -> memref<f32> {
    scf.yield %m : memref<f32>
  } else {
    %new = memref.alloc() : memref<f32>
    scf.yield %new : memref<f32>
  }
  return
}

// -----

func.func private @first(%m: memref<4xf32>) -> memref<1xf32, strided<[1]>> {
  %view = memref.subview %m[0] [1] [1] : memref<4xf32> to memref<1xf32, strided<[1]>>
  // expected-error @+2 {{'func.return' gives its caller a memref that may share elements}}
  // expected-note @+1 {{inline}}
  return %view : memref<1xf32, strided<[1]>>
}
func.func @f(%m: memref<4xf32>) {
  %view = call @first(%m) : (memref<4xf32>) -> memref<1xf32, strided<[1]>>
  return
}

// -----

memref.global @state : memref<f32> = uninitialized
func.func @f() {
  // expected-error @+2 {{'memref.get_global' has no dense constant value}}
  // expected-note @+1 {{as an argument}}
  %m = memref.get_global @state : memref<f32>
  return
}
