//! Bakes the robot into `OUT_DIR`, again whenever its file changes.

fn main() {
    vat_core::build::embed("../../testdata/robot.glb");
}
