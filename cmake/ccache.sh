#!/bin/sh
# Runs the compiler through ccache. $1 is the project's folder, and the rest is ccache's command.
set -eu

# With relative paths, a copy of the sources in another folder, such as pip's, finds the same objects.
export CCACHE_BASEDIR="$1"
shift

# Without these, nothing that uses a precompiled header is cached.
export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime

# ccache would take an old precompiled header for an input of the new one. g++ would then make it
# again with other bytes, and no object that uses it would be found.
previous=
for word in "$@"; do
  case "$previous $word" in
    "-o "*.gch) rm -f -- "$word" ;;
  esac
  previous=$word
done

exec "$@"
