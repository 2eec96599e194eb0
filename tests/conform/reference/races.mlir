// What races, and what does not. Each entry gets four zeroed elements.
// DEFINE: %{valid} = vyre-run %s --backend reference --arg zeros:4 --entry
// DEFINE: %{invalid} = %status 2 %{valid}

// RUN: %{invalid} write_after_read | FileCheck %s --check-prefix=BOTH
vyre.func @write_after_read(%y: read_write index[%n]) {
  %two = const 2 : index
  map (%i) in (%n) {
    // BOTH: races.mlir:[[@LINE+3]]:5: error: [E0103 DataRace] 'vyre.store' writes element [2] of 'y' in a race
    // BOTH-NEXT: races.mlir:[[@LINE+1]]:10: note: 'vyre.load' reads it here, and nothing orders the two
    %v = load %y[%two] : index
    store %v, %y[%i] : index
  }
}

// Writing the same value is still a race, and so is meeting through a view.
// RUN: %{invalid} through_view | grep "DataRace.* element \[\] of a local buffer"
vyre.func @through_view(%y: index[%n]) {
  %t = alloc [] : index
  %all = broadcast %t axes [] sizes [%n] : index[]
  map (%i) in (%n) { store %n, %all[%i] : index }
}

// RUN: %{valid} ordered
vyre.func @ordered(%y: read_write index[%n]) {
  %one = const 1 : index
  map (%i) in (%n) { %v = load %y[%one] : index }
  map (%i) in (%n) {
    %own = alloc [%one] : index
    map (%j) in (%n) { %v = load %y[%i] : index }
    map (%j) in (%one) { store %i, %own[%j] : index }
    store %i, %y[%i] : index
    store %i, %y[%n] : index
  }
  map (%i) in (%n) {
    atomic_add %i, %y[%one] : index
    atomic_max %i, %y[%one] : index
  }
}

// RUN: %{invalid} inner | grep DataRace
vyre.func @inner(%y: index[%n]) {
  map (%i) in (%n) {
    %own = alloc [] : index
    map (%j) in (%n) { store %j, %own[] : index }
  }
}

// RUN: %{invalid} outer | grep DataRace
vyre.func @outer(%y: write index[%n]) {
  map (%i) in (%n) { map (%j) in (%n) { call @put(%y, %j) : (index[?], index) } }
}
vyre.func @put(%y: write index[?], %i: index) { store %i, %y[%i] : index }

// RUN: %{invalid} atomic_and_plain | grep "DataRace.*'vyre.atomic_add' atomically updates element \[0\]"
vyre.func @atomic_and_plain(%y: read_write index[%n]) {
  %zero = const 0 : index
  map (%i) in (%n) {
    atomic_add %i, %y[%zero] : index
    %v = load %y[%i] : index
  }
}

// RUN: %{invalid} combiner_reads | grep DataRace
vyre.func @combiner_reads(%y: read_write index[%n]) {
  %r = reduce (%i) in (%n) init(%n : index) { store %i, %y[%i] : index yield %i : index }
    combine (%a, %b) { %v = load %y[%b] : index yield %a : index }
}

// RUN: %{valid} scan_in_place
vyre.func @scan_in_place(%y: read_write index[%n]) {
  scan (%i) in (%n) { %v = load %y[%i] : index yield %v : index } combine (%a, %b) { yield %a : index }
    then (%i, %p) { store %p, %y[%i] : index }
}

// The first read on record is the writer's own.
// RUN: %{invalid} scan_shared_read | grep "DataRace.*element \[0\]"
vyre.func @scan_shared_read(%y: read_write index[%n]) {
  %zero = const 0 : index
  scan (%i) in (%n) { %v = load %y[%zero] : index yield %v : index } combine (%a, %b) { yield %a : index }
    then (%i, %p) { map (%j) in (%n) { %v = load %y[%i] : index } store %p, %y[%i] : index }
}

// RUN: %{invalid} scatter_reads | grep DataRace
vyre.func @scatter_reads(%y: read_write index[%n]) {
  scatter (%i) in (%n) into(%y : index[?]) { %v = load %y[%i] : index yield %i, %v : index, index }
    combine (%a, %b) { yield %b : index }
}

// RUN: %{invalid} scatter_twice | grep DataRace
vyre.func @scatter_twice(%y: read_write index[%n]) {
  scatter (%i) in (%n) into(%y, %y : index[?], index[?]) { yield %i, %i, %i : index, index, index }
    combine (%a, %b, %c, %d) { yield %c, %d : index, index }
}

// RUN: %{invalid} tensor_in_place | grep DataRace
vyre.func @tensor_in_place(%y: write f32[%n]) {
  %a = alloc [%n, %n] : f16
  %rows = broadcast %y axes [1] sizes [%n, %n] : f32[?]
  tensor_matmul %a, %a, %rows : f16
}

// RUN: %{valid} barrier_orders | grep -F "[3, 2, 1, 0]"
vyre.func @barrier_orders(%y: write index[%n]) {
  %three = const 3 : index
  dispatch (%g) in (%n) local (%l) in (4) {
    %t = workgroup_alloc [4] : index
    atomic_add %l, %t[%l] : index
    barrier
    %other = sub %three, %l : index
    %v = load %t[%other] : index
    %mine = eq %g, %l : index
    if %mine { store %v, %y[%g] : index }
  }
}

// RUN: %{invalid} barrier_missing | grep DataRace
vyre.func @barrier_missing(%y: index[%n]) {
  dispatch (%g) in (%n) local (%l) in (4) {
    %t = workgroup_alloc [4] : index
    barrier
    %v = load %t[%g] : index
    // A subgroup op orders nothing.
    %sum = subgroup_add<4> %v : index
    %first = eq %l, %g : index
    if %first { store %sum, %t[%l] : index }
  }
}

// RUN: %{invalid} barrier_is_local | grep DataRace
vyre.func @barrier_is_local(%y: read_write index[%n]) {
  dispatch (%g) in (%n) local (%l) in (1) {
    store %g, %y[%g] : index
    barrier
    %v = load %y[%l] : index
  }
}
