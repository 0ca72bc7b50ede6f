# shellcheck shell=bash
# What the test scripts and .ci/run share. Source it from the repository's root.

servers=$PWD/.servers
log=$servers/install.log
mkdir -p "$servers/bin"

say() { echo "scripts/${0##*/}: $*" >&2; }
has() { PATH=$servers/bin:${GPU_VITALS_TEST_SERVERS:-/nonexistent}:$PATH type -P "$1" >/dev/null; }
is_root() { [ "$(id -u)" = 0 ]; }

lacks_any() {
    for program; do has "$program" || return 0; done
    return 1
}

# Links programs from a folder into .servers/bin.
expose() {
    local folder=$1
    shift
    for program; do
        [ ! -x "$servers/$folder/$program" ] || ln -sf "../$folder/$program" "$servers/bin/$program"
    done
}

from_conda_forge() {
    local installer
    expose conda/bin "$@"
    lacks_any "$@" || return 0
    installer=$(type -P micromamba || type -P mamba || type -P conda) || return 1
    say "installing $* from conda-forge into .servers/ (about 700 MB)"
    rm -rf "$servers/conda"
    "$installer" create --yes --prefix "$servers/conda" --override-channels --channel conda-forge \
        'kubernetes-server=1.34' 'kubernetes-client=1.34' kubernetes-helm etcd >>"$log" 2>&1 &&
        expose conda/bin "$@"
}

apt_ready() {
    type -P apt-get >/dev/null || return 1
    if is_root && [ -z "${apt_updated:-}" ]; then
        apt_updated=yes
        apt-get update >>"$log" 2>&1 || true
    fi
}

# Unpacking needs no root, starts no service, and cannot displace the containerd that the machine's Docker uses.
unpack_from_debian() {
    local package=$1
    shift
    lacks_any "$@" || return 0
    apt_ready || return 1
    say "unpacking the $package package into .servers/"
    mkdir -p "$servers/debian"
    (cd "$servers/debian" && apt-get download "$package" && dpkg -x "$package"_*.deb . && rm "$package"_*.deb) \
        >>"$log" 2>&1 && expose debian/usr/bin "$@"
}

# Tests write journal files of their own. Installing the writer would upgrade the machine's systemd, so it is unpacked
# with whatever apt says that it lacks.
unpack_journal_tools() {
    local folder=$servers/systemd packages program found libraries
    lacks_any journalctl systemd-journal-remote || return 0
    apt_ready || return 1
    say "unpacking the systemd-journal-remote package into .servers/"
    mapfile -t packages < <(apt-get --simulate --no-install-recommends install systemd-journal-remote |
        awk '/^Inst / { print $2 }')
    mkdir -p "$folder"
    for package in "${packages[@]}"; do
        (cd "$folder" && apt-get download "$package" && dpkg -x "$package"_*.deb . && rm "$package"_*.deb) \
            >>"$log" 2>&1 || return 1
    done
    libraries=$(find "$folder" -path "$folder*/lib/*" -name 'lib*.so*' -printf '%h\n' | sort -u | paste -sd:)
    for program in journalctl systemd-journal-remote; do
        found=$(PATH=$(printf '%s:' {"$folder",}{/usr,}/{bin,lib/systemd}) type -P "$program") || return 1
        printf '#!/bin/sh\nLD_LIBRARY_PATH="%s" exec "%s" "$@"\n' "$libraries" "$found" >"$servers/bin/$program"
        chmod +x "$servers/bin/$program"
    done
}

# For programs that work only with their files in place.
install_from_debian() {
    local program=$1
    shift
    lacks_any "$program" || return 0
    is_root && apt_ready || return 1
    say "installing $* on this machine with apt"
    DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-remove --no-install-recommends "$@" >>"$log" 2>&1
}

# Sums the JUnit reports that are newer than a file, because Maven prints totals for each module only.
print_totals() {
    find . -name 'TEST-*.xml' -path '*/target/*' -newer "$1" -exec grep -h -m 1 -o '<testsuite [^>]*>' {} + | awk '
        function count(name) { return match($0, " " name "=\"[0-9]+") ? substr($0, RSTART + length(name) + 3) + 0 : 0 }
        { run += count("tests"); failed += count("failures"); errors += count("errors"); skipped += count("skipped") }
        END { printf "Tests run: %d, Failures: %d, Errors: %d, Skipped: %d\n", run, failed, errors, skipped }'
}

# Sets in_memory to the arguments for Maven. A container's /dev/shm is often small, or forbids scripts.
# shellcheck disable=SC2034
keep_test_files_in_memory() {
    in_memory=()
    if [ "$(df -Pk /dev/shm 2>/dev/null | awk 'NR == 2 { print ($4 > 4000000) }')" = 1 ] &&
        ! grep -q ' /dev/shm .*noexec' /proc/mounts && scratch=$(mktemp -d /dev/shm/gv.XXXX); then
        trap 'rm -rf "$scratch"' EXIT
        chmod 755 "$scratch"
        in_memory=("-Dhealth.tmpdir=$scratch")
    fi
}
