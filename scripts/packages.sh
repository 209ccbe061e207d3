# shellcheck shell=bash
# System packages, by their Debian and Ubuntu names. Sourced by build.sh.

# shellcheck disable=SC2034
BUILD_PACKAGES=(g++ cmake ninja-build python3 python3-dev libhwy-dev libfmt-dev nlohmann-json3-dev
  libcli11-dev libxxhash-dev)
# shellcheck disable=SC2034
PACKAGING_PACKAGES=(dpkg-dev file python3-venv)
# With ccache, the test of pip's build finds the objects that the SDK's build has made.
# shellcheck disable=SC2034
TEST_PACKAGES=(libgtest-dev doctest-dev catch2 ccache gdb git qemu-user
  "${PACKAGING_PACKAGES[@]}")
# shellcheck disable=SC2034
LINT_PACKAGES=(clang-14 clang-22 clang-format-14 clang-tidy-22 libomp-14-dev shellcheck)

# Installs those of the named packages that are missing.
need_packages() {
  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    echo "This system has no apt. Make sure that it has its own versions of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0

  if [ "$(id -u)" -ne 0 ]; then
    if ! command -v sudo >/dev/null; then
      echo "There is no sudo. As root, run: apt-get install ${missing[*]}" >&2
      exit 1
    fi
    as_root=(sudo)
  fi
  echo "Installing with apt: ${missing[*]}"
  # One unreachable source should not stop packages that come from the others.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --yes --no-install-recommends "${missing[@]}" >/dev/null
}
