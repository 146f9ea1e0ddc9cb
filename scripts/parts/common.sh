# shellcheck shell=bash
# What the scripts share. Source it; it sets $root to the checkout and leaves the working directory alone.

root=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/../.." && pwd)

say() { printf '%s\n' "$*" >&2; }
die() { say "error: $*"; exit 1; }
has() { command -v "$1" >/dev/null; }
is_debian() { has apt-get && has dpkg-query; }

# install_packages REASON PACKAGE...
# Installs those of these Debian packages that are missing, after saying why.
install_packages() {
    local reason=$1 package missing=()
    shift
    is_debian || die "$reason Install your system's equivalent of these Debian packages: $*"
    for package; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -x installed >/dev/null ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
    if [[ $(id -u) != 0 ]]; then
        has sudo || die "$reason As root, run: apt-get update && apt-get install ${missing[*]}"
        apt=(sudo "${apt[@]}")
    fi
    say "$reason Installing with apt-get: ${missing[*]}"
    # One unreachable repository fails the update, though the others may have all that is needed.
    "${apt[@]}" update >&2 || true
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2 || die "could not install ${missing[*]}"
}

need_rust() {
    # rustup's directory is not on the PATH until the next login.
    has cargo || PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
    has cargo || die "cargo is not installed. Get Rust from https://rustup.rs"
    if [[ $OSTYPE == linux* ]] && ! { has cc && [[ $(cc -print-file-name=crt1.o) == /* ]]; }; then
        install_packages "Rust needs a C linker and library." gcc libc6-dev
    fi
}

# The library is asked, since a registered driver may have no device, and clinfo is seldom installed.
# Arguments go to cargo, so that the build is one that the caller needs anyway.
need_device() {
    local probe=(--quiet --manifest-path "$root/Cargo.toml" --example device "$@")
    cargo build "${probe[@]:1}" || exit
    SYMBOLS_DEVICE='' cargo run "${probe[@]}" >/dev/null 2>&1 && return
    if is_debian; then
        install_packages "No OpenCL device was found, so PoCL, a driver for the CPU, is needed." \
            ocl-icd-libopencl1 pocl-opencl-icd
    fi
    # If there is still none, the library's error says what to install.
    SYMBOLS_DEVICE='' cargo run "${probe[@]}" >&2 || exit
}

need_opencl_headers() {
    echo '#include <CL/cl.h>' | cc -DCL_TARGET_OPENCL_VERSION=300 -E - >/dev/null 2>&1 &&
        [[ $(cc -print-file-name=libOpenCL.so) == /* ]] ||
        install_packages "Programs in C need OpenCL's headers and loader." ocl-icd-opencl-dev
}

need_compilers() {
    [[ $OSTYPE != linux* ]] || need_opencl_headers
    has c++ || install_packages "Some tests compare with a C++ compiler." g++
    [[ -n ${CLANG:-} ]] || has clang || compgen -c clang- | grep -x 'clang-[0-9]*' >/dev/null ||
        install_packages "Some tests compare with clang." clang
}

# Debug builds of the layer alone go here. In target/ they would replace the library under any tests that are running.
layer_target=$root/target/layer

# Makes an environment in target/ with the Python package and what checks it, and puts that first on the PATH.
# The package gets a debug build of the layer.
use_python_package() {
    local venv=$root/target/python
    python3 -c 'import ensurepip' 2>/dev/null || install_packages "The Python package is tested in a venv." python3-venv
    [[ -x $venv/bin/python ]] || python3 -m venv "$venv"
    PATH=$venv/bin:$PATH
    CARGO_TARGET_DIR=$layer_target SETUPTOOLS_RUST_CARGO_PROFILE=dev \
        pip install --quiet --disable-pip-version-check "$root/symbols-opencl[dev]" >&2
}
