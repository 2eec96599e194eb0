// What imported control flow and memory compute.
// RUN: for entry in undefined counters control atomics arrays swap calls softmax; do \
// RUN:   vyre-run %s --entry $entry --check | grep -v sha256; done | FileCheck %s
// RUN: %status 1 vyre-run %s --entry assert --arg false | FileCheck %s --check-prefix=ASSERT
// RUN: vyre-opt %s --vyre-import | vyre-run - --entry control | grep -q 'result 0: i32 = 8'
// RUN: vyre-opt %s --vyre-simplify | not grep -E '(arith|scf|memref)\.[a-z]* %'

// CHECK:      result 0: i32 = 0
// CHECK-NEXT: result 1: i32 = 0
// CHECK-NEXT: result 2: i32 = -14
// CHECK-NEXT: result 3: i32 = 0
// CHECK-NEXT: result 4: i32 = 0
// CHECK-NEXT: result 5: f32 = -0.0078125
func.func @undefined() -> (i32, i32, i32, i32, i32, f32) {
  %zero = arith.constant 0 : i32
  %x = arith.constant -7 : i32
  %count = arith.constant 33 : i32
  %real = arith.constant -2.0 : f32
  %far = arith.constant 9 : index
  %floor = arith.floordivsi %x, %zero : i32
  %ceil = arith.ceildivui %x, %zero : i32
  %shifted = arith.shli %x, %count overflow<nsw> : i32
  %unsigned = arith.fptoui %real : f32 to i32
  %t = memref.alloca() : memref<2xi32>
  %outside = memref.load %t[%far] : memref<2xi32>
  %power = math.fpowi %real, %x : f32, i32
  return %floor, %ceil, %shifted, %unsigned, %outside, %power : i32, i32, i32, i32, i32, f32
}

// From 100 up to the bits 0xc8, which are 200 without a sign and -56 with one.
// CHECK:      result 0: i8 = -66
// CHECK-NEXT: result 1: i8 = 100
// CHECK-NEXT: result 2: i64 = -9223372036854775808
func.func @counters() -> (i8, i8, i64) {
  %from = arith.constant 100 : i8
  %to = arith.constant -56 : i8
  %step = arith.constant 30 : i8
  %a = scf.for unsigned %i = %from to %to step %step iter_args(%last = %from) -> i8 : i8 {
    scf.yield %i : i8
  }
  %b = scf.for %i = %from to %to step %step iter_args(%last = %from) -> i8 : i8 {
    scf.yield %i : i8
  }
  %below = arith.constant 0x7ffffffffffffffe : i64
  %above = arith.constant 0x8000000000000001 : i64
  %one = arith.constant 1 : i64
  %c = scf.for unsigned %i = %below to %above step %one iter_args(%last = %one) -> i64 : i64 {
    scf.yield %i : i64
  }
  return %a, %b, %c : i8, i8, i64
}

// CHECK:      result 0: i32 = 8
// CHECK-NEXT: result 1: index = 1321
func.func @control() -> (i32, index) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %start = arith.constant 200 : i32
  %cell = memref.alloca() : memref<i32>
  memref.store %start, %cell[] : memref<i32>
  %w:2 = scf.while (%m = %cell, %n = %zero) : (memref<i32>, i32) -> (i32, memref<i32>) {
    %v = memref.load %m[] : memref<i32>
    %more = arith.cmpi ne, %v, %zero : i32
    scf.condition(%more) %n, %m : i32, memref<i32>
  } do {
  ^bb0(%n: i32, %m: memref<i32>):
    %v = memref.load %m[] : memref<i32>
    %half = arith.shrui %v, %one : i32
    memref.store %half, %m[] : memref<i32>
    %next = scf.execute_region -> i32 {
      %sum = arith.addi %n, %one : i32
      scf.yield %sum : i32
    }
    scf.yield %m, %next : memref<i32>, i32
  }

  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c10 = arith.constant 10 : index
  %digits = scf.parallel (%i) = (%c0) to (%c4) step (%c1) init (%c0) -> index {
    %digit = scf.index_switch %i -> index
    case 2 { scf.yield %c2 : index }
    case 7 { scf.yield %c4 : index }
    case 1 { scf.yield %c3 : index }
    default { scf.yield %c1 : index }
    scf.reduce(%digit : index) {
    ^bb0(%left: index, %right: index):
      %shifted = arith.muli %left, %c10 : index
      %sum = arith.addi %shifted, %right : index
      scf.reduce.return %sum : index
    }
  }
  return %w#0, %digits : i32, index
}

