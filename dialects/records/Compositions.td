// The ops whose meaning is a function written in vyre, in dialects/compositions.

include "Classify.td"
include "Library.td"
include "Math.td"
