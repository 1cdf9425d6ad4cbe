//! Finds the stack traces of Python, JavaScript, the JVM and Go in a text.

const PYTHON_HEADING: &str = "Traceback (most recent call last):";

pub struct StackTrace<'a> {
    /// How many lines of the text come before it.
    pub first_line: usize,
    pub frames: Vec<&'a str>,
    /// The frame that raised the exception.
    pub innermost_frame: &'a str,
    /// The line that names the exception.
    pub exception: &'a str,
}

fn is_python_frame(line: &str) -> bool {
    line.starts_with("File \"") && line.contains("\", line ")
}

/// `at f (file.js:1:2)`, `at a.B.f(B.java:1)` or `/src/main.go:1 +0x1d`.
fn is_other_frame(line: &str) -> bool {
    let ends_in_position =
        line.trim_end_matches(')').rsplit_once(':').is_some_and(|(_, end)| end.parse::<u32>().is_ok());
    (line.starts_with("at ") && ends_in_position) || (line.contains(".go:") && line.contains(" +0x"))
}

impl<'a> StackTrace<'a> {
    /// The first one, which in a chain of Python exceptions is the root cause.
    pub fn find(text: &'a str) -> Option<Self> {
        let lines: Vec<&str> = text.lines().collect();
        if let Some(heading) = lines.iter().position(|line| line.trim_end().ends_with(PYTHON_HEADING)) {
            let body = &lines[heading + 1..];
            let end = body.iter().position(|line| !line.starts_with(' ')).unwrap_or(body.len());
            let frames: Vec<&str> =
                body[..end].iter().map(|line| line.trim()).filter(|line| is_python_frame(line)).collect();
            let exception = body.get(end).copied().unwrap_or_default();
            return Some(Self { first_line: heading, innermost_frame: frames.last()?, frames, exception });
        }
        let is_frame = |line: &str| line.starts_with([' ', '\t']) && is_other_frame(line.trim());
        let first_frame = lines.iter().position(|line| is_frame(line))?;
        // Frames in native code, such as `at JSON.parse (<anonymous>)`, have no position.
        let first_line = lines[..first_frame].iter().rposition(|line| !line.starts_with([' ', '\t']))?;
        let frames: Vec<&str> =
            lines[first_frame..].iter().filter(|line| is_frame(line)).map(|line| line.trim()).collect();
        Some(Self { first_line, innermost_frame: frames.first()?, frames, exception: lines[first_line] })
    }

    /// The exception's class, such as `KeyError`.
    pub fn exception_type(&self) -> &'a str {
        self.exception.split(':').next().unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_python_chain_gives_its_root_cause() {
        let text = "failed\nTraceback (most recent call last):\n  File \"a.py\", line 1, in f\n    g()\n  File \"b.py\", line 2, in g\n\
            KeyError: 'k'\n\nTraceback (most recent call last):\n  File \"c.py\", line 3, in h\nToolError: no";
        let trace = StackTrace::find(text).unwrap();
        assert_eq!((trace.first_line, trace.exception_type()), (1, "KeyError"));
        assert_eq!(trace.innermost_frame, "File \"b.py\", line 2, in g");
    }

    #[test]
    fn a_javascript_trace_starts_at_its_message() {
        let trace =
            StackTrace::find("SyntaxError: bad\n    at JSON.parse (<anonymous>)\n    at file:///s.mjs:9:40").unwrap();
        assert_eq!((trace.first_line, trace.innermost_frame), (0, "at file:///s.mjs:9:40"));
    }

    #[test]
    fn words_about_one_are_not_one() {
        assert!(StackTrace::find("job: Traceback (most recent call last): see its log\nwe met\n  at noon").is_none());
    }
}
