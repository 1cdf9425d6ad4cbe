//! Evaluates arithmetic expressions by recursive descent.

/// Bounds the recursion, so that no input can overflow the stack.
const MAX_DEPTH: usize = 100;

/// Returns a finite number, or a sentence saying why there is none.
pub fn evaluate(text: &str) -> Result<f64, String> {
    let mut parser = Parser { text, rest: text, depth: 0 };
    let value = parser.sum()?;
    if parser.rest.trim_start().is_empty() { Ok(value) } else { Err(parser.expected("an operator")) }
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    depth: usize,
}

impl Parser<'_> {
    fn sum(&mut self) -> Result<f64, String> {
        let mut value = self.product()?;
        while let Some(operator) = self.take(&['+', '-']) {
            value = apply(value, operator, self.product()?)?;
        }
        Ok(value)
    }

    fn product(&mut self) -> Result<f64, String> {
        let mut value = self.signed()?;
        while let Some(operator) = self.take(&['*', '/', '%']) {
            value = apply(value, operator, self.signed()?)?;
        }
        Ok(value)
    }

    /// Every cycle in the grammar passes through here, so this is where depth is counted.
    fn signed(&mut self) -> Result<f64, String> {
        if self.depth > MAX_DEPTH {
            return Err(format!("The expression is nested more than {MAX_DEPTH} levels deep."));
        }
        self.depth += 1;
        let value = match self.take(&['+', '-']) {
            Some('-') => -self.signed()?,
            Some(_) => self.signed()?,
            None => self.power()?,
        };
        self.depth -= 1;
        Ok(value)
    }

    fn power(&mut self) -> Result<f64, String> {
        let base = self.operand()?;
        match self.take(&['^']) {
            Some(operator) => apply(base, operator, self.signed()?),
            None => Ok(base),
        }
    }

    fn operand(&mut self) -> Result<f64, String> {
        if self.take(&['(']).is_some() {
            let value = self.sum()?;
            if self.take(&[')']).is_none() {
                return Err(self.expected("an operator or ')'"));
            }
            return Ok(value);
        }
        let end = self.rest.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(self.rest.len());
        let (digits, rest) = self.rest.split_at(end);
        let value = digits.parse().map_err(|_| match digits {
            "" => self.expected("a number or '('"),
            _ => format!("'{digits}' is not a number."),
        })?;
        self.rest = rest;
        finite(value)
    }

    /// Skips white space, then consumes the next character if it is one of `wanted`.
    fn take(&mut self, wanted: &[char]) -> Option<char> {
        self.rest = self.rest.trim_start();
        let found = self.rest.chars().next()?;
        self.rest = self.rest.strip_prefix(wanted)?;
        Some(found)
    }

    fn expected(&self, what: &str) -> String {
        let position = self.text.chars().count() - self.rest.chars().count() + 1;
        match self.rest.chars().next() {
            Some(found) => format!("Expected {what} at position {position}, but found {found:?}."),
            None => format!("Expected {what}, but the expression ended."),
        }
    }
}

fn apply(left: f64, operator: char, right: f64) -> Result<f64, String> {
    finite(match operator {
        '/' | '%' if right == 0.0 => return Err("Division by zero.".into()),
        '+' => left + right,
        '-' => left - right,
        '*' => left * right,
        '/' => left / right,
        '%' => left % right,
        _ => left.powf(right),
    })
}

/// Applied at every step, because a later one can hide an overflow: 1/10^999 would come out as 0.
fn finite(value: f64) -> Result<f64, String> {
    if value.is_finite() { Ok(value) } else { Err("The result is not a finite real number.".into()) }
}

#[cfg(test)]
mod tests {
    use super::{MAX_DEPTH, evaluate};

    #[test]
    fn follows_the_usual_precedence() {
        for (text, value) in [
            ("(1+2)*3", 9.0),
            ("1+2*3", 7.0),
            ("7/2", 3.5),
            ("10-3-2", 5.0),
            ("2*7%4", 2.0),
            ("2^3^2", 512.0),
            ("-2^2", -4.0),
            ("2^-1", 0.5),
            ("1--1", 2.0),
            (" 1.5 + .5 ", 2.0),
        ] {
            assert_eq!(evaluate(text), Ok(value), "{text}");
        }
    }

    #[test]
    fn says_what_is_wrong() {
        for (text, message) in [
            ("1/0", "Division by zero."),
            ("1%(2-2)", "Division by zero."),
            ("", "Expected a number or '(', but the expression ended."),
            ("(1+2", "Expected an operator or ')', but the expression ended."),
            ("1 2", "Expected an operator at position 3, but found '2'."),
            ("2*π", "Expected a number or '(' at position 3, but found 'π'."),
            ("1.2.3", "'1.2.3' is not a number."),
            ("1/10^999", "The result is not a finite real number."),
            ("(-1)^.5", "The result is not a finite real number."),
            (&"9".repeat(400), "The result is not a finite real number."),
        ] {
            assert_eq!(evaluate(text), Err(message.into()), "{text}");
        }
    }

    #[test]
    fn limits_depth_but_not_length() {
        for opening in ["(", "-", "1^"] {
            assert!(evaluate(&opening.repeat(100_000)).unwrap_err().contains("nested"), "{opening}");
        }
        assert_eq!(evaluate(&format!("{}1{}", "(".repeat(MAX_DEPTH), ")".repeat(MAX_DEPTH))), Ok(1.0));
        assert_eq!(evaluate(&format!("{}0", "1+".repeat(100_000))), Ok(100_000.0));
    }
}
