//! Completions and man pages. `scripts/test manual` runs the examples in the help.

use crate::support::*;

#[test]
#[cfg(unix)]
fn bash_completes_commands_options_and_values() {
    let folder = Folder::new();
    folder.put("vat.bash", vat(&folder, "completions bash").ok());
    let complete = r#"source ./vat.bash; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _vat vat "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD - 1]}"; echo "${COMPREPLY[@]}""#;
    for (typed, offered) in [("vat ba", "bake"), ("vat bake --max-e", "--max-error"), ("vat bake --target g", "godot")]
    {
        let arguments: Vec<_> = ["-c", complete, "bash"].into_iter().chain(typed.split(' ')).collect();
        assert_eq!(run(&folder, "bash", &arguments).ok().trim(), offered);
    }
}

#[test]
fn every_command_has_a_man_page_with_its_examples() {
    let folder = Folder::new();
    vat(&folder, "man man/man1").ok();
    for command in ["bake", "inspect", "pose", "verify", "completions", "man"] {
        let page = String::from_utf8(folder.read(&format!("man/man1/vat-{command}.1"))).unwrap();
        assert_says(page, &[".TH vat-", "Examples:", &format!("vat {command} ")]);
    }
    folder.put("file", "");
    vat(&folder, "man file").fails(&["file", "cannot write"]);
}
