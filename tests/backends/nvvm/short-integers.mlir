// RUN: vyre-compile %s --emit ptx -o - | FileCheck %s --implicit-check-not='{{(neg|abs|min|max)\.[su]16}}'

// CHECK-DAG: neg.s32
// CHECK-DAG: abs.s32
// CHECK-DAG: min.s32
// CHECK-DAG: max.u32
vyre.func @short(%x: i16[%n], %y: write i16[%n, 2], %z: write u16[%n]) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  %least = const -5 : i16
  %most = const 40000 : u16
  map (%i) in (%n) {
    %v = load %x[%i] : i16
    %negated = neg %v : i16
    %size = abs %v : i16
    %smaller = min %negated, %least : i16
    %bits = bitcast %v : i16 to u16
    %larger = max %bits, %most : u16
    store %smaller, %y[%i, %c0] : i16
    store %size, %y[%i, %c1] : i16
    store %larger, %z[%i] : u16
  }
}
