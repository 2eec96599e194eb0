// An event loop that drains a ring queue. An event is an account and an amount.
// The account keeps what it has room for, and posts the rest, less a fee, to the
// two accounts that it links to. Returns the number of events handled.
vyre.func @post(%queue: write i32[64, 2], %head: index, %tail: index,
                %account: i32, %amount: i32) -> index {
  %zero = const 0 : index
  %one = const 1 : index
  %capacity = const 64 : index
  %length = sub %tail, %head : index
  %has_room = lt %length, %capacity : index
  check %has_room, 1 "the queue is full"
  %slot = rem %tail, %capacity : index
  store %account, %queue[%slot, %zero] : i32
  store %amount, %queue[%slot, %one] : i32
  %next = add %tail, %one : index
  return %next : index
}

vyre.func @main(%deposit: i32, %links: i32[%n, 2], %balances: read_write i32[%n]) -> index {
  %zero = const 0 : index
  %one = const 1 : index
  %two = const 2 : index
  %capacity = const 64 : index
  %nothing = const 0 : i32
  %fee = const 9 : i32
  %parts = const 8 : i32
  %limit = const 100 : i32
  %queue = alloc [%capacity, %two] : i32
  %first = call @post(%queue, %zero, %zero, %nothing, %deposit)
      : (i32[?, ?], index, index, i32, i32) -> index

  %end:2 = while (%head = %zero : index, %tail = %first : index) {
    %pending = ne %head, %tail : index
    condition %pending, %head, %tail : index, index
  } do (%head : index, %tail : index) {
    %slot = rem %head, %capacity : index
    %id = load %queue[%slot, %zero] : i32
    %amount = load %queue[%slot, %one] : i32
    %next_head = add %head, %one : index

    %account = cast %id : i32 to index
    %balance = load %balances[%account] : i32
    %offered = add %balance, %amount : i32
    %kept = min %offered, %limit : i32
    store %kept, %balances[%account] : i32
    %excess = sub %offered, %kept : i32
    %rest = sub %excess, %fee : i32

    %overflows = gt %rest, %nothing : i32
    %next_tail = if %overflows -> index {
      %small = div %rest, %parts : i32
      %large = sub %rest, %small : i32
      %left = load %links[%account, %zero] : i32
      %right = load %links[%account, %one] : i32
      %t1 = call @post(%queue, %next_head, %tail, %left, %small)
          : (i32[?, ?], index, index, i32, i32) -> index
      %t2 = call @post(%queue, %next_head, %t1, %right, %large)
          : (i32[?, ?], index, index, i32, i32) -> index
      yield %t2 : index
    } else {
      yield %tail : index
    }
    yield %next_head, %next_tail : index, index
  }
  return %end#0 : index
}
