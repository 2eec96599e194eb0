// The ops that give a program its structure. Passes use their classes.

include "Control.td"
include "Memory.td"
include "Parallel.td"
