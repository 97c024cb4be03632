# shellcheck shell=bash
# Installing what the checks need, once.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/burgee
export DEBIAN_FRONTEND=noninteractive

# For downloads only: a check is never tried twice.
retry() {
    "$@" || { sleep 10 && "$@"; } || { sleep 30 && "$@"; }
}

# usage: debian PACKAGE...
debian() {
    local package missing=()
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    retry apt-get update -qq
    retry apt-get install -qq -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0 --no-install-recommends "${missing[@]}" >/dev/null
}

# usage: conda NAME PACKAGE...    Puts them in $cache/NAME.
conda() {
    local prefix=$cache/$1
    shift
    [[ $(cat "$prefix/.complete" 2>/dev/null) == "$*" ]] && return
    retry micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$@"
    echo "$*" >"$prefix/.complete"
}
