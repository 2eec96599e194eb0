// The gains that no program of the board shows, by the structure that they come from.
// DEFINE: %{lanes} = vyre-compile %s -o - --backend cpu --cpu x86-64-v4 --stage vectorize
// DEFINE: %{ptx} = vyre-compile %s -o - --emit ptx

// A CPU sums columns eight rows at a time, and fetches the next eight.
// RUN: %{lanes} --entry columns | FileCheck %s --check-prefix=COLUMNS
// COLUMNS: sched.local 2048
// COLUMNS-COUNT-8: sched.prefetch
vyre.func @columns(%x: f32[%m, %n], %y: write f32[%n]) {
  %c0 = const 0 : index
  %zero = const 0.0 : f32
  map (%j) in (%n) {
    %total = for %i = %c0 to %m carry(%sum = %zero : f32) {
      %v = load %x[%i, %j] : f32
      %next = add %sum, %v : f32
      yield %next : f32
    }
    store %total, %y[%j] : f32
  }
}

// A GPU's invocation loads four elements before it uses any. A sign and a maximum cost it
// one instruction each.
// RUN: %{ptx} --entry rectified | FileCheck %s --check-prefix=FOUR
// FOUR-COUNT-4: ld.global.nc
// FOUR-COUNT-4: abs.f32
// FOUR-COUNT-4: max.NaN.f32
// FOUR-COUNT-4: st.global
vyre.func @rectified(%x: f32[%n], %least: f32, %y: write f32[%n]) {
  map (%i) in (%n) {
    %v = load %x[%i] : f32
    %size = abs %v : f32
    %w = max %size, %least : f32
    store %w, %y[%i] : f32
  }
}

// A range from memory is tested before its loop, which then has no check.
// RUN: vyre-compile %s -o - --backend cpu --stage hoist-bounds --entry segments \
// RUN:   | FileCheck %s --check-prefix=RANGE
// RANGE: = if
// RANGE-NEXT: = for
// RANGE-NOT: if
// RANGE: sched.load %x
// RANGE: else
// RANGE-NEXT: = for
// RANGE: = if
// RANGE-NEXT: sched.load %x
vyre.func @segments(%starts: index[%m], %ends: index[%m], %x: f32[%n], %y: write f32[%m]) {
  %zero = const 0.0 : f32
  map (%i) in (%m) {
    %start = load %starts[%i] : index
    %end = load %ends[%i] : index
    %total = for %j = %start to %end carry(%sum = %zero : f32) {
      %v = load %x[%j] : f32
      %next = add %sum, %v : f32
      yield %next : f32
    }
    store %total, %y[%i] : f32
  }
}

// A CPU keeps a block's sums for up to 512 keys in private memory, with one to spare.
// RUN: vyre-compile %s -o - --backend cpu --stage schedule --entry by_key \
// RUN:   | FileCheck %s --check-prefix=OWN
// OWN: sched.local 513 : !vyre.buffer<f32, 1>
vyre.func @by_key(%keys: index[%n], %x: f32[%n], %sums: read_write f32[%k]) {
  scatter blocked (%i) in (%n) into(%sums : f32[?]) {
    %key = load %keys[%i] : index
    %v = load %x[%i] : f32
    yield %key, %v : index, f32
  } combine (%a, %b) {
    %s = add %a, %b : f32
    yield %s : f32
  }
}

// A sum of sums gives each row a team, with lanes along memory and so no gather.
// RUN: %{lanes} --entry total --allow reassociate | FileCheck %s --check-prefix=TOTAL \
// RUN:   --implicit-check-not='sched.load %arg{{.*}} vector<16xi64>'
// RUN: %{ptx} --entry total --allow reassociate | FileCheck %s --check-prefix=TOTAL-PTX
// TOTAL: sched.load {{.*}} i64 -> vector<16xf32>
// TOTAL-PTX: ld.global.nc.v4
vyre.func @total(%x: f32[%m, %n]) -> f32 {
  %c0 = const 0 : index
  %zero = const 0.0 : f32
  %all = for %i = %c0 to %m carry(%rows = %zero : f32) {
    %row = for %j = %c0 to %n carry(%sum = %rows : f32) {
      %v = load %x[%i, %j] : f32
      %next = add %sum, %v : f32
      yield %next : f32
    }
    yield %row : f32
  }
  return %all : f32
}

