// Control flow, views and failures, with values worked out from the records.
// DEFINE: %{run} = vyre-run %s --backend reference --entry

// RUN: %{run} trips --arg 0 --arg 7 --arg 3 | grep '= 3$'
// RUN: %{run} trips --arg 0 --arg 7 --arg 0 | grep '= 0$'
// RUN: %{run} trips --arg 7 --arg 0 --arg=-1 | grep '= 0$'
// RUN: %{run} trips --arg 9223372036854775800 --arg 9223372036854775807 --arg 5 | grep '= 2$'
// RUN: %{run} trips --arg=-9223372036854775808 --arg 9223372036854775807 --arg 9223372036854775807 | grep '= 3$'
vyre.func @trips(%lower: index, %upper: index, %step: index) -> u8 {
  %zero = const 0 : u8
  %one = const 1 : u8
  %r = for %i = %lower to %upper step %step carry(%count = %zero : u8) {
    %next = add %count, %one : u8
    yield %next : u8
  }
  return %r : u8
}

// Carried values pass all at once.
// RUN: %{run} gcd --arg 84 --arg 60 | grep '= 12$'
vyre.func @gcd(%x: u32, %y: u32) -> u32 {
  %r:2 = while (%a = %x : u32, %b = %y : u32) {
    %more = cast %b : u32 to bool
    condition %more, %b, %a : u32, u32
  } do (%b : u32, %a : u32) {
    %rest = rem %a, %b : u32
    yield %b, %rest : u32, u32
  }
  return %r#1 : u32
}

// RUN: %status 3 %{run} forever --step-limit 1000 | FileCheck %s --check-prefix=FOREVER
vyre.func @forever() {
  %yes = const true : bool
  // FOREVER: :[[@LINE+1]]:3: error: [E0302 StepLimitExceeded] the reference stopped here, at its limit of 1000 steps
  while () { condition %yes } do () {}
}

vyre.func @copy(%x: u8[%m, %n]) -> u8[?, ?] {
  %y = alloc [%m, %n] : u8
  map (%i, %j) in (%m, %n) {
    // REMARK: :[[@LINE+2]]:10: remark: 'vyre.load' is out of bounds: index [0, -1] is outside a view's source, of sizes [2, 3]
    // REMARK-NOT: remark
    %v = load %x[%i, %j] : u8
    store %v, %y[%i, %j] : u8
  }
  return %y : u8[?, ?]
}

// RUN: %{run} views 2> %t | FileCheck %s --check-prefix=VIEWS
// RUN: FileCheck %s --check-prefix=REMARK < %t
vyre.func @views() -> (u8[?, ?], u8[?, ?], u8[?, ?], u8[?, ?], u8[?, ?]) {
  %back = const -1 : index
  %0 = const 0 : index
  %1 = const 1 : index
  %2 = const 2 : index
  %3 = const 3 : index
  %4 = const 4 : index
  %flat = array [1, 2, 3, 4, 5, 6] : u8
  %x = reshape %flat sizes [%2, %3] : u8[?]
  // VIEWS: u8[2, 4] = [3, 2, 1, 0, 6, 5, 4, 0]
  %s = slice %x offsets [%0, %2] sizes [%2, %4] steps [%1, %back] : u8[?, ?]
  %a = call @copy(%s) : (u8[?, ?]) -> u8[?, ?]
  // VIEWS: u8[3, 2] = [1, 4, 2, 5, 3, 6]
  %t = transpose %x axes [1, 0] : u8[?, ?]
  %b = call @copy(%t) : (u8[?, ?]) -> u8[?, ?]
  // VIEWS: u8[2, 4] = [1, 4, 2, 5, 3, 6, 0, 0]
  %r = reshape %t sizes [%2, %4] : u8[?, ?]
  %c = call @copy(%r) : (u8[?, ?]) -> u8[?, ?]
  // VIEWS: u8[4, 2] = [4, 4, 5, 5, 6, 6, 0, 0]
  %row = pick %x[%1] : u8[?, ?]
  %w = broadcast %row axes [0] sizes [%4, %2] : u8[?]
  %d = call @copy(%w) : (u8[?, ?]) -> u8[?, ?]
  // VIEWS: u8[0, 2] = []
  %e = alloc [%back, %2] : u8
  return %a, %b, %c, %d, %e : u8[?, ?], u8[?, ?], u8[?, ?], u8[?, ?], u8[?, ?]
}

// RUN: %{run} atomics --arg 5 | FileCheck %s --check-prefix=ATOMICS
// ATOMICS: y: i32[] = [-1]
// ATOMICS: result 0: i32 = 5
// ATOMICS: result 1: i32 = 5
// ATOMICS: result 2: i32 = 9
vyre.func @atomics(%y: read_write i32[]) -> (i32, i32, i32) {
  %nine = const 9 : i32
  %low = const -1 : i32
  %kept = atomic_compare_exchange %nine, %low, %y[] : i32
  %swapped = atomic_compare_exchange %kept, %nine, %y[] : i32
  %last = atomic_min %low, %y[] : i32
  return %kept, %swapped, %last : i32, i32, i32
}

// Iteration (0, 2) comes before (1, 0), and so the second check fails first.
// RUN: %status 1 %{run} first_failure | FileCheck %s --check-prefix=FIRST
vyre.func @first_failure() {
  %one = const 1 : index
  %three = const 3 : index
  map (%i, %j) in (%three, %three) {
    %p = lt %i, %one : index
    check %p, 1 "row"
    %q = le %j, %one : index
    // FIRST: :[[@LINE+1]]:5: error: [E0501 CheckFailed] check failed with code 2{{$}}
    check %q, 2
  }
}

// RUN: %status 1 %{run} mismatch --arg zeros:2x3 | FileCheck %s --check-prefix=SIZE
vyre.func @square(%x: u8[%n, %n], %y: u8[9, ?]) {}
vyre.func @mismatch(%x: u8[?, ?]) {
  // SIZE: :[[@LINE+1]]:3: error: [E0501 CheckFailed] check failed with code 0: axis 1 of 'x' does not have the size n that 'square' declares
  call @square(%x, %x) : (u8[?, ?], u8[?, ?])
}

// RUN: %status 4 %{run} too_large | FileCheck %s --check-prefix=ROOM
vyre.func @too_large() {
  %n = const 0x4000000000000000 : index
  // ROOM: :[[@LINE+1]]:8: error: [E0403 OutOfMemory]
  %t = alloc [%n, %n] : u8
}

// The sum is 2^11 + 1, which f16 lacks.
// RUN: %{run} tensor | grep -F 'f32[1, 1] = [2049.0]'
vyre.func @tensor() -> f32[?, ?] {
  %one = const 1 : index
  %two = const 2 : index
  %x = array [64.0, 1.0] : f16
  %y = array [32.0, 1.0] : f16
  %a = reshape %x sizes [%one, %two] : f16[?]
  %b = reshape %y sizes [%two, %one] : f16[?]
  %c = alloc [%one, %one] : f32
  tensor_matmul %a, %b, %c : f16
  return %c : f32[?, ?]
}
