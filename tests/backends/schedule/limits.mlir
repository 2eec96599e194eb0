// A box of 2^64 indices is not an empty one.
// RUN: %status 4 vyre-run %s --entry huge --arg 4294967296 | FileCheck %s --check-prefix=HUGE
// HUGE: [E0403 OutOfMemory]
vyre.func @huge(%n: index) -> index {
  %count = reduce (%i, %j) in (%n, %n) init(%n : index) {
    yield %j : index
  } combine (%a, %b) {
    yield %b : index
  }
  return %count : index
}

// A check and a small buffer leave a serial loop in one kernel.
// RUN: vyre-run %s --entry serial --arg zeros:50 --report %t.json
// RUN: FileCheck %s --check-prefix=SERIAL < %t.json
// SERIAL: "dispatches": 1
vyre.func @serial(%x: read_write bool[%n]) {
  %zero = const 0 : index
  %two = const 2 : index
  for %i = %zero to %n {
    %cell = alloc [%two] : bool
    %old = load %cell[%i] : bool
    %new = load %x[%i] : bool
    %same = eq %old, %new : bool
    check %same, 1
    %back = div %i, %n : index
    store %new, %x[%back] : bool
  }
}
