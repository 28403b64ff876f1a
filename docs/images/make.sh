#!/usr/bin/env bash
# Draws the pictures in the docs again. window.png is a capture of `rayster view scenes/showcase.json`.
set -euo pipefail
cd "$(dirname "$0")/../.."

render() { cargo run --quiet --release -- render "$@"; }
render scenes/showcase.json --samples 16 --set graphics.lightSamples=128 -o docs/images/showcase.png
render scenes/joints.json --size 480x270 --frames 0..100 --fps 20 -o docs/images/joints.gif
render scenes/brawler.json --set stage.zoom=2 --frames 0..120 --fps 20 -o docs/images/brawler.gif
render scenes/village.json --size 960x640 --time 2 -o docs/images/village.png
render scenes/village.json --size 960x640 --time 2 --camera plan --overlay regions,footprints,blocked,routes,compass \
  -o docs/images/village-plan.png
