// Nests that a schedule rearranges before it maps them: see docs/schedules.md.

//! case sum-of-row-sums
//! covers reduce
//! types f32 i32
//! sweep m=0|1|257 n=0|5|70
//! sweep m=3 n=1030
vyre.func @main(%x: !T[%m, %n], %seen: write !T[%m]) -> !T {
  %one = const 1 : !T
  %total = reduce halving (%i) in (%m) init(%one : !T) {
    %row = reduce halving (%j) in (%n) init(%one : !T) {
      %v = load %x[%i, %j] : !T
      yield %v : !T
    } combine (%a, %b) {
      %sum = add %a, %b : !T
      yield %sum : !T
    }
    store %row, %seen[%i] : !T
    yield %row : !T
  } combine (%a, %b) {
    %difference = sub %a, %b : !T
    yield %difference : !T
  }
  return %total : !T
}

//! case sum-of-more-rows-than-a-batch
//! covers reduce
//! types f32
//! sweep large m=4194561 n=1
vyre.func @main(%x: !T[%m, %n]) -> !T {
  %zero = const 0 : !T
  %total = reduce halving (%i) in (%m) init(%zero : !T) {
    %row = reduce halving (%j) in (%n) init(%zero : !T) {
      %v = load %x[%i, %j] : !T
      yield %v : !T
    } combine (%a, %b) {
      %sum = add %a, %b : !T
      yield %sum : !T
    }
    yield %row : !T
  } combine (%a, %b) {
    %sum = add %a, %b : !T
    yield %sum : !T
  }
  return %total : !T
}

//! case channel-statistics
//! covers map reduce
//! types f32
//! with ORDER=halving|adjacent
//! sweep m=0|3 c=2 n=15|16|255|300
//! sweep m=258 c=1 n=17
vyre.func @main(%x: !T[%m, %c, %n], %parts: write !T[%c, %m], %y: write !T[%m, %c, %n]) {
  %one = const 1 : !T
  map (%k) in (%c) {
    %total = reduce $ORDER (%i) in (%m) init(%one : !T) {
      %row = reduce halving (%j) in (%n) init(%one : !T) {
        %v = load %x[%i, %k, %j] : !T
        yield %v : !T
      } combine (%a, %b) {
        %sum = add %a, %b : !T
        yield %sum : !T
      }
      store %row, %parts[%k, %i] : !T
      yield %row : !T
    } combine (%a, %b) {
      %sum = add %a, %b : !T
      yield %sum : !T
    }
    map (%i, %j) in (%m, %n) {
      %v = load %x[%i, %k, %j] : !T
      %share = div %v, %total : !T
      store %share, %y[%i, %k, %j] : !T
    }
  }
}

//! case sum-over-a-window
//! covers reduce scan
//! types f32
//! sweep rows=0|1|9|70 columns=0|1|31|300 m=70 n=301
vyre.func @main(%x: !T[%m, %n], %rows: index, %columns: index, %y: write !T[%m, %n]) -> !T {
  %zero = const 0 : !T
  scan (%i, %j) in (%rows, %columns) {
    %v = load %x[%i, %j] : !T
    yield %v : !T
  } combine (%a, %b) {
    %sum = add %a, %b : !T
    yield %sum : !T
  } then (%i, %j, %prefix) {
    store %prefix, %y[%i, %j] : !T
  }
  %total = reduce halving (%i, %j) in (%rows, %columns) init(%zero : !T) {
    %v = load %x[%i, %j] : !T
    yield %v : !T
  } combine (%a, %b) {
    %sum = add %a, %b : !T
    yield %sum : !T
  }
  return %total : !T
}

//! case greatest-score
//! covers map reduce for
//! types f32
//! with COUNT=%n|%causal
//! with KEYS=%k|%s
//! sweep h=0|3 m=0|1|37 n=2|40 d=5
//! sweep h=2 m=260 n=1030 d=1
//! sweep h=5 m=100 n=1030 d=1
// The sums are computed first, unless they read what the search writes.
vyre.func @main(%q: !T[%h, %m, %d], %k: !T[%h, %n, %d], %s: read_write !T[%h, %m, %n],
                %y: write !T[%h, %m]) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  %zero = const 0 : !T
  map (%g, %i) in (%h, %m) {
    %causal = add %i, %c1 : index
    %most = reduce halving (%j) in ($COUNT) init(%zero : !T) {
      %start = load $KEYS[%g, %i, %j] : !T
      %score = for %t = %c0 to %d carry(%sum = %start : !T) {
        %left = load %q[%g, %i, %t] : !T
        %right = load %k[%g, %j, %t] : !T
        %next = fma %left, %right, %sum : !T
        yield %next : !T
      }
      store %score, %s[%g, %i, %j] : !T
      yield %score : !T
    } combine (%a, %b) {
      %sum = add %a, %b : !T
      yield %sum : !T
    }
    store %most, %y[%g, %i] : !T
  }
}

