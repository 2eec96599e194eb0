// Atomics. Where a program uses what one returns, it stores only what is the
// same in every order.

//! case atomic
//! covers atomic_$OP
//! types atomic
//! with OP=add|min|max|and|or|xor
//! run n=192 m=97 keys=~-2..99 x=any own=any
//! run n=192 m=1 keys=[0] x=any own=any
//! sweep n=65537 m=5 keys=~0..4
// On device memory with contention and without, and on workgroup memory.
vyre.func @main(%keys: index[%n], %x: !T[%n], %bins: read_write !T[%m],
                %own: read_write !T[%n], %olds: read_write !T[%n],
                %tiles: write !T[3, 64, 2]) {
  %zero = const 0 : index
  %one = const 1 : index
  %three = const 3 : index
  %size = const 64 : index
  map (%i) in (%n) {
    %key = load %keys[%i] : index
    %v = load %x[%i] : !T
    atomic_$OP %v, %bins[%key] : !T
    %next = add %i, %one : index
    %old = atomic_$OP %v, %own[%next] : !T
    store %old, %olds[%i] : !T
  }
  dispatch (%group) in (%three) local (%lane) in (64) {
    %tile = workgroup_alloc [63] : !T
    %start = mul %group, %size : index
    %i = add %start, %lane : index
    %key = load %keys[%i] : index
    %v = load %x[%i] : !T
    %first = load %olds[%i] : !T
    store %first, %tile[%lane] : !T
    barrier
    atomic_$OP %v, %tile[%key] : !T
    barrier
    %old = atomic_$OP %v, %tile[%lane] : !T
    barrier
    %new = load %tile[%lane] : !T
    store %old, %tiles[%group, %lane, %zero] : !T
    store %new, %tiles[%group, %lane, %one] : !T
  }
}

//! case tickets
//! covers atomic_add
//! types atomic
//! run n=1|300 counter=[0] seen=[0] -> counter=[n] seen=[1]
//! sweep n=65537 counter=[0] seen=[0] -> counter=[n] seen=[1]
// Each ticket is handed out exactly once.
vyre.func @main(%counter: read_write !T[], %seen: read_write u32[%n]) {
  %step = const 1 : !T
  %one = const 1 : u32
  map (%i) in (%n) {
    %ticket = atomic_add %step, %counter[] : !T
    %slot = cast %ticket : !T to index
    atomic_add %one, %seen[%slot] : u32
  }
}

//! case exchange
//! covers atomic_exchange
//! types atomic
//! run n=1|300 cell=[0] seen=[0] tiles=[0] -> seen=[1] tiles=[1]
//! sweep n=65537 cell=[0] seen=[0] tiles=[0] -> seen=[1] tiles=[1]
// Each value that enters a cell leaves it exactly once. All but the last have a slot.
vyre.func @main(%cell: read_write !T[1], %seen: read_write u32[%n],
                %tiles: read_write u32[2, 65], %x: !T[%n], %own: read_write !T[%n],
                %olds: write !T[%n]) {
  %zero = const 0 : index
  %step = const 1 : index
  %two = const 2 : index
  %one = const 1 : u32
  map (%i) in (%n) {
    %next = add %i, %step : index
    %mine = cast %next : index to !T
    %old = atomic_exchange %mine, %cell[%zero] : !T
    %slot = cast %old : !T to index
    atomic_add %one, %seen[%slot] : u32
    %v = load %x[%i] : !T
    %previous = atomic_exchange %v, %own[%next] : !T
    store %previous, %olds[%i] : !T
  }
  %none = const 0 : !T
  %last = atomic_exchange %none, %cell[%zero] : !T
  %slot = cast %last : !T to index
  atomic_add %one, %seen[%slot] : u32
  dispatch (%group) in (%two) local (%lane) in (64) {
    %shared = workgroup_alloc [1] : !T
    %next = add %lane, %step : index
    %mine = cast %next : index to !T
    %old = atomic_exchange %mine, %shared[%zero] : !T
    %position = cast %old : !T to index
    atomic_add %one, %tiles[%group, %position] : u32
    barrier
    %leader = eq %lane, %zero : index
    if %leader {
      %left = load %shared[%zero] : !T
      %final = cast %left : !T to index
      atomic_add %one, %tiles[%group, %final] : u32
    }
  }
}

//! case compare-exchange
//! covers atomic_compare_exchange
//! types atomic
//! run n=1|300 x=~-1..1 own=~-1..1 claims=[0] winners=[0] -> claims=[7] winners=[1]
//! run n=67 x=any own=any claims=[0] winners=[0] -> claims=[7] winners=[1]
//! sweep n=65537 claims=[0] winners=[0] -> claims=[7] winners=[1]
// Exactly one contender claims a cell, in device and in workgroup memory.
vyre.func @main(%claims: read_write !T[], %winners: read_write u32[3], %x: !T[%n],
                %y: !T[%n], %own: read_write !T[%n], %olds: write !T[%n]) {
  %step = const 1 : index
  %two = const 2 : index
  %free = const 0 : !T
  %taken = const 7 : !T
  map (%i) in (%n) {
    %old = atomic_compare_exchange %free, %taken, %claims[] : !T
    %won = eq %old, %free : !T
    %count = cast %won : bool to u32
    atomic_add %count, %winners[%two] : u32
    %expected = load %x[%i] : !T
    %desired = load %y[%i] : !T
    %next = add %i, %step : index
    %previous = atomic_compare_exchange %expected, %desired, %own[%next] : !T
    store %previous, %olds[%i] : !T
  }
  dispatch (%group) in (%two) local (%lane) in (64) {
    %shared = workgroup_alloc [1] : !T
    %zero = const 0 : index
    %old = atomic_compare_exchange %free, %taken, %shared[%zero] : !T
    %won = eq %old, %free : !T
    %count = cast %won : bool to u32
    atomic_add %count, %winners[%group] : u32
  }
}

//! case atomics-on-views-and-private-memory
//! covers atomic_add atomic_max
//! types i32
//! run n=70 m=9 keys=~-1..9 layout=gaps|dense
vyre.func @main(%keys: index[%n], %x: !T[%n], %bins: read_write strided !T[%m],
                %out: write !T[%n]) {
  %two = const 2 : index
  %minus = const -1 : index
  %mirrored = slice %bins offsets [%m] sizes [%m] steps [%minus] : !T[?]
  map (%i) in (%n) {
    %key = load %keys[%i] : index
    %v = load %x[%i] : !T
    atomic_add %v, %mirrored[%key] : !T
    %mine = alloc [%two] : !T
    atomic_max %v, %mine[%key] : !T
    %old = atomic_add %v, %mine[%key] : !T
    store %old, %out[%i] : !T
  }
}
