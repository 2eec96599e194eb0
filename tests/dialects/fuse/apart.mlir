// What stays apart, and the remark that says why.
// RUN: vyre-opt --vyre-inline --vyre-simplify --vyre-fuse --verify-diagnostics %s -o /dev/null

vyre.func @write_after_read(%a: read_write i32[%n]) {
  %c0 = const 0 : index
  %t = alloc [%n] : i32
  map (%i) in (%n) {
    %v = load %a[%c0] : i32
    %w = add %v, %v : i32
    store %w, %t[%i] : i32
  }
  // expected-remark @below {{not fused with the 'map' of line 7, whose output it reads: an iteration of one may need}}
  map (%i) in (%n) {
    %v = load %t[%i] : i32
    store %v, %a[%i] : i32
  }
}

vyre.func @overlapping_views(%x: i32[%n], %a: read_write i32[?], %y: write i32[%n]) {
  %c1 = const 1 : index
  %tail = slice %a offsets [%c1] sizes [%n] : i32[?]
  map (%i) in (%n) {
    %v = load %x[%i] : i32
    store %v, %tail[%i] : i32
  }
  // expected-remark @below {{an iteration of one may need}}
  map (%i) in (%n) {
    %v = load %a[%i] : i32
    store %v, %y[%i] : i32
  }
}

vyre.func @two_checks(%x: bool[%n], %y: read_write bool[%n]) {
  map (%i) in (%n) {
    %v = load %x[%i] : bool
    check %v, 1
    store %v, %y[%i] : bool
  }
  // expected-remark @below {{another 'check' could then be the first to fail}}
  map (%i) in (%n) {
    %v = load %y[%i] : bool
    check %v, 2
  }
}

vyre.func @endless_loop_before_a_check(%x: bool[%n], %y: read_write bool[%n]) {
  map (%i) in (%n) {
    %v = load %x[%i] : bool
    %last = while (%more = %v : bool) {
      condition %more, %more : bool
    } do (%again : bool) {
      yield %again : bool
    }
    store %last, %y[%i] : bool
  }
  // expected-remark @below {{another 'check' could then be the first to fail}}
  map (%i) in (%n) {
    %v = load %y[%i] : bool
    check %v, 2
  }
}

vyre.func @other_range(%x: i32[%n], %y: read_write i32[%m]) {
  map (%i) in (%n) {
    %v = load %x[%i] : i32
    store %v, %y[%i] : i32
  }
  // expected-remark @below {{their ranges are not known to be equal}}
  map (%i) in (%m) {
    %v = load %y[%i] : i32
    %w = neg %v : i32
    store %w, %y[%i] : i32
  }
}

vyre.func @attention(%q: f32[%n, %d], %k: f32[%d, %n], %v: f32[%n, %d], %y: write f32[%n, %d]) {
  %scores = alloc [%n, %n] : f32
  matmul %q, %k, %scores : f32
  // expected-remark @below {{a contraction is faster in a kernel of its own}}
  softmax %scores, %scores : f32
  // expected-remark @below {{a contraction is faster in a kernel of its own}}
  matmul %scores, %v, %y : f32
}

vyre.func @costly_operand(%x: f32[%m, %k], %b: f32[%k, %n], %y: write f32[%m, %n]) {
  %t = alloc [%m, %k] : f32
  map (%i, %j) in (%m, %k) {
    %v = load %x[%i, %j] : f32
    %w = exp %v : f32
    store %w, %t[%i, %j] : f32
  }
  // expected-remark @below {{not fused with the 'map'}}
  matmul %t, %b, %y : f32
}

vyre.func @columns(%x: f32[%m, %n], %y: write f32[%m, %n]) {
  %zero = const 0.0 : f32
  %totals = alloc [%n] : f32
  map (%j) in (%n) {
    %total = reduce (%i) in (%m) init(%zero : f32) {
      %v = load %x[%i, %j] : f32
      yield %v : f32
    } combine (%a, %b) {
      %both = add %a, %b : f32
      yield %both : f32
    }
    store %total, %totals[%j] : f32
  }
  // expected-remark @below {{the inner loops would run across memory}}
  map (%i, %j) in (%m, %n) {
    %v = load %x[%i, %j] : f32
    %total = load %totals[%j] : f32
    %w = div %v, %total : f32
    store %w, %y[%i, %j] : f32
  }
}

vyre.func @normalise(%x: f32[%n], %y: read_write f32[%n]) {
  map (%i) in (%n) {
    %v = load %x[%i] : f32
    store %v, %y[%i] : f32
  }
  // expected-remark @below {{fused: this 'reduce' also does the work of line}}
  %norm = dot %y, %y : f32
  // expected-remark @below {{this one needs the result of all of that one}}
  map (%i) in (%n) {
    %v = load %y[%i] : f32
    %w = div %v, %norm : f32
    store %w, %y[%i] : f32
  }
}

// The store of `start` would stand before the contraction, and prevent its tiling.
vyre.func @kept_start(%a: f32[%n, %n], %start: read_write f32[%n, %n], %y: write f32[%n, %n]) {
  map (%i, %j) in (%n, %n) {
    %v = load %a[%i, %j] : f32
    store %v, %start[%i, %j] : f32
  }
  // expected-remark @below {{a contraction is faster in a kernel of its own}}
  map (%i, %j) in (%n, %n) {
    %first = load %start[%i, %j] : f32
    %sum = contract sequential (%k) in (%n) init(%first : f32) {
      %left = load %a[%i, %k] : f32
      %right = load %a[%k, %j] : f32
      yield %left, %right : f32, f32
    } fused
    store %sum, %y[%i, %j] : f32
  }
}

vyre.func @dispatches(%x: f32[64], %y: read_write f32[64]) {
  %c1 = const 1 : index
  dispatch (%g) in (%c1) local (%i) in (64) {
    %v = load %x[%i] : f32
    store %v, %y[%i] : f32
  }
  // expected-remark-re @below {{not fused with the 'dispatch' {{.*}}: loops of these kinds do not merge}}
  dispatch (%g) in (%c1) local (%i) in (64) {
    %v = load %y[%i] : f32
    %w = add %v, %v : f32
    store %w, %y[%i] : f32
  }
}
