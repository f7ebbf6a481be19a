#!/bin/sh
# Starts a composite action. Such a step gets no Node.js of its own, so this takes the one on PATH
# if it is new enough, and else the runner's. It execs, or the runner's cancel signal never arrives.

is_new_enough() {
  case "$("$1" --version 2> /dev/null)" in
    v20.19.* | v20.[2-9][0-9].* | v2[2-9].* | v[3-9][0-9].*) return 0 ;;
    *) return 1 ;;
  esac
}

# The runner keeps its copies in externals/: beside the folder of the program that started this
# step, two folders above its temporary one, or at /__e in a job container.
worker=$(readlink "/proc/$PPID/exe" 2> /dev/null)
for node in node \
  "${worker%/*}"/../externals/node2[4-9]/bin/node \
  "${RUNNER_TEMP:-/nowhere}"/../../externals/node2[4-9]/bin/node \
  /__e/node2[4-9]/bin/node \
  "${worker%/*}"/../externals/node20/bin/node \
  "${RUNNER_TEMP:-/nowhere}"/../../externals/node20/bin/node; do
  if is_new_enough "$node"; then exec "$node" "${0%/*}/../dist/action.mjs" "$@"; fi
done

echo "::error::cluster-e2e needs Node.js 20.19, or 22 or later. There is none on PATH, and the runner's own was not found. Add actions/setup-node before this step."
exit 1
