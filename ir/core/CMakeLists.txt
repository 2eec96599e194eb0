vyre_add_library(vyre-core)
