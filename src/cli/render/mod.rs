//! Views for people and for programs. This is the only place that formats a server's text.

pub mod bench;
pub mod cases;
pub mod catalogue;
pub mod check;
pub mod content;
pub mod diff;
pub mod doctor;
pub mod export;
pub mod frames;
pub mod fuzz;
pub mod hosts;
pub mod html;
pub mod json;
pub mod live;
mod paint;
pub mod problem;
pub mod reload;
pub mod row;
pub mod servers;
pub mod test;
pub mod timeline;

pub use paint::{Paint, Style, fit, inline, visible};
