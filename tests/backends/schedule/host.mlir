// A loop around a form is the Plan's; a loop of scalar code is one kernel.

// RUN: vyre-run %s --entry steps --arg 5 --arg zeros:9 --check --explain --report %t.json \
// RUN:   | FileCheck %s --check-prefix=STEPS
// RUN: FileCheck %s --check-prefix=FIVE < %t.json
// STEPS: loop
// STEPS: dispatch
// FIVE: "dispatches": 10
vyre.func @steps(%count: index, %x: read_write index[%n]) {
  %zero = const 0 : index
  for %t = %zero to %count {
    %first = load %x[%zero] : index
    map (%i) in (%n) {
      %w = add %first, %t : index
      store %w, %x[%i] : index
    }
  }
}

// RUN: vyre-run %s --entry serial --arg random:100 --check --report %t.json
// RUN: FileCheck %s --check-prefix=ONE < %t.json
// ONE: "dispatches": 1
vyre.func @serial(%x: u32[%n]) -> u32 {
  %zero = const 0 : index
  %seed = const 31 : u32
  %hash = for %i = %zero to %n carry(%h = %seed : u32) {
    %v = load %x[%i] : u32
    %scaled = mul %h, %seed : u32
    %next = xor %scaled, %v : u32
    yield %next : u32
  }
  return %hash : u32
}
