//! The real window, on an X server of its own.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rayster::Picture;

use crate::sandbox::Sandbox;

/// Kills a child process when the test ends, even by a panic.
struct Running(Child);

impl Sandbox {
    fn draw_as_written(&self, file_and_flags: &str) -> Picture {
        self.run(&format!("render {file_and_flags} -o expected.png")).ends(0, &[]);
        self.picture("expected.png")
    }
}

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

    /// Opens a window at the screen's top left, and returns its process and its id.
    fn view(&self, arguments: &str) -> (Running, String) {
        let mut command = self.sandbox.command(&format!("view {arguments}"));
        command
            .env("DISPLAY", &self.display)
            .env("XDG_CONFIG_HOME", self.sandbox.path("settings"))
            .env_remove("WAYLAND_DISPLAY");
        let view = Running(command.spawn().unwrap());
        let window = self.xdotool("search --sync --onlyvisible --name rayster");
        self.xdotool(&format!(
            "windowmove --sync {window} 0 0 windowfocus --sync {window} mousemove 200 200"
        ));
        (view, window)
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
    let rendered = |flags: &str| sandbox.draw_as_written(&format!("w.json {flags}"));
    let desktop = Desktop::start(sandbox.write("w.json", WORLD));
    let (mut view, window) = desktop.view("w.json");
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
#[ignore = "needs Xvfb and xdotool"]
fn the_editor_spawns_moves_recolours_and_saves() {
    const EMPTY: &str = "{\n  // Mine.\n  \"graphics\": {\"size\": [640, 400]},\n  \"objects\": [\n    \
      {\"type\": \"camera\", \"position\": [0, 10, 0.001], \"lookAt\": [0, 0, 0], \"projection\": \"orthographic\"}\n  ]\n}\n";
    let sandbox = Sandbox::new();
    let desktop = Desktop::start(
        sandbox.write("w.json", EMPTY).write("settings/rayster/keys.json", r#"{"recolor": "J"}"#),
    );
    let (mut view, _) = desktop.view("w.json");
    eventually(|| desktop.shows(&sandbox.draw_as_written("w.json"), 100..400));
    // A unit is 40 pixels.
    desktop.xdotool("key Tab g sleep 0.3 key b sleep 0.3 mousedown 1 sleep 0.3 mousemove 120 280 sleep 0.3 mouseup 1 sleep 0.3");
    desktop.xdotool("key Right j Return Down type --args 1 ball key Return F5");
    let ball = r##"{"id": 2, "type": "sphere", "position": [-4.75, 0.5, 2], "scale": 0.5, "color": "#E0583C", "name": "ball"}"##;
    eventually(|| sandbox.text("w.json") != EMPTY);
    let saved = sandbox.text("w.json");
    assert_eq!(saved, EMPTY.replace("}\n  ]", &format!("}},\n    {ball}\n  ]")));
    desktop.xdotool("key Tab i");
    let picture = sandbox.draw_as_written("w.json");
    eventually(|| desktop.shows(&picture, 0..340));

    desktop.xdotool("key Tab bracketright Delete Escape Escape");
    eventually(|| view.0.try_wait().unwrap().is_some());
    assert!(sandbox.text("w.json") == saved && !sandbox.text("w.json.recovery").contains("camera"));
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
