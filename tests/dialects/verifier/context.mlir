// Where an op may stand, what it may touch, and what a call may reach.
// RUN: vyre-opt %s --split-input-file --verify-diagnostics

vyre.func @dispatch_in_map(%n: index) {
  map (%i) in (%n) {
  // expected-error @below {{launches work of its own, and so cannot stand in a parallel form or a dispatch}}
  dispatch (%g) in (%n) local (%l) in (4) {}
  }
}

// -----

vyre.func @sized_alloc(%n: index) {
  dispatch (%g) in (%n) local (%l) in (4) {
  // expected-error @below {{has a size that is not a 'const'}}
  %t = alloc [%n] : u8
  }
}

// -----

vyre.func @form_in_combiner(%n: index, %v: f32) {
  %r = reduce (%i) in (%n) init(%v : f32) { yield %v : f32 } combine (%a, %b) {
  // expected-error @below {{is parallel, and so cannot stand in a combiner}}
  map (%j) in (%n) {}
  yield %a : f32 }
}

// -----

vyre.func @check_in_combiner(%n: index, %c: bool, %v: f32) {
  %r = reduce (%i) in (%n) init(%v : f32) { yield %v : f32 } combine (%a, %b) {
  // expected-error @below {{may fail the run, and so cannot stand in a combiner}}
  check %c, 1
  yield %a : f32 }
}

// -----

vyre.func @buffer_call_in_combiner(%n: index, %v: f32, %x: f32[?]) {
  %r = reduce (%i) in (%n) init(%v : f32) { yield %v : f32 } combine (%a, %b) {
  // expected-error @below {{may fail the run}}
  call @callee(%x) : (f32[?])
  yield %a : f32 }
}
vyre.func @callee(%x: f32[4]) {}

// -----

vyre.func @callee(%n: index) {
  // expected-error @below {{has a size that is not a 'const'}}
  %t = alloc [%n] : u8
}
vyre.func @caller(%n: index) {
  // expected-note @below {{reached through this call}}
  map (%i) in (%n) { call @callee(%n) : (index) }
}

// -----

vyre.func @array(%n: index, %v: f32) {
  %t = array [1.0] : f32
  // expected-error @below {{writes a constant array}}
  store %v, %t[%n] : f32
}

// -----

// expected-note @below {{declare it 'write' or 'read_write'}}
vyre.func @read_only(%n: index, %v: f32, %x: f32[?]) {
  %view = pick %x[%n] : f32[?]
  // expected-error @below {{writes 'x', which is read-only}}
  store %v, %view[] : f32
}

// -----

// expected-note @below {{declare it 'read_write'}}
vyre.func @write_only(%n: index, %x: write f32[?]) {
  // expected-error @below {{reads 'x', which is write-only}}
  %r = load %x[%n] : f32
}

// -----

// expected-note @below {{declare it 'write' or 'read_write'}}
vyre.func @read_only_passed(%x: f32[?]) {
  // expected-error @below {{writes 'x', which is read-only}}
  call @callee(%x) : (f32[?])
}
vyre.func @callee(%y: write f32[?]) {}

// -----

vyre.func @combiner_writes(%n: index, %v: f32, %y: read_write f32[?]) {
  %r = reduce (%i) in (%n) init(%v : f32) { yield %v : f32 } combine (%a, %b) {
  // expected-error @below {{writes an outer buffer, which the combiner of 'vyre.reduce' may not do}}
  store %a, %y[%n] : f32
  yield %a : f32 }
}

// -----

vyre.func @term_writes(%n: index, %v: f32, %y: read_write f32[?]) {
  %r = contract (%i) in (%n) init(%v : f32) {
  // expected-error @below {{writes an outer buffer, which the body of 'vyre.contract' may not do}}
  store %v, %y[%i] : f32
  yield %v, %v : f32, f32 } fused
}

// -----

vyre.func @stray_barrier() {
  // expected-error @below {{must stand in a 'dispatch', under nothing but 'if', 'for' and 'while'}}
  barrier
}

// -----

vyre.func @barrier_in_map(%n: index) {
  dispatch (%g) in (%n) local (%l) in (4) {
  // expected-error @below {{must stand in a 'dispatch'}}
  map (%i) in (%n) { barrier }
  }
}

// -----

vyre.func @width(%n: index, %v: f32) {
  dispatch (%g) in (%n) local (%l) in (4) {
  // expected-error @below {{has a width of 8, which does not divide the workgroup's 4 invocations}}
  %r = subgroup_add<8> %v : f32
  }
}

// -----

vyre.func @branch(%n: index, %c: bool) {
  dispatch (%g) in (%n) local (%l) in (4) {
    %low = lt %l, %n : index
    // expected-note @below {{this 'vyre.if' depends on the invocation's id}}
    if %low {
      // expected-error @below {{[E0104 DivergentBarrier] the invocations of a workgroup may not all reach this barrier}}
      barrier
    }
  }
}

// -----

vyre.func @trips(%n: index, %c: bool) {
  dispatch (%g) in (%n) local (%l) in (4) {
    %end = add %l, %n : index
    // expected-note @below {{this 'vyre.for' depends on the invocation's id}}
    for %i = %n to %end {
      // expected-error @below {{[E0104 DivergentBarrier] the invocations of a workgroup may not all reach this barrier}}
      barrier
    }
  }
}

// -----

vyre.func @exit(%n: index, %c: bool) {
  dispatch (%g) in (%n) local (%l) in (4) {
    %low = lt %l, %n : index
    // expected-note @below {{this 'vyre.while' depends on the invocation's id}}
    while () { condition %low } do () {
      // expected-error @below {{[E0104 DivergentBarrier] the invocations of a workgroup may not all reach this barrier}}
      barrier
    }
  }
}

// -----

vyre.func @through_control(%n: index, %c: bool) {
  dispatch (%g) in (%n) local (%l) in (4) {
    %low = lt %l, %n : index
    %end = if %low -> index { yield %n : index } else { yield %g : index }
    // expected-note @below {{this 'vyre.for' depends on the invocation's id}}
    for %i = %n to %end {
      // expected-error @below {{[E0104 DivergentBarrier] the invocations of a workgroup may not all reach this barrier}}
      barrier
    }
  }
}

// -----

vyre.func @through_carry(%n: index, %c: bool) {
  dispatch (%g) in (%n) local (%l) in (4) {
    %end = for %i = %g to %n carry(%a = %n : index) { yield %l : index }
    // expected-note @below {{this 'vyre.for' depends on the invocation's id}}
    for %i = %n to %end {
      // expected-error @below {{[E0104 DivergentBarrier] the invocations of a workgroup may not all reach this barrier}}
      barrier
    }
  }
}

// -----

// Control that the whole workgroup shares is accepted.
vyre.func @uniform(%n: index) {
  dispatch (%g) in (%n) local (%only, %l) in (1, 4) {
    for %i = %only to %g { barrier }
  }
}

// -----

vyre.func @unknown_callee() {
  // expected-error @below {{names @nowhere, which is not a function of this program}}
  call @nowhere() : ()
}

// -----

vyre.func @callee_types(%v: f32) {
  // expected-error @below {{does not have the types of @callee}}
  call @callee(%v) : (f32)
}
// expected-note @below {{declared here}}
vyre.func @callee(%k: i32) {}

// -----

vyre.func @first() {
  call @second() : ()
}
// expected-error @below {{is recursive: it reaches @second again; use a loop}}
vyre.func @second() { call @first() : () }
