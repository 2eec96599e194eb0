// Interval arithmetic bounds these rows by 2^40, though each has 4 elements. No rectangle of that
// width is computed. The remainders keep the accesses in bounds by the same arithmetic.
// DEFINE: %{run} = vyre-run %s --check --timeout 60 --arg random:64x8 --arg zeros:64x4
// RUN: %{run} --arg 1099511627776 --entry products
// RUN: %{run} --arg 1099511627776 --entry blocked
// RUN: %{run} --arg 1099511627776 --entry products --backend spirv

vyre.func @products(%x: f32[%m, %d], %y: write f32[%m, %n], %far: index) {
  %c0 = const 0 : index
  %zero = const 0.0 : f32
  map (%i) in (%m) {
    %never = gt %i, %far : index
    %length = select %never, %far, %n : index
    map (%k) in (%length) {
      %j = rem %k, %n : index
      %total = for %t = %c0 to %d carry(%sum = %zero : f32) {
        %left = load %x[%i, %t] : f32
        %right = load %x[%j, %t] : f32
        %next = fma %left, %right, %sum : f32
        yield %next : f32
      }
      store %total, %y[%i, %j] : f32
    }
  }
}

vyre.func @blocked(%x: f32[%m, %d], %y: write f32[%m, %n], %far: index) {
  %zero = const 0.0 : f32
  map (%i) in (%m) {
    %never = gt %i, %far : index
    %length = select %never, %far, %n : index
    map (%k) in (%length) {
      %j = rem %k, %n : index
      %total = contract blocked (%t) in (%d) init(%zero : f32) {
        %left = load %x[%i, %t] : f32
        %right = load %x[%j, %t] : f32
        %term = mul %left, %right : f32
        yield %term : f32
      } combine (%a, %b) {
        %s = add %a, %b : f32
        yield %s : f32
      }
      store %total, %y[%i, %j] : f32
    }
  }
}

// The sums under a search are computed ahead, by a launch of their own, for a triangle alone.
// DEFINE: %{search} = vyre-run %s --check --entry search --arg random:64x8 --arg zeros:64 --report %t.json
// RUN: %{search} --arg 64 && FileCheck %s --check-prefix=TIGHT < %t.json
// RUN: %{search} --arg 100000 && FileCheck %s --check-prefix=LOOSE < %t.json
// TIGHT: "dispatches": {{[2-9]}}
// LOOSE: "dispatches": 1,
vyre.func @search(%x: f32[%m, %d], %y: write f32[%m], %far: index) {
  %c0 = const 0 : index
  %zero = const 0.0 : f32
  map (%i) in (%m) {
    %never = gt %i, %far : index
    %length = select %never, %far, %i : index
    %best = for %k = %c0 to %length carry(%most = %zero : f32) {
      %j = rem %k, %m : index
      %score = for %t = %c0 to %d carry(%sum = %zero : f32) {
        %left = load %x[%i, %t] : f32
        %right = load %x[%j, %t] : f32
        %next = fma %left, %right, %sum : f32
        yield %next : f32
      }
      %greater = max %most, %score : f32
      yield %greater : f32
    }
    store %best, %y[%i] : f32
  }
}
