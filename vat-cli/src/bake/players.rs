//! The files of our players, from `engines/`.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::json;
use vat_core::{Output, PlayerFile};

/// WebGL and Godot share it.
const DECODER: &str = include_str!("../../engines/decoder.glsl");
const PAGE: &str = include_str!("../../engines/three/index.html");
/// Tells our page from one that the user wrote. Deleting it keeps an edited page safe.
const PAGE_MARK: &str = r#"<meta name="generator" content="vat">"#;

macro_rules! embed {
    ($from:literal => $to:literal: $($name:literal),+) => {
        vec![$(PlayerFile {
            path: concat!($to, "/", $name).into(),
            text: include_str!(concat!("../../engines/", $from, "/", $name)).into(),
        }),+]
    };
}

/// The package, and a page that shows `bakes`.
pub fn three(folder: &Path, bakes: &[Output]) -> Result<Vec<PlayerFile>> {
    let page = folder.join("index.html");
    let is_ours = || page.is_file() && fs::read_to_string(&page).is_ok_and(|text| text.contains(PAGE_MARK));
    let is_free = !page.exists() || is_ours();
    ensure!(is_free, "{}: a bake would replace this page, which is not vat's; choose another folder", page.display());

    let name = |bake: &Output| bake.manifest_path().file_name().unwrap_or_default().to_string_lossy().into_owned();
    // Inside a script element only `<` can end the text.
    let names = json!(bakes.iter().map(name).collect::<Vec<_>>()).to_string().replace('<', "\\u003c");
    let mut files = embed!("three" => "vat-three": "package.json", "index.js", "bake.js", "crowd.js", "demo.js",
        "playback.js", "png.js", "tsl.js", "webgl.js", "types/index.d.ts", "types/bake.d.ts", "types/crowd.d.ts",
        "types/playback.d.ts", "types/tsl.d.ts", "types/webgl.d.ts");
    files.extend([
        PlayerFile { path: "vat-three/decoder.js".into(), text: format!("export default `{DECODER}`;\n").into() },
        PlayerFile { path: "index.html".into(), text: PAGE.replace(r#"["BAKES"]"#, &names).into() },
    ]);
    Ok(files)
}

pub fn godot() -> Vec<PlayerFile> {
    let mut files = embed!("godot" => "vat_player": "crowd.gd", "playback.gd", "materials.gd", "words.gd", "vat.gdshaderinc",
        "standard.gdshaderinc");
    files.push(PlayerFile { path: "vat_player/decoder.gdshaderinc".into(), text: DECODER.into() });
    files
}
