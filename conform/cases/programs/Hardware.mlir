// The category C ops that are not scalar. The subgroup ops have one right answer.

//! case shuffle
//! covers subgroup_shuffle
//! types all
//! run n=2 x=any lanes=~0..70
//! run n=1 x=any lanes=any
vyre.func @main(%x: !T[%n, 64], %lanes: u32[%n, 64], %y: write !T[%n, 64]) {
  dispatch (%group) in (%n) local (%id) in (64) {
    %v = load %x[%group, %id] : !T
    %lane = load %lanes[%group, %id] : u32
    %w = subgroup_shuffle<4> %v, %lane : !T
    store %w, %y[%group, %id] : !T
  }
}

//! case across-lanes
//! covers subgroup_add subgroup_min subgroup_max
//! types numbers
//! run n=3 x=tame|any
vyre.func @main(%x: !T[%n, 64], %sums: write !T[%n, 64], %least: write !T[%n, 64],
                %greatest: write !T[%n, 64]) {
  dispatch (%group) in (%n) local (%id) in (64) {
    %v = load %x[%group, %id] : !T
    %a = subgroup_add<4> %v : !T
    %b = subgroup_min<4> %v : !T
    %c = subgroup_max<4> %v : !T
    store %a, %sums[%group, %id] : !T
    store %b, %least[%group, %id] : !T
    store %c, %greatest[%group, %id] : !T
  }
}

//! case ballot
//! covers subgroup_ballot
//! types bool
//! with WIDTH=2|4|8|16|32|64
//! run n=3 x=any|[true]|[false]
vyre.func @main(%x: bool[%n, 128], %y: write u64[%n, 128]) {
  dispatch (%group) in (%n) local (%id) in (128) {
    %v = load %x[%group, %id] : bool
    %mask = subgroup_ballot<$WIDTH> %v : bool
    store %mask, %y[%group, %id] : u64
  }
}

//! case subgroups-of
//! covers subgroup_shuffle subgroup_add
//! types f32
//! with WIDTH=2|8|16|32|64
//! run n=2 lanes=~0..200 rounds=3
// In a loop, and in a workgroup of two axes whose rows are no multiple of the width.
vyre.func @main(%x: read_write f32[%n, 32, 6], %lanes: u32[32, 6], %rounds: index) {
  %zero = const 0 : index
  dispatch (%group) in (%n) local (%row, %column) in (32, 6) {
    %start = load %x[%group, %row, %column] : f32
    %lane = load %lanes[%row, %column] : u32
    %last = for %round = %zero to %rounds carry(%v = %start : f32) {
      %theirs = subgroup_shuffle<$WIDTH> %v, %lane : f32
      %sum = subgroup_add<$WIDTH> %theirs : f32
      %next = sub %sum, %v : f32
      yield %next : f32
    }
    store %last, %x[%group, %row, %column] : f32
  }
}

//! case atomic_float_add
//! covers atomic_float_add
//! types f32 f64
//! run n=64|4099 m=7 keys=~-1..7 x=~-9..9 bins=~-9..9
// Sums of small whole numbers are exact in any order, and one add rounds once.
vyre.func @main(%keys: index[%n], %x: !T[%n], %bins: read_write !T[%m], %y: !T[%n],
                %own: read_write !T[%n], %olds: write !T[%n], %tiles: write !T[2, 64]) {
  %one = const 1 : index
  %two = const 2 : index
  map (%i) in (%n) {
    %key = load %keys[%i] : index
    %v = load %x[%i] : !T
    atomic_float_add %v, %bins[%key] : !T
    %w = load %y[%i] : !T
    %next = add %i, %one : index
    %old = atomic_float_add %w, %own[%next] : !T
    store %old, %olds[%i] : !T
  }
  dispatch (%group) in (%two) local (%lane) in (64) {
    %tile = workgroup_alloc [7] : !T
    %key = load %keys[%lane] : index
    %v = load %x[%lane] : !T
    atomic_float_add %v, %tile[%key] : !T
    barrier
    %sum = load %tile[%lane] : !T
    store %sum, %tiles[%group, %lane] : !T
  }
}

//! case tensor_matmul
//! covers tensor_matmul
//! types f16 bf16
//! run m=16|33 k=0|16|50 n=1|32 rows=33 depth=50 columns=32
//! run m=16 k=16 n=16 rows=16 depth=16 columns=16
//! run m=20 k=40 n=20 rows=17 depth=35 columns=19
//! run m=64 k=64|128 n=64 rows=64 depth=128 columns=64
//! run m=70 k=328 n=67 rows=71 depth=330 columns=72
//! sweep m=8065 k=8 n=129 rows=8065 depth=8 columns=136
//! sweep m=1024 k=384 n=2048 rows=1024 depth=384 columns=2048 large
//! sweep m=2200 k=328|333 n=1001 rows=2200 depth=333 columns=1008 large
//! sweep m=129 k=257 n=65 rows=129 depth=257 columns=65
vyre.func @main(%a: !T[%rows, %k], %b: !T[%depth, %columns], %c: write f32[%m, %n]) {
  tensor_matmul %a, %b, %c : !T
}

//! case tensor_matmul-strided
//! covers tensor_matmul
//! types bf16
//! run m=20 k=24 n=16 layout=gaps|columns|repeats|dense
vyre.func @main(%a: strided !T[%m, %k], %b: strided !T[%k, %n], %c: write strided f32[%m, %n]) {
  tensor_matmul %a, %b, %c : !T
}

//! case tensor_matmul-transposed
//! covers tensor_matmul
//! types bf16
//! run m=20 k=72 n=35
vyre.func @main(%a: !T[%m, %k], %b: !T[%k, %n], %c: write f32[%m, %n]) {
  %left = transpose %b axes [1, 0] : !T[?, ?]
  %right = transpose %a axes [1, 0] : !T[?, ?]
  %result = transpose %c axes [1, 0] : f32[?, ?]
  tensor_matmul %left, %right, %result : !T
}
