//! JSON Schema: reading what a schema asks for, and validating against one with bounded work.
//!
//! Schemas come from servers, so they may be broken, huge or built to take for ever. Each part here does what it can
//! with such a schema, and nothing is ever fetched.
//!
//! - [`References`] resolves the references of one document. Everything else follows them through it.
//! - [`Constraints`] is a loose summary of what one place allows, for signatures, completion and typing words.
//! - `place` reads a place as exact alternatives, from which [`generate`] makes values and [`outline`] a description.
//! - [`Checker`] is the strict verdict on a value, which the `jsonschema` crate gives.
//! - [`arguments`] uses both to turn the words of a command line into a valid object.

pub mod arguments;
mod compiler;
mod constraints;
mod cost;
mod defect;
mod dialect;
pub mod generate;
mod instance;
mod link;
pub mod outline;
mod place;
mod references;
mod repair;
mod structure;
mod types;
mod validate;

pub use constraints::{Constraints, Property};
pub use cost::has_too_long_pointers;
pub use defect::{SchemaDefect, SchemaDefectKind};
pub use dialect::is_valid_in_an_older_dialect;
pub use references::{REFERENCES, References, Target};
pub use structure::{Address, ElementSchemas, Subschema, holds_schemas, member_path, subschemas, walk};
pub use types::Type;
pub use validate::{Checker, Violation};