//! case convolution
//! covers map for
//! types f32
//! with LAST=%row|%early
//! sweep o=3|17 p=2 q=18 c=0|1|3 h=4 w=19|20 r=3
// Loops are joined only if one sum runs through them all.
vyre.func @main(%x: !T[%c, %h, %w], %f: !T[%o, %c, %r, %r], %y: write !T[%o, %p, %q]) {
  %c0 = const 0 : index
  %one = const 1 : !T
  map (%k, %i, %j) in (%o, %p, %q) {
    %total = for %t = %c0 to %c carry(%planes = %one : !T) {
      %plane = for %u = %c0 to %r carry(%early = %planes : !T) {
        %down = add %i, %u : index
        %row = for %v = %c0 to %r carry(%sum = %early : !T) {
          %across = add %j, %v : index
          %left = load %x[%t, %down, %across] : !T
          %right = load %f[%k, %t, %u, %v] : !T
          %next = fma %left, %right, %sum : !T
          yield %next : !T
        }
        yield $LAST : !T
      }
      yield %plane : !T
    }
    store %total, %y[%k, %i, %j] : !T
  }
}

//! case convolution-of-a-fixed-size
//! covers map for
//! types f32 i32
//! with R=2|3|5
//! sweep o=32 p=2 q=33 c=4|9 h=6 w=37
//! sweep o=32 p=96 q=32 c=2 h=100 w=36
// The joined loop's counter is divided by constants.
vyre.func @main(%x: !T[%c, %h, %w], %f: !T[%o, %c, $R, $R], %y: write !T[%o, %p, %q]) {
  %c0 = const 0 : index
  %r = const $R : index
  %one = const 1 : !T
  map (%k, %i, %j) in (%o, %p, %q) {
    %total = for %t = %c0 to %c carry(%planes = %one : !T) {
      %plane = contract sequential (%u, %v) in (%r, %r) init(%planes : !T) {
        %down = add %i, %u : index
        %across = add %j, %v : index
        %left = load %x[%t, %down, %across] : !T
        %right = load %f[%k, %t, %u, %v] : !T
        %term = mul %left, %right : !T
        yield %term : !T
      } combine (%a, %b) {
        %sum = add %a, %b : !T
        yield %sum : !T
      }
      yield %plane : !T
    }
    store %total, %y[%k, %i, %j] : !T
  }
}

//! case few-long-rows
//! covers map reduce
//! types f32
//! with ORDER=halving|adjacent
//! sweep m=1|3 n=131072|196700
vyre.func @main(%x: !T[%m, %n], %y: write !T[%m]) {
  %one = const 1 : !T
  map (%i) in (%m) {
    %total = reduce $ORDER (%j) in (%n) init(%one : !T) {
      %v = load %x[%i, %j] : !T
      %square = mul %v, %v : !T
      yield %square : !T
    } combine (%a, %b) {
      %sum = add %a, %b : !T
      yield %sum : !T
    }
    store %total, %y[%i] : !T
  }
}

//! case small-quotients
//! covers div rem
//! types i64 u64
//! sweep n=70 x=~0..2147483647 y=~0..9
//! sweep n=70 x=~2147483600..2147483647 y=~2147483600..2147483647
//! sweep n=70 x=~2147483640..2147483648 y=~1..3
// Where every lane is small, a CPU divides them as floats.
vyre.func @main(%x: !T[%n], %y: !T[%n], %quotient: write !T[%n], %rest: write !T[%n]) {
  %seven = const 7 : !T
  map (%i) in (%n) {
    %a = load %x[%i] : !T
    %b = load %y[%i] : !T
    %q = div %a, %b : !T
    %r = rem %a, %seven : !T
    store %q, %quotient[%i] : !T
    store %r, %rest[%i] : !T
  }
}

