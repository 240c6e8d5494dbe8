//! Writes the C# declarations from this crate's source. Generators that give raw pointers would leave the marshalling
//! of text, arrays and `bool` to every game.

use std::fmt::Write;
use std::path::Path;

use quote::ToTokens;
use syn::{Attribute, FnArg, Item, ItemFn, ReturnType, Type};

const TOP: &str = "\
// cmm for C#. This file is generated from the library's source, and cmm.h states the contract.

using System;
using System.Runtime.InteropServices;

/// <summary>A call that did not end in CMM_OK.</summary>
public sealed class CmmException : Exception
{
    public readonly CmmStatus Status;

    public CmmException(CmmStatus status) : base(Marshal.PtrToStringUTF8(Cmm.cmm_error_message())) { Status = status; }
}
";

const CLASS: &str = "
public static class Cmm
{
    /// <summary>Throws unless a call has ended in CMM_OK.</summary>
    public static void Check(CmmStatus status)
    {
        if (status != CmmStatus.CMM_OK) throw new CmmException(status);
    }
";

/// C#'s default is the four bytes of a Windows BOOL.
const ONE_BYTE: &str = "[MarshalAs(UnmanagedType.U1)] ";

fn source_of(tokens: &impl ToTokens) -> String {
    tokens.to_token_stream().to_string()
}

/// The marshalling, and the type.
fn value(rust: &str) -> (&'static str, &str) {
    match rust {
        "bool" => (ONE_BYTE, "bool"),
        "f64" => ("", "double"),
        "u8" | "c_char" => ("", "byte"),
        "u32" => ("", "uint"),
        "u64" => ("", "ulong"),
        "usize" => ("", "UIntPtr"),
        "* const c_char" => ("", "IntPtr"),
        own if own.starts_with("Cmm") => ("", own),
        other => panic!("`{other}` has no C# type"),
    }
}

fn parameter(kind: &Type) -> String {
    let rust = source_of(kind);
    let result = rust.strip_prefix("Option < & mut MaybeUninit < ").map(|inner| inner.trim_end_matches([' ', '>']));
    if rust == "* const c_char" {
        "[MarshalAs(UnmanagedType.LPUTF8Str)] string".into()
    } else if let Some(item) = rust.strip_prefix("* const ") {
        format!("[In] {}[]", value(item).1)
    } else if let Some(item) = rust.strip_prefix("* mut ") {
        format!("[Out] {}[]", value(item).1)
    } else {
        let (marshalling, kind) = value(result.unwrap_or(&rust));
        format!("{marshalling}{}{kind}", if result.is_some() { "out " } else { "" })
    }
}

fn summary(attributes: &[Attribute], indent: &str) -> String {
    let lines = attributes.iter().filter(|attribute| attribute.path().is_ident("doc")).map(|attribute| {
        let line = &attribute.meta.require_name_value().unwrap().value;
        syn::parse2::<syn::LitStr>(line.to_token_stream()).unwrap().value()
    });
    match String::from_iter(lines).trim() {
        "" => String::new(),
        words => format!("{indent}/// <summary>{}</summary>\n", words.replace('&', "&amp;").replace('<', "&lt;")),
    }
}

fn function(item: &ItemFn) -> String {
    let parameters = Vec::from_iter(item.sig.inputs.iter().map(|input| {
        let FnArg::Typed(input) = input else { panic!("C has no methods") };
        format!("{} {}", parameter(&input.ty), source_of(&input.pat))
    }));
    let ReturnType::Type(_, result) = &item.sig.output else { panic!("every function returns something") };
    format!(
        "\n{}    [DllImport(\"cmm\", CallingConvention = CallingConvention.Cdecl)]\n    public static extern {} {}({});\n",
        summary(&item.attrs, "    "),
        value(&source_of(result)).1,
        item.sig.ident,
        parameters.join(", ")
    )
}

/// `CmmBadFile` is `CMM_BAD_FILE`, as in the header.
fn upper_snake_case(name: &str) -> String {
    let mut result = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && !result.is_empty() {
            result.push('_');
        }
        result.push(letter.to_ascii_uppercase());
    }
    result
}

pub fn declarations(folder: &Path) -> Result<String, Box<dyn std::error::Error>> {
    let mut files = std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    files.sort();
    let (mut types, mut constants, mut functions) = (String::new(), String::new(), String::new());
    for file in files {
        for item in syn::parse_file(&std::fs::read_to_string(file)?)?.items {
            match item {
                Item::Fn(item) if item.sig.abi.is_some() => functions += &function(&item),
                Item::Const(item) if item.ident.to_string().starts_with("CMM_") => {
                    let (words, kind) = (summary(&item.attrs, "    "), source_of(&item.ty));
                    writeln!(
                        constants,
                        "{words}    public const {} {} = {};",
                        value(&kind).1,
                        item.ident,
                        source_of(&item.expr)
                    )?;
                }
                Item::Struct(item) if item.ident.to_string().starts_with("Cmm") => {
                    let words = summary(&item.attrs, "");
                    writeln!(
                        types,
                        "\n{words}[StructLayout(LayoutKind.Sequential)]\npublic struct {}\n{{",
                        item.ident
                    )?;
                    for field in &item.fields {
                        let (words, rust) = (summary(&field.attrs, "    "), source_of(&field.ty));
                        let (marshalling, kind) = value(&rust);
                        writeln!(types, "{words}    {marshalling}public {kind} {};", source_of(&field.ident))?;
                    }
                    types += "}\n";
                }
                Item::Enum(item) if item.ident.to_string().starts_with("Cmm") => {
                    writeln!(types, "\n{}public enum {}\n{{", summary(&item.attrs, ""), item.ident)?;
                    for variant in &item.variants {
                        let (words, name) =
                            (summary(&variant.attrs, "    "), upper_snake_case(&variant.ident.to_string()));
                        let (_, number) = variant.discriminant.as_ref().ok_or("a variant has no number")?;
                        writeln!(types, "{words}    {name} = {},", source_of(number))?;
                    }
                    types += "}\n";
                }
                _ => {}
            }
        }
    }
    Ok(format!("{TOP}{types}{CLASS}\n{constants}{functions}}}\n"))
}