// Scores under a maximum, and a sum through two loops, are tiled as products.
// RUN: %{lanes} --entry best_score | FileCheck %s --check-prefix=TILED
// RUN: %{lanes} --entry filtered | FileCheck %s --check-prefix=TILED
// TILED: sched.local shared 122880
// TILED-COUNT-6: math.fma {{.*}} vector<64xf32>
vyre.func @best_score(%q: f32[%h, %m, %d], %k: f32[%h, %n, %d], %y: write f32[%h, %m]) {
  %c0 = const 0 : index
  %zero = const 0.0 : f32
  map (%g, %i) in (%h, %m) {
    %best = for %j = %c0 to %n carry(%most = %zero : f32) {
      %score = for %t = %c0 to %d carry(%sum = %zero : f32) {
        %left = load %q[%g, %i, %t] : f32
        %right = load %k[%g, %j, %t] : f32
        %next = fma %left, %right, %sum : f32
        yield %next : f32
      }
      %greater = max %most, %score : f32
      yield %greater : f32
    }
    store %best, %y[%g, %i] : f32
  }
}
vyre.func @filtered(%x: f32[%c, %w], %f: f32[%o, %c, %r], %y: write f32[%o, %q]) {
  %c0 = const 0 : index
  %zero = const 0.0 : f32
  map (%k, %j) in (%o, %q) {
    %total = for %t = %c0 to %c carry(%rows = %zero : f32) {
      %row = for %v = %c0 to %r carry(%sum = %rows : f32) {
        %across = add %j, %v : index
        %left = load %x[%t, %across] : f32
        %right = load %f[%k, %t, %v] : f32
        %next = fma %left, %right, %sum : f32
        yield %next : f32
      }
      yield %row : f32
    }
    store %total, %y[%k, %j] : f32
  }
}

// A single pass fetches ahead, divides its lanes as floats, and holds a streamed
// vector back for one trip.
// RUN: %{lanes} --entry divided | FileCheck %s --check-prefix=PASS
// PASS: scf.while {{.*}} (i64, i64, vector<16xi32>)
// PASS: sched.prefetch
// PASS: arith.divf {{.*}} vector<16xf64>
// PASS: scf.if
// PASS: sched.store %arg{{.*}} {streaming}
vyre.func @divided(%x: i32[%n], %by: i32, %y: write i32[%n]) {
  map (%i) in (%n) {
    %v = load %x[%i] : i32
    %w = div %v, %by : i32
    store %w, %y[%i] : i32
  }
}

// A few long rows are reduced in runs, which have a buffer for their totals.
// RUN: vyre-compile %s -o - --emit plan --backend nvvm --entry norms | FileCheck %s --check-prefix=RUNS
// RUNS: = 65536
// RUNS: [[TOTALS:b[0-9]+]] = allocate f32
// RUNS: dispatch {{.*}}%x{{.*}}[[TOTALS]]
// RUNS: dispatch {{.*}}[[TOTALS]], %y
vyre.func @norms(%x: f32[%m, %n], %y: write f32[%m]) {
  %zero = const 0.0 : f32
  map (%i) in (%m) {
    %total = reduce halving (%j) in (%n) init(%zero : f32) {
      %v = load %x[%i, %j] : f32
      %square = mul %v, %v : f32
      yield %square : f32
    } combine (%a, %b) {
      %sum = add %a, %b : f32
      yield %sum : f32
    }
    store %total, %y[%i] : f32
  }
}
