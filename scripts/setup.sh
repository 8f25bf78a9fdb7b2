# shellcheck shell=bash
# The set-up behind examples/run, tests/run and .ci/run. Source it from bash.

steward_root=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd -P)

# What it takes to build and run the library and the examples, by Debian 12's names.
# shellcheck disable=SC2034
steward_packages=(
    g++ cmake ninja-build pkgconf libsqlite3-dev libsystemd-dev
    qt6-base-dev qt6-declarative-dev qt6-serialport-dev libqt6opengl6-dev
    qt6-httpserver-dev qt6-websockets-dev
    libqt6sql6-sqlite qt6-qpa-plugins fonts-dejavu-core
    qml6-module-qtqml-workerscript
    qml6-module-qtquick qml6-module-qtquick-controls qml6-module-qtquick-layouts
    qml6-module-qtquick-templates qml6-module-qtquick-window
)

# What the data logger needs besides. redis-tools holds the server too, and starts no service.
steward_datalogger_packages=(libhiredis-dev redis-tools)

# What the tests need besides.
# shellcheck disable=SC2034
steward_test_packages=(
    "${steward_datalogger_packages[@]}"
    qml6-module-qttest qt6-remoteobjects-dev librapidcheck-dev
    dpkg-dev file git make qmake6 sqlite3 systemd
)

# What scripts/lint needs.
# shellcheck disable=SC2034
steward_lint_packages=(git clang-format clang-tidy clazy qt6-declarative-dev-tools)

# CMake's arguments for a build that compiles quickly, and is not optimised.
# shellcheck disable=SC2034
steward_quick_build=(-C "$steward_root/cmake/QuickBuild.cmake")

is_debian_12() {
    grep -qsx 'ID=debian' /etc/os-release && grep -qsx 'VERSION_ID="12"' /etc/os-release
}

# require_packages PKG...
# On Debian 12, names the packages that are missing and installs them. On any other system, names
# them all and carries on, because the equivalents may well be there.
require_packages() {
    if ! is_debian_12; then
        echo "This is not Debian 12, so nothing is installed for you. You need a C++20 compiler," >&2
        echo "CMake 3.25, Qt 6.4 or later, and this system's equivalents of these packages:" >&2
        printf '    %s\n' "$@" >&2
        return 0
    fi

    local package missing=()
    for package in "$@"; do
        if ! dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null |
            grep -qx installed; then
            missing+=("$package")
        fi
    done
    if ((${#missing[@]} == 0)); then
        return 0
    fi

    echo "Missing packages: ${missing[*]}" >&2
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get)
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "There is no sudo here. As root, run: apt-get install ${missing[*]}" >&2
            return 1
        fi
        apt=(sudo "${apt[@]}")
    fi
    echo "Installing them with apt-get." >&2
    "${apt[@]}" update >&2 &&
        "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >&2
}

# debian_source deb|deb-src
# Prints the line of a sources.list for Debian 12 on the system's own mirror.
debian_source() {
    # shellcheck disable=SC2016
    apt-get indextargets --no-release-info --format "$1"' $(REPO_URI) $(RELEASE) $(COMPONENT)' \
        'Release: bookworm' 'Component: main' | sort -u
}

# make_debian_root DIRECTORY MMDEBSTRAP_ARGUMENT...
# Makes a Debian 12 in DIRECTORY, unless it was made with the same arguments before. Run it as root.
make_debian_root() {
    local root=$1
    shift
    if [[ -f $root.arguments && $(<"$root.arguments") == "$*" ]]; then
        return 0
    fi
    require_packages mmdebstrap
    rm -rf --one-file-system "$root" "$root.arguments"
    mkdir -p "$root"
    mmdebstrap --quiet "$@" bookworm "$root" "$(debian_source deb)"
    echo "$*" >"$root.arguments"
}

# fetch_promtool DIRECTORY
# Unpacks promtool alone into DIRECTORY, an absolute path, with no need of root. Installing Debian's
# package would also start a Prometheus server on every interface.
fetch_promtool() (
    is_debian_12 && mkdir -p "$1" && scratch=$(mktemp -d) || exit
    trap 'rm -rf "$scratch"' EXIT
    echo "Unpacking promtool from Debian's prometheus package into $1." >&2
    # The system's package lists may be missing or stale, and only root can update them.
    apt=(apt-get -qq -o "Dir::State::Lists=$scratch" -o "Dir::Cache=$scratch")
    cd "$scratch" && chmod 755 . && mkdir partial &&
        "${apt[@]}" update >&2 && "${apt[@]}" download prometheus >&2 &&
        dpkg-deb --extract prometheus_*.deb package && mv package/usr/bin/promtool "$1"
)

# build_steward DIRECTORY TARGETS [CMAKE_ARGUMENT...]
# Progress goes to the standard error, which leaves the standard output to what runs next.
build_steward() {
    local directory=$1 targets
    read -ra targets <<<"$2"
    shift 2
    cmake -S "$steward_root" -B "$directory" -G Ninja "$@" >&2 &&
        cmake --build "$directory" --target "${targets[@]}" >&2
}
