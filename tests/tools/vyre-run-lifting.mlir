// What vyre-run says of lifted and refused loops.

// RUN: vyre-run %s --arg random:9 --arg zeros:9 --check --explain --report %t.json \
// RUN:   | FileCheck %s --check-prefix=EXPLAIN
// RUN: FileCheck %s --check-prefix=REPORT < %t.json
// RUN: %status 1 vyre-run %s --arg random:9 --arg zeros:9 --require-lifted \
// RUN:   | FileCheck %s --check-prefix=REQUIRED
// RUN: vyre-run %s --arg random:9 --arg zeros:9 --require-lifted --allow reassociate --explain \
// RUN:   | FileCheck %s --check-prefix=ALLOWED --implicit-check-not=refused
vyre.func @main(%x: f32[%n], %y: write f32[%n]) -> f32 {
  %first = const 0 : index
  %zero = const 0.0 : f32
  // EXPLAIN: mlir:[[#@LINE+4]]:3: lifted: Fill(output: y)
  // REPORT: "lifted": [
  // REPORT: "kind": "Fill",
  // REPORT-NEXT: "location": "{{.*}}mlir:[[#@LINE+1]]:3",
  for %i = %first to %n {
    store %zero, %y[%i] : f32
  }
  // EXPLAIN: mlir:[[#@LINE+6]]:10: refused: [NeedsReassociate] this sum is over f32, whose add is not associative
  // REPORT: "refused": [
  // REPORT: "kind": "NeedsReassociate",
  // REPORT-NEXT: "location": "{{.*}}mlir:[[#@LINE+3]]:10",
  // REQUIRED: mlir:[[#@LINE+2]]:10: error: [E0503 NotLifted]
  // ALLOWED: mlir:[[#@LINE+1]]:10: lifted: ZipSum(input: x)
  %sum = for %i = %first to %n carry(%acc = %zero : f32) {
    %v = load %x[%i] : f32
    // EXPLAIN-NEXT: mlir:[[#@LINE+2]]:13: fix: allow `reassociate`
    // REQUIRED-NEXT: mlir:[[#@LINE+1]]:13: note: allow `reassociate`
    %next = add %acc, %v : f32
    yield %next : f32
  }
  return %sum : f32
}
