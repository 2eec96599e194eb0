"""Runs the RUN lines of every .mlir and .test file under tests/."""

import os
import shutil
from pathlib import Path

import lit.formats

config = globals()["config"]
parameters = globals()["lit_config"].params
build = Path(parameters["build"])
root = Path(__file__).parent.parent

config.name = "vyre"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs"]
config.test_exec_root = str(build / "tests" / "lit")
config.environment["PATH"] = os.pathsep.join(
    [str(build / "bin"), parameters["llvm_tools"], os.environ["PATH"]]
)
config.environment["VYRE_VULKAN_VALIDATE"] = "1"
config.environment["VYRE_VERIFY"] = "1"
for name in (
    "ASAN_OPTIONS",
    "UBSAN_OPTIONS",
    "VK_DRIVER_FILES",
    "VK_ICD_FILENAMES",
    "VYRE_VULKAN_VALIDATE",
    "XDG_RUNTIME_DIR",
):
    if name in os.environ:
        config.environment[name] = os.environ[name]

# `%status N COMMAND` runs a command, sends its errors to standard output, and
# fails unless it exits with N.
config.substitutions.append(
    ("%status", 'sh -c \'"$@" 2>&1; s=$?; [ $s = $0 ] || { echo "exit status $s" >&2; false; }\'')
)
config.substitutions.append(("%build", str(build)))
config.substitutions.append(("%cmake", parameters["cmake"]))
config.substitutions.append(("%ctest", str(Path(parameters["cmake"]).with_name("ctest"))))
config.substitutions.append(("%examples", str(root / "examples")))
# The one with NumPy, which ./dev installs.
config.substitutions.append(("%venv-python", str(root / ".cache" / "venv" / "bin" / "python")))

if shutil.which("ptxas"):
    config.available_features.add("ptxas")
if not shutil.which("nvidia-smi"):
    config.available_features.add("no-cuda-device")
