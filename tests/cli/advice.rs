//! A picture that is empty, black or blown out comes with the reason.

use crate::sandbox::Sandbox;

#[test]
fn useless_pictures_are_explained() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "w.json",
        r#"{"platform": {"enabled": false}, "objects": [
            {"type": "camera", "position": [0, 0, 5], "lookAt": [0, 0, 0]},
            {"type": "cube", "rotation": [0.3, 0.5, 0]},
            {"type": "light", "position": [2, 3, 5], "visible": false}
        ]}"#,
    );
    let dark = "graphics.ambient=0 graphics.disableCameraLight=true";
    for (settings, words) in [
        ("objects.0.lookAt=[0,0,9]".to_owned(), ["empty", "faces away"]),
        ("objects.0.lookAt=[9,0,4]".to_owned(), ["empty", "looks past"]),
        ("objects.1.scale=0.0001".to_owned(), ["empty", "too small"]),
        ("objects.1.visible=false".to_owned(), ["empty", "nothing visible"]),
        ("objects.1.color=Black".to_owned(), ["black", "`color`"]),
        (dark.to_owned(), ["black", "no light"]),
        ("graphics.disableCameraLight=true".to_owned(), ["dim", "no light"]),
        (format!("{dark} objects.2.visible=true objects.2.power=0.01"), ["black", "too little light"]),
        ("graphics.exposure=40".to_owned(), ["blown out", "`exposure`"]),
    ] {
        let flags: String = settings.split(' ').map(|setting| format!(" --set {setting}")).collect();
        sandbox.run(&format!("render w.json --size 96x64{flags}")).ends(0, &["warning"]).ends(0, &words);
    }
    sandbox.draw("w.json");
    sandbox.draw("w.json --set graphics.background=White --set objects.1.scale=0.2");
    sandbox.draw(
        "w.json --set graphics.ambient=1 --set graphics.toneMap=none --set graphics.disableCameraLight=true",
    );
}

#[test]
fn a_light_shut_in_a_box_is_pointed_out() {
    let world = r#"{"graphics": {"ambient": 0, "disableCameraLight": true},
        "objects": [{"type": "cube", "position": [0, 2, 0]}, {"type": "light", "position": [0, 2, 0]}]}"#;
    Sandbox::new()
        .write("w.json", world)
        .run("render w.json --size 96x64")
        .ends(0, &["in shadow", "inside an object"]);
}
