vyre_add_executable(replay-corpus LINK vyre-runtime)
