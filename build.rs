//! Compiles `grammar/` with LALRPOP, and points the generated parser at our own driver.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

const STOCK_DRIVER: &str = "__state_machine::Parser::drive(";
const OUR_DRIVER: &str = "crate::syntax::parser::drive(b.input,";

fn main() -> Result<(), Box<dyn Error>> {
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    lalrpop::Configuration::new()
        .set_in_dir("grammar")
        .set_out_dir(&out_dir)
        .force_build(true)
        .emit_rerun_directives(true)
        .process()?;

    let path = out_dir.join("javascript.rs");
    let generated = fs::read_to_string(&path)?;
    assert_eq!(generated.matches(STOCK_DRIVER).count(), 1, "LALRPOP's output has changed shape");
    fs::write(path, generated.replace(STOCK_DRIVER, OUR_DRIVER))?;
    Ok(())
}
