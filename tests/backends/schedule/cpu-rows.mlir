// Neither a clamp nor a transposition makes a CPU gather in the middle of an array.
// DEFINE: %{lanes} = vyre-compile %s -o - --backend cpu --cpu x86-64-v4 --stage vectorize
// RUN: %{lanes} --entry clamped | FileCheck %s --check-prefix=CLAMPED
// RUN: %{lanes} --entry turned | FileCheck %s --check-prefix=TURNED

// CLAMPED: sched.kernel
// CLAMPED-NOT: xi64> -> vector
// CLAMPED: sched.store {{.*}} {streaming}
vyre.func @clamped(%x: f32[%n], %y: write f32[%n]) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  map (%i) in (%n) {
    %before = sub %i, %c1 : index
    %left = max %before, %c0 : index
    %v = load %x[%left] : f32
    store %v, %y[%i] : f32
  }
}

// TURNED-COUNT-16: sched.load {{.*}} i64 -> vector<16xf32>
// TURNED-COUNT-64: llvm.shufflevector {{.*}} [{{0, 16, 1, 17|8, 24, 9, 25}},
vyre.func @turned(%x: f32[%m, %n], %y: write f32[%n, %m]) {
  map (%i, %j) in (%m, %n) {
    %v = load %x[%i, %j] : f32
    store %v, %y[%j, %i] : f32
  }
}

// The key of a later row may lie beyond its buffer, so it is not read to fetch that row.
// RUN: %{lanes} --entry looked_up | FileCheck %s --check-prefix=KEYED
// KEYED: sched.kernel
// KEYED-NOT: sched.prefetch
vyre.func @looked_up(%keys: u8[%m], %table: f32[256, %n], %y: write f32[%m, %n]) {
  %zero = const 0.0 : f32
  map (%i) in (%m) {
    %key = load %keys[%i] : u8
    %row = cast %key : u8 to index
    %total = reduce halving (%j) in (%n) init(%zero : f32) {
      %v = load %table[%row, %j] : f32
      yield %v : f32
    } combine (%a, %b) {
      %s = add %a, %b : f32
      yield %s : f32
    }
    map (%j) in (%n) {
      store %total, %y[%i, %j] : f32
    }
  }
}