//! case components-backwards
//! covers map
//! types u8 f32
//! sweep n=0|5|67
vyre.func @main(%x: !T[%n], %y: write !T[%n, 3]) {
  %c1 = const 1 : index
  %c3 = const 3 : index
  %last = sub %n, %c1 : index
  map (%i) in (%n) {
    %from = sub %last, %i : index
    %v = load %x[%from] : !T
    map (%k) in (%c3) {
      %step = cast %k : index to !T
      %w = add %v, %step : !T
      store %w, %y[%i, %k] : !T
    }
  }
}

//! case search-in-no-rows
//! covers map reduce for
//! types f32
//! sweep planes=4611686018427387904 rows=0|-3 m=2 n=20 d=3
//! sweep planes=1 rows=2 m=2 n=20 d=3
vyre.func @main(%q: !T[%m, %d], %k: !T[%n, %d], %planes: index, %rows: index, %y: write !T[%m]) {
  %c0 = const 0 : index
  %zero = const 0 : !T
  map (%g, %i) in (%planes, %rows) {
    %most = reduce halving (%j) in (%n) init(%zero : !T) {
      %score = for %t = %c0 to %d carry(%sum = %zero : !T) {
        %left = load %q[%i, %t] : !T
        %right = load %k[%j, %t] : !T
        %next = fma %left, %right, %sum : !T
        yield %next : !T
      }
      yield %score : !T
    } combine (%a, %b) {
      %sum = add %a, %b : !T
      yield %sum : !T
    }
    store %most, %y[%i] : !T
  }
}

//! case inner-boxes-without-elements
//! covers map reduce
//! types i32
//! sweep many=4611686018427387904 none=0|-1 m=2 n=300
//! sweep many=2 none=1|2 m=2 n=300
// No loop goes round the long axis of an empty box.
vyre.func @main(%x: !T[%m, %n], %many: index, %none: index, %y: write !T[%m, %m, %m],
                %z: write !T[%m, %m, %m], %w: write !T[%m]) {
  %zero = const 0 : !T
  map (%k) in (%m) {
    %first = reduce halving (%j) in (%n) init(%zero : !T) {
      %v = load %x[%k, %j] : !T
      yield %v : !T
    } combine (%a, %b) {
      %sum = add %a, %b : !T
      yield %sum : !T
    }
    map (%g, %i) in (%many, %none) {
      store %first, %y[%k, %g, %i] : !T
    }
  }
  map (%k) in (%m) {
    %total = reduce halving (%g, %i) in (%many, %none) init(%zero : !T) {
      %v = load %x[%g, %k] : !T
      %u = load %x[%i, %k] : !T
      store %u, %z[%g, %i, %k] : !T
      yield %v : !T
    } combine (%a, %b) {
      %sum = add %a, %b : !T
      yield %sum : !T
    }
    store %total, %w[%k] : !T
  }
}

//! case components-with-tables
//! covers map alloc
//! types f32
//! sweep n=2
// Four copies of this body would need more private memory than Vulkan gives.
vyre.func @main(%x: !T[%n, 4], %y: write !T[%n, 5]) {
  %c4 = const 4 : index
  %room = const 1500 : index
  map (%i) in (%n) {
    %first = load %x[%i, %i] : !T
    store %first, %y[%i, %c4] : !T
    map (%k) in (%c4) {
      %table = alloc [%room] : !T
      %v = load %x[%i, %k] : !T
      %at = cast %v : !T to index
      store %v, %table[%at] : !T
      %w = load %table[%k] : !T
      store %w, %y[%i, %k] : !T
    }
  }
}

