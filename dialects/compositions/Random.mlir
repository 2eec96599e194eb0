// Philox-4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers:
// as easy as 1, 2, 3" (2011). The rounds are calls and not a loop, so that ops
// which take different words of one block share them.

vyre.func @philox(%key: u64, %stream: u64, %counter: u64, %word: u32) -> u32 {
  %c0, %c1 = call @halves(%counter) : (u64) -> (u32, u32)
  %c2, %c3 = call @halves(%stream) : (u64) -> (u32, u32)
  %k0, %k1 = call @halves(%key) : (u64) -> (u32, u32)
  %half:6 = call @five_rounds(%c0, %c1, %c2, %c3, %k0, %k1)
      : (u32, u32, u32, u32, u32, u32) -> (u32, u32, u32, u32, u32, u32)
  %block:6 = call @five_rounds(%half#0, %half#1, %half#2, %half#3, %half#4, %half#5)
      : (u32, u32, u32, u32, u32, u32) -> (u32, u32, u32, u32, u32, u32)

  %one = const 1 : u32
  %two = const 2 : u32
  %odd_bit = and %word, %one : u32
  %upper_bit = and %word, %two : u32
  %is_odd = cast %odd_bit : u32 to bool
  %is_upper = cast %upper_bit : u32 to bool
  %lower = select %is_odd, %block#1, %block#0 : u32
  %upper = select %is_odd, %block#3, %block#2 : u32
  %result = select %is_upper, %upper, %lower : u32
  return %result : u32
}

vyre.func @five_rounds(%c0: u32, %c1: u32, %c2: u32, %c3: u32, %k0: u32, %k1: u32)
    -> (u32, u32, u32, u32, u32, u32) {
  %a:6 = call @round(%c0, %c1, %c2, %c3, %k0, %k1)
      : (u32, u32, u32, u32, u32, u32) -> (u32, u32, u32, u32, u32, u32)
  %b:6 = call @round(%a#0, %a#1, %a#2, %a#3, %a#4, %a#5)
      : (u32, u32, u32, u32, u32, u32) -> (u32, u32, u32, u32, u32, u32)
  %c:6 = call @round(%b#0, %b#1, %b#2, %b#3, %b#4, %b#5)
      : (u32, u32, u32, u32, u32, u32) -> (u32, u32, u32, u32, u32, u32)
  %d:6 = call @round(%c#0, %c#1, %c#2, %c#3, %c#4, %c#5)
      : (u32, u32, u32, u32, u32, u32) -> (u32, u32, u32, u32, u32, u32)
  %e:6 = call @round(%d#0, %d#1, %d#2, %d#3, %d#4, %d#5)
      : (u32, u32, u32, u32, u32, u32) -> (u32, u32, u32, u32, u32, u32)
  return %e#0, %e#1, %e#2, %e#3, %e#4, %e#5 : u32, u32, u32, u32, u32, u32
}

// Gives the next four words, and the next round's key.
vyre.func @round(%c0: u32, %c1: u32, %c2: u32, %c3: u32, %k0: u32, %k1: u32)
    -> (u32, u32, u32, u32, u32, u32) {
  %multiplier0 = const 0xd2511f53 : u32
  %multiplier1 = const 0xcd9e8d57 : u32
  %high0 = mul_high %c0, %multiplier0 : u32
  %low0 = mul %c0, %multiplier0 : u32
  %high1 = mul_high %c2, %multiplier1 : u32
  %low1 = mul %c2, %multiplier1 : u32
  %mixed0 = xor %high1, %c1 : u32
  %mixed1 = xor %high0, %c3 : u32
  %keyed0 = xor %mixed0, %k0 : u32
  %keyed1 = xor %mixed1, %k1 : u32

  %step0 = const 0x9e3779b9 : u32
  %step1 = const 0xbb67ae85 : u32
  %next0 = add %k0, %step0 : u32
  %next1 = add %k1, %step1 : u32
  return %keyed0, %low1, %keyed1, %low0, %next0, %next1 : u32, u32, u32, u32, u32, u32
}

vyre.func @halves(%x: u64) -> (u32, u32) {
  %shift = const 32 : u64
  %shifted = shr %x, %shift : u64
  %low = cast %x : u64 to u32
  %high = cast %shifted : u64 to u32
  return %low, %high : u32, u32
}
