//! Reads typed values out of a request's arguments, with errors that say how to put them right.

use std::ops::RangeInclusive;

use rmcp::model::JsonObject;

pub struct Arguments(JsonObject);

impl Arguments {
    pub fn new(values: Option<JsonObject>) -> Self {
        Self(values.unwrap_or_default())
    }

    pub fn string(&self, name: &str) -> Result<Option<&str>, String> {
        let Some(value) = self.0.get(name) else { return Ok(None) };
        match value.as_str() {
            Some(text) => Ok(Some(text)),
            None => Err(format!("`{name}` must be a string.")),
        }
    }

    pub fn required_string(&self, name: &str) -> Result<&str, String> {
        self.string(name)?.ok_or_else(|| format!("`{name}` is required."))
    }

    pub fn integer(&self, name: &str, range: RangeInclusive<u32>) -> Result<Option<u32>, String> {
        let Some(value) = self.0.get(name) else { return Ok(None) };
        let (min, max) = range.into_inner();
        // Read as a float because JSON Schema counts 5.0 as an integer.
        match value.as_f64() {
            Some(number) if number.fract() == 0.0 && (min.into()..=max.into()).contains(&number) => {
                Ok(Some(number as u32))
            }
            _ => Err(format!("`{name}` must be an integer from {min} to {max}.")),
        }
    }
}
