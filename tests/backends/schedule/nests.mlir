// How forms within forms, and forms over several axes, are given to lanes.
// DEFINE: %{cpu} = vyre-compile %s -o - --backend cpu --cpu x86-64-v4
// DEFINE: %{gpu} = vyre-compile %s -o - --backend nvvm

// A GPU's workgroup is at most 16 wide in a transposition, so that both sides use whole lines.
// RUN: %{gpu} --emit plan --entry turned | FileCheck %s --check-prefix=TURNED
// TURNED-DAG: [[WIDEST:r[0-9]+]] = 16{{$}}
// TURNED-DAG: [[HALF:r[0-9]+]] = 8{{$}}
// TURNED: select r{{[0-9]+}}, [[HALF]], [[WIDEST]]{{$}}
vyre.func @turned(%x: f32[%m, %n], %y: write f32[%n, %m]) {
  map (%i, %j) in (%m, %n) {
    %v = load %x[%i, %j] : f32
    store %v, %y[%j, %i] : f32
  }
}

// If the innermost form is long enough, a team shares it out, and the one round it is a loop.
// RUN: %{cpu} --stage vectorize --entry planes | FileCheck %s --check-prefix=DEEP
// RUN: %{gpu} --emit plan --entry planes | FileCheck %s --check-prefix=DEEP-GPU
// DEEP: sched.kernel @kernel0
// DEEP-COUNT-16: sched.load %arg{{.*}} i64 -> vector<16xf32>
// DEEP: sched.kernel @kernel1
// DEEP-GPU-DAG: [[PLANES:r[0-9]+]] = size %x, 0
// DEEP-GPU-DAG: [[LENGTH:r[0-9]+]] = size %x, 2
// DEEP-GPU-DAG: [[SHORT:r[0-9]+]] = 255
// DEEP-GPU: gt [[LENGTH]], [[SHORT]]
// DEEP-GPU: dispatch kernel0{{.*}} groups [[PLANES]] of 256
vyre.func @planes(%x: f32[%h, %m, %n], %y: write f32[%h]) {
  %zero = const 0.0 : f32
  map (%g) in (%h) {
    %most = reduce halving (%i) in (%m) init(%zero : f32) {
      %total = reduce halving (%j) in (%n) init(%zero : f32) {
        %v = load %x[%g, %i, %j] : f32
        yield %v : f32
      } combine (%a, %b) {
        %s = add %a, %b : f32
        yield %s : f32
      }
      yield %total : f32
    } combine (%a, %b) {
      %s = max %a, %b : f32
      yield %s : f32
    }
    store %most, %y[%g] : f32
  }
}

// A CPU walks several axes a row at a time, so that its lanes neither divide nor gather.
// RUN: %{cpu} --stage vectorize --entry weighted | FileCheck %s --check-prefix=WALK \
// RUN:   --implicit-check-not='sched.load %arg{{.*}} vector<16xi64>'
// WALK: sched.kernel @kernel0
// WALK-COUNT-2: sched.load %arg{{.*}} i64 -> vector<16xf32>
// WALK: sched.kernel @kernel1
vyre.func @weighted(%x: f32[%m, %n], %w: f32[%n]) -> f32 {
  %zero = const 0.0 : f32
  %total = reduce halving (%i, %j) in (%m, %n) init(%zero : f32) {
    %v = load %x[%i, %j] : f32
    %weight = load %w[%j] : f32
    %term = mul %v, %weight : f32
    yield %term : f32
  } combine (%a, %b) {
    %s = add %a, %b : f32
    yield %s : f32
  }
  return %total : f32
}

// An inner map of three indices is straight code, with its loads first.
// RUN: %{cpu} --stage schedule --entry channels | FileCheck %s --check-prefix=TINY
// TINY: sched.lanes
// TINY-NOT: for
// TINY-COUNT-4: sched.load %x
// TINY-COUNT-3: sched.store {{.*}}, %y
vyre.func @channels(%x: f32[3, %n], %y: write f32[3, %n]) {
  %c3 = const 3 : index
  map (%i) in (%n) {
    %first = const 0 : index
    %scale = load %x[%first, %i] : f32
    map (%k) in (%c3) {
      %v = load %x[%k, %i] : f32
      %w = mul %v, %scale : f32
      store %w, %y[%k, %i] : f32
    }
  }
}

// Every access but one is contiguous along %i. Lanes still run along %k, since the tree of the
// reduction has another shape for each %i.
// RUN: %{cpu} --stage vectorize --entry causal | FileCheck %s --check-prefix=CAUSAL
// CAUSAL: sched.kernel @kernel0
// CAUSAL: sched.load %arg2{{.*}} i64 -> f32
// CAUSAL: sched.load %arg3{{.*}} i64 -> vector<16xf32>
// CAUSAL: sched.kernel @kernel1
vyre.func @causal(%p: f32[%n, %n], %v: f32[%n, %d], %y: write f32[%d, %n]) {
  %zero = const 0.0 : f32
  map (%k, %i) in (%d, %n) {
    %total = reduce halving (%j) in (%i) init(%zero : f32) {
      %left = load %p[%j, %i] : f32
      %right = load %v[%j, %k] : f32
      %term = mul %left, %right : f32
      yield %term : f32
    } combine (%a, %b) {
      %s = add %a, %b : f32
      yield %s : f32
    }
    store %total, %y[%k, %i] : f32
  }
}
