//! Frame sequences, animations and shards.

use std::io::Cursor;

use image::AnimationDecoder;

use crate::sandbox::{REPOSITORY, Sandbox, differing_pixels};

const SMALL: &str = "--size 96x64 --samples 1";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy("scenes/joints.json", "w.json").copy("models/monkey.obj", "models/monkey.obj");
    sandbox.copy("textures/crate.png", "textures/crate.png").copy("textures/tiles.png", "textures/tiles.png");
    sandbox
}

/// The names and bytes of a folder's files.
fn files(sandbox: &Sandbox, folder: &str) -> Vec<(String, Vec<u8>)> {
    let entries = sandbox.path(folder).read_dir().into_iter().flatten().flatten();
    let mut files: Vec<_> = entries
        .map(|entry| (entry.file_name().into_string().unwrap(), std::fs::read(entry.path()).unwrap()))
        .collect();
    files.sort();
    files
}

#[test]
fn shards_streams_and_single_frames_give_the_same_bytes() {
    let sandbox = sandbox();
    let frames = format!("render w.json {SMALL} --frames 4..14 --fps 7");
    sandbox.run(&format!("{frames} -o whole/f###.png")).quietly();
    let whole = files(&sandbox, "whole");
    assert_eq!((whole.len(), &*whole[0].0, &*whole[9].0), (10, "f004.png", "f013.png"));
    assert!(whole.windows(2).all(|pair| pair[0].1 != pair[1].1));

    for (shard, count) in [(2, 3), (0, 7), (1, 10)] {
        sandbox.run(&format!("{frames} -o shards/f###.png --shard {shard}/3")).quietly();
        assert_eq!(files(&sandbox, "shards").len(), count);
    }
    assert!(files(&sandbox, "shards") == whole);
    for (number, (_, bytes)) in (4..).zip(&whole) {
        sandbox
            .run(&format!("render w.json {SMALL} --time {} -o one.png", f64::from(number) / 7.0))
            .quietly();
        assert!(sandbox.read("one.png") == *bytes, "frame {number}");
    }
    let streamed = sandbox.command(&format!("{frames} -o -")).output().unwrap().stdout;
    assert!(streamed == whole.into_iter().flat_map(|(_, bytes)| bytes).collect::<Vec<u8>>());
}

