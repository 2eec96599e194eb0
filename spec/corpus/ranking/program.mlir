// Draws random numbers, and then counts, filters and sorts them.
vyre.func @main(%seed: u64, %n: index, %counts: read_write u32[%bins])
    -> (f32[?], index, index[?]) {
  %first = const 0 : u64
  %second = const 1 : u64
  %word = const 2 : u32
  %cube = const 3 : u32
  %modulus = const 19 : u32
  %half = const 0.5 : f32
  %limit = const 0.2 : f32
  %keys = alloc [%n] : u32
  %values = alloc [%n] : f32
  %keep = alloc [%n] : bool
  map (%i) in (%n) {
    %counter = cast %i : index to u64
    %bits = philox %seed, %first, %counter, %word : u32
    %power = ipow %bits, %cube : u32
    %key = rem %power, %modulus : u32
    store %key, %keys[%i] : u32
    %uniform = random_uniform %seed, %second, %counter : f32
    %value = sub %uniform, %half : f32
    store %value, %values[%i] : f32
    %low = lt %value, %limit : f32
    store %low, %keep[%i] : bool
  }
  histogram %keys, %counts : u32
  %order = alloc [%n] : index
  argsort %keys, %order : u32

  %kept = alloc [%n] : f32
  %count = compact %values, %keep, %kept : f32
  %zero = const 0 : index
  %front = slice %kept offsets [%zero] sizes [%count] : f32[?]
  %sorted = alloc [%count] : f32
  sort %front, %sorted : f32
  return %sorted, %count, %order : f32[?], index, index[?]
}
