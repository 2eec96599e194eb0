// Solves A x = b by conjugate gradients, from x = 0, for a symmetric positive
// definite A in compressed sparse rows: row i has the entries from `starts[i]`
// up to `starts[i + 1]`. Returns the residual's squared norm. Once that is zero,
// further iterations change nothing.
vyre.func @conjugate_gradient(%starts: i32[?], %columns: i32[%entries], %values: f64[%entries],
                              %b: f64[%n], %x: read_write f64[%n], %iterations: index) -> f64 {
  %c0 = const 0 : index
  %c1 = const 1 : index
  %zero = const 0.0 : f64
  %r = alloc [%n] : f64
  %p = alloc [%n] : f64
  %ap = alloc [%n] : f64
  for %i = %c0 to %n {
    %bi = load %b[%i] : f64
    store %zero, %x[%i] : f64
    store %bi, %r[%i] : f64
    store %bi, %p[%i] : f64
  }
  %first = call @dot(%r, %r) : (f64[?], f64[?]) -> f64

  %last = for %iteration = %c0 to %iterations carry(%rr = %first : f64) {
    for %i = %c0 to %n {
      %below = add %i, %c1 : index
      %start = load %starts[%i] : i32
      %end = load %starts[%below] : i32
      %from = cast %start : i32 to index
      %until = cast %end : i32 to index
      %row = for %e = %from to %until carry(%sum = %zero : f64) {
        %column = load %columns[%e] : i32
        %j = cast %column : i32 to index
        %entry = load %values[%e] : f64
        %pj = load %p[%j] : f64
        %product = mul %entry, %pj : f64
        %next = add %sum, %product : f64
        yield %next : f64
      }
      store %row, %ap[%i] : f64
    }
    %curvature = call @dot(%p, %ap) : (f64[?], f64[?]) -> f64
    %alpha = call @ratio(%rr, %curvature) : (f64, f64) -> f64
    for %i = %c0 to %n {
      %xi = load %x[%i] : f64
      %pi = load %p[%i] : f64
      %move = mul %alpha, %pi : f64
      %next_x = add %xi, %move : f64
      store %next_x, %x[%i] : f64
      %ri = load %r[%i] : f64
      %api = load %ap[%i] : f64
      %gain = mul %alpha, %api : f64
      %next_r = sub %ri, %gain : f64
      store %next_r, %r[%i] : f64
    }
    %next_rr = call @dot(%r, %r) : (f64[?], f64[?]) -> f64
    %beta = call @ratio(%next_rr, %rr) : (f64, f64) -> f64
    for %i = %c0 to %n {
      %ri = load %r[%i] : f64
      %pi = load %p[%i] : f64
      %kept = mul %beta, %pi : f64
      %next_p = add %ri, %kept : f64
      store %next_p, %p[%i] : f64
    }
    yield %next_rr : f64
  }
  return %last : f64
}

vyre.func @dot(%x: f64[%n], %y: f64[%n]) -> f64 {
  %c0 = const 0 : index
  %zero = const 0.0 : f64
  %total = for %i = %c0 to %n carry(%sum = %zero : f64) {
    %left = load %x[%i] : f64
    %right = load %y[%i] : f64
    %product = mul %left, %right : f64
    %next = add %sum, %product : f64
    yield %next : f64
  }
  return %total : f64
}

// a / b, or 0 if b is 0.
vyre.func @ratio(%a: f64, %b: f64) -> f64 {
  %zero = const 0.0 : f64
  %is_zero = eq %b, %zero : f64
  %quotient = div %a, %b : f64
  %ratio = select %is_zero, %zero, %quotient : f64
  return %ratio : f64
}