//! case tables-in-turn
//! covers map alloc
//! types bool i8 bf16 f32 index f64
//! sweep n=3|70 x=any at=~0..9
// Together they are more than Vulkan gives. %kept is live through the loop, and %first and %second are not.
vyre.func @main(%x: !T[%n, 3], %at: index[%n], %y: write !T[%n, 3, 3], %z: write i64[%n]) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  %c2 = const 2 : index
  %c3 = const 3 : index
  %room = const 250 : index
  %more = const 450 : index
  map (%i) in (%n) {
    %k = load %at[%i] : index
    %kept = alloc [%room] : !T
    %one = load %x[%i, %c0] : !T
    store %one, %kept[%k] : !T
    for %j = %c0 to %c3 {
      %v = load %x[%i, %j] : !T
      %old = load %kept[%k] : !T
      store %old, %y[%i, %j, %c0] : !T
      %first = alloc [%room] : !T
      store %v, %first[%j] : !T
      %u = load %first[%k] : !T
      store %u, %y[%i, %j, %c1] : !T
      %second = alloc [%room] : !T
      store %v, %second[%k] : !T
      %w = load %second[%j] : !T
      store %w, %y[%i, %j, %c2] : !T
    }
    %wide = cast %k : index to i64
    %third = alloc [%more] : i64
    store %wide, %third[%k] : i64
    %p = load %third[%i] : i64
    %fourth = alloc [%more] : i64
    store %p, %fourth[%i] : i64
    %q = load %fourth[%k] : i64
    %fifth = alloc [%more] : i64
    store %q, %fifth[%k] : i64
    %r = load %fifth[%i] : i64
    store %r, %z[%i] : i64
  }
}

//! case sums-in-turn
//! covers dispatch reduce
//! types f64
//! sweep g=2 n=5|700
// Each takes a block and a stack of private memory.
vyre.func @main(%x: !T[4, %n], %y: write !T[%g]) {
  %zero = const 0 : !T
  dispatch (%group) in (%g) local (%lane) in (1) {
    %row0 = const 0 : index
    %sum0 = reduce halving (%j) in (%n) init(%zero : !T) {
      %v = load %x[%row0, %j] : !T
      yield %v : !T
    } combine (%a, %b) {
      %sum = add %a, %b : !T
      yield %sum : !T
    }
    %row1 = const 1 : index
    %sum1 = reduce halving (%j) in (%n) init(%sum0 : !T) {
      %v = load %x[%row1, %j] : !T
      yield %v : !T
    } combine (%a, %b) {
      %sum = add %a, %b : !T
      yield %sum : !T
    }
    %row2 = const 2 : index
    %sum2 = reduce halving (%j) in (%n) init(%sum1 : !T) {
      %v = load %x[%row2, %j] : !T
      yield %v : !T
    } combine (%a, %b) {
      %sum = add %a, %b : !T
      yield %sum : !T
    }
    %row3 = const 3 : index
    %sum3 = reduce halving (%j) in (%n) init(%sum2 : !T) {
      %v = load %x[%row3, %j] : !T
      yield %v : !T
    } combine (%a, %b) {
      %sum = add %a, %b : !T
      yield %sum : !T
    }
    store %sum3, %y[%group] : !T
  }
}

//! case histogram-with-a-table
//! covers map alloc atomic_add
//! sweep n=5|20000 m=7 keys=~0..8
vyre.func @main(%keys: index[%n], %y: read_write u32[%m]) {
  %c4 = const 4 : index
  %one = const 1 : u32
  map (%i) in (%n) {
    %key = load %keys[%i] : index
    %table = alloc [%c4] : u32
    %at = rem %i, %c4 : index
    store %one, %table[%at] : u32
    %weight = load %table[%key] : u32
    %old = atomic_add %weight, %y[%key] : u32
  }
}

//! case a-large-frame
//! covers map reduce
//! types f64
//! sweep n=1|40 s=3
// LLVM has lost the first workgroup's id in probing the stack for this kernel.
vyre.func @main(%s: !T, %y: read_write !T[%n, 15]) -> !T[?, ?] {
  %c1 = const 1 : index
  %sums = alloc [%c1, %n] : !T
  map (%i, %j) in (%c1, %n) {
    %first = load %y[%j, %i] : !T
    %total = reduce halving (%k) in (%n) init(%first : !T) {
      yield %s : !T
    } combine (%a, %b) {
      %sum = add %a, %b : !T
      yield %sum : !T
    }
    store %total, %sums[%i, %j] : !T
  }
  return %sums : !T[?, ?]
}

//! case large-table
//! covers map alloc
//! types f32
//! with ROOM=2048|4000
//! sweep limit n=2
// A backend that cannot hold it must say so, and not leave that to its driver.
vyre.func @main(%x: !T[%n], %y: write !T[%n]) {
  %room = const $ROOM : index
  map (%i) in (%n) {
    %table = alloc [%room] : !T
    %v = load %x[%i] : !T
    %at = cast %v : !T to index
    store %v, %table[%at] : !T
    %w = load %table[%i] : !T
    store %w, %y[%i] : !T
  }
}
