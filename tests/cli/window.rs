//! The real window, on an X server of its own.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rayster::Picture;

use crate::sandbox::Sandbox;

/// Ends a process when a test does, however that happens.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

struct Desktop<'a> {
    sandbox: &'a Sandbox,
    display: String,
    _server: Running,
}

impl<'a> Desktop<'a> {
    fn start(sandbox: &'a Sandbox) -> Self {
        let mut server = Command::new("Xvfb");
        server
            .args("-displayfd 1 -nolisten tcp -noreset -screen 0 640x480x24 -fbdir".split(' '))
            .arg(sandbox.path(""));
        let mut server = Running(server.stdout(Stdio::piped()).spawn().unwrap());
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { sandbox, display: format!(":{number}"), _server: server }
    }

    fn xdotool(&self, arguments: &str) -> String {
        let output = Command::new("timeout")
            .args(["60", "xdotool"])
            .args(arguments.split(' '))
            .env("DISPLAY", &self.display)
            .output()
            .unwrap();
        assert!(output.status.success(), "xdotool {arguments}: {output:?}");
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    /// Whether the screen's top left shows these rows of a picture. Xvfb keeps the screen in a file, as BGRX.
    fn shows(&self, picture: &Picture, rows: std::ops::Range<u32>) -> bool {
        let file = self.sandbox.read("Xvfb_screen0");
        let screen = file[file.len() - 640 * 480 * 4..].as_chunks::<4>().0;
        let matches = |x: u32, y: u32| {
            let [blue, green, red, _] = screen[(y * 640 + x) as usize];
            picture.pixel(x, y) == Some([red, green, blue, 255])
        };
        rows.into_iter().all(|y| (0..picture.size().width()).all(|x| matches(x, y)))
    }

    #[track_caller]
    fn settles_on(&self, picture: &Picture) {
        eventually(|| self.shows(picture, 0..picture.size().height()));
    }
}

#[track_caller]
fn eventually(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(20));
    }
}

const WORLD: &str = r#"{"graphics": {"size": [400, 300]}, "objects": [
  {"type": "camera", "position": [2, 4, 8], "lookAt": [0, 1, 0]},
  {"type": "light", "lightKind": "area", "position": [-3, 6, 2]},
  {"type": "cube", "position": [0, 1, 0], "color": "Red", "rotateSpeed": 3},
  {"type": "camera", "name": "side", "position": [9, 2, 0], "lookAt": [0, 1, 0]}
]}"#;

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_window_follows_the_keys_the_mouse_and_the_file() {
    let sandbox = Sandbox::new();
    let rendered = |flags: &str| {
        sandbox.run(&format!("render w.json -o expected.png {flags}")).quietly();
        sandbox.picture("expected.png")
    };
    let desktop = Desktop::start(sandbox.write("w.json", WORLD));
    let mut view = Running(
        sandbox
            .command("view w.json")
            .env("DISPLAY", &desktop.display)
            .env_remove("WAYLAND_DISPLAY")
            .spawn()
            .unwrap(),
    );
    let window = desktop.xdotool("search --sync --onlyvisible --name rayster");
    desktop.xdotool(&format!("windowmove --sync {window} 0 0 windowfocus --sync {window} mousemove 200 200"));

    let first = rendered("");
    eventually(|| desktop.shows(&first, 80..300));
    assert!(!desktop.shows(&first, 0..80), "the HUD is on at first");
    desktop.xdotool("key i");
    desktop.settles_on(&first);
    desktop.xdotool("key F2");
    let unshadowed = rendered("--set graphics.shadows=false");
    assert_ne!(first, unshadowed);
    desktop.settles_on(&unshadowed);
    desktop.xdotool("key F2 F8 period F6");
    desktop
        .settles_on(&rendered(&format!("--camera side --time {} --set platform.enabled=false", 1.0 / 30.0)));
    desktop.xdotool("key Home F6");

    sandbox.write("w.tmp", WORLD.replace("Red", "Green"));
    std::fs::rename(sandbox.path("w.tmp"), sandbox.path("w.json")).unwrap();
    let green = rendered("--camera side");
    desktop.settles_on(&green);
    sandbox.write("w.json", "{broken");
    eventually(|| desktop.shows(&green, 0..150) && !desktop.shows(&green, 150..300));
    sandbox.write("w.json", WORLD);
    let red = rendered("--camera side");
    desktop.settles_on(&red);

    for steering in [
        "mousedown 1 sleep 0.3 mousemove 260 220 sleep 0.3 mouseup 1",
        "click 4",
        "keydown w sleep 0.2 keyup w",
    ] {
        desktop.xdotool(steering);
        eventually(|| !desktop.shows(&red, 0..300));
        desktop.xdotool("sleep 0.2 key F8");
        desktop.settles_on(&red);
    }
    desktop.xdotool(&format!("windowsize --sync {window} 500 260"));
    let resized = rendered("--camera side --size 500x260");
    desktop.settles_on(&resized);

    desktop.xdotool("key F12 Escape");
    eventually(|| view.0.try_wait().unwrap().is_some());
    assert!(view.0.wait().unwrap().success());
    assert_eq!(sandbox.picture("w-001.png"), resized);
}

#[test]
fn without_a_display_it_suggests_render() {
    let sandbox = Sandbox::new();
    let mut view = sandbox.write("w.json", WORLD).command("view w.json");
    let output = view
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .env_remove("XDG_RUNTIME_DIR")
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(2) && said.contains("no display") && said.contains("rayster render"),
        "{said}"
    );
}
