# Shared by the scripts: installing what is missing. Sourced from the project's root.

build_packages=(g++ cmake ninja-build libeigen3-dev catch2 libcli11-dev nlohmann-json3-dev)
test_packages=(gnuplot-nox libopenmpi-dev openmpi-bin git pkgconf)
jobs=$(nproc)
reference_data=${LINREG_REFERENCE_DATA:-}

sources() { find include tests examples benchmarks data -name '*.[ch]pp' | sort; }

need_packages() {
  if ! command -v apt-get > /dev/null; then
    echo "This is not Debian. Make sure that you have the like of: $*" >&2
    return
  fi
  local missing=() package sudo=()
  for package in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2> /dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing with apt-get: ${missing[*]}" >&2
  [ "$(id -u)" = 0 ] || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq >&2
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" > /dev/null
}

# need_environment FOLDER PACKAGE...: a conda-forge environment, for what Debian has too old.
need_environment() {
  local folder=$1
  shift
  [ ! -d "$folder/conda-meta" ] || return 0
  if ! command -v micromamba > /dev/null; then
    echo "This needs micromamba, to install from conda-forge: $*" >&2
    exit 1
  fi
  echo "Installing into $folder with micromamba: $*" >&2
  micromamba create -y -q -p "$folder" -c conda-forge --override-channels "$@" >&2
}
