//! For Godot 4: a texture that its importer leaves alone, the import settings, and two scenes.

use glam::Vec3;

use crate::bake::Baker;
use crate::error::ensure;
use crate::format::{Manifest, Texture, TextureFormat};
use crate::output::staging::Staging;
use crate::output::{Output, pages};
use crate::{BakeOptions, Progress, Result, files, limits};

/// Lossless, at full size, never compressed on first use in 3D, and with no colour bled under low alpha.
const TEXTURE_IMPORT: &str = r#"[remap]

importer="texture"

[params]

compress/mode=0
mipmaps/generate=false
process/fix_alpha_border=false
process/premult_alpha=false
process/size_limit=0
detect_3d/compress_to=0
"#;

/// Compression rounds the lookup, and levels of detail and shadow meshes weld by rest position. A name that ends in
/// `-noimp` or `-colonly` would lose the mesh.
const MESH_IMPORT: &str = r#"[remap]

importer="scene"
importer_version=1

[params]

nodes/use_name_suffixes=false
nodes/use_node_type_suffixes=false
meshes/ensure_tangents=false
meshes/generate_lods=false
meshes/create_shadow_meshes=false
meshes/light_baking=0
meshes/force_disable_compression=true
"#;

pub fn paths(output: &Output) -> [String; 4] {
    ["png.import", "glb.import", "tscn", "example.tscn"].map(|ending| output.file_name(ending))
}

/// Godot writes a path into its own `.import` file without escaping it, and skips hidden files.
pub fn check_name(stem: &str) -> Result<()> {
    let usable = !stem.starts_with('.') && !stem.contains(|c: char| c.is_control() || ":\\\"".contains(c));
    ensure!(usable, InvalidOption, "Godot cannot load a file named {stem:?}; rename the model");
    Ok(())
}

/// Godot rounds a 16-bit PNG to 8 bits, so each texel becomes two 8-bit pixels.
pub fn write_texture(
    baker: &Baker,
    options: &BakeOptions,
    output: &Output,
    staging: &Staging,
    progress: Progress,
) -> Result<Texture> {
    let options = &BakeOptions { format: TextureFormat::PngBytes, ..options.clone() };
    let layout = pages::layout(baker, options);
    super::check_one_image("Godot's player reads", layout.lines().max(u64::from(layout.width) * 2), options)?;
    pages::write(baker, options, output, staging, progress)
}

pub fn write_scenes(baker: &Baker, output: &Output, staging: &Staging) -> Result<Vec<String>> {
    let paths = paths(output);
    write_import_settings([&paths[0], &paths[1]], output, staging)?;
    let old = Manifest::open(output.manifest_path()).ok();
    for (path, ours) in scenes(output, baker.animation.bounds.size()) {
        staging.write(&path, &edited_scene(output, old.as_ref(), &path).unwrap_or(ours.into_bytes()))?;
    }
    Ok(paths.into())
}

/// The path and the text of each scene, for a model of this size.
fn scenes(output: &Output, size: Vec3) -> [(String, String); 2] {
    let [.., crowd, example] = paths(output);
    let example = (example, example_scene(&crowd, size));
    [(crowd, crowd_scene(output)), example]
}

/// A scene's bytes, unless they are what the old bake wrote. People work in these, so a bake must not lose them.
pub fn edited_scene(output: &Output, old: Option<&Manifest>, path: &str) -> Option<Vec<u8>> {
    let size = old.map_or(Vec3::ZERO, |old| old.animation.bounds.size());
    let (_, written) = scenes(output, size).into_iter().find(|(own, _)| own == path)?;
    files::read_regular(&output.folder.join(path), limits::MANIFEST_BYTES)
        .ok()
        .filter(|found| found != written.as_bytes())
        .map(Vec::from)
}

/// Writes the `.import` files of a texture and a mesh.
pub fn write_import_settings(paths: [&str; 2], output: &Output, staging: &Staging) -> Result<()> {
    for (path, ours) in paths.into_iter().zip([TEXTURE_IMPORT, MESH_IMPORT]) {
        staging.write(path, import_settings(output, path, ours).as_bytes())?;
    }
    Ok(())
}

/// Godot adds the resource's id and the user's own settings to this file, so only our keys in it are set.
fn import_settings(output: &Output, path: &str, ours: &str) -> String {
    let existing = files::read_regular(&output.folder.join(path), limits::MANIFEST_BYTES).ok();
    let Some(existing) = existing.and_then(|bytes| String::from_utf8(bytes.into()).ok()) else { return ours.into() };
    let mut lines: Vec<_> = existing.lines().collect();
    let mut next = 0;
    for line in ours.lines().filter(|line| !line.is_empty()) {
        let key = |line: &str| line.split('=').next().unwrap_or_default().trim().to_owned();
        match lines.iter().position(|other| key(other) == key(line)) {
            Some(at) => (lines[at], next) = (line, at),
            None => {
                next = if line.starts_with('[') { lines.len() } else { next };
                lines.insert(next, line);
            }
        }
        next += 1;
    }
    lines.join("\n") + "\n"
}

/// A path beside the scene, which holds wherever in a project the folder is put.
fn beside(name: &str) -> String {
    format!("\"./{name}\"")
}

fn crowd_scene(output: &Output) -> String {
    let [manifest, mesh, texels] = ["json", "glb", "png"].map(|ending| beside(&output.file_name(ending)));
    format!(
        r#"[gd_scene format=3]

[ext_resource type="Script" path="./vat_player/crowd.gd" id="script"]
[ext_resource type="JSON" path={manifest} id="manifest"]
[ext_resource type="PackedScene" path={mesh} id="model"]
[ext_resource type="Texture2D" path={texels} id="texels"]

[node name="Crowd" type="MultiMeshInstance3D"]
script = ExtResource("script")
manifest = ExtResource("manifest")
model = ExtResource("model")
texels = ExtResource("texels")
"#
    )
}

fn example_scene(crowd: &str, size: Vec3) -> String {
    let (crowd, reach) = (beside(crowd), size.max_element().max(f32::EPSILON));
    let (up, back, near, far) = (reach * 3.5, reach * 7.5, reach / 20.0, reach * 100.0);
    format!(
        r#"[gd_scene format=3]

[ext_resource type="PackedScene" path={crowd} id="crowd"]

[sub_resource type="Environment" id="environment"]
background_mode = 1
background_color = Color(0.55, 0.62, 0.7, 1)

[node name="Example" type="Node3D"]

[node name="Crowd" parent="." instance=ExtResource("crowd")]
count = 64

[node name="Sun" type="DirectionalLight3D" parent="."]
rotation = Vector3(-0.8, 0.5, 0)
shadow_enabled = true

[node name="Camera" type="Camera3D" parent="."]
position = Vector3(0, {up}, {back})
rotation = Vector3(-0.48, 0, 0)
environment = SubResource("environment")
fov = 50.0
near = {near}
far = {far}
"#
    )
}
