//! Writes each Rust snippet of the manual as a block, in a file `PAGE-NUMBER.rs` that `snippets.rs` includes.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=../../README.md\ncargo::rerun-if-changed=../../docs");
    println!("cargo::rerun-if-changed=snippets.rs");
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    let tests = fs::read_to_string("snippets.rs")?;
    let mut pages = vec![PathBuf::from("../../README.md")];
    for entry in fs::read_dir("../../docs")? {
        pages.push(entry?.path());
    }
    // Bevy's own tests run its page.
    pages.retain(|page| page.extension().is_some_and(|kind| kind == "md") && !page.ends_with("bevy.md"));
    for page in pages {
        let stem = page.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        for (rest, number) in fs::read_to_string(&page)?.replace('\r', "").split("```rust\n").skip(1).zip(1..) {
            let (name, code) = (format!("{stem}-{number}"), rest.split("```").next().unwrap_or_default());
            if !tests.contains(&format!("\"{name}\"")) {
                return Err(format!("{}: snippet {number} has no test in snippets.rs", page.display()).into());
            }
            let call = if code.contains("fn main()") { "main()?;" } else { "" };
            fs::write(Path::new(&out).join(name + ".rs"), format!("{{\n{code}{call}\n}}"))?;
        }
    }
    Ok(())
}
