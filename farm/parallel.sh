#!/usr/bin/env bash
# Renders a sequence in SHARDS shards with GNU parallel:
#
#   farm/parallel.sh 8 scenes/flythrough.json --frames 0..360 -o frames/####.png
#
# Options for parallel itself go in PARALLEL, as in PARALLEL='--sshlogin a,b --workdir .' for machines that
# share this folder. Run it again to finish what was left. RAYSTER names the binary if it isn't on PATH.
set -euo pipefail

shards=${1:?usage: parallel.sh SHARDS WORLD [flags of rayster render]}
shift
# Each rayster uses every core, so one runs on a machine at a time.
seq 0 $((shards - 1)) |
  parallel --jobs 1 --quote --halt soon,fail=1 "${RAYSTER:-rayster}" render "$@" --shard "{}/$shards" --skip-existing
