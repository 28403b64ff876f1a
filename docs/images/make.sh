#!/usr/bin/env bash
# Draws the pictures in the docs again. The editor's is a capture, which needs Xvfb, xdotool and ffmpeg.
set -euo pipefail
cd "$(dirname "$0")/../.."
cargo build --release
rayster=${CARGO_TARGET_DIR:-target}/release/rayster

draw() { "$rayster" render "scenes/$1.json" -o "docs/images/$2" "${@:3}"; }
draw showcase showcase.png --samples 16 --set graphics.lightSamples=128
draw materials materials.png --size 1024x576 --samples 512
draw cornell cornell.png --size 400x400 --samples 1024
draw village village.png --size 960x640 --time 2
draw village village-plan.png --size 960x640 --time 2 --camera plan --overlay regions,footprints,blocked,routes,compass
draw joints joints.gif --size 480x270 --frames 0..100 --fps 20
draw brawler brawler.gif --set stage.zoom=2 --frames 0..120 --fps 20

export rayster
xvfb-run --auto-servernum --server-args '-screen 0 1280x720x24' bash -e <<'SCRIPT'
"$rayster" view scenes/showcase.json --camera above &
window=$(xdotool search --sync --onlyvisible --name rayster)
xdotool windowmove "$window" 0 0 windowfocus --sync "$window" sleep 1 key Tab sleep 0.5 \
  mousemove 640 230 sleep 0.3 mousedown 1 sleep 0.3 mouseup 1 sleep 1
until xdotool getwindowname "$window" | grep -q settled; do sleep 0.5; done
ffmpeg -nostdin -loglevel error -y -f x11grab -draw_mouse 0 -video_size 1280x720 -i "$DISPLAY" -frames:v 1 docs/images/editor.png
kill $!
SCRIPT
