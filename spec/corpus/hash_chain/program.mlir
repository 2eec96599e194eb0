// A serial hash chain: each row of `links` is the SHA-256 of the row before it,
// and the first is that of `seed`. A digest is eight big-endian words.

// The xor of `x` rotated right by `a` and by `b`, and of `third`.
vyre.func @mix(%x: u32, %a: u32, %b: u32, %third: u32) -> u32 {
  %first = rotr %x, %a : u32
  %second = rotr %x, %b : u32
  %both = xor %first, %second : u32
  %all = xor %both, %third : u32
  return %all : u32
}

// Pads a message of eight words to one block, and expands it to 64.
vyre.func @schedule(%message: u32[8], %w: read_write u32[64]) {
  %i0 = const 0 : index
  %i2 = const 2 : index
  %i7 = const 7 : index
  %i8 = const 8 : index
  %i15 = const 15 : index
  %i16 = const 16 : index
  %i64 = const 64 : index
  %padding = array [0x80000000, 0, 0, 0, 0, 0, 0, 256] : u32
  for %t = %i0 to %i8 {
    %word = load %message[%t] : u32
    store %word, %w[%t] : u32
    %pad = load %padding[%t] : u32
    %later = add %t, %i8 : index
    store %pad, %w[%later] : u32
  }
  %c3 = const 3 : u32
  %c7 = const 7 : u32
  %c10 = const 10 : u32
  %c17 = const 17 : u32
  %c18 = const 18 : u32
  %c19 = const 19 : u32
  for %t = %i16 to %i64 {
    %t2 = sub %t, %i2 : index
    %t7 = sub %t, %i7 : index
    %t15 = sub %t, %i15 : index
    %t16 = sub %t, %i16 : index
    %w2 = load %w[%t2] : u32
    %w7 = load %w[%t7] : u32
    %w15 = load %w[%t15] : u32
    %w16 = load %w[%t16] : u32
    %low0 = shr %w15, %c3 : u32
    %s0 = call @mix(%w15, %c7, %c18, %low0) : (u32, u32, u32, u32) -> u32
    %low1 = shr %w2, %c10 : u32
    %s1 = call @mix(%w2, %c17, %c19, %low1) : (u32, u32, u32, u32) -> u32
    %old = add %w16, %s0 : u32
    %new = add %w7, %s1 : u32
    %word = add %old, %new : u32
    store %word, %w[%t] : u32
  }
}

vyre.func @sha256(%message: u32[8], %digest: write u32[8]) {
  %initial = array [
    0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c,
    0x1f83d9ab, 0x5be0cd19] : u32
  %k = array [
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1,
    0x923f82a4, 0xab1c5ed5, 0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3,
    0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174, 0xe49b69c1, 0xefbe4786,
    0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147,
    0x06ca6351, 0x14292967, 0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13,
    0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85, 0xa2bfe8a1, 0xa81a664b,
    0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a,
    0x5b9cca4f, 0x682e6ff3, 0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208,
    0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2] : u32
  %i0 = const 0 : index
  %i1 = const 1 : index
  %i2 = const 2 : index
  %i3 = const 3 : index
  %i4 = const 4 : index
  %i5 = const 5 : index
  %i6 = const 6 : index
  %i7 = const 7 : index
  %rounds = const 64 : index
  %w = alloc [%rounds] : u32
  call @schedule(%message, %w) : (u32[?], u32[?])
  %h0 = load %initial[%i0] : u32
  %h1 = load %initial[%i1] : u32
  %h2 = load %initial[%i2] : u32
  %h3 = load %initial[%i3] : u32
  %h4 = load %initial[%i4] : u32
  %h5 = load %initial[%i5] : u32
  %h6 = load %initial[%i6] : u32
  %h7 = load %initial[%i7] : u32
  %c2 = const 2 : u32
  %c6 = const 6 : u32
  %c11 = const 11 : u32
  %c13 = const 13 : u32
  %c22 = const 22 : u32
  %c25 = const 25 : u32
  %s:8 = for %t = %i0 to %rounds
      carry(%a = %h0 : u32, %b = %h1 : u32, %c = %h2 : u32, %d = %h3 : u32,
            %e = %h4 : u32, %f = %h5 : u32, %g = %h6 : u32, %h = %h7 : u32) {
    %e25 = rotr %e, %c25 : u32
    %s1 = call @mix(%e, %c6, %c11, %e25) : (u32, u32, u32, u32) -> u32
    %not_e = not %e : u32
    %ef = and %e, %f : u32
    %eg = and %not_e, %g : u32
    %choice = or %ef, %eg : u32
    %kt = load %k[%t] : u32
    %wt = load %w[%t] : u32
    %p = add %h, %s1 : u32
    %q = add %p, %choice : u32
    %r = add %q, %kt : u32
    %t1 = add %r, %wt : u32
    %a22 = rotr %a, %c22 : u32
    %s0 = call @mix(%a, %c2, %c13, %a22) : (u32, u32, u32, u32) -> u32
    %ab = and %a, %b : u32
    %either = or %a, %b : u32
    %with_c = and %either, %c : u32
    %majority = or %ab, %with_c : u32
    %t2 = add %s0, %majority : u32
    %next_a = add %t1, %t2 : u32
    %next_e = add %d, %t1 : u32
    yield %next_a, %a, %b, %c, %next_e, %e, %f, %g
        : u32, u32, u32, u32, u32, u32, u32, u32
  }
  %d0 = add %h0, %s#0 : u32
  store %d0, %digest[%i0] : u32
  %d1 = add %h1, %s#1 : u32
  store %d1, %digest[%i1] : u32
  %d2 = add %h2, %s#2 : u32
  store %d2, %digest[%i2] : u32
  %d3 = add %h3, %s#3 : u32
  store %d3, %digest[%i3] : u32
  %d4 = add %h4, %s#4 : u32
  store %d4, %digest[%i4] : u32
  %d5 = add %h5, %s#5 : u32
  store %d5, %digest[%i5] : u32
  %d6 = add %h6, %s#6 : u32
  store %d6, %digest[%i6] : u32
  %d7 = add %h7, %s#7 : u32
  store %d7, %digest[%i7] : u32
}

vyre.func @main(%seed: u32[8], %links: read_write u32[%n, 8]) {
  %zero = const 0 : index
  %one = const 1 : index
  %first = pick %links[%zero] : u32[?, ?]
  call @sha256(%seed, %first) : (u32[?], u32[?])
  for %i = %one to %n {
    %before = sub %i, %one : index
    %message = pick %links[%before] : u32[?, ?]
    %digest = pick %links[%i] : u32[?, ?]
    call @sha256(%message, %digest) : (u32[?], u32[?])
  }
}
