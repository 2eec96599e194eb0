// RUN: vyre-opt %s --vyre-lower-accesses --vyre-simplify | FileCheck %s

// CHECK-LABEL: @proved
// CHECK-NOT: if
// CHECK: sched.store
vyre.func @proved(%x: u8[%m, %n], %table: f32[256], %y: write f32[%n, %m]) {
  %t = transpose %y axes [1, 0] : f32[?, ?]
  %zero = const 0 : index
  map (%i) in (%m) {
    for %j = %zero to %n {
      %byte = load %x[%i, %j] : u8
      %k = cast %byte : u8 to index
      %v = load %table[%k] : f32
      store %v, %t[%i, %j] : f32
    }
  }
}

// CHECK-LABEL: @unproved
// CHECK-COUNT-3: if
// CHECK: sched.store
vyre.func @unproved(%from: index, %x: i8[%n], %table: f32[256], %y: write f32[%m]) {
  for %i = %from to %n {
    %byte = load %x[%i] : i8
    %k = cast %byte : i8 to index
    %v = load %table[%k] : f32
    store %v, %y[%i] : f32
  }
}
