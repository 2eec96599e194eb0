// Every op of the dialect.

include "Compositions.td"
include "Hardware.td"
include "Scalar.td"
include "Structure.td"
