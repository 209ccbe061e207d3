# shellcheck shell=bash
# Source this from bash or zsh. It points builds written for the vendor's toolkit at this SDK.

ASCEND_HOME_PATH=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]:-$0}")" >/dev/null && pwd -P)
export ASCEND_HOME_PATH
export ASCEND_TOOLKIT_HOME="$ASCEND_HOME_PATH"
export ASCEND_CUSTOM_PATH="$ASCEND_HOME_PATH"
export ASCEND_OPP_PATH="$ASCEND_HOME_PATH/opp"
export DDK_PATH="$ASCEND_HOME_PATH"
export NPU_HOST_LIB="$ASCEND_HOME_PATH/runtime/lib64/stub"

# Prints the list $2 with $1 in front.
foothill_prepend() {
  case "$2" in
    "$1" | "$1":*) printf '%s' "$2" ;;
    *) printf '%s' "$1${2:+:$2}" ;;
  esac
}
PATH=$(foothill_prepend "$ASCEND_HOME_PATH/bin" "${PATH:-}")
LD_LIBRARY_PATH=$(foothill_prepend "$ASCEND_HOME_PATH/lib64" "${LD_LIBRARY_PATH:-}")
CMAKE_PREFIX_PATH=$(foothill_prepend "$ASCEND_HOME_PATH" "${CMAKE_PREFIX_PATH:-}")
export PATH LD_LIBRARY_PATH CMAKE_PREFIX_PATH
if [ -d "$ASCEND_HOME_PATH/python" ]; then
  PYTHONPATH=$(foothill_prepend "$ASCEND_HOME_PATH/python" "${PYTHONPATH:-}")
  export PYTHONPATH
fi
unset -f foothill_prepend
