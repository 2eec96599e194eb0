// The primes below a limit, in a buffer whose size comes from the data, and the
// length of each one's Collatz path, which differs from one iteration to the next.
vyre.func @sieve(%limit: index) -> (bool[?], index) {
  %zero = const 0 : index
  %two = const 2 : index
  %true = const true : bool
  %composite = alloc [%limit] : bool
  %count = for %p = %two to %limit carry(%found = %zero : index) {
    %struck = load %composite[%p] : bool
    %is_prime = not %struck : bool
    if %is_prime {
      %square = mul %p, %p : index
      for %multiple = %square to %limit step %p {
        store %true, %composite[%multiple] : bool
      }
    }
    %increment = cast %is_prime : bool to index
    %next = add %found, %increment : index
    yield %next : index
  }
  return %composite, %count : bool[?], index
}

vyre.func @main(%limit: index) -> (u32[?], u8[?]) {
  %zero = const 0 : index
  %one = const 1 : index
  %two = const 2 : index
  %composite, %count = call @sieve(%limit) : (index) -> (bool[?], index)
  %primes = alloc [%count] : u32
  %filled = for %p = %two to %limit carry(%at = %zero : index) {
    %struck = load %composite[%p] : bool
    %next = if %struck -> index {
      yield %at : index
    } else {
      %prime = cast %p : index to u32
      store %prime, %primes[%at] : u32
      %after = add %at, %one : index
      yield %after : index
    }
    yield %next : index
  }
  %agree = eq %filled, %count : index
  check %agree, 2

  %lengths = alloc [%count] : u8
  %unit = const 1 : u32
  %three = const 3 : u32
  %none = const 0 : u8
  %step = const 1 : u8
  map (%i) in (%count) {
    %prime = load %primes[%i] : u32
    %end:2 = while (%v = %prime : u32, %length = %none : u8) {
      %twos = ctz %v : u32
      %odd = shr %v, %twos : u32
      %halvings = cast %twos : u32 to u8
      %so_far = add %length, %halvings : u8
      %more = ne %odd, %unit : u32
      condition %more, %odd, %so_far : u32, u8
    } do (%odd : u32, %length : u8) {
      %triple = mul %odd, %three : u32
      %next = add %triple, %unit : u32
      %longer = add %length, %step : u8
      yield %next, %longer : u32, u8
    }
    store %end#1, %lengths[%i] : u8
  }
  return %primes, %lengths : u32[?], u8[?]
}
