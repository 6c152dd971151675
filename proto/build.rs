//! Generates the message types, the reflection descriptors and the table of who may call what.

use std::{env, error::Error, fmt::Write, fs, path::PathBuf};

use protox::prost_reflect::{DescriptorPool, Value};

const AS_JSON: &str = "#[derive(serde::Serialize, serde::Deserialize)] #[serde(default)]";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=nythros");
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);

    let mut files = Vec::new();
    for package in fs::read_dir("nythros")? {
        for file in fs::read_dir(package?.path().join("v1"))? {
            files.push(file?.path());
        }
    }
    files.sort();

    let mut compiler = protox::Compiler::new(["."])?;
    compiler.include_imports(true).include_source_info(true).open_files(files)?;
    fs::write(out_dir.join("descriptors.bin"), compiler.encode_file_descriptor_set())?;
    fs::write(out_dir.join("methods.rs"), method_table(&compiler.descriptor_pool())?)?;

    tonic_prost_build::configure()
        .build_transport(false)
        .codec_path("crate::codec::SmallBuffers")
        .bytes(".nythros.batch")
        // The archive stores them as JSON, so their field names are part of its format.
        .type_attribute(".nythros.ledger.v1.JournalEntry", AS_JSON)
        .type_attribute(".nythros.ledger.v1.Movement", AS_JSON)
        .include_file("packages.rs")
        .compile_fds(compiler.file_descriptor_set())?;
    Ok(())
}

fn method_table(pool: &DescriptorPool) -> Result<String, Box<dyn Error>> {
    let option =
        pool.get_extension_by_name("nythros.access.v1.roles").ok_or("the roles option is missing")?;
    let mut table = String::from("&[\n");
    for service in pool.services() {
        for method in service.methods() {
            let options = method.options();
            let roles = options.get_extension(&option);
            let roles: Vec<i32> =
                roles.as_list().into_iter().flatten().filter_map(Value::as_enum_number).collect();
            writeln!(
                table,
                "Method {{ path: \"/{}/{}\", roles: &{roles:?}, streaming: {} }},",
                service.full_name(),
                method.name(),
                method.is_client_streaming() || method.is_server_streaming(),
            )?;
        }
    }
    Ok(table + "]")
}
