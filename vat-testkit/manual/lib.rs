//! Compiles the manual's samples into tests, which give them the variables that the pages leave out.

use proc_macro::TokenStream;

/// `sample!("docs/page.md", "some text")` is the page's one fenced block with that text in it.
///
/// Rust becomes statements, whose variables stay in scope. Any other language becomes a string.
#[proc_macro]
pub fn sample(arguments: TokenStream) -> TokenStream {
    let arguments = arguments.to_string();
    let [_, page, _, text, _] = arguments.split('"').collect::<Vec<_>>()[..] else {
        panic!("expected a page and some text, as two plain strings")
    };
    let path = format!("{}/../../{page}", env!("CARGO_MANIFEST_DIR"));
    let markdown = std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path}: {error}"));
    let found: Vec<_> = markdown.split("```").skip(1).step_by(2).filter(|block| block.contains(text)).collect();
    let [block] = found[..] else { panic!("{} blocks of {page} have {text:?} in them", found.len()) };
    // Including the page makes Cargo compile the test again when it changes.
    let watch = format!("const _: &str = include_str!({path:?});");
    let code = match block.split_once('\n').unwrap_or_default() {
        ("rust", code) => format!("{watch}\n{code}"),
        (_, code) => format!("{{ {watch} {code:?} }}"),
    };
    code.parse().unwrap_or_else(|error| panic!("{page}: {error}"))
}