#[test]
fn a_killed_run_leaves_whole_frames_and_can_be_finished() {
    let sandbox = sandbox();
    let frames = format!("render w.json {SMALL} --frames 0..90");
    sandbox.run(&format!("{frames} -o whole/##.png")).quietly();
    let mut child =
        sandbox.command(&format!("render w.json {SMALL} --frames 0..9000 -o part/##.png")).spawn().unwrap();
    while !sandbox.path("part/05.png").exists() && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(files(&sandbox, "part").iter().all(|(_, bytes)| image::load_from_memory(bytes).is_ok()));

    let age = || sandbox.path("part/01.png").metadata().unwrap().modified().unwrap();
    let before = age();
    sandbox.write("part/03.png", &sandbox.read("part/03.png")[..500]);
    sandbox.run(&format!("{frames} -o part/##.png --skip-existing")).quietly();
    assert!(
        files(&sandbox, "whole").iter().all(|(name, bytes)| sandbox.read(&format!("part/{name}")) == *bytes)
            && age() == before
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_write_that_fails_partway_leaves_nothing_and_harms_nothing() {
    let sandbox = sandbox();
    sandbox.write("out/0.png", "precious").write("out/a.gif", "precious").write("out/a.apng", "precious");
    for out in ["out/#.png", "out/a.gif", "out/a.apng"] {
        // A limit on file size fails a write just as a full disk does.
        let script =
            format!("trap '' XFSZ; ulimit -f 2; exec \"$0\" render w.json {SMALL} --frames 0..5 -o '{out}'");
        let output = std::process::Command::new("sh")
            .args(["-c", &script, env!("CARGO_BIN_EXE_rayster")])
            .current_dir(sandbox.path(""))
            .output()
            .unwrap();
        assert!(
            output.status.code() == Some(2)
                && String::from_utf8_lossy(&output.stderr).contains("can't be written"),
            "{output:?}"
        );
    }
    assert_eq!(
        files(&sandbox, "out").into_iter().map(|(_, bytes)| bytes).collect::<Vec<_>>(),
        [b"precious"; 3]
    );
}

fn as_picture(frame: &image::Frame) -> rayster::Picture {
    rayster::Picture::from_pixels(rayster::Size::new(96, 64).unwrap(), frame.buffer().as_chunks().0.to_vec())
        .unwrap()
}

fn seconds(frames: &[image::Frame]) -> f64 {
    frames.iter().map(|frame| std::time::Duration::from(frame.delay()).as_secs_f64()).sum()
}

#[test]
fn a_gif_plays_for_the_true_time_with_one_palette() {
    let sandbox = sandbox();
    for (fps, count) in [(30, 60), (60, 100), (7, 14)] {
        sandbox.run(&format!("render w.json {SMALL} --frames 0..{} --fps {fps} -o a.gif", fps * 2)).quietly();
        let bytes = sandbox.read("a.gif");
        let frames = image::codecs::gif::GifDecoder::new(Cursor::new(&bytes))
            .unwrap()
            .into_frames()
            .collect_frames()
            .unwrap();
        assert_eq!((frames.len(), (seconds(&frames) * 100.0).round()), (count, 200.0));
        assert!(differing_pixels(&as_picture(&frames[count / 2]), &sandbox.draw("w.json --time 1"), 24) < 60);
        assert!(frames.iter().all(|frame| frame.buffer()[(0, 0)] == frames[0].buffer()[(0, 0)]));
        assert!(
            gif::Decoder::new(&*bytes).unwrap().into_iter().all(|frame| frame.unwrap().palette.is_none())
        );
    }
}

#[test]
fn an_apng_is_lossless() {
    let sandbox = sandbox();
    sandbox.run(&format!("render w.json {SMALL} --frames 0..6 --fps 2.5 -o a.apng")).quietly();
    let decoder = image::codecs::png::PngDecoder::new(Cursor::new(sandbox.read("a.apng"))).unwrap();
    let frames = decoder.apng().unwrap().into_frames().collect_frames().unwrap();
    assert_eq!((frames.len(), (seconds(&frames) * 1000.0).round()), (6, 2400.0));
    assert_eq!(as_picture(&frames[5]), sandbox.draw("w.json --time 2"));
}

#[test]
fn a_turntable_circles_its_pivot_without_a_seam() {
    let sandbox = Sandbox::new();
    let objects = r#"{"type": "camera", "position": [1, 3, 8], "lookAt": [1, 0, 0]}, {"id": 5, "type": "ramp", "position": [2, 1, 0], "rotateSpeed": 1}"#;
    sandbox.write("w.json", format!(r#"{{"objects": [{objects}]}}"#));
    sandbox.run(&format!("render w.json {SMALL} --turntable 2 --fps 2")).quietly();
    assert!(sandbox.path("w-0003.png").exists() && !sandbox.path("w-0004.png").exists());
    assert_eq!(sandbox.picture("w-0000.png"), sandbox.draw("w.json"));
    assert!(
        differing_pixels(
            &sandbox.picture("w-0001.png"),
            &sandbox.draw("w.json --set objects.0.position=[9,3,0]"),
            1
        ) < 4
    );

    sandbox.run(&format!("render w.json {SMALL} --turntable 2 --fps 2 --frames 2..5 --pivot 5")).quietly();
    assert!(
        differing_pixels(
            &sandbox.picture("w-0002.png"),
            &sandbox.draw("w.json --set objects.0.position=[3,3,-8] --set objects.0.lookAt=[3,0,0]"),
            1
        ) < 4
    );
    assert_eq!(sandbox.picture("w-0004.png"), sandbox.picture("w-0000.png"));
}

#[test]
fn invalid_flags_are_errors() {
    let sandbox = sandbox();
    for (flags, word) in [
        ("--frames 5..5", "A..B"),
        ("--frames 0..5 --fps 0", "fps"),
        ("--frames 0..5 -o one.png", "####"),
        ("--frames 0..5 --shard 3/3", "I/N"),
        ("--frames 0..5 --shard 0/2 -o a.gif", "--shard"),
        ("--frames 0..5 --time 1", "--time"),
        ("--shard 0/2", "--frames"),
        ("-o a.gif", "--frames"),
        ("--turntable 0", "--turntable"),
        ("--turntable 1 --pivot 999", "999"),
    ] {
        sandbox.run(&format!("render w.json {flags}")).ends(2, &[word]);
    }
}

#[test]
#[cfg(unix)]
#[ignore = "needs GNU parallel"]
fn the_parallel_recipe_gives_the_whole_sequence() {
    let sandbox = sandbox();
    let flags = format!("w.json {SMALL} --frames 0..8 -o");
    sandbox.run(&format!("render {flags} whole/##.png")).quietly();
    let mut recipe = std::process::Command::new(format!("{REPOSITORY}/farm/parallel.sh"));
    recipe
        .arg("3")
        .args(flags.split(' '))
        .arg("my {} {.} farm's $HOME/##.png")
        .arg("--skip-existing")
        .env("RAYSTER", env!("CARGO_BIN_EXE_rayster"));
    assert!(recipe.current_dir(sandbox.path("")).status().unwrap().success());
    assert!(files(&sandbox, "my {} {.} farm's $HOME") == files(&sandbox, "whole"));
}

#[test]
#[cfg(unix)]
fn the_slurm_script_takes_its_threads_from_the_user_or_else_from_slurm() {
    let per_task = ("SLURM_CPUS_PER_TASK", "4");
    let on_node = ("SLURM_CPUS_ON_NODE", "16");
    for (flags, cpus, expected) in [
        ("w.json", &[per_task, on_node][..], "w.json --shard 1/3 --skip-existing --threads 4"),
        ("w.json", &[on_node], "w.json --shard 1/3 --skip-existing --threads 16"),
        ("w.json", &[], "w.json --shard 1/3 --skip-existing"),
        ("w.json --threads 2", &[per_task], "w.json --threads 2 --shard 1/3 --skip-existing"),
        ("w.json --threads=2 --skip-existing", &[on_node], "w.json --threads=2 --skip-existing --shard 1/3"),
    ] {
        let output = std::process::Command::new("bash")
            .arg(format!("{REPOSITORY}/farm/slurm.sbatch"))
            .args(flags.split(' '))
            .env_remove(per_task.0)
            .env_remove(on_node.0)
            .envs([
                ("SLURM_ARRAY_TASK_COUNT", "3"),
                ("SLURM_ARRAY_TASK_MAX", "2"),
                ("SLURM_ARRAY_TASK_ID", "1"),
            ])
            .envs(cpus.iter().copied())
            .env("RAYSTER", "echo")
            .output()
            .unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout), format!("render {expected}\n"));
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn ffmpeg_reads_the_stream() {
    let sandbox = sandbox();
    let mut render = sandbox
        .command(&format!("render w.json {SMALL} --frames 0..4 --fps 2 -o -"))
        .stdout(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    let mut ffmpeg = std::process::Command::new("ffmpeg");
    let raw = ffmpeg
        .args("-f image2pipe -i - -f rawvideo -pix_fmt rgba -".split(' '))
        .stdin(render.stdout.take().unwrap())
        .output()
        .unwrap()
        .stdout;
    assert!(render.wait().unwrap().success());
    assert!(
        raw.len() == 4 * 96 * 64 * 4
            && raw.ends_with(sandbox.draw("w.json --time 1.5").pixels().as_flattened())
    );
}
