"""check_headers.py cuda|hip FOLDER: holds our copies of signatures, numbers and layouts against a vendor's headers."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
OURS = [f"-I{ROOT}/include", f"-I{ROOT}/include/skipper-hip"]
HEADERS = {"cuda": "cuda.h", "hip": "hip/hip_runtime_api.h"}

# Whether a caller and a function agree: on each argument's size, and on that of what it points to, where both know.
AGREEMENT = """
#include <type_traits>
template <class T> constexpr std::size_t pointee_bytes() {
  if constexpr (std::is_pointer_v<T> && requires { sizeof(std::remove_pointer_t<T>); })
    return sizeof(std::remove_pointer_t<T>);
  return 0;
}
template <class A, class B> constexpr bool agrees = sizeof(A) == sizeof(B) &&
    (pointee_bytes<A>() == pointee_bytes<B>() || pointee_bytes<A>() * pointee_bytes<B>() == 0);
template <class... A, class Status, class... B> constexpr bool agree(void (*)(A...), Status (*)(B...)) {
  return sizeof(Status) == sizeof(int) && (agrees<A, B> && ...);
}
"""


def run(command, text):
    return subprocess.run(command, input=text, text=True, check=True, stdout=subprocess.PIPE).stdout


def prototypes(header, flags):
    """The result and the parameters of each function, by its name."""
    with tempfile.NamedTemporaryFile("r") as listing:
        run(["gcc", "-xc", "-w", "-fsyntax-only", "-aux-info", listing.name, *flags, "-"], f"#include <{header}>")
        found = re.findall(r"extern (.*?)\b((?:cu|hip)[A-Z]\w+) \((.*)\);", listing.read())
    return {name: (result, parameters) for result, name, parameters in found}


def compiles(text, flags):
    run(["g++", "-xc++", "-std=c++20", "-fsyntax-only", f"-I{ROOT}/src", f"-I{ROOT}/include", *flags, "-"], text)


def values(expressions, flags):
    lines = "".join(f'printf("%s %ld\\n", "{each}", (long)({each}));\n' for each in expressions)
    text = (
        f"#include <stdio.h>\n#include <hip/hip_runtime_api.h>\n#include <hip/library_types.h>\nint main() {{{lines}}}"
    )
    with tempfile.TemporaryDirectory() as folder:
        run(["gcc", "-xc", "-w", *flags, "-", "-o", f"{folder}/values"], text)
        return set(run([f"{folder}/values"], "").splitlines())


def check_driver_table(vendor, flags):
    # The older forms of CUDA's functions, which drivers keep, are declared only so.
    theirs = prototypes(HEADERS[vendor], flags) | prototypes(HEADERS[vendor], [*flags, "-D__CUDA_API_VERSION_INTERNAL"])
    source = "".join((ROOT / "src/gpu/driver" / name).read_text() for name in ("vendor.hpp", f"{vendor}.cpp"))
    entries = re.findall(r"Function<([^;{]*?)>\s+\w+\{\s*this,([^}]*)\}", source)
    assert len(entries) > 50
    text = f'#include <{HEADERS[vendor]}>\n#include "gpu/driver/{vendor}.cpp"\n{AGREEMENT}'
    text += "using namespace skipper::gpu;\nusing Size = std::size_t;\n"
    for ours, names in entries:
        name = re.findall(r"\w+", names)[0 if vendor == "cuda" else -1]
        result, parameters = theirs[name]
        text += f'static_assert(agree((void (*)({ours})) 0, ({result} (*)({parameters})) 0), "{name}");\n'
    compiles(text, ["-w", *flags])
    print(f"{len(entries)} functions of the driver's table agree.")


def check_stand_in(flags):
    """Our own hip/ headers. hipDeviceProp_t has a layout of its own, and a stream CUDA's type."""
    ours = prototypes(HEADERS["hip"], OURS)
    theirs = prototypes(HEADERS["hip"], flags)
    del ours["hipGetDeviceProperties"]
    different = {name: (ours[name], theirs.get(name)) for name in ours if ours[name] != theirs.get(name)}
    assert not different, different

    text = "".join(
        (ROOT / "include/skipper-hip/hip" / name).read_text() for name in ("hip_runtime_api.h", "library_types.h")
    )
    expressions = re.findall(r"(?:#define |X\(|^  )((?:hip[A-Z]|HIP_[RCL])\w+)(?= |,)(?! \w+;)", text, re.MULTILINE)
    fields = re.findall(r"(\w+);", re.search(r"struct hipPointerAttribute_t {(.*?)}", text, re.DOTALL)[1])
    expressions += [f"__builtin_offsetof(hipPointerAttribute_t, {field})" for field in fields]
    expressions += ["sizeof(hipPointerAttribute_t)"]
    assert len(expressions) > 80
    assert not (different := values(expressions, OURS) ^ values(expressions, flags)), different
    print(f"{len(ours)} functions and {len(expressions)} numbers of the stand-in's headers agree.")


def main(vendor, folder):
    flags = ["-isystem", folder, "-D__HIP_PLATFORM_AMD__"]
    if vendor == "hip" and "hipGetDevicePropertiesR0600" not in prototypes(HEADERS[vendor], flags):
        print("headers_hip: Skipped\nthe vendor's own headers are older than ROCm 6")
        return
    check_driver_table(vendor, flags)
    if vendor == "hip":
        check_stand_in(flags)
        # The fake's definitions must match their declarations. Its keys of a launch are pointers, and so not constants.
        compiles('#include "fakes/hip.cpp"', [f"-I{ROOT}/tests", *flags])
        keys = [f"HIP_LAUNCH_PARAM_{name}" for name in ("BUFFER_POINTER", "BUFFER_SIZE", "END")]
        assert values(keys, flags) == {f"{key} {number}" for number, key in enumerate(keys, 1)}
        print("The fake's functions, numbers and layouts agree.")


if __name__ == "__main__":
    main(*sys.argv[1:])
