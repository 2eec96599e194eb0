// Divergence that the verifier cannot see, since it passes through memory.
// DEFINE: %{valid} = vyre-run %s --backend reference --entry
// DEFINE: %{invalid} = %status 2 %{valid}

// RUN: %{invalid} branch | FileCheck %s --check-prefix=BRANCH
vyre.func @branch() {
  %one = const 1 : index
  dispatch (%g) in (%one) local (%l) in (4) {
    %own = alloc [] : index
    store %l, %own[] : index
    %id = load %own[] : index
    %low = le %id, %one : index
    // BRANCH: :[[@LINE+3]]:7: error: [E0104 DivergentBarrier] the invocations of workgroup [0] do not all
    // BRANCH-NEXT: :[[@LINE+1]]:5: note: invocation [2] parts from the others at this 'vyre.if'
    if %low {
      barrier
    }
  }
}

// Each invocation reaches the one barrier once, but in a trip of its own.
// RUN: %{invalid} trips | grep DivergentBarrier
vyre.func @trips() {
  %two = const 2 : index
  %one = const 1 : index
  dispatch (%g) in (%one) local (%l) in (2) {
    %own = alloc [] : index
    store %l, %own[] : index
    %id = load %own[] : index
    for %i = %g to %two {
      %mine = eq %i, %id : index
      if %mine { barrier }
    }
  }
}

// RUN: %{invalid} lane_missing | FileCheck %s --check-prefix=LANE
vyre.func @lane_missing() {
  %one = const 1 : index
  // LANE: :[[@LINE+4]]:20: error: [E0104 DivergentBarrier] invocation [0] of workgroup [0] reaches 'vyre.subgroup_add' without invocation [1]
  // LANE-NEXT: :[[@LINE+1]]:3: note: invocation [1] has reached the end
  dispatch (%g) in (%one) local (%l) in (4) {
    %low = lt %l, %one : index
    if %low { %s = subgroup_add<2> %l : index }
  }
}

// RUN: %{invalid} lane_late | grep 'reaches it in another trip'
vyre.func @lane_late() {
  %two = const 2 : index
  %one = const 1 : index
  dispatch (%g) in (%one) local (%l) in (2) {
    for %i = %g to %two {
      %mine = eq %i, %l : index
      if %mine { %s = subgroup_add<2> %l : index }
    }
  }
}

// Whole subgroups may go their own ways, and meet again in a wider one.
// RUN: %{valid} subgroups_apart | FileCheck %s --check-prefix=APART
// APART: index[4] = [3, 3, 3, 3]
// APART: u64[4] = [12, 12, 12, 12]
vyre.func @subgroups_apart() -> (index[?], u64[?]) {
  %four = const 4 : index
  %one = const 1 : index
  %y = alloc [%four] : index
  %z = alloc [%four] : u64
  dispatch (%g) in (%one) local (%l) in (4) {
    %high = gt %l, %one : index
    %v = if %high -> index { %s = subgroup_min<2> %l : index yield %s : index } else { yield %l : index }
    %w = if %high -> index { yield %v : index } else { %s = subgroup_max<2> %l : index yield %s : index }
    %total = subgroup_add<4> %w : index
    %half = shr %total, %one : index
    store %half, %y[%l] : index
    %votes = subgroup_ballot<4> %high : bool
    store %votes, %z[%l] : u64
  }
  return %y, %z : index[?], u64[?]
}
