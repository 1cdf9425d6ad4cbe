//! JSON as JavaScript writes it once it has parsed it: compact, and with every number a double.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Serializer, ser::Formatter};

pub(super) fn stringify(value: &impl Serialize) -> String {
    let mut text = Vec::new();
    value.serialize(&mut Serializer::with_formatter(&mut text, Doubles)).expect("JSON can be written to memory");
    String::from_utf8(text).expect("serde_json writes UTF-8")
}

struct Doubles;

impl Formatter for Doubles {
    fn write_i64<W: Write + ?Sized>(&mut self, writer: &mut W, number: i64) -> io::Result<()> {
        self.write_f64(writer, number as f64)
    }

    fn write_u64<W: Write + ?Sized>(&mut self, writer: &mut W, number: u64) -> io::Result<()> {
        self.write_f64(writer, number as f64)
    }

    fn write_f64<W: Write + ?Sized>(&mut self, writer: &mut W, number: f64) -> io::Result<()> {
        match number.abs() {
            0.0 => write!(writer, "0"),
            1e-6..1e21 => write!(writer, "{number}"),
            1e21.. => write!(writer, "{}", format!("{number:e}").replace('e', "e+")),
            _ => write!(writer, "{number:e}"),
        }
    }
}
