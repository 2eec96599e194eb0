// A loop that is skipped after a failed check still gives its results otherwise.
// RUN: vyre-run %s --check --arg 5 --backend cpu | FileCheck %s
// RUN: vyre-run %s --check --arg 5 --backend spirv | FileCheck %s

// CHECK: index[5] = [0, 0, 1, 3, 6]
vyre.func @main(%n: index) -> index[?] {
  %zero = const 0 : index
  %y = alloc [%n] : index
  map (%i) in (%n) {
    %small = lt %i, %n : index
    check %small, 1
    %sum = for %j = %zero to %i carry(%acc = %zero : index) {
      %next = add %acc, %j : index
      yield %next : index
    }
    store %sum, %y[%i] : index
  }
  return %y : index[?]
}
