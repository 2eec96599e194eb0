// What the grammar allows and the corpus does not use: a byte order mark, CRLF, ünïcödé.
!flag = i1
!byte = ui8
!real = f32
module attributes {vyre.allow = ["reassociate", "contract"]} {
  vyre.func @main(%x: signless i32, %_2d: read strided signless i16[2, ?, %n], %total: read_write !real[],
      %ok: !flag) -> (i32, !byte, f32[?], u64, index, bool, i32, i32, f32[]) {
	check %ok, 4294967295 "q\" b\\ n\n t\t h\41" loc("source.lang":12:34)
    check %ok, 0
    %pair:2, %last = vyre.call @"three \"values\""(%x) : (i32) -> (i32, i32, i32)
    call @nothing() : ()
    call @nothing() : () -> ()
    %byte = const 0xFf : !byte
    %literals = array [1, 2., -0.0, 1.5E+1, 25.0e-2, inf, -inf, nan] : f32
    %count = dim %literals, 0 : f32[?]
    %floats = alloc [%count] : f32
    map (%i) in (%count) { %v = load %literals[%i] : f32 store %v, %floats[%i] : f32 }
    %payload = const 0x7ff8000000000001 : f64
    %bits = bitcast %payload : f64 to u64
    %empty = array [] : u16
    %none = dim %empty, 0 : u16[?]
    %flags = array [true, false] : bool
    %flag = load %flags[%none] : bool
    %0 = load %total[] : !real
    %a.b$-c = const 1 : f32
    %-new = vyre.add %0, %a.b$-c : f32
    store %-new, %total[] : f32
    add %0, %0 : f32
    %cell = alloc [] : f32
    if %ok { store %a.b$-c, %cell[] : f32 yield } else {}
    %chosen = call @pick.one(%x) : (i32) -> (i32)
    return %pair#1, %byte, %floats, %bits, %none, %flag, %last, %chosen, %cell
        : i32, u8, f32[?], u64, index, bool, i32, i32, f32[]
  } loc("source.lang":1:1)

  vyre.func @"three \"values\""(%x: i32) -> (i32, i32, i32) gpu_legal {
    %minus = neg %x : i32
    %twice = add %x, %x : i32
    vyre.return %x, %minus, %twice : i32, i32, i32
  }
  vyre.func @nothing() -> () { return }

  vyre.func @pick.one(%x: i32) -> i32 { return %x : i32 }
  vyre.func @second(%x: i32) -> i32 gpu_legal selected variant two of @pick.one {
    %r = const 2 : i32
    return %r : i32
  }
  vyre.func @third(%x: i32) -> i32 variant three of @pick.one {
    %r = const -3 : i32
    return %r : i32
  }
}
