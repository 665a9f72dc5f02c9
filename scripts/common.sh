# shellcheck shell=bash
# What the scripts in this folder share: installing what is missing, and building.
# Sourcing it moves to the top of the checkout. JOBS limits how much runs at once.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
jobs=${JOBS:-$(nproc)}

# What it takes to build the library, the command, the adapter and the examples.
# shellcheck disable=SC2034
build_packages=(gcc libc6-dev cmake ninja-build pkg-config zlib1g-dev libzstd-dev libsqlite3-dev
    libgc-dev libarchive-dev libncurses-dev libdw-dev libiberty-dev libunwind-dev)

# The Python that apt's packages are for. The first on the path may be another.
system_python=python3
if command -v apt-get >/dev/null; then
    system_python=/usr/bin/python3
fi

heading() {
    printf '\n== %s (at %d s)\n' "$1" "$SECONDS"
}

have_command() {
    command -v "$1" >/dev/null
}

have_library() {
    pkg-config --exists "$1" 2>/dev/null
}

# Without apt, cargo fetches crates itself.
have_crate() {
    ! have_command apt-get || compgen -G "/usr/share/cargo/registry/$1-[0-9]*" >/dev/null
}

# Takes a Debian package's name, but looks for what it gives, so that any other origin will do.
have_package() {
    case $1 in
    binutils) have_command nm ;;
    dpkg-dev) have_command dpkg-shlibdeps ;;
    gcc-aarch64-linux-gnu) have_command aarch64-linux-gnu-gcc ;;
    groff-base) have_command groff ;;
    libarchive-dev) have_library libarchive ;;
    libc6-dev) echo '#include <stdio.h>' | cc -E - >/dev/null 2>&1 ;;
    libc6-dev-arm64-cross) [[ -e /usr/aarch64-linux-gnu/include/stdio.h ]] ;;
    libcmocka-dev) have_library cmocka ;;
    libdw-dev) have_library libdw ;;
    libgc-dev) have_library bdw-gc ;;
    libiberty-dev) echo '#include <libiberty/demangle.h>' | cc -E - >/dev/null 2>&1 ;;
    liblttng-ust-dev) have_library lttng-ust ;;
    liblua5.4-dev) have_library lua5.4 ;;
    libncurses-dev) have_library ncursesw ;;
    librust-*-dev) have_crate "${1:8:-4}" ;;
    libsimdjson-dev) [[ -e /usr/include/simdjson.h ]] ;;
    libsqlite3-dev) have_library sqlite3 ;;
    libunwind-dev) have_library libunwind ;;
    libzstd-dev) have_library libzstd ;;
    musl-tools) have_command musl-gcc ;;
    ninja-build) have_command ninja ;;
    nodejs) have_command node ;;
    python3-dev) have_command "$system_python-config" ;;
    python3-*) "$system_python" -c "import ${1#python3-}" 2>/dev/null ;;
    qemu-user) have_command qemu-aarch64 ;;
    redis-tools) have_command redis-check-rdb ;;
    rust-clippy) have_command cargo-clippy ;;
    time) [[ -x /usr/bin/time ]] ;;
    zlib1g-dev) have_library zlib ;;
    *) have_command "$1" ;;
    esac
}

# Tries a command that uses the network up to three times.
retry() {
    local attempt
    for attempt in 1 2; do
        if "$@"; then
            return
        fi
        sleep $((attempt * 5))
    done
    "$@"
}

# Scripts that run side by side take turns to install, and none looks at a half-installed package.
one_at_a_time() {
    mkdir -p build
    (
        flock 9
        "$@" 9>&-
    ) 9>build/install.lock
}

install_missing() {
    one_at_a_time install_packages "$@"
}

install_packages() {
    local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    for package in "$@"; do
        have_package "$package" || missing+=("$package")
    done
    if ((${#missing[@]} == 0)); then
        return
    fi
    if ! have_command apt-get || { ((EUID != 0)) && ! have_command sudo; }; then
        echo "$0: install these, as Debian names them, and run this again: ${missing[*]}" >&2
        exit 1
    fi
    if ((EUID != 0)); then
        apt=(sudo "${apt[@]}")
    fi
    heading "Installing ${missing[*]}"
    # One broken source fails the update, though the packages may well come from another.
    "${apt[@]}" update || true
    retry "${apt[@]}" -o DPkg::Lock::Timeout=120 install -y --no-install-recommends \
        "${missing[@]}" >/dev/null
}

update_node_modules() {
    if [[ ! node_modules/.package-lock.json -nt package-lock.json ]]; then
        retry npm ci --no-audit --no-fund
    fi
}

install_node_modules() {
    install_missing nodejs npm
    one_at_a_time update_node_modules
}

install_python_build_tools() {
    install_missing python3-dev python3-pip python3-setuptools python3-wheel
}

# Also points cargo at Debian's crates, so that nothing depends on a crate registry.
install_rust_build_tools() {
    install_missing cargo librust-{cc,tokio,tracing,tracing-subscriber}-dev
    if have_command apt-get; then
        export CARGO_HOME=$PWD/build/cargo-home
        install -D -m 644 bindings/rust/debian-crates.toml "$CARGO_HOME/config.toml"
    fi
}

# configure FOLDER [CMAKE_OPTION]...
configure() {
    cmake -S . -B "$1" -G Ninja --log-level=WARNING "${@:2}" >/dev/null
}

# build FOLDER [TARGET]...
# Progress takes one line on a terminal, and would fill a log.
build() {
    if [[ -t 1 ]]; then
        ninja -C "$1" -j "$jobs" "${@:2}"
    else
        ninja -C "$1" -j "$jobs" "${@:2}" | sed '/^\[[0-9]*\/[0-9]*\] /d; /^ninja: Entering/d'
    fi
}

# The sanitizers of gcc 12 and clang 14 cannot start where a newer kernel has put things at random.
with_fixed_addresses() {
    if setarch -R true 2>/dev/null; then
        setarch -R "$@"
    else
        "$@"
    fi
}

run_ctest() {
    (cd "$1" && with_fixed_addresses ctest --output-on-failure --no-tests=error --timeout 600 \
        --parallel "$jobs" "${@:2}")
}

# choose_parts "ALL THE PARTS" [PART]...
# Sets `parts` to those that the user named, or with none to all.
choose_parts() {
    local part all=$1
    shift
    read -r -a parts <<<"${*:-$all}"
    for part in "${parts[@]}"; do
        if [[ " $all " != *" $part "* ]]; then
            echo "usage: $0 [${all// /] [}]" >&2
            exit 2
        fi
    done
}

# run_parts PREFIX
# Calls the function of each chosen part. It goes on after a failure, so one run shows them all.
run_parts() {
    local part failed=()
    for part in "${parts[@]}"; do
        heading "${0##*/}: $part"
        # The shell ignores `set -e` inside anything whose status is being tested.
        set +e
        (
            set -e
            "$1$part"
        )
        # shellcheck disable=SC2181
        (($? == 0)) || failed+=("$part")
        set -e
    done
    if ((${#failed[@]} > 0)); then
        echo "$0: these failed: ${failed[*]}" >&2
        exit 1
    fi
}
