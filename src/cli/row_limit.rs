//! Keeps a very long result from flooding a terminal.

use std::io::{self, Write};

const ESCAPE: u8 = 0x1b;

/// Passes on as many rows as the terminal may be given, and counts the lines that follow them.
pub struct RowLimit<'a> {
    out: &'a mut dyn Write,
    width: usize,
    rows_left: usize,
    column: usize,
    /// Inside a colour's escape sequence, which takes no room.
    is_in_escape: bool,
    /// Lines that are missing, wholly or in part.
    pub hidden_lines: usize,
}

impl<'a> RowLimit<'a> {
    pub fn new(out: &'a mut dyn Write, rows: usize, width: usize) -> Self {
        Self { out, width, rows_left: rows, column: 0, is_in_escape: false, hidden_lines: 0 }
    }

    /// Whether it has stopped in the middle of a line, perhaps with a colour still on.
    pub fn has_cut_a_line(&self) -> bool {
        self.column > 0
    }

    /// Follows the cursor over one byte. False if there is no room for it.
    fn advance(&mut self, byte: u8) -> bool {
        let continues_character = byte & 0xC0 == 0x80;
        if self.rows_left == 0 {
            return false;
        }
        if self.is_in_escape || byte == ESCAPE {
            self.is_in_escape = byte != b'm';
        } else if byte == b'\n' {
            self.rows_left -= 1;
            self.column = 0;
        } else if !continues_character {
            if self.column >= self.width {
                self.rows_left -= 1;
                self.column = 0;
            }
            self.column += 1;
            return self.rows_left > 0;
        }
        true
    }
}

impl Write for RowLimit<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut shown = 0;
        while shown < bytes.len() && self.advance(bytes[shown]) {
            shown += 1;
        }
        self.out.write_all(&bytes[..shown])?;
        self.hidden_lines += memchr::memchr_iter(b'\n', &bytes[shown..]).count();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_is_cut_between_characters_and_colours_take_no_room() {
        let mut shown = Vec::new();
        let mut limit = RowLimit::new(&mut shown, 3, 2);
        limit.write_all("a\n\x1b[31mééééé\x1b[0m\nb\n".as_bytes()).unwrap();
        assert!(limit.has_cut_a_line());
        assert_eq!(limit.hidden_lines, 2);
        assert_eq!(shown, "a\n\x1b[31méééé".as_bytes());
    }
}
