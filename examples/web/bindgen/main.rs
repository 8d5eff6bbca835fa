//! `wasm-bindgen --target web INPUT --out-dir FOLDER`, without the minutes that the whole tool takes to compile.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, input, folder] = &std::env::args().collect::<Vec<_>>()[..] else { Err("name a .wasm file and a folder")? };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    Ok(bindgen.input_path(input).web(true)?.omit_default_module_path(false).generate(folder)?)
}
