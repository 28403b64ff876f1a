"""Finds how long `path` takes to get as close to the truth as Mitsuba 3 does, and prints the ratios.

    python3 benches/versus_mitsuba.py RAYSTER WORLD...

It knows worlds of cubes and spheres that are diffuse, glowing, perfect mirrors or clear glass, under a uniform sky.
docs/performance.md describes the method.
"""

import json
import math
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import mitsuba as mi
import numpy as np
from numpy.typing import NDArray

Json = dict[str, Any]
Image = NDArray[np.float32]

SIDE = 128
SAMPLES = 256
TRUTH_PASSES = 16
VARIANTS = ["llvm_ad_rgb", "scalar_rgb"]
SAMPLERS = ["independent", "multijitter", "ldsampler"]


def light(color: str) -> list[float]:
    stored = [byte / 255 for byte in bytes.fromhex(color[1:7])]
    return [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in stored]


def shape(written: Json, placed: Json) -> Json:
    place = mi.ScalarTransform4f().translate(placed["position"])
    for axis in (2, 1, 0):
        place = place.rotate(np.eye(3)[axis].tolist(), math.degrees(placed["rotation"][axis]))
    place = place.scale([side * written.get("radius", 1) for side in placed["scale"]])
    color = {"type": "rgb", "value": light(placed["color"])}
    bsdf: Json = {"type": "diffuse", "reflectance": color}
    if written.get("metallic"):
        bsdf = {"type": "conductor", "specular_reflectance": color}
    elif written.get("transmission"):
        bsdf = {"type": "dielectric", "int_ior": written.get("ior", 1.5), "ext_ior": 1.0}
    result = {"type": placed["type"], "to_world": place, "bsdf": bsdf}
    if "emissive" in written:
        radiance = [c * written.get("emissiveStrength", 1) for c in light(written["emissive"])]
        result["emitter"] = {"type": "area", "radiance": {"type": "rgb", "value": radiance}}
    return result


def convert(world: Json, report: Json, sampler: str) -> Any:
    eye, forward = (np.array(report["camera"][key]) for key in ("position", "forward"))
    camera = next(each for each in world["objects"] if each["type"] == "camera")
    scene: Json = {
        "type": "scene",
        "integrator": {"type": "path", "max_depth": world["graphics"].get("bounces", 6) + 2},
        "sensor": {
            "type": "perspective",
            "fov": camera.get("fov", math.degrees(2 * math.atan(1 / 3))),
            "to_world": mi.ScalarTransform4f().look_at(eye.tolist(), (eye + forward).tolist(), [0, 1, 0]),
            "film": {"type": "hdrfilm", "width": SIDE, "height": SIDE, "rfilter": {"type": "box"}},
            "sampler": {"type": sampler},
        },
    }
    if ambient := world["graphics"].get("ambient", 0.1):
        scene["sky"] = {"type": "constant", "radiance": {"type": "rgb", "value": ambient}}
    for index, (written, placed) in enumerate(zip(world["objects"], report["objects"])):
        if placed["type"] != "camera":
            scene[f"shape{index}"] = shape(written, placed)
    return mi.load_dict(scene)


def error(image: Image, truth: Image) -> float:
    """The root mean square difference in what a screen can show."""
    return float(np.sqrt(np.mean((np.clip(image[..., :3], 0, 1) - np.clip(truth, 0, 1)) ** 2)))


def draw(scene: Any, seed: int) -> tuple[float, Image]:
    start = time.perf_counter()
    image = np.array(mi.render(scene, spp=SAMPLES, seed=seed))
    return time.perf_counter() - start, image


def compare(rayster: str, path: str) -> str:
    def run(*arguments: str) -> str:
        return subprocess.check_output([rayster, *arguments, path, "--size", f"{SIDE}x{SIDE}"], text=True)

    world, report = json.loads(Path(path).read_text()), json.loads(run("inspect", "--json"))
    mi.set_variant(VARIANTS[0])
    scene = convert(world, report, "multijitter")
    truth = np.mean([draw(scene, 100 + seed)[1] for seed in range(TRUTH_PASSES)], axis=0)

    # The best setting is the one with the least variance for its time. The first draw compiles its kernels.
    trials = []
    for variant in VARIANTS:
        mi.set_variant(variant)
        for sampler in SAMPLERS:
            scene = convert(world, report, sampler)
            seconds, image = min((draw(scene, seed) for seed in range(2)), key=lambda drawn: drawn[0])
            trials.append((seconds * error(image, truth) ** 2, variant, sampler, error(image, truth)))
    _, variant, sampler, goal = min(trials)

    with tempfile.TemporaryDirectory() as folder:
        for samples in range(16, 16 * SAMPLES, 16):
            run("render", "--samples", str(samples), "-o", f"{folder}/ours.exr")
            reached = error(np.array(mi.Bitmap(f"{folder}/ours.exr")), truth)
            if reached <= goal:
                break
        mi.set_variant(variant)
        scene, theirs, ours = convert(world, report, sampler), [], []
        for seed in range(5):
            theirs.append(draw(scene, seed)[0])
            start = time.perf_counter()
            run("render", "--samples", str(samples), "-o", f"{folder}/ours.exr")
            ours.append(time.perf_counter() - start)
    their_time, our_time = statistics.median(theirs), statistics.median(ours)
    return (
        f"| {Path(path).stem} | {variant}, {sampler} | {goal:.4f} | {their_time:.2f} "
        f"| {samples} | {reached:.4f} | {our_time:.2f} | **{their_time / our_time:.2f}** |"
    )


if __name__ == "__main__":
    print(f"| World | Mitsuba {mi.__version__} | Its error | Its s | Our samples | Our error | Our s | Ratio |")
    print("|---|---|---|---|---|---|---|---|")
    for world_path in sys.argv[2:]:
        print(compare(sys.argv[1], world_path), flush=True)
