// Products of vectors and matrices.

vyre.func @dot(%x: !T[%n], %y: !T[%n]) -> !T {
  %zero = const 0 : !A
  %sum = reduce halving (%i) in (%n) init(%zero : !A) {
    %xi = load %x[%i] : !T
    %yi = load %y[%i] : !T
    %left = cast %xi : !T to !A
    %right = cast %yi : !T to !A
    %product = mul %left, %right : !A
    yield %product : !A
  } combine (%a, %b) {
    %both = add %a, %b : !A
    yield %both : !A
  }
  %result = cast %sum : !A to !T
  return %result : !T
}

vyre.func @outer(%x: !T[%m], %y: !T[%n], %out: write !T[%m, %n]) {
  map (%i, %j) in (%m, %n) {
    %left = load %x[%i] : !T
    %right = load %y[%j] : !T
    %product = mul %left, %right : !T
    store %product, %out[%i, %j] : !T
  }
}

vyre.func @matmul(%a: !T[%m, %k], %b: !T[%k, %n], %c: write !T[%m, %n]) {
  %zero = const 0 : !A
  map (%i, %j) in (%m, %n) {
    %sum = call @element(%a, %b, %i, %j, %zero) : (!T[?, ?], !T[?, ?], index, index, !A) -> !T
    store %sum, %c[%i, %j] : !T
  }
}

vyre.func @matmul_add(%a: !T[%m, %k], %b: !T[%k, %n], %c: read_write !T[%m, %n]) {
  map (%i, %j) in (%m, %n) {
    %old = load %c[%i, %j] : !T
    %start = cast %old : !T to !A
    %sum = call @element(%a, %b, %i, %j, %start) : (!T[?, ?], !T[?, ?], index, index, !A) -> !T
    store %sum, %c[%i, %j] : !T
  }
}

vyre.func @batch_matmul(%a: !T[%batch, %m, %k], %b: !T[%batch, %k, %n],
                        %c: write !T[%batch, %m, %n]) {
  %zero = const 0 : !A
  map (%s, %i, %j) in (%batch, %m, %n) {
    %left = pick %a[%s] : !T[?, ?, ?]
    %right = pick %b[%s] : !T[?, ?, ?]
    %sum = call @element(%left, %right, %i, %j, %zero) : (!T[?, ?], !T[?, ?], index, index, !A) -> !T
    store %sum, %c[%s, %i, %j] : !T
  }
}

// With their first two axes exchanged, the heads are a batch.
vyre.func @head_matmul(%a: !T[%m, %heads, %k], %b: !T[%k, %heads, %n],
                       %c: write !T[%m, %heads, %n]) {
  %left = transpose %a axes [1, 0, 2] : !T[?, ?, ?]
  %right = transpose %b axes [1, 0, 2] : !T[?, ?, ?]
  %product = transpose %c axes [1, 0, 2] : !T[?, ?, ?]
  batch_matmul %left, %right, %product : !T
}

// `start` plus row `i` of `a` times column `j` of `b`.
vyre.func @element.float(%a: !T[?, %k], %b: !T[%k, ?], %i: index, %j: index, %start: !A) -> !T {
  %sum = contract sequential (%p) in (%k) init(%start : !A) {
    %aip = load %a[%i, %p] : !T
    %bpj = load %b[%p, %j] : !T
    %left = cast %aip : !T to !A
    %right = cast %bpj : !T to !A
    yield %left, %right : !A, !A
  } fused
  %result = cast %sum : !A to !T
  return %result : !T
}

vyre.func @element.integer(%a: !T[?, %k], %b: !T[%k, ?], %i: index, %j: index, %start: !T) -> !T {
  %sum = contract sequential (%p) in (%k) init(%start : !T) {
    %aip = load %a[%i, %p] : !T
    %bpj = load %b[%p, %j] : !T
    %product = mul %aip, %bpj : !T
    yield %product : !T
  } combine (%so_far, %term) {
    %both = add %so_far, %term : !T
    yield %both : !T
  }
  return %sum : !T
}
