//! Names come from other people's files, and must not steer the terminal.

use crate::support::*;

const NAME: &str = "odd\u{1b}[2J\u{7}\r\n\u{7f}\u{9b}\u{202e}name";

#[test]
fn no_command_prints_a_control_character_from_a_name() {
    let mut model = stock::lopsided();
    model.node_mut(0)["name"] = json!(NAME);
    model.json["animations"][0]["name"] = json!(NAME);
    model.clip(&format!("still {NAME}"));
    model.primitive_mut(0)["material"] = json!(model.textured_material(json!({"uri": NAME})));
    model.json["materials"][0]["name"] = json!(NAME);
    let folder = folder_with(&model);
    model.json["buffers"] = json!([{"byteLength": 1, "uri": NAME}]);
    model.write(folder.join("broken.glb"));
    for command in [
        "bake a.glb --fps 1 --socket odd* --root-motion",
        "bake a.glb --clip even",
        "bake broken.glb",
        "inspect a.glb",
        "inspect a.glb --json",
        "inspect baked/a.vat.json",
        "inspect baked/a.vat.json --json",
        "verify baked/a.vat.json a.glb --max-error 1mm",
        "verify baked/a.vat.json a.glb --json",
        "pose baked/a.vat.json --clip even",
    ] {
        let Ran { stdout, stderr, .. } = vat(&folder, command);
        let printed = stdout + &stderr;
        let steers = |character: char| character != '\n' && (character.is_control() || character == '\u{202e}');
        assert!(printed.contains("odd\\") && !printed.contains(steers), "{command}: {printed:?}");
    }
    assert_eq!(vat(&folder, "inspect baked/a.vat.json --json").json()["clips"][0]["name"], NAME);
}
