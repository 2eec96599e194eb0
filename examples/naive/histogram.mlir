// How often each byte value occurs.
vyre.func @histogram(%bytes: u8[%n], %counts: read_write u32[256]) {
  %c0 = const 0 : index
  %bins = const 256 : index
  %zero = const 0 : u32
  %one = const 1 : u32
  for %bin = %c0 to %bins {
    store %zero, %counts[%bin] : u32
  }
  for %i = %c0 to %n {
    %byte = load %bytes[%i] : u8
    %bin = cast %byte : u8 to index
    %old = load %counts[%bin] : u32
    %new = add %old, %one : u32
    store %new, %counts[%bin] : u32
  }
}
