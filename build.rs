//! Generates the C header into `OUT_DIR`, and names the shared library.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use cbindgen::{Builder, Config, DocumentationStyle, Language, Style};

const SOURCE: &str = "src/ffi";

/// safer-ffi's spellings, and the ones that cbindgen reads in their place.
const SUBSTITUTIONS: [(&str, &str); 3] =
    [("#[ffi_export]", "#[no_mangle]"), ("char_p::Ref<'_>", "&c_char"), ("Out<'_, ", "NonNull<")];

const NONE_MACRO: &str =
    "\n\n// An index that a row does not have.\n#define RELGRAPH_NONE SIZE_MAX";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={SOURCE}");
    name_shared_library()?;
    write_header(&PathBuf::from(env::var("OUT_DIR")?))
}

/// A program looks its library up by the soname, so that is the name of the file that Cargo writes.
/// `packaging/install` links the one with a versioned soname.
/// `rustc-link-arg-cdylib` would also give it to every library that depends on this crate.
fn name_shared_library() -> Result<(), env::VarError> {
    if env::var("CARGO_CFG_TARGET_OS")? == "linux" {
        println!("cargo::rustc-link-arg=-Wl,-soname,librelgraph.so");
        // A freed model's threads may still be on their way out when the host calls `dlclose`.
        println!("cargo::rustc-link-arg=-Wl,-z,nodelete");
    }
    Ok(())
}

fn write_header(out_dir: &Path) -> Result<(), Box<dyn Error>> {
    let mut config = Config {
        language: Language::C,
        header: Some(fs::read_to_string(Path::new(SOURCE).join("preamble.h"))?.trim_end().into()),
        include_guard: Some("RELGRAPH_H".into()),
        no_includes: true,
        sys_includes: vec!["stddef.h".into(), "stdint.h".into()],
        after_includes: Some(version_macros()? + NONE_MACRO),
        cpp_compat: true,
        usize_is_size_t: true,
        style: Style::Type,
        documentation_style: DocumentationStyle::C99,
        ..Config::default()
    };

    let copy = out_dir.join("ffi");
    fs::create_dir_all(&copy)?;
    for entry in fs::read_dir(SOURCE)? {
        let entry = entry?;
        if entry.path().extension().is_none_or(|extension| extension != "rs") {
            continue;
        }
        let mut source = fs::read_to_string(entry.path())?;
        let c_name = |name: &str| (name.to_owned(), format!("relgraph_{}", name.to_lowercase()));
        config.export.rename.extend(source.lines().filter_map(public_type).map(c_name));
        for (ours, theirs) in SUBSTITUTIONS {
            source = source.replace(ours, theirs);
        }
        fs::write(copy.join(entry.file_name()), source)?;
    }
    let bindings = Builder::new().with_config(config).with_src(copy.join("mod.rs")).generate()?;
    bindings.write_to_file(out_dir.join("relgraph.h"));
    Ok(())
}

fn public_type(line: &str) -> Option<&str> {
    let rest = line.strip_prefix("pub struct ").or_else(|| line.strip_prefix("pub type "))?;
    rest.split(|letter: char| !letter.is_alphanumeric()).next()
}

fn version_macros() -> Result<String, env::VarError> {
    let mut macros = format!("\n#define RELGRAPH_VERSION \"{}\"", env::var("CARGO_PKG_VERSION")?);
    for part in ["MAJOR", "MINOR", "PATCH"] {
        let number = env::var(format!("CARGO_PKG_VERSION_{part}"))?;
        macros += &format!("\n#define RELGRAPH_VERSION_{part} {number}");
    }
    Ok(macros)
}
