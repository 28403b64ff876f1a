//! Worlds and references that were written for and by 0.1.0.

use crate::stored::stored;

#[test]
fn worlds_match_their_references() {
    let sandbox = stored();
    for (folder, shots) in [("worlds", 10), ("encodings", 7)] {
        sandbox.run(&format!("test {folder} --junit results.xml")).ends(0, &[]);
        assert_eq!(sandbox.text("results.xml").matches("<testcase ").count(), shots, "{folder}");
    }
}

/// A field that is no longer known would be only a warning, and might not change a small picture.
#[test]
fn worlds_load_without_warnings() {
    stored().run("check --strict worlds/room.json worlds/stage.json worlds/map.json").ends(0, &[]);
}

#[test]
fn names_are_read_in_every_encoding() {
    let sandbox = stored();
    for (encoding, start) in [
        ("utf-8", b"{\r\n".as_slice()),
        ("utf-8-bom", b"\xEF\xBB\xBF{"),
        ("windows-1252", b"{\r\n"),
        ("utf-16le", b"{\0"),
        ("utf-16be", b"\0{"),
        ("utf-16le-bom", b"\xFF\xFE{\0"),
        ("utf-16be-bom", b"\xFE\xFF\0{"),
    ] {
        let file = format!("encodings/{encoding}.json");
        assert!(sandbox.read(&file).starts_with(start), "{file} has been converted");
        let report = sandbox.run(&format!("inspect {file} --json")).quietly().json();
        assert_eq!(report["name"], "Café à 5 €", "{file}");
        assert_eq!(report["objects"][1]["name"], "Œuf brûlé", "{file}");
    }
}
