// A temporary is zeroed only if a load could see the zeros.
// DEFINE: %{run} = vyre-run %s --arg random:6x6 --arg zeros:6x6 --check --explain --entry
// RUN: %{run} triangle | FileCheck %s --check-prefix=PLAIN
// RUN: %{run} beyond_triangle | FileCheck %s --check-prefix=ZEROED
// RUN: %{run} heads | FileCheck %s --check-prefix=PLAIN
// RUN: %{run} heads_with_gaps | FileCheck %s --check-prefix=ZEROED
// PLAIN: allocate f32
// ZEROED: allocate zeroed f32

vyre.func @triangle(%x: f32[%n, %n], %y: write f32[%n, %n]) {
  %c1 = const 1 : index
  %c2 = const 2 : index
  %zero = const 0.0 : f32
  %t = alloc [%n, %n] : f32
  map (%i) in (%n) {
    %end = add %i, %c1 : index
    map (%j) in (%end) {
      %v = load %x[%i, %j] : f32
      %e = exp %v : f32
      store %e, %t[%i, %j] : f32
    }
  }
  map (%k, %i) in (%n, %n) {
    %end = add %i, %c1 : index
    %sum = contract sequential (%j) in (%end) init(%zero : f32) {
      %u = load %t[%i, %j] : f32
      %v = load %x[%j, %k] : f32
      yield %u, %v : f32, f32
    } fused
    store %sum, %y[%i, %k] : f32
  }
}

vyre.func @beyond_triangle(%x: f32[%n, %n], %y: write f32[%n, %n]) {
  %c1 = const 1 : index
  %c2 = const 2 : index
  %zero = const 0.0 : f32
  %t = alloc [%n, %n] : f32
  map (%i) in (%n) {
    %end = add %i, %c1 : index
    map (%j) in (%end) {
      %v = load %x[%i, %j] : f32
      %e = exp %v : f32
      store %e, %t[%i, %j] : f32
    }
  }
  map (%k, %i) in (%n, %n) {
    %end = add %i, %c2 : index
    %sum = contract sequential (%j) in (%end) init(%zero : f32) {
      %u = load %t[%i, %j] : f32
      %v = load %x[%j, %k] : f32
      yield %u, %v : f32, f32
    } fused
    store %sum, %y[%i, %k] : f32
  }
}

vyre.func @heads(%x: f32[6, 6], %y: write f32[6, 6]) {
  %c2 = const 2 : index
  %c3 = const 3 : index
  %c6 = const 6 : index
  %t = alloc [%c6, %c6] : f32
  map (%i, %h, %d) in (%c6, %c2, %c3) {
    %first = mul %h, %c3 : index
    %j = add %first, %d : index
    %v = load %x[%i, %j] : f32
    %e = exp %v : f32
    store %e, %t[%i, %j] : f32
  }
  matmul %t, %x, %y : f32
}

vyre.func @heads_with_gaps(%x: f32[6, 6], %y: write f32[6, 6]) {
  %c2 = const 2 : index
  %c3 = const 3 : index
  %c6 = const 6 : index
  %t = alloc [%c6, %c6] : f32
  map (%i, %h, %d) in (%c6, %c2, %c3) {
    %first = mul %h, %c6 : index
    %j = add %first, %d : index
    %v = load %x[%i, %j] : f32
    %e = exp %v : f32
    store %e, %t[%i, %j] : f32
  }
  matmul %t, %x, %y : f32
}
