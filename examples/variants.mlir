// Three ways to count the set bits of an array. @main calls whichever a build
// selects; see docs/variants.md.
vyre.func @main(%x: u32[%n]) -> u32 {
  %bits = call @count(%x) : (u32[?]) -> u32
  return %bits : u32
}

vyre.func @count(%x: u32[%n]) -> u32 {
  %first = const 0 : index
  %zero = const 0 : u32
  %total = for %i = %first to %n carry(%sum = %zero : u32) {
    %word = load %x[%i] : u32
    %bits = call @count_word(%word) : (u32) -> u32
    %next = add %sum, %bits : u32
    yield %next : u32
  }
  return %total : u32
}

// Clears the lowest set bit until there is none.
vyre.func @count_word(%word: u32) -> u32 gpu_legal {
  %zero = const 0 : u32
  %one = const 1 : u32
  %r:2 = while (%rest = %word : u32, %bits = %zero : u32) {
    %more = ne %rest, %zero : u32
    condition %more, %rest, %bits : u32, u32
  } do (%rest : u32, %bits : u32) {
    %less = sub %rest, %one : u32
    %cleared = and %rest, %less : u32
    %next = add %bits, %one : u32
    yield %cleared, %next : u32, u32
  }
  return %r#1 : u32
}

vyre.func @count_fast(%x: u32[%n]) -> u32 variant fast of @count {
  %zero = const 0 : u32
  %total = reduce (%i) in (%n) init(%zero : u32) {
    %word = load %x[%i] : u32
    %bits = popcount %word : u32
    yield %bits : u32
  } combine (%a, %b) {
    %sum = add %a, %b : u32
    yield %sum : u32
  }
  return %total : u32
}

vyre.func @count_gpu(%x: u32[%n]) -> u32 variant gpu of @count {
  %first = const 0 : index
  %three = const 3 : index
  %four = const 4 : index
  %padded = add %n, %three : index
  %groups = div %padded, %four : index
  %total = alloc [] : u32
  dispatch (%group) in (%groups) local (%lane) in (4) {
    %start = mul %group, %four : index
    %i = add %start, %lane : index
    %word = load %x[%i] : u32
    %bits = popcount %word : u32
    %sum = subgroup_add<4> %bits : u32
    %leads = eq %lane, %first : index
    if %leads {
      atomic_add %sum, %total[] : u32
    }
  }
  %result = load %total[] : u32
  return %result : u32
}