// Each gives the old value.
// CHECK:      result 0: i8 = 5
// CHECK-NEXT: result 1: i8 = -3
// CHECK-NEXT: result 2: i8 = 5
// CHECK-NEXT: result 3: i8[] = [25]
func.func @atomics() -> (i8, i8, i8, memref<i8>) {
  %five = arith.constant 5 : i8
  %high = arith.constant -3 : i8
  %cell = memref.alloc() : memref<i8>
  %0 = memref.atomic_rmw assign %five, %cell[] : (i8, memref<i8>) -> i8
  %a = memref.atomic_rmw maxu %high, %cell[] : (i8, memref<i8>) -> i8
  %b = memref.atomic_rmw maxs %five, %cell[] : (i8, memref<i8>) -> i8
  %c = memref.generic_atomic_rmw %cell[] : memref<i8> {
  ^bb0(%old: i8):
    %square = arith.muli %old, %old : i8
    memref.atomic_yield %square : i8
  }
  return %a, %b, %c, %cell : i8, i8, i8, memref<i8>
}

memref.global "private" constant @table : memref<2x4xi16> = dense<[[0, 1, 2, 3], [4, 5, 6, -7]]>
memref.global "private" constant @splat : memref<2x2xf16> = dense<1.5>
memref.global "private" constant @blob : memref<2xi8> = dense_resource<bytes>

// CHECK:      result 0: i16[4, 2] = [0, 4, 1, 5, 2, 6, 3, -7]
// CHECK-NEXT: result 1: i16[2, 2] = [1, 2, 6, -7]
// CHECK-NEXT: result 2: f16[2, 2] = [1.5, 1.5, 1.5, 1.5]
// CHECK-NEXT: result 3: i8[2] = [3, -1]
func.func @arrays() -> (memref<4x2xi16, strided<[1, 4]>>, memref<?x?xi16>, memref<2x2xf16>, memref<2xi8>) {
  %table = memref.get_global @table : memref<2x4xi16>
  %turned = memref.transpose %table (i, j) -> (j, i) : memref<2x4xi16> to memref<4x2xi16, strided<[1, 4]>>
  %gaps = memref.reinterpret_cast %table to offset: [1], sizes: [2, 2], strides: [5, 1]
      : memref<2x4xi16> to memref<2x2xi16, strided<[5, 1], offset: 1>>
  %copy = memref.alloc() : memref<2x2xi16>
  memref.copy %gaps, %copy : memref<2x2xi16, strided<[5, 1], offset: 1>> to memref<2x2xi16>
  %any = memref.cast %copy : memref<2x2xi16> to memref<?x?xi16>
  %splat = memref.get_global @splat : memref<2x2xf16>
  %blob = memref.get_global @blob : memref<2xi8>
  return %turned, %any, %splat, %blob
      : memref<4x2xi16, strided<[1, 4]>>, memref<?x?xi16>, memref<2x2xf16>, memref<2xi8>
}

// Each trip writes one more than the other buffer holds.
// CHECK:      result 0: index[1] = [3]
// CHECK-NEXT: result 1: index[1] = [2]
// CHECK-NEXT: result 2: index = 3
func.func @swap() -> (memref<1xindex>, memref<1xindex>, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %a = memref.alloc() : memref<1xindex>
  %b = memref.alloc() : memref<1xindex>
  %r:2 = scf.for %t = %c0 to %c3 step %c1 iter_args(%old = %a, %new = %b) -> (memref<1xindex>, memref<1xindex>) {
    %cell = memref.collapse_shape %old [] : memref<1xindex> into memref<index>
    %v = memref.load %cell[] : memref<index>
    %next = arith.addi %v, %c1 : index
    memref.store %next, %new[%c0] : memref<1xindex>
    scf.yield %new, %old : memref<1xindex>, memref<1xindex>
  }
  %no = arith.constant false
  %chosen = scf.if %no -> memref<1xindex> {
    scf.yield %a : memref<1xindex>
  } else {
    scf.yield %b : memref<1xindex>
  }
  %last = memref.load %chosen[%c0] : memref<1xindex>
  return %r#0, %r#1, %last : memref<1xindex>, memref<1xindex>, index
}

func.func private @same(%m: memref<i32>) -> memref<i32> {
  return %m : memref<i32>
}

// A result that is an argument is that argument, and no copy.
// CHECK: result 0: i32 = 9
func.func @calls() -> i32 {
  %nine = arith.constant 9 : i32
  %cell = memref.alloca() : memref<i32>
  %alias = call @same(%cell) : (memref<i32>) -> memref<i32>
  memref.store %nine, %alias[] : memref<i32>
  %v = memref.load %cell[] : memref<i32>
  return %v : i32
}

// CHECK: result 0: f32[2, 2] = [0.0, 0.5, 1.0, 0.5]
func.func @softmax() -> memref<2x2xf32> {
  %x = arith.constant dense<[[0xFF800000, 200.0], [3.0, 200.0]]> : memref<2x2xf32>
  %y = memref.alloc() : memref<2x2xf32>
  linalg.softmax dimension(0) ins(%x : memref<2x2xf32>) outs(%y : memref<2x2xf32>)
  return %y : memref<2x2xf32>
}

func.func @assert(%holds: i1) {
  // ASSERT: values.mlir:[[@LINE+1]]:3: error: [E0501 CheckFailed] {{.*}}must hold
  cf.assert %holds, "must hold"
  return
}

{-# dialect_resources: { builtin: { bytes: "0x0100000003FF" } } #-}
