//! Writes a WebAssembly module's JavaScript glue.

use anyhow::{Result, bail};

fn main() -> Result<()> {
    let [module, folder, name] = &Vec::from_iter(std::env::args().skip(1))[..] else {
        bail!("usage: cmm-js-glue MODULE.wasm FOLDER NAME");
    };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(module).out_name(name).web(true)?.typescript(true).remove_name_section(true);
    bindgen.omit_default_module_path(true).generate(folder)
}
