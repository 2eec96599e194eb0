// Which programs are deterministic, and the reason given for each that is not.
// DEFINE: %{run} = vyre-run %s --backend reference --check --report - --arg zeros:4 --entry
// RUN: %{run} one_kind 2>&1 | FileCheck %s --check-prefix=YES
// RUN: %{run} kinds_in_turn 2>&1 | FileCheck %s --check-prefix=YES
// RUN: %{run} private_exchange 2>&1 | FileCheck %s --check-prefix=YES
// RUN: %{run} one_kind --allow contract,reassociate 2>&1 | FileCheck %s --check-prefix=YES
// RUN: %{run} one_kind --allow flush 2>&1 | FileCheck %s --check-prefixes=FLUSH,NO
// RUN: %{run} intrinsic 2>&1 | FileCheck %s --check-prefixes=INTRINSIC,NO
// RUN: %{run} used 2>&1 | FileCheck %s --check-prefixes=USED,NO
// RUN: %{run} exchange 2>&1 | FileCheck %s --check-prefixes=EXCHANGE,NO
// RUN: %{run} two_kinds_through_call 2>&1 | FileCheck %s --check-prefixes=KINDS,NO
// RUN: %{run} two_kinds_in_workgroup 2>&1 | FileCheck %s --check-prefixes=WORKGROUP,NO

// FLUSH: remark: the program is not deterministic, so a backend may differ from the reference: the program allows 'flush'
vyre.func @one_kind(%y: read_write index[%n]) {
  map (%i) in (%n) {
    atomic_add %i, %y[%i] : index
    atomic_add %n, %y[%i] : index
  }
}

vyre.func @kinds_in_turn(%y: read_write index[%n]) {
  map (%i) in (%n) { atomic_add %i, %y[%i] : index }
  map (%i) in (%n) { atomic_max %i, %y[%i] : index }
}

vyre.func @private_exchange(%y: index[%n]) {
  map (%i) in (%n) {
    %own = alloc [] : index
    atomic_exchange %i, %own[] : index
  }
}

vyre.func @intrinsic(%y: f32[?]) {
  %v = const 2.0 : f32
  // INTRINSIC: :[[@LINE+1]]:8: remark: {{.*}} 'vyre.approx_rsqrt' is a hardware intrinsic
  %r = approx_rsqrt %v : f32
}

vyre.func @used(%y: read_write index[%n]) {
  map (%i) in (%n) {
    // USED: :[[@LINE+1]]:12: remark: {{.*}} 'vyre.atomic_add' has its result used
    %old = atomic_add %i, %y[%i] : index
    atomic_add %old, %y[%i] : index
  }
}

vyre.func @exchange(%y: read_write index[%n]) {
  // EXCHANGE: 'vyre.atomic_exchange' does not commute
  map (%i) in (%n) { atomic_exchange %i, %y[%i] : index }
}

vyre.func @raise(%y: read_write index[?], %i: index) {
  // KINDS: :[[@LINE+1]]:3: remark: {{.*}} 'vyre.atomic_max' shares a buffer with another kind of atomic
  atomic_max %i, %y[%i] : index
}
vyre.func @two_kinds_through_call(%y: read_write index[%n]) {
  map (%i) in (%n) {
    atomic_add %i, %y[%i] : index
    %view = reshape %y sizes [%n] : index[?]
    call @raise(%view, %i) : (index[?], index)
  }
}

vyre.func @two_kinds_in_workgroup(%y: index[%n]) {
  dispatch (%g) in (%n) local (%l) in (4) {
    %shared = workgroup_alloc [] : index
    atomic_add %l, %shared[] : index
    // WORKGROUP: 'vyre.atomic_xor' shares a buffer
    atomic_xor %l, %shared[] : index
  }
}

// YES-NOT: remark
// YES: "deterministic": true
// NO: "deterministic": false
